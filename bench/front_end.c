/* The front end alone, from source to rewritten source, on generated kernels of growing length. */
#include "support.h"

enum { FIRST_LINES = 1000, GROWTH = 8, PARAGRAPH_LINES = 10 };

static const struct style {
    const char *name, *opening;
} styles[] = {
    {"branches", "if (x < y) {"},
    {"long loops", "for (int turn = 0; turn < n; turn++) {"},
};

struct task {
    char *source;
    const char *backend;
};

static char *generate(const struct style *style, int lines)
{
    char *source;
    size_t bytes;
    FILE *text = open_memstream(&source, &bytes);
    require(text || cli_fail_memory());
    fputs("__global__ void run(float *out, const float *in, int n) {\n"
          "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
          "    float x = in[i], y = 1;\n",
          text);
    for (int i = 0; i < lines / PARAGRAPH_LINES; i++)
        fprintf(text,
                "    float a%d = in[(i + %d) %% n];\n"
                "    x = x * 0.5f + a%d * y;\n"
                "    y += sqrtf(fabsf(x)) - 0.25f;\n"
                "    %s\n"
                "        float step = fminf(x - y, a%d);\n"
                "        x += step * step;\n"
                "        y = y > 2 ? y / 2 : y + step;\n"
                "    }\n"
                "    out[i] += x * y;\n"
                "    x -= (float)(i & %d);\n",
                i, i, i, style->opening, i, i);
    fputs("}\n", text);
    require(!fclose(text) || cli_fail_memory());
    return source;
}

static void rewrite(void *data)
{
    const struct task *task = data;
    char *rewritten;
    require(!pc_emit(&rewritten, task->source, "run", task->backend, nullptr));
    pc_free(rewritten);
}

static double rewriting_ms(const struct style *style, int lines, const char *backend)
{
    struct task task = {generate(style, lines), backend};
    double ms = median_ms(rewrite, &task);
    free(task.source);
    return ms;
}

int main(void)
{
    pc_device *device = open_device();
    const char *backend = pc_device_get_info(device)->backend;
    for (const struct style *style = styles; style < styles + COUNT_OF(styles); style++) {
        double first_ms = rewriting_ms(style, FIRST_LINES, backend);
        offer_figure(TARGET_FRONT_END, first_ms, style->name);
        double longer_ms = rewriting_ms(style, GROWTH * FIRST_LINES, backend);
        offer_figure(TARGET_FRONT_END_GROWTH, longer_ms / first_ms / GROWTH, style->name);
        add_row("Front end", style->name,
                FIGURES({"1,000 lines ms", first_ms}, {"8,000 lines ms", longer_ms}), nullptr);
    }
    pc_device_close(device);
    return EXIT_SUCCESS;
}
