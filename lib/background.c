/* A job on a thread of its own. */
#include "job.h"
#include "options.h"

#include <stdlib.h>

struct pc_job {
    struct job job; /* first, so that publish can find the rest */
    pc_thread thread;
    bool frees_itself; /* it was destroyed by its own on_progress */

    pc_mutex mutex; /* guards the rest */
    pc_condition ended;
    pc_progress progress;
    bool has_ended;
    pc_status status;
    char message[2048];
};

static thread_local pc_job *this_threads_job;

static void publish(struct job *job)
{
    pc_job *owner = (pc_job *)job;
    pc_mutex_lock(&owner->mutex);
    owner->progress = job->progress;
    pc_mutex_unlock(&owner->mutex);
}

static void free_job(pc_job *job)
{
    pc_condition_destroy(&job->ended);
    pc_mutex_destroy(&job->mutex);
    free(job);
}

static void *run_to_end(void *argument)
{
    pc_job *job = this_threads_job = argument;
    pc_status status = pc_job_release(&job->job, pc_job_drive(&job->job));
    pc_mutex_lock(&job->mutex);
    job->progress = job->job.progress;
    job->status = status;
    (void)snprintf(job->message, sizeof job->message, "%s", pc_last_error());
    job->has_ended = true;
    pc_condition_broadcast(&job->ended);
    pc_mutex_unlock(&job->mutex);
    if (job->frees_itself) {
        pc_thread_detach_self();
        free_job(job);
    }
    return nullptr;
}

pc_status pc_job_start(pc_job **job, pc_kernel *kernel, const pc_launch *launch, pc_args args)
{
    if (!job)
        return pc_fail_null("the place for the job");
    *job = nullptr;
    pc_job *started = calloc(1, sizeof *started);
    if (!started)
        return pc_fail_host_memory();
    pc_mutex_init(&started->mutex);
    pc_condition_init(&started->ended);
    pc_status status = pc_job_prepare(&started->job, kernel, launch, args);
    started->job.publish = publish;
    started->progress = started->job.progress;
    *job = started;                 /* before on_progress can ask for it */
    pc_mutex_lock(&started->mutex); /* so that the job outlasts the storing of its thread */
    if (!status)
        status = pc_thread_start(&started->thread, run_to_end, started);
    pc_mutex_unlock(&started->mutex);
    if (status) {
        status = pc_job_release(&started->job, status);
        free_job(started);
        *job = nullptr;
    }
    return status;
}

bool pc_job_poll(pc_job *job, pc_progress *progress)
{
    if (!job || pc_is_forked())
        return true;
    pc_mutex_lock(&job->mutex);
    bool has_ended = job->has_ended;
    if (progress)
        pc_progress_write(progress, &job->progress);
    pc_mutex_unlock(&job->mutex);
    return has_ended;
}

pc_status pc_job_wait(pc_job *job)
{
    if (!job)
        return pc_fail_null("the job");
    if (job == this_threads_job)
        return pc_fail(PC_ERROR_ARGUMENT, "a job's own on_progress cannot wait for it");
    pc_status status = pc_check_process();
    if (status)
        return status;
    pc_mutex_lock(&job->mutex);
    while (!job->has_ended)
        pc_condition_wait(&job->ended, &job->mutex);
    pc_mutex_unlock(&job->mutex);
    return job->status ? pc_fail(job->status, "%s", job->message) : PC_OK;
}

void pc_job_cancel(pc_job *job)
{
    if (job)
        atomic_store(&job->job.is_cancelled, true);
}

void pc_job_destroy(pc_job *job)
{
    if (!job || pc_is_forked())
        return;
    pc_job_cancel(job);
    if (job == this_threads_job) {
        job->frees_itself = true;
        return;
    }
    pc_thread_join(job->thread);
    free_job(job);
}
