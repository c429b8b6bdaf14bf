// Accesses that are inside their allocation, but break what the program has declared about it. They are carried out.
#include "checks/check.h"

static bool find_breach(uint8_t restriction, AccessKind access, EvidenceKind *kind)
{
    if ((restriction & (RESTRICT_TO_REGIONS | RESTRICT_IN_REGION)) == RESTRICT_TO_REGIONS)
        *kind = restriction & RESTRICT_WAS_IN_REGION ? EVIDENCE_ENDED_REGION : EVIDENCE_OUTSIDE_REGIONS;
    else if (restriction >> access & 1)
        *kind = EVIDENCE_DENIED_ACCESS;
    else
        return false;
    return true;
}

static void access_memory(Observer *self, const Moment *now, const Access *access)
{
    const uint8_t *restrictions = access->object->restrictions;
    if (!restrictions) return;
    FOR_EACH_LANE (lane, access->mask) {
        for (int byte = 0; byte < access->size; byte++) {
            EvidenceKind kind;
            if (!find_breach(restrictions[access->offsets[lane] + byte], access->kind, &kind)) continue;
            Evidence evidence = check_evidence(kind, now, access->place, lane, access->kind);
            evidence.object = access->object->info;
            evidence.offset = evidence.lowest = evidence.highest = access->offsets[lane];
            evidence.size = access->size;
            check_report(self, &evidence);
            return;
        }
    }
}

static bool is_wanted(const Memory *memory, G_GNUC_UNUSED const CheckOutput *output)
{
    return memory_has_restrictions(memory);
}

const CheckKind restriction_check = {
    .state_size = sizeof(Check), .observer.access = access_memory, .is_wanted = is_wanted};
