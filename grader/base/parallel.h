#pragma once

typedef void (*ParallelTask)(int index, void *data);

// Calls task(0) ... task(count - 1), started in that order on up to `jobs` threads, and waits for them.
// A task stores its result by its index, so that the outcome does not depend on which finishes first.
void parallel_for(int count, int jobs, ParallelTask task, void *data);
