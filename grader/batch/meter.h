// Progress on standard error: a bar on a terminal, and otherwise a line at each tenth of a long job.
#pragma once

#include <glib.h>

typedef struct {
    int total, done;
    gint64 started;
} Meter;

Meter meter_start(int total);
void meter_set(Meter *meter, int done);
void meter_end(void);
