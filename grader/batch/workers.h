// Runs tasks in child processes, so that one that crashes or hangs costs only itself, and memory returns after each.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct {
    int count, jobs;
    unsigned seconds; // that one task may take
    // In the child, which has a copy of this process. The caller must have no other thread running.
    json_t *(*work)(int index, void *data);
    // In the parent, as each ends. Either `answer` is what work() returned, or `failure` says what became of it.
    void (*finish)(int index, const json_t *answer, const char *failure, void *data);
    void *data;
} Workers;

bool workers_run(const Workers *workers, GError **error);
