// Which edits are worth trying on a whole program, and which of them speak to a finding. With no reference, an edit
// in the wrong place can pass for a cure: by shrinking the problem, or by bending the program's own check.
#pragma once

#include "repair/propose.h"

// The least prior of an edit that is believed with nothing else to back it.
#define LIKELY_PRIOR 0.3f

// Each serves as Search.admits.
bool edits_kernel(const Edit *edit, const Proposals *proposals);
bool edits_device_work(const Edit *edit, const Proposals *proposals);
bool edits_host_arithmetic(const Edit *edit, const Proposals *proposals);

// `is_settled` says that the edit leaves nothing that is known to be wrong.
bool edit_fits(const Finding *finding, const Edit *edit, bool is_settled);

bool fault_is_race(FindingId id);
// No edit to a kernel cures these.
bool fault_is_hosts_own(FindingId id);
