/*
 * A thread for each device takes ranges of a task's parts as it finishes them. Once none are left,
 * it races whichever device is furthest behind, so a slow device never holds up the end. The
 * caller's thread only watches: it reports progress, saves the checkpoint and stops the others.
 */
#include "checkpoint.h"
#include "ledger.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct spread spread;

typedef struct worker {
    spread *shared;
    pc_device *device;
    void *state;
    pc_thread thread;
    double guessed_share; /* of the team's speed */

    uint64_t first, count; /* its range; count falls to 0 once any device has finished that */
    bool is_racing;
    double parts_done;
    pc_progress progress; /* the fraction is of its range */
} worker;

struct spread {
    const pc_task *task;
    pc_job_options options;
    worker *workers;
    size_t worker_count;
    double started_ns;

    pc_mutex lock; /* over what follows, and the second half of each worker */
    pc_condition ended;
    pc_ledger ledger;
    uint64_t next_part; /* all before it are done or given out */
    pc_status status;
    char message[1024];
};

static bool has_ended(const spread *shared)
{
    return shared->status || shared->ledger.done == shared->task->part_count;
}

/* Keeps the first failure, whose message lives on the thread that met it. */
static void stop(spread *shared, pc_status status, const pc_device *device)
{
    if (has_ended(shared))
        return;
    shared->status = status;
    snprintf(shared->message, sizeof shared->message, "%s%s%s",
             device ? pc_device_get_info(device)->name : "", device ? ": " : "", pc_last_error());
    pc_condition_broadcast(&shared->ended);
}

/* ---- Who does what ---- */

static double parts_computed(const worker *self)
{
    return self->parts_done + (double)self->count * self->progress.fraction;
}

/* Each range ends in a tail that leaves its device idle, so there should be few: they halve. */
static double fair_range(const worker *self)
{
    const spread *shared = self->shared;
    double all = (double)shared->task->part_count;
    if (self->parts_done == 0)
        return self->guessed_share * all / 8;
    double computed = 0;
    for (size_t i = 0; i < shared->worker_count; i++)
        computed += parts_computed(&shared->workers[i]);
    return self->parts_done / computed * fmax((all - (double)shared->next_part) / 2, all / 8);
}

/* A checkpoint holds only whole ranges, so several should fit in its interval or time limit. */
static double longest_range(const worker *self)
{
    const spread *shared = self->shared;
    if (!shared->ledger.checkpoint)
        return INFINITY;
    double span_ns = pc_checkpoint_interval_ns(shared->ledger.checkpoint);
    if (shared->options.timeout_seconds > 0)
        span_ns = fmin(span_ns, shared->options.timeout_seconds * 1e9);
    return self->parts_done * span_ns / 4 / (pc_now_ns() - shared->started_ns);
}

static bool is_open(const spread *shared, uint64_t part)
{
    return part < shared->task->part_count && !shared->ledger.is_done[part];
}

/* False when every part has been given out. */
static bool take_fresh_range(worker *self)
{
    spread *shared = self->shared;
    while (shared->next_part < shared->task->part_count && !is_open(shared, shared->next_part))
        shared->next_part++;
    if (shared->next_part == shared->task->part_count)
        return false;
    double wanted = fmin(fair_range(self), longest_range(self));
    self->first = shared->next_part;
    self->count = 1;
    while ((double)self->count < wanted && is_open(shared, self->first + self->count))
        self->count++;
    shared->next_part += self->count;
    return true;
}

static const worker *furthest_behind(const spread *shared)
{
    const worker *found = nullptr;
    double most_time = -1;
    for (size_t i = 0; i < shared->worker_count; i++) {
        const worker *other = &shared->workers[i];
        double parts_left = (double)other->count * (1 - other->progress.fraction);
        double time = parts_left / (parts_computed(other) + 1e-9);
        if (other->count && time > most_time) {
            found = other;
            most_time = time;
        }
    }
    return found;
}

static bool take_range(worker *self)
{
    spread *shared = self->shared;
    if (has_ended(shared))
        return false;
    self->progress.fraction = 0;
    self->is_racing = !take_fresh_range(self);
    if (self->is_racing) {
        const worker *rival = furthest_behind(shared);
        self->first = rival->first;
        self->count = rival->count;
    }
    return true;
}

static void keep_range(worker *self)
{
    spread *shared = self->shared;
    pc_ledger_enter(&shared->ledger, self->state, self->first, self->count);
    self->parts_done += (double)self->count;
    for (size_t i = 0; i < shared->worker_count; i++)
        if (shared->workers[i].first == self->first)
            shared->workers[i].count = 0;
    if (has_ended(shared))
        pc_condition_broadcast(&shared->ended);
}

/* ---- A device's thread ---- */

static bool note_progress(const pc_progress *progress, void *user)
{
    worker *self = user;
    pc_mutex_lock(&self->shared->lock);
    self->progress = *progress;
    bool is_needed = self->count && !has_ended(self->shared);
    pc_mutex_unlock(&self->shared->lock);
    return is_needed;
}

static void *run_worker(void *argument)
{
    worker *self = argument;
    spread *shared = self->shared;
    const pc_job_options *limits = &shared->options;
    pc_workload work;
    pc_workload_begin(
        &work, self->device,
        PC_JOB_OPTIONS(.slice_ms = limits->slice_ms, .timeout_seconds = limits->timeout_seconds,
                       .gpu_share = limits->gpu_share, .on_progress = note_progress, .user = self));
    pc_mutex_lock(&shared->lock);
    while (take_range(self)) {
        uint64_t first = shared->task->first_part + self->first, count = self->count;
        pc_mutex_unlock(&shared->lock);
        work.total.fraction = 0;
        pc_status status =
            shared->task->compute(self->state, &work, first, count, shared->task->input);
        pc_mutex_lock(&shared->lock);
        self->progress = work.total;
        /* The caller's thread has reached the limit too, and knows how much of the job is done. */
        if (status == PC_ERROR_TIME_LIMIT && limits->timeout_seconds > 0)
            break;
        if (status && status != PC_ERROR_CANCELLED)
            stop(shared, status, self->device);
        else if (!status && self->count)
            keep_range(self);
    }
    pc_mutex_unlock(&shared->lock);
    pc_workload_end(&work, PC_OK);
    return nullptr;
}

