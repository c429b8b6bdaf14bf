// What the checks share. Each is an observer in its own file, with a row in checks.c.
#pragma once

#include "checks/checks.h"
#include "engine/observer.h"

// The first member of every check's state, which is otherwise zeroed.
typedef struct {
    Observer observer;
    const CheckOutput *output;
} Check;

typedef struct {
    size_t state_size;
    Observer observer;
    bool (*is_wanted)(const Memory *memory, const CheckOutput *output); // NULL if it always is
    void (*finish)(Check *check);                                       // may be NULL
} CheckKind;

extern const CheckKind bounds_check, restriction_check, race_check, barrier_check, undefined_check, ending_check,
    cost_check;

Site check_site(const Moment *now, const Place *place, int lane, AccessKind access);
// Evidence of something that a lane of the running block did.
Evidence check_evidence(EvidenceKind kind, const Moment *now, const Place *place, int lane, AccessKind access);
void check_report(const Observer *observer, const Evidence *evidence);
