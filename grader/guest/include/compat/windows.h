// The timers that Windows tutorials use.
#pragma once

#include <time.h>
#include <unistd.h>

typedef unsigned DWORD;
typedef long long LONGLONG;
typedef union {
    LONGLONG QuadPart;
} LARGE_INTEGER;

static inline int QueryPerformanceFrequency(LARGE_INTEGER *frequency)
{
    frequency->QuadPart = CLOCKS_PER_SEC;
    return 1;
}
static inline int QueryPerformanceCounter(LARGE_INTEGER *counter)
{
    counter->QuadPart = clock();
    return 1;
}
static inline DWORD GetTickCount(void)
{
    return (DWORD)(clock() / (CLOCKS_PER_SEC / 1000));
}
static inline void Sleep(DWORD milliseconds)
{
    usleep(milliseconds * 1000);
}
