#include "slicing.h"

static const char sections[] = {
#embed "kernels.cu" suffix(, 0)
};

const struct bench_case cases[] = {
    {"add", nullptr, {256, 1}, {{1 << 21, 1}, 1 << 29, 0}, {{1 << 16, 1}, 1 << 24, 0}, 0},
    {"short-blocks", "recurrence", {256, 1}, {{1 << 21, 1}, 0, 1500}, {{1 << 13, 1}, 0, 50}, 0},
    {"long-blocks", "recurrence", {256, 1}, {{16000, 1}, 0, 200000}, {{64, 1}, 0, 5000}, COMMAND},
    {"one-wave", "recurrence", {256, 1}, {{1056, 1}, 0, 3500000}, {{2, 1}, 0, 200000}, CLIFF},
    {"cliff", nullptr, {256, 1}, {{1 << 21, 1}, 0, 100000}, {{1 << 12, 1}, 0, 5000}, CLIFF},
    {"loopless-cliff", nullptr, {256, 1}, {{1 << 21, 1}, 0, 0}, {{1 << 9, 1}, 0, 0}, CLIFF},
    {"gravity", nullptr, {256, 1}, {{2048, 1}, 0, 1 << 17}, {{16, 1}, 0, 8192}, 0},
    {"mandelbrot", nullptr, {16, 16}, {{512, 512}, 8192, 6000}, {{32, 32}, 512, 500}, COMMAND},
    {"collatz", nullptr, {256, 1}, {{3 << 18, 1}, 0, 0}, {{1 << 11, 1}, 0, 0}, 0},
    {"decay", nullptr, {256, 1}, {{12000, 1}, 0, 0}, {{4, 1}, 0, 0}, 0},
    {"tiled-product", nullptr, {16, 16}, {{320, 320}, 5120, 0}, {{32, 32}, 512, 0}, COMMAND},
    {"naive-product", nullptr, {32, 8}, {{128, 512}, 4096, 0}, {{16, 64}, 512, 0}, 0},
    {"dot-product", nullptr, {256, 1}, {{2048, 1}, 1 << 29, 0}, {{4, 1}, 1 << 24, 0}, 0},
    {"transpose", nullptr, {32, 8}, {{720, 720}, 23040, 0}, {{128, 128}, 4096, 0}, 0},
    {"stencil", nullptr, {32, 8}, {{720, 2880}, 23040, 0}, {{128, 512}, 4096, 0}, 0},
    {"blur", nullptr, {32, 8}, {{512, 2048}, 16384, 7}, {{32, 128}, 1024, 7}, 0},
    {"histogram", nullptr, {256, 1}, {{1056, 1}, 1 << 29, 32}, {{4, 1}, 1 << 22, 4}, 0},
    {"random-walk", nullptr, {256, 1}, {{2048, 1}, 1 << 29, 1800}, {{16, 1}, 1 << 24, 200}, 0},
    {"monte-carlo", nullptr, {128, 1}, {{4096, 1}, 0, 420}, {{16, 1}, 0, 100}, 0},
    {"sort", nullptr, {128, 1}, {{14000, 1}, 0, 128}, {{128, 1}, 0, 128}, 0},
    {"sparse-product", nullptr, {256, 1}, {{1 << 15, 1}, 1 << 26, 64}, {{256, 1}, 1 << 20, 64}, 0},
    {"k-means", nullptr, {256, 1}, {{1 << 16, 1}, 1 << 24, 1024}, {{64, 1}, 1 << 14, 512}, 0},
    {"unrolled-rounds", nullptr, {256, 1}, {{1 << 14, 1}, 0, 256}, {{64, 1}, 0, 32}, 0},
    {"scan", nullptr, {256, 1}, {{1 << 14, 1}, 0, 128}, {{64, 1}, 0, 128}, UNTUNED},
    {"register-product", nullptr, {16, 16}, {{112, 112}, 7168, 0}, {{8, 8}, 512, 0}, UNTUNED},
    {"binary-search",
     nullptr,
     {256, 1},
     {{1 << 18, 1}, 1 << 29, 0},
     {{1 << 10, 1}, 1 << 24, 0},
     UNTUNED},
    {"edit-distance", nullptr, {128, 1}, {{1 << 15, 1}, 0, 60}, {{128, 1}, 0, 40}, UNTUNED},
    {"ray-spheres", nullptr, {16, 16}, {{512, 512}, 8192, 300}, {{32, 32}, 512, 64}, UNTUNED},
    {"heat", nullptr, {256, 1}, {{8192, 1}, 0, 12000}, {{32, 1}, 0, 1000}, UNTUNED},
    {"blocks-of-1", "hash", {1, 1}, {{16384, 2048}, 1 << 25, 1}, {{2048, 1024}, 1 << 21, 1}, TINY},
    {"blocks-of-32", "hash", {32, 1}, {{16384, 1024}, 1 << 29, 1}, {{1024, 512}, 1 << 24, 1}, TINY},
    {"largest-grid",
     "hash",
     {1, 1},
     {{65535, 65535}, 1 << 24, 1},
     {{65535, 65535}, 1 << 24, 1},
     VAST},
};
const size_t case_count = COUNT_OF(cases);

char *case_source(const struct bench_case *task)
{
    const char *start = strstr(
        sections, label("/* ---- %s ---- */", task->section ? task->section : task->name).text);
    const char *end = strstr(start + 1, "/* ---- ");
    char *source = strndup(start, end ? (size_t)(end - start) : strlen(start));
    require(source || cli_fail_memory());
    return source;
}

/* The grid's width is written in, which spares the baseline a division. */
char *chunk_source(const struct bench_case *task, const struct size *size)
{
    const unsigned columns = size->grid[0];
    const struct {
        const char *original;
        struct label replacement;
    } edits[] = {
        {"int m)", label("int m, unsigned first_block)")},
        {"blockIdx.x", size->grid[1] > 1 ? label("((first_block + blockIdx.x) %% %uu)", columns)
                                         : label("(first_block + blockIdx.x)")},
        {"blockIdx.y", label("((first_block + blockIdx.x) / %uu)", columns)},
        {"gridDim.x", label("%uu", columns)},
    };
    char *source = case_source(task), *edited;
    size_t bytes;
    FILE *text = open_memstream(&edited, &bytes);
    require(text || cli_fail_memory());
    for (const char *at = source; *at;) {
        size_t i = 0;
        while (i < COUNT_OF(edits) &&
               strncmp(at, edits[i].original, strlen(edits[i].original)) != 0)
            i++;
        if (i == COUNT_OF(edits)) {
            fputc(*at++, text);
        } else {
            fputs(edits[i].replacement.text, text);
            at += strlen(edits[i].original);
        }
    }
    require(!fclose(text) || cli_fail_memory());
    free(source);
    return edited;
}
