// Accesses outside their object, and the others that the engine refuses.
#include "checks/check.h"

static void refused_access(Observer *self, const Moment *now, const RefusedAccess *access)
{
    static const EvidenceKind kinds[] = {[FAULT_OUT_OF_BOUNDS] = EVIDENCE_OUT_OF_BOUNDS,
                                         [FAULT_WILD] = EVIDENCE_WILD_ADDRESS,
                                         [FAULT_FREED] = EVIDENCE_FREED_ACCESS,
                                         [FAULT_MISALIGNED] = EVIDENCE_MISALIGNED,
                                         [FAULT_CONSTANT_WRITE] = EVIDENCE_CONSTANT_WRITE};
    Evidence evidence = check_evidence(kinds[access->fault], now, access->place, access->lane, access->kind);
    evidence.count = access->count;
    evidence.address = access->address;
    evidence.size = access->size;
    if (access->object) {
        evidence.object = access->object->info;
        evidence.offset = access->address - evidence.object.address;
        evidence.lowest = access->lowest_address - evidence.object.address;
        evidence.highest = access->highest_address - evidence.object.address;
    }
    check_report(self, &evidence);
}

const CheckKind bounds_check = {.state_size = sizeof(Check), .observer.refused_access = refused_access};
