// One function and one row for each counter. docs/writing-a-lab.md lists them.
#include "lab/counters.h"

#include <math.h>

// The most that one step of a lab's work is taken to need.
enum { STEP_OPERATIONS = 2, STEP_STORE_BYTES = 8 };

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#define PLAIN_COUNTER(function, field)     \
    static double function(const Run *run) \
    {                                      \
        return (double)run->field;         \
    }

PLAIN_COUNTER(launches, launch_count)
PLAIN_COUNTER(uploaded_bytes, uploaded_bytes)
PLAIN_COUNTER(downloaded_bytes, downloaded_bytes)
PLAIN_COUNTER(downloaded_work, downloaded_work)
PLAIN_COUNTER(threads, counts.threads)
PLAIN_COUNTER(float_operations, counts.float_operations)
PLAIN_COUNTER(global_load_bytes, counts.global_load_bytes)
PLAIN_COUNTER(global_store_bytes, counts.global_store_bytes)
PLAIN_COUNTER(shared_load_bytes, counts.shared_load_bytes)
PLAIN_COUNTER(shared_store_bytes, counts.shared_store_bytes)
PLAIN_COUNTER(atomics, counts.atomics)

static double uploaded_and_loaded_bytes(const Run *run)
{
    return (double)MIN(run->uploaded_bytes, run->counts.global_load_bytes);
}

static double parallelism(const Run *run)
{
    return ratio((double)run->counts.instructions, (double)run->counts.span);
}

static double block_threads(const Run *run)
{
    return ratio((double)run->counts.threads, (double)run->counts.blocks);
}

static LineCost total_cost(const Run *run)
{
    LineCost total = {0};
    for (guint i = 0; run->line_costs && i < run->line_costs->len; i++) {
        const LineCost *line = &g_array_index(run->line_costs, LineCost, i);
        total.load_sectors += line->load_sectors;
        total.load_ideal_sectors += line->load_ideal_sectors;
        total.store_sectors += line->store_sectors;
        total.store_ideal_sectors += line->store_ideal_sectors;
        total.shared_requests += line->shared_requests;
        total.bank_conflicts += line->bank_conflicts;
        total.branches += line->branches;
        total.divergent_branches += line->divergent_branches;
    }
    return total;
}

static double load_sector_ratio(const Run *run)
{
    LineCost total = total_cost(run);
    return ratio((double)total.load_sectors, (double)total.load_ideal_sectors);
}

static double store_sector_ratio(const Run *run)
{
    LineCost total = total_cost(run);
    return ratio((double)total.store_sectors, (double)total.store_ideal_sectors);
}

static double bank_conflict_rate(const Run *run)
{
    LineCost total = total_cost(run);
    return ratio((double)total.bank_conflicts, (double)total.shared_requests);
}

static double divergence_rate(const Run *run)
{
    LineCost total = total_cost(run);
    return ratio((double)total.divergent_branches, (double)total.branches);
}

static double wasted_load_sectors(const LineCost *cost)
{
    return (double)cost->load_sectors - (double)cost->load_ideal_sectors;
}

static double wasted_store_sectors(const LineCost *cost)
{
    return (double)cost->store_sectors - (double)cost->store_ideal_sectors;
}

static double bank_conflicts(const LineCost *cost)
{
    return (double)cost->bank_conflicts;
}

static double divergent_branches(const LineCost *cost)
{
    return (double)cost->divergent_branches;
}

const Counter counters[] = {
    {"downloaded_work", "floating-point operations of kernels behind the output", downloaded_work, NULL},
    {"parallelism", "threads doing different work at once, on average", parallelism, NULL},
    {"launches", "kernel launches", launches, NULL},
    {"threads", "threads", threads, NULL},
    {"block_threads", "threads in a block", block_threads, NULL},
    {"uploaded_bytes", "bytes copied to the device", uploaded_bytes, NULL},
    {"uploaded_and_loaded_bytes", "bytes copied to the device and read there", uploaded_and_loaded_bytes, NULL},
    {"downloaded_bytes", "bytes copied to the host", downloaded_bytes, NULL},
    {"float_operations", "floating-point operations in kernels", float_operations, NULL},
    {"global_load_bytes", "bytes loaded from global memory", global_load_bytes, NULL},
    {"global_store_bytes", "bytes stored to global memory", global_store_bytes, NULL},
    {"shared_load_bytes", "bytes loaded from shared memory", shared_load_bytes, NULL},
    {"shared_store_bytes", "bytes stored to shared memory", shared_store_bytes, NULL},
    {"atomics", "atomic operations", atomics, NULL},
    {"load_sector_ratio", "times the memory sectors that its loads need", load_sector_ratio, wasted_load_sectors},
    {"store_sector_ratio", "times the memory sectors that its stores need", store_sector_ratio, wasted_store_sectors},
    {"bank_conflict_rate", "bank conflicts for each shared-memory request", bank_conflict_rate, bank_conflicts},
    {"divergence_rate", "split warps for each branch", divergence_rate, divergent_branches},
    {NULL, NULL, NULL, NULL},
};

const Counter *counter_find(const char *name)
{
    for (const Counter *counter = counters; counter->name; counter++)
        if (g_str_equal(counter->name, name)) return counter;
    return NULL;
}

double counter_repeats(const Run *run, const LabCase *lab_case)
{
    double steps = fmax(float_operations(run) / STEP_OPERATIONS, global_store_bytes(run) / STEP_STORE_BYTES);
    return fmax(1, ratio(steps, lab_case->work));
}

double counter_value(const Counter *counter, const Run *run, const LabCase *lab_case)
{
    return counter->measure(run) / (counter->measure == parallelism ? counter_repeats(run, lab_case) : 1);
}
