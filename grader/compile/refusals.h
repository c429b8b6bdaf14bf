// Declarations that clang has refused and that nvcc would accept, and their respelling.
#pragma once

#include "compile/messages.h"

Refusals *refusals_new(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Refusals, g_hash_table_unref)

// Adds those that the messages show, and returns whether any is now known.
bool refusals_learn(Refusals *refusals, const Build *build, const GPtrArray *messages);
void refusals_join_files(Refusals *refusals);
bool refusals_are_files_joined(const Build *build);
// The source file whose unit holds `file`: itself, unless the CUDA files are joined.
int refusals_unit_of(const Build *build, int file);
// `text` without comments and with those declarations respelled. `refusals` may be NULL. The caller frees it.
char *refusals_respell(Refusals *refusals, const char *text);
