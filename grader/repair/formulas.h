// The proposers for expressions. Each looks at one token, and does nothing unless its kind of mistake could be there.
#pragma once

#include "repair/propose.h"

// formulas.c
Span value_around(const Code *code, int token);
void propose_swap(Proposals *proposals, Span first, Span second, float prior);

// builtins.c
const char *other_axis(const Code *code, int axis);
void propose_for_builtin(Proposals *proposals, int token);
void propose_block_offset(Proposals *proposals, Span value);

// variables.c
void propose_for_name(Proposals *proposals, int token);
void propose_swapped_names(Proposals *proposals, int token);

// terms.c
void propose_for_index(Proposals *proposals, Span index);
void propose_transposed(Proposals *proposals, int plus);
void propose_for_bracket(Proposals *proposals, int open);
void propose_dropped_term(Proposals *proposals, int token);
void propose_last_place(Proposals *proposals, int minus);
void propose_longer_step(Proposals *proposals, int token);
void propose_for_pointer(Proposals *proposals, int token);
void propose_scaled_counter(Proposals *proposals, const Name *counter);
