/* The device's work: sort the segments, build a tree over them, and search it. */
#include "launches.h"

#include <string.h>

static const char source[] = {
#embed "layout.h" suffix(, )
#embed "orientation.cu" suffix(, )
#embed "order.cu" suffix(, )
#embed "region.cu" suffix(, )
#embed "tree.cu" suffix(, )
#embed "search.cu" suffix(, 0)
};

static const pc_workload_kernel make_keys = {.source = source, .name = "make_keys"};
static const pc_workload_kernel merge_keys = {.source = source, .name = "merge_keys"};
static const pc_workload_kernel split_nodes = {.source = source, .name = "split_nodes"};
static const pc_workload_kernel fit_nodes = {.source = source, .name = "fit_nodes"};
static const pc_workload_kernel mark_crossings = {.source = source, .name = "mark_crossings"};
static const pc_workload_kernel *const all_kernels[] = {&make_keys, &merge_keys,     &split_nodes,
                                                        &fit_nodes, &mark_crossings, nullptr};

enum { BLOCK = 128 };
#define THREADS(count) PC_LAUNCH(.grid = {divide_up(count, BLOCK)}, .block = {BLOCK})

/* The fractions of the job that are done after each stage. */
constexpr double SORTED = 0.3;
constexpr double BUILT = 0.5;
constexpr double SEARCHED_ONCE = 0.9;

typedef struct search {
    pc_workload *work;
    const pc_selection *in;
    pc_buffer *runs, *keys, *segments, *nodes, *queue, *verdicts;
} search;

static pc_status sort_keys(const search *job)
{
    const pc_selection *in = job->in;
    /* A GPU wants many threads, and a CPU few of the bisections with which each begins. */
    unsigned share = pc_device_get_info(job->work->device)->is_gpu ? 4 : 128;
    unsigned passes = 0;
    while (1U << passes < in->count)
        passes++;
    /* The segments' buffer is free as yet. The last pass must write to job->keys. */
    pc_buffer *sides[2] = {job->keys, job->segments};
    pc_status status = pc_workload_run(job->work, &make_keys, 0, THREADS(in->count),
                                       PC_ARGS(sides[passes % 2], in->count, in->points, job->runs,
                                               in->run_count, in->units.x, in->units.y));
    for (unsigned done = 1; !status && done <= passes; done++) {
        unsigned side = (passes - done) % 2, width = 1U << (done - 1);
        status = pc_workload_run(job->work, &merge_keys, SORTED * done / passes,
                                 THREADS(divide_up(in->count, share)),
                                 PC_ARGS(sides[side], sides[!side], in->count, width, share));
    }
    return status;
}

static uint64_t most_nodes(const search *job)
{
    return 2 * divide_up(job->in->count, LEAF_MIN);
}

/* Fits the branches among those entries of the queue, or without it the leaves among the nodes. */
static pc_status fit(const search *job, pc_buffer *queue, uint64_t from, uint64_t to)
{
    return pc_workload_run(job->work, &fit_nodes, BUILT, THREADS(to - from),
                           PC_ARGS(job->nodes, queue, from, to, job->segments, job->keys,
                                   job->in->points, job->runs, job->in->run_count));
}

/* Builds the queue's nodes from `from` up to `to`, and all below: fewer than 256 levels. */
static pc_status build_level(const search *job, unsigned from, unsigned to)
{
    unsigned last = 0;
    pc_status status = pc_workload_run(job->work, &split_nodes, SORTED, THREADS(to - from),
                                       PC_ARGS(job->nodes, job->queue, from, to, job->keys));
    if (!status)
        status = pc_buffer_read(job->queue, 0, sizeof last, &last);
    if (status)
        return status;
    if (last < to)
        return fit(job, nullptr, 0, most_nodes(job));
    status = build_level(job, to, last + 1);
    return status ? status : fit(job, job->queue, from, to);
}

/* Saving these many short launches would cost far more than repeating them after a crash. */
static pc_status build_tree(const search *job)
{
    pc_checkpoint *checkpoint = job->work->options.checkpoint;
    job->work->options.checkpoint = nullptr;
    Node root = {.end = job->in->count};
    pc_status status = pc_buffer_write(job->nodes, 0, sizeof root, &root);
    if (!status)
        status = sort_keys(job);
    if (!status)
        status = build_level(job, 0, 1);
    job->work->options.checkpoint = checkpoint;
    return status;
}

static pc_status run_pass(const search *job, unsigned pass)
{
    return pc_workload_run(job->work, &mark_crossings, pass ? 1 : SEARCHED_ONCE,
                           THREADS(job->in->count),
                           PC_ARGS(job->verdicts, job->nodes, job->segments, job->in->count, pass));
}

/* An even pass and an odd one, which search.cu describes. */
static pc_status run_round(uint8_t *verdicts, const search *job, unsigned round)
{
    pc_status status = run_pass(job, 2 * round);
    if (!status)
        status = run_pass(job, 2 * round + 1);
    return status ? status : pc_buffer_read(job->verdicts, 0, job->in->callers_count, verdicts);
}

/* A checkpoint replays a fixed list of launches, so it holds only the round that always runs. */
static pc_status search_tree(uint8_t *crosses, const search *job)
{
    pc_status status = run_round(crosses, job, 0);
    pc_checkpoint *checkpoint = job->work->options.checkpoint;
    job->work->options.checkpoint = nullptr;
    for (unsigned round = 1; !status && memchr(crosses, UNDECIDED, job->in->callers_count); round++)
        status = run_round(crosses, job, round);
    job->work->options.checkpoint = checkpoint;
    return status;
}

pc_status pc_search_selection(uint8_t *crosses, pc_workload *work, const pc_selection *selection)
{
    search job = {.work = work, .in = selection};
    uint64_t count = selection->count;
    const struct {
        pc_buffer **buffer;
        uint64_t bytes;
        const void *data;
    } wanted[] = {
        {&job.runs, selection->run_count * sizeof(Run), selection->runs},
        {&job.keys, count * sizeof(Key), nullptr},
        {&job.segments, count * sizeof(Segment), nullptr},
        {&job.nodes, most_nodes(&job) * sizeof(Node), nullptr},
        {&job.queue, most_nodes(&job) * sizeof(unsigned), nullptr},
        {&job.verdicts, selection->callers_count, nullptr},
    };
    enum { BUFFERS = sizeof wanted / sizeof *wanted };
    pc_workload_compile_ahead(work, all_kernels);
    pc_status status = PC_OK;
    for (size_t i = 0; !status && i < BUFFERS; i++)
        status = pc_buffer_create(wanted[i].buffer, work->device, wanted[i].bytes, wanted[i].data);
    if (!status)
        status = build_tree(&job);
    if (!status)
        status = search_tree(crosses, &job);
    for (size_t i = 0; i < BUFFERS; i++)
        pc_buffer_destroy(*wanted[i].buffer);
    return status;
}
