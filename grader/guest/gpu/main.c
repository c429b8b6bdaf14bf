// The main() of a lab's program on a real GPU: serves jobs until the grader hangs up.
#include "guest/gpu/gpu_guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int cugrade_call(int variant, void **arguments);

// A timed job runs once to warm up, and then as often as fits in the time, within these counts.
enum { FEWEST_TIMED_RUNS = 3, MOST_TIMED_RUNS = 15 };
static const double TIMING_SECONDS = 0.25;

static FILE *from_grader, *to_grader;
static GpuJob job;
static GpuArgument headers[ARGUMENT_LIMIT];
static void *arguments[ARGUMENT_LIMIT];

static void receive(void *bytes, size_t size)
{
    if (!bytes || fread(bytes, 1, size, from_grader) != size) _exit(0);
}

static GpuReply reply_for(int returned)
{
    int in_kernel = cudaDeviceSynchronize(), unread = cudaGetLastError();
    GpuReply reply = {.returned = returned, .pending = in_kernel ? in_kernel : unread};
    snprintf(reply.error_name, sizeof reply.error_name, "%s", cudaGetErrorName(returned ? returned : reply.pending));
    return reply;
}

static GpuReply run_once(void)
{
    for (int i = 0; i < job.argument_count; i++)
        if (headers[i].is_output) memset(arguments[i], HOST_UNTOUCHED_BYTE, headers[i].size);
    return reply_for(job.blas[0] ? cugrade_blas(&job, headers, arguments) : cugrade_call(0, arguments));
}

static int compare_times(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// The outputs are those of the last run, so a time counts only for work that was done.
static GpuReply run_timed(void)
{
    GpuReply reply = run_once();
    double times[MOST_TIMED_RUNS] = {0}, end = cugrade_seconds() + TIMING_SECONDS;
    int count = 0;
    while (!reply.returned && count < MOST_TIMED_RUNS && (count < FEWEST_TIMED_RUNS || cugrade_seconds() < end)) {
        cugrade_timer_start();
        reply = run_once();
        times[count++] = cugrade_timer_stop();
    }
    qsort(times, count, sizeof *times, compare_times);
    reply.milliseconds = times[count / 2];
    return reply;
}

static void serve_job(void)
{
    receive(&job, sizeof job);
    for (int i = 0; i < job.argument_count; i++) {
        receive(&headers[i], sizeof headers[i]);
        arguments[i] = malloc(headers[i].size + 1);
        receive(arguments[i], headers[i].is_output ? 0 : headers[i].size);
    }
    GpuReply reply = job.is_timed ? run_timed() : run_once();
    fwrite(&reply, sizeof reply, 1, to_grader);
    for (int i = 0; i < job.argument_count; i++) {
        if (headers[i].is_output) fwrite(arguments[i], 1, headers[i].size, to_grader);
        free(arguments[i]);
    }
}

int main(void)
{
    from_grader = fdopen(CHANNEL_FD, "r");
    to_grader = fdopen(CHANNEL_FD, "w");
    if (!from_grader || !to_grader) return 1;
    GpuReply ready = reply_for(cudaFree(NULL));
    fwrite(&ready, sizeof ready, 1, to_grader);
    while (fflush(to_grader) == 0) serve_job();
    return 1;
}
