// Findings about the host code. Each function reads one run and adds what it finds.
#pragma once

#include "diagnose/calls.h"

// host_launches.c: launches that were refused, or given host memory.
void explain_launches(const Subject *subject);
// Adds to a race's finding that two of the kernel's parameters were one buffer.
void note_aliased_arguments(const Subject *subject);

// host_memory.c: pointers on the wrong side, copies that failed, lifetimes, and work that was not waited for.
void explain_memory_calls(const Subject *subject);
void explain_leaks(const Subject *subject, Severity severity);
void note_freed_by_reset(const Subject *subject);

// lab_transfers.c: copies and pointer offsets that succeed but move the wrong bytes.
void explain_transfers(const Subject *subject);

// program_transfers.c: the same in a whole program.
void explain_launch_offsets(const Subject *subject);
// For one with no fault: results that stayed on the device, if it fails or a size is plainly wrong.
void explain_uncopied_results(const Subject *subject);
// For one that succeeds, or fails for no known cause: bytes that were moved or computed in vain.
void note_wasted_bytes(const Subject *subject);

// host_ending.c: crashes, timeouts and limits. The second is for an end that nothing else accounts for.
void explain_ending(const Subject *subject);
void explain_abort(const Subject *subject);

// host_errors.c: errors that the program does not notice.
void explain_injections(const Subject *subject);
void warn_of_ignored_errors(const Subject *subject);
