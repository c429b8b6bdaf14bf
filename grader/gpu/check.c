// A whole program on the GPU: one run, reported as one case.
#include "base/text.h"
#include "gpu/explain.h"
#include "gpu/machine.h"
#include "gpu/process.h"

enum { PROGRAM_SECONDS = 30 };

bool gpu_check(const GpuInvocation *invocation, Result *result, GError **error)
{
    g_autoptr(Program) program = NULL;
    if (!gpu_begin_result(result, NULL, &program, error)) return false;
    if (!program) return true;

    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_auto(GpuOutput) output = {0};
    if (!gpu_run_program(program, invocation, PROGRAM_SECONDS, &output, error)) return false;

    int exit_code = output.end.end == SANDBOX_EXITED ? output.end.code : -1;
    GpuCase run = {.name = g_strdup("program"), .passed = exit_code == 0};
    if (!run.passed) run.outcome = gpu_describe_exit(output.end);
    g_array_append_val(result->gpu->cases, run);
    g_autofree char *text = text_printable(output.text->str);
    gpu_explain_program(result, text, exit_code);
    return true;
}
