// Launches that stop before their end.
#include "checks/check.h"

static void stopped(Observer *self, const Moment *now, const Stop *stop)
{
    static const EvidenceKind kinds[] = {[LAUNCH_PARTIAL] = EVIDENCE_PARTIAL_LAUNCH,
                                         [LAUNCH_ENDLESS] = EVIDENCE_ENDLESS_LOOP,
                                         [LAUNCH_TRAPPED] = EVIDENCE_TRAP,
                                         [LAUNCH_ASSERTED] = EVIDENCE_ASSERT,
                                         [LAUNCH_STACK_OVERFLOW] = EVIDENCE_STACK_OVERFLOW,
                                         [LAUNCH_UNCOOPERATIVE] = EVIDENCE_UNCOOPERATIVE,
                                         [LAUNCH_UNSUPPORTED] = EVIDENCE_UNSUPPORTED};
    const Launch *launch = now->launch;
    Place kernel = {.at = launch->kernel->at, .caller = launch->kernel->at};
    Evidence evidence = check_evidence(kinds[stop->end], now, stop->place ?: &kernel, stop->lane, ACCESS_READ);
    evidence.text = stop->text;
    evidence.size = launch->budget.launch_steps;
    evidence.amount = stop->blocks_run;
    evidence.limit = dim3_volume(launch->grid);
    check_report(self, &evidence);
}

const CheckKind ending_check = {.state_size = sizeof(Check), .observer.stopped = stopped};
