// What each source line would cost a GPU: sectors of global memory, shared-memory bank conflicts and divergent warps.
#include "checks/check.h"

// Counting costs several times the access itself, so a sample takes each instruction's first few executions in a
// launch, until its line has enough.
enum { SAMPLED_EXECUTIONS = 24, SAMPLED_REQUESTS = 8192, TALLY_COUNT = 256, SECTOR_BYTES = 32, BANKS = 32 };

typedef struct {
    const Place *place;
    guint line; // indexes the line costs
    int executions;
} Tally;

typedef struct {
    Check check;
    Tally tallies[TALLY_COUNT]; // by place id
} Costs;

// Returns NULL once an instruction's sample is complete.
static LineCost *cost_at(Costs *costs, const Place *place)
{
    GArray *lines = costs->check.output->line_costs;
    Tally *tally = &costs->tallies[place->id % TALLY_COUNT];
    if (tally->place != place) {
        *tally = (Tally){.place = place};
        while (tally->line < lines->len &&
               !location_same_line(g_array_index(lines, LineCost, tally->line).at, place->at))
            tally->line++;
        if (tally->line == lines->len) g_array_append_val(lines, (LineCost){.at = place->at});
    }
    LineCost *cost = &g_array_index(lines, LineCost, tally->line);
    if (costs->check.output->exact_costs) return cost;
    if (tally->executions == SAMPLED_EXECUTIONS) return NULL;
    bool has_enough =
        cost->load_requests + cost->store_requests + cost->shared_requests + cost->branches > SAMPLED_REQUESTS;
    tally->executions = has_enough ? SAMPLED_EXECUTIONS : tally->executions + 1;
    return has_enough ? NULL : cost;
}

// Collects the different values of offset / unit among some lanes of a warp, and returns how many there are.
static int distinct(const uint32_t *offsets, uint32_t lanes, uint32_t unit, uint32_t *found)
{
    int count = 0, shift = __builtin_ctz(unit);
    uint32_t highest = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t value = offsets[__builtin_ctz(lanes)] >> shift;
        int i = value > highest ? -1 : count - 1;
        while (i >= 0 && found[i] != value) i--;
        if (i < 0) found[count++] = value;
        highest = MAX(highest, value);
    }
    return count;
}

static void count_global(LineCost *cost, const Access *access, const uint32_t *offsets, uint32_t lanes)
{
    uint32_t found[WARP_LANES];
    int sectors = distinct(offsets, lanes, SECTOR_BYTES, found);
    int bytes = distinct(offsets, lanes, access->request_size, found) * access->request_size;
    bool reads = access->kind == ACCESS_READ;
    *(reads ? &cost->load_requests : &cost->store_requests) += 1;
    *(reads ? &cost->load_sectors : &cost->store_sectors) += sectors;
    *(reads ? &cost->load_ideal_sectors : &cost->store_ideal_sectors) += (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// Wide elements are served by half or quarter warps, so that each pass moves at most one row of banks.
static void count_shared(LineCost *cost, const Access *access, const uint32_t *offsets, uint32_t lanes)
{
    int size = MAX(access->request_size, 4), together = MIN(WARP_LANES, BANKS * 4 / size);
    cost->shared_requests++;
    for (int first = 0; first < WARP_LANES; first += together) {
        uint32_t found[WARP_LANES];
        int in_bank[BANKS] = {0}, passes = 1;
        int count = distinct(offsets, lanes & UINT32_MAX >> (WARP_LANES - together) << first, size, found);
        for (int i = 0; i < count; i++) {
            int depth = ++in_bank[found[i] % together];
            passes = MAX(passes, depth);
        }
        cost->bank_conflicts += passes - 1;
    }
}

static void access_memory(Observer *self, G_GNUC_UNUSED const Moment *now, const Access *access)
{
    PtxSpace space = access->object->info.space;
    if (!access->request_size || access->kind == ACCESS_ATOMIC || space == PTX_CONST) return;
    LineCost *cost = cost_at((Costs *)self, access->place);
    for (int warp = 0; cost && warp < 2 * access->mask->word_count; warp++) {
        uint32_t lanes = access->mask->warps[warp];
        if (lanes)
            (space == PTX_SHARED ? count_shared : count_global)(cost, access, access->offsets + warp * WARP_LANES,
                                                                lanes);
    }
}

static void branch(Observer *self, G_GNUC_UNUSED const Moment *now, const Place *place, const LaneMask *mask,
                   const LaneMask *taken)
{
    LineCost *cost = cost_at((Costs *)self, place);
    for (int warp = 0; cost && warp < 2 * mask->word_count; warp++) {
        cost->branches += mask->warps[warp] != 0;
        cost->divergent_branches += taken->warps[warp] && taken->warps[warp] != mask->warps[warp];
    }
}

static bool is_wanted(G_GNUC_UNUSED const Memory *memory, const CheckOutput *output)
{
    return output->line_costs;
}

const CheckKind cost_check = {
    .state_size = sizeof(Costs),
    .observer = {.access = access_memory, .branch = branch},
    .is_wanted = is_wanted,
};
