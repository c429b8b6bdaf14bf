// Runs a program again with a trace, and looks in it for the causes of what went wrong.
#pragma once

#include "diagnose/diagnosis.h"
#include "engine/trace.h"

// Whether a kernel did something that an index, a guard or the grid could be behind.
bool has_kernel_symptom(const Subject *subject);

// `options` are those of the subject's run. Each returns NULL only if the grader failed.
Trace *trace_again(const Subject *subject, Runner *runner, const RunOptions *options, GError **error);
// Also adds the causes that the trace shows.
Trace *investigate(const Subject *subject, Runner *runner, const RunOptions *options, GError **error);
