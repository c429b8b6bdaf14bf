// A clock that depends only on what the program does, so that `srand(time(0))` and every timing rerun the same.
// It ticks when it is read, and sleeping winds it forward at once.
#include "guest/cudart/cudart.h"

#include <sched.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
// A whole millisecond, so that no measured time is 0 and then divided by.
#define TICK (SECOND / 1000)
#define EPOCH (INT64_C(1700000000) * SECOND)
#define SLEEP_LIMIT (3600 * SECOND)

static int64_t elapsed, slept;

static int64_t advance(int64_t nanoseconds)
{
    return __atomic_add_fetch(&elapsed, nanoseconds, __ATOMIC_RELAXED);
}

REPLACEABLE int clock_gettime(clockid_t id, struct timespec *now)
{
    int64_t reading = advance(TICK) + (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE ? EPOCH : 0);
    *now = (struct timespec){reading / SECOND, reading % SECOND};
    return 0;
}

REPLACEABLE int gettimeofday(struct timeval *now, UNUSED void *zone)
{
    int64_t reading = EPOCH + advance(TICK);
    *now = (struct timeval){reading / SECOND, reading % SECOND / 1000};
    return 0;
}

REPLACEABLE time_t time(time_t *now)
{
    time_t seconds = (EPOCH + advance(TICK)) / SECOND;
    if (now) *now = seconds;
    return seconds;
}

REPLACEABLE clock_t clock(void)
{
    return advance(TICK) / (SECOND / CLOCKS_PER_SEC);
}

static int pass_time(int64_t seconds, int64_t nanoseconds)
{
    int64_t length = seconds >= 0 && seconds <= SLEEP_LIMIT / SECOND ? seconds * SECOND + nanoseconds : SLEEP_LIMIT + 1;
    if (__atomic_add_fetch(&slept, length, __ATOMIC_RELAXED) > SLEEP_LIMIT) cugrade_finish(OP_OVERSLEPT, 0, NULL);
    advance(length);
    sched_yield();
    return 0;
}

REPLACEABLE unsigned sleep(unsigned seconds)
{
    return pass_time(seconds, 0);
}

REPLACEABLE int usleep(useconds_t microseconds)
{
    return pass_time(0, microseconds * INT64_C(1000));
}

REPLACEABLE int nanosleep(const struct timespec *length, UNUSED struct timespec *left)
{
    return pass_time(length->tv_sec, length->tv_nsec);
}
