// Notes on the one line of each kind that costs a GPU most. The thresholds leave alone what any plain solution pays:
// ragged edges, narrow blocks and the last steps of a reduction.
#include "diagnose/kernel.h"

enum {
    FEWEST_REQUESTS = 16,
    SCATTERED_SECTORS = 12, // for each request; neighbouring floats take 4
    WASTE_FACTOR = 4,
    CONFLICTS_PER_REQUEST = 2,
};

static uint64_t scattered(uint64_t requests, uint64_t sectors, uint64_t ideal)
{
    return requests >= FEWEST_REQUESTS && sectors >= SCATTERED_SECTORS * requests && sectors >= WASTE_FACTOR * ideal
               ? sectors - ideal
               : 0;
}

static uint64_t wasted_sectors(const Subject *subject, const LineCost *cost)
{
    // A lab may well ask for a thread for each row, whose loads a flat block cannot arrange otherwise.
    const LaunchRecord *launch = subject_launch(subject, 0);
    bool has_no_choice = subject->tried && launch && launch->block.y == 1;
    return (has_no_choice ? 0 : scattered(cost->load_requests, cost->load_sectors, cost->load_ideal_sectors)) +
           scattered(cost->store_requests, cost->store_sectors, cost->store_ideal_sectors);
}

static uint64_t wasted_passes(const Subject *subject, const LineCost *cost)
{
    (void)subject;
    return cost->shared_requests >= FEWEST_REQUESTS &&
                   cost->bank_conflicts >= CONFLICTS_PER_REQUEST * cost->shared_requests
               ? cost->bank_conflicts
               : 0;
}

// Splitting a warp by odd and even, unlike splitting it at an edge, can be arranged away.
static uint64_t avoidable_splits(const Subject *subject, const LineCost *cost)
{
    const Code *code = subject_code(subject, cost->at);
    Span condition = syntax_condition(code, syntax_statement_at(code, cost->at).first);
    bool is_interleaved = span_find(code, condition, "%") >= 0 || span_find(code, condition, "&") >= 0;
    bool picks_a_leader = span_find(code, condition, "32") >= 0 || span_find(code, condition, "31") >= 0 ||
                          span_find(code, condition, "warpSize") >= 0;
    return is_interleaved && !picks_a_leader && cost->branches >= FEWEST_REQUESTS &&
                   2 * cost->divergent_branches >= cost->branches
               ? cost->divergent_branches
               : 0;
}

static const LineCost *worst_line(const Subject *subject, uint64_t (*waste)(const Subject *, const LineCost *))
{
    const GArray *costs = subject->run->line_costs;
    const LineCost *worst = NULL;
    for (guint i = 0; costs && i < costs->len; i++) {
        const LineCost *cost = &g_array_index(costs, LineCost, i);
        if (cost->at.line && waste(subject, cost) > (worst ? waste(subject, worst) : 0)) worst = cost;
    }
    return worst;
}

static Finding *add_note(const Subject *subject, FindingId id, const LineCost *cost, const char *message,
                         const char *label)
{
    Location line = {cost->at.file, cost->at.line, 0};
    Excerpt where = id == FINDING_WARP_DIVERGENCE
                        ? excerpt_statement(subject, line)
                        : excerpt_access(subject, line, NULL, cost->load_requests == 0 && cost->store_requests > 0);
    Finding *finding = add_finding(subject, finding_new(id, SEVERITY_NOTE, where.at, "%s", message));
    add_label(finding, where, "%s", label);
    return finding;
}

void note_costs(const Subject *subject)
{
    const LineCost *cost = worst_line(subject, wasted_sectors);
    if (cost) {
        bool loads = scattered(cost->load_requests, cost->load_sectors, cost->load_ideal_sectors) > 0;
        double requests = (double)(loads ? cost->load_requests : cost->store_requests);
        Finding *finding =
            add_note(subject, FINDING_UNCOALESCED, cost,
                     say(subject, "neighbouring threads %s memory far apart here, which is slow on a GPU",
                         loads ? "read" : "write"),
                     say(subject, "%.0f sectors for each request of a warp, where %.0f would do",
                         (double)(loads ? cost->load_sectors : cost->store_sectors) / requests,
                         (double)(loads ? cost->load_ideal_sectors : cost->store_ideal_sectors) / requests));
        finding_help(finding,
                     "let `threadIdx.x` run along a row, so that the threads of a warp touch neighbouring elements");
    }
    if ((cost = worst_line(subject, wasted_passes))) {
        Finding *finding = add_note(subject, FINDING_BANK_CONFLICT, cost,
                                    "the threads of a warp queue for the same banks of shared memory here",
                                    say(subject, "%.0f extra passes for each request",
                                        (double)cost->bank_conflicts / (double)cost->shared_requests));
        finding_help(finding,
                     "let `threadIdx.x` pick the last subscript, or make each row of the tile one element longer");
    }
    if ((cost = worst_line(subject, avoidable_splits))) {
        Finding *finding = add_note(subject, FINDING_WARP_DIVERGENCE, cost,
                                    "this splits the threads of a warp, which then runs both paths in turn",
                                    say(subject, "%.0f%% of the warps split here",
                                        100.0 * (double)cost->divergent_branches / (double)cost->branches));
        finding_help(
            finding,
            "give the work to neighbouring threads, such as the first half, so that whole warps take one path");
    }
}
