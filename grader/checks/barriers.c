// Threads that do not come to a barrier.
#include "checks/check.h"

static void absence(Observer *self, const Moment *now, const Absence *absent)
{
    static const EvidenceKind kinds[] = {[ABSENCE_RETURNED] = EVIDENCE_EARLY_RETURN,
                                         [ABSENCE_SKIPPED] = EVIDENCE_BARRIER_SKIPPED,
                                         [ABSENCE_SKIPPED_WARP] = EVIDENCE_WARP_SYNC_SKIPPED,
                                         [ABSENCE_FROM_OWN_MASK] = EVIDENCE_MASK_WITHOUT_SELF};
    Evidence evidence = check_evidence(kinds[absent->kind], now, absent->place, absent->lane, ACCESS_READ);
    evidence.other = check_site(now, absent->absent_place, absent->absent_lane, ACCESS_READ);
    evidence.amount = absent->present;
    evidence.limit = dim3_volume(now->launch->block);
    check_report(self, &evidence);
}

static void block_absence(Observer *self, const Moment *now, const Place *place, uint64_t absent, uint64_t present)
{
    Evidence evidence = check_evidence(EVIDENCE_GRID_SYNC_SKIPPED, now, place, 0, ACCESS_READ);
    evidence.other.block = dim3_position(now->launch->grid, absent);
    evidence.amount = present;
    evidence.limit = dim3_volume(now->launch->grid);
    check_report(self, &evidence);
}

const CheckKind barrier_check = {
    .state_size = sizeof(Check),
    .observer = {.absence = absence, .block_absence = block_absence},
};
