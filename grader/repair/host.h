// What the proposers for host code share; it is in host_calls.c.
#pragma once

#include "repair/propose.h"

bool is_runtime_call(const Code *code, int token, const char *prefix);
const char *with_error_check(Proposals *proposals, int token, const char *call, int style);
Span whole_statement(const Proposals *proposals, int token);
Edit host_edit(Proposals *proposals, const Slip *slip, FindingId id, Span about, float prior);
int clean_up_place(const Proposals *proposals, int token);
