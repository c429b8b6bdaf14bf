// Undefined values that decide something in a kernel. The device sees those that reach the host.
#include "checks/check.h"

static void undefined_use(Observer *self, const Moment *now, const Place *place, UndefinedUse use, const LaneMask *mask,
                          const UndefinedOrigin *origin)
{
    static const EvidenceKind kinds[] = {[USE_AS_ADDRESS] = EVIDENCE_UNDEFINED_ADDRESS,
                                         [USE_IN_BRANCH] = EVIDENCE_UNDEFINED_BRANCH,
                                         [USE_IN_PRINT] = EVIDENCE_UNDEFINED_PRINT,
                                         [USE_IN_GLOBAL_STORE] = EVIDENCE_UNDEFINED_STORED};
    if (use == USE_IN_GLOBAL_STORE && (origin->object.space != PTX_GLOBAL || !origin->is_computed)) return;
    Evidence evidence = check_evidence(kinds[use], now, place, mask_first(mask), ACCESS_READ);
    evidence.count = mask_count(mask);
    evidence.origin = *origin;
    evidence.object = origin->object;
    evidence.offset = origin->offset;
    check_report(self, &evidence);
}

const CheckKind undefined_check = {.state_size = sizeof(Check), .observer.undefined_use = undefined_use};
