#include "batch/meter.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, STEPS = 10, LONG_JOB = 50, SECONDS_IN_MINUTE = 60 };

#define CLEAR_LINE "\r\033[K"

static bool on_terminal(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void draw_bar(const Meter *meter)
{
    g_autoptr(GString) line = g_string_new(CLEAR_LINE "Grading [");
    for (int i = 0; i < BAR_WIDTH; i++) g_string_append_c(line, i * meter->total < meter->done * BAR_WIDTH ? '#' : '.');
    g_string_append_printf(line, "] %d/%d", meter->done, meter->total);
    if (meter->done > 0) {
        gint64 spent = g_get_monotonic_time() - meter->started;
        int left = (int)(spent * (meter->total - meter->done) / meter->done / G_USEC_PER_SEC);
        g_string_append_printf(line, ", %d:%02d left", left / SECONDS_IN_MINUTE, left % SECONDS_IN_MINUTE);
    }
    fputs(line->str, stderr);
}

Meter meter_start(int total)
{
    Meter meter = {.total = total, .started = g_get_monotonic_time()};
    meter_set(&meter, 0);
    return meter;
}

void meter_set(Meter *meter, int done)
{
    int before = meter->done;
    meter->done = CLAMP(done, 0, meter->total);
    if (on_terminal())
        draw_bar(meter);
    else if (meter->total >= LONG_JOB && meter->done * STEPS / meter->total > before * STEPS / meter->total)
        fprintf(stderr, "Graded %d of %d\n", meter->done, meter->total);
}

void meter_end(void)
{
    if (on_terminal()) fputs(CLEAR_LINE, stderr);
}
