// What the proposers for host code share.
#pragma once

#include "repair/propose.h"

// host_calls.c
bool is_runtime_call(const Code *code, int token, const char *prefix);
const char *with_error_check(Proposals *proposals, int token, const char *call, int style);
Span whole_statement(const Proposals *proposals, int token);
Edit host_edit(Proposals *proposals, const Slip *slip, FindingId id, Span about, float prior);
int clean_up_place(const Proposals *proposals, int token);
// The bytes of the allocation, copy or memset whose name is at `call`; for a 2D form, of one row.
Span size_argument(const Code *code, int call);

// host.c
void propose_swapped_arguments(Proposals *proposals, const Slip *slip, FindingId id, int open, float prior);
void propose_larger_size(Proposals *proposals, Span size, FindingId id, float prior);