/* ---- The caller's thread ---- */

static void sum_progress(pc_workload *work, const pc_progress *before, const spread *shared)
{
    double parts = (double)shared->ledger.done;
    pc_progress sum = *before;
    for (size_t i = 0; i < shared->worker_count; i++) {
        const worker *other = &shared->workers[i];
        pc_progress_add_counts(&sum, &other->progress);
        if (!other->is_racing)
            parts += (double)other->count * other->progress.fraction;
    }
    sum.fraction = fmax(work->total.fraction, parts / (double)shared->task->part_count);
    work->total = sum;
}

static void watch(pc_workload *work, const pc_progress *before, spread *shared)
{
    const double interval_ns = 10e6;
    pc_mutex_lock(&shared->lock);
    while (!has_ended(shared)) {
        sum_progress(work, before, shared);
        pc_mutex_unlock(&shared->lock);
        pc_status status = pc_workload_check(work);
        pc_mutex_lock(&shared->lock);
        if (!status)
            status = pc_ledger_save_if_due(&shared->ledger);
        if (status)
            stop(shared, status, nullptr);
        else if (!has_ended(shared))
            pc_condition_wait_ns(&shared->ended, &shared->lock, interval_ns);
    }
    pc_mutex_unlock(&shared->lock);
}

static pc_status run_workers(pc_workload *work, spread *shared)
{
    pc_progress before = work->total;
    shared->started_ns = pc_now_ns();
    pc_mutex_init(&shared->lock);
    pc_condition_init(&shared->ended);
    pc_mutex_lock(&shared->lock);
    size_t started = 0;
    while (started < shared->worker_count && !shared->status) {
        worker *next = &shared->workers[started];
        pc_status status = pc_thread_start(&next->thread, run_worker, next);
        if (status)
            stop(shared, status, nullptr);
        else
            started++;
    }
    pc_mutex_unlock(&shared->lock);
    watch(work, &before, shared);
    for (size_t i = 0; i < started; i++)
        pc_thread_join(shared->workers[i].thread);
    sum_progress(work, &before, shared);
    pc_condition_destroy(&shared->ended);
    pc_mutex_destroy(&shared->lock);
    return shared->status ? pc_fail(shared->status, "%s", shared->message) : PC_OK;
}

/* Rough: on pi, a multiprocessor of an H100 does the work of some 32 processor cores. */
static double guess_speed(const pc_device *device)
{
    const pc_device_info *info = pc_device_get_info(device);
    return fmax(info->compute_units, 1) * (info->is_gpu ? 32 : 1);
}

static bool can_compute(const pc_device *device, const pc_task *task)
{
    return !task->needs_doubles || pc_device_get_info(device)->has_doubles;
}

/* A device far slower than the best would cost more in compiling and stopping than it gives. */
static size_t choose_workers(spread *shared, pc_device *const *devices, size_t device_count)
{
    const double least_speed_ratio = 0.02;
    double best = 0, total = 0;
    for (size_t i = 0; i < device_count; i++)
        if (can_compute(devices[i], shared->task))
            best = fmax(best, guess_speed(devices[i]));
    size_t count = 0;
    for (size_t i = 0; i < device_count; i++) {
        if (guess_speed(devices[i]) < least_speed_ratio * best ||
            (best > 0 && !can_compute(devices[i], shared->task)))
            continue;
        shared->workers[count++] = (worker){.shared = shared, .device = devices[i]};
        total += guess_speed(devices[i]);
    }
    for (size_t i = 0; i < count; i++)
        shared->workers[i].guessed_share = guess_speed(shared->workers[i].device) / total;
    return count;
}

static pc_status run_shared(pc_workload *work, spread *shared)
{
    pc_status status = pc_ledger_open(&shared->ledger, shared->task, work->options.checkpoint);
    return pc_ledger_close(&shared->ledger, status ? status : run_workers(work, shared));
}

/* A checkpoint then follows each launch, and loses less than a ledger would. */
static pc_status run_alone(pc_workload *work, const pc_task *task, const worker *only)
{
    work->device = only->device;
    pc_status status =
        task->compute(only->state, work, task->first_part, task->part_count, task->input);
    if (!status)
        task->keep(task->output, only->state);
    return status;
}

pc_status pc_workload_spread(pc_workload *work, const pc_task *task)
{
    if (!task->part_count)
        return PC_OK;
    size_t device_count = work->team ? work->team->device_count : 1;
    spread shared = {task, work->options, .workers = calloc(device_count, sizeof(worker))};
    char *states = calloc(device_count, task->state_bytes);
    pc_status status;
    if (shared.workers && states) {
        shared.worker_count =
            choose_workers(&shared, work->team ? work->team->devices : &work->device, device_count);
        for (size_t i = 0; i < shared.worker_count; i++)
            shared.workers[i].state = states + i * task->state_bytes;
        bool is_alone = shared.worker_count == 1 && !pc_ledger_is_next(work->options.checkpoint);
        status = is_alone ? run_alone(work, task, shared.workers) : run_shared(work, &shared);
    } else {
        status = pc_fail_host_memory();
    }
    free(states);
    free(shared.workers);
    return status;
}
