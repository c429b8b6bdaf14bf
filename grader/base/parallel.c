#include "base/parallel.h"

#include <glib.h>

typedef struct {
    ParallelTask task;
    void *data;
    int count, next;
} Work;

static void *take_tasks(void *data)
{
    Work *work = data;
    for (int index; (index = g_atomic_int_add(&work->next, 1)) < work->count;) work->task(index, work->data);
    return NULL;
}

void parallel_for(int count, int jobs, ParallelTask task, void *data)
{
    Work work = {.task = task, .data = data, .count = count};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (int i = 1; i < MIN(jobs, count); i++) g_ptr_array_add(threads, g_thread_new("worker", take_tasks, &work));
    take_tasks(&work);
    for (guint i = 0; i < threads->len; i++) g_thread_join(threads->pdata[i]);
}
