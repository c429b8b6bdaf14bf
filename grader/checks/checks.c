#include "checks/check.h"

static const CheckKind *const kinds[] = {
    &bounds_check, &restriction_check, &race_check, &barrier_check, &undefined_check, &ending_check, &cost_check,
};

Site check_site(const Moment *now, const Place *place, int lane, AccessKind access)
{
    return (Site){.at = place->at,
                  .caller = place->caller,
                  .block = dim3_position(now->launch->grid, now->block),
                  .thread = dim3_position(now->launch->block, lane),
                  .access = access,
                  .barriers_passed = now->barriers_passed,
                  .last_barrier = now->last_barrier};
}

Evidence check_evidence(EvidenceKind kind, const Moment *now, const Place *place, int lane, AccessKind access)
{
    return (Evidence){
        .kind = kind, .launch = now->launch->index, .call = -1, .site = check_site(now, place, lane, access)};
}

void check_report(const Observer *observer, const Evidence *evidence)
{
    evidence_add(((const Check *)observer)->output->evidence, evidence);
}

LaunchOutcome checks_launch(Engine *engine, Memory *memory, const Launch *launch, const CheckOutput *output)
{
    // Programs may launch a million times, so the states share the stack rather than being allocated.
    Check *checks[G_N_ELEMENTS(kinds)] = {0};
    Observer *observers[G_N_ELEMENTS(kinds) + 1] = {0}, **next = observers;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i]->is_wanted && !kinds[i]->is_wanted(memory, output)) continue;
        checks[i] = memset(g_alloca(kinds[i]->state_size), 0, kinds[i]->state_size);
        *checks[i] = (Check){kinds[i]->observer, output};
        *next++ = &checks[i]->observer;
    }
    LaunchOutcome outcome = engine_launch(engine, memory, launch, observers);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (checks[i] && kinds[i]->finish) kinds[i]->finish(checks[i]);
    return outcome;
}
