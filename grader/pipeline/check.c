#include "pipeline/check.h"

#include "diagnose/diagnose.h"
#include "gpu/gpu.h"
#include "repair/repair.h"
#include "sandbox/sandbox.h"

// As a shell reports a program that a signal ended.
enum { SIGNAL_EXIT_BASE = 128 };

static void record_outcome(const Run *run, Result *result)
{
    result->ran = true;
    result->exit_code = run->end == RUN_EXITED    ? run->code
                        : run->end == RUN_CRASHED ? SIGNAL_EXIT_BASE + run->code
                                                  : -1;
    result->output = g_strdup(run->output->str);
    result->output_cut = run->output_cut;
}

static bool run_program(const Program *program, const CheckOptions *options, Result *result, GError **error)
{
    g_autoptr(Runner) runner = runner_new(program);
    RunOptions run_options = {.argv = options->argv,
                              .input = options->input,
                              .folder = result->submission->folder,
                              .measure_costs = true,
                              .account_bytes = true,
                              .progress = options->progress,
                              .progress_data = options->progress_data};
    g_autoptr(Run) run = runner_run(runner, &run_options, error);
    if (!run) return false;
    record_outcome(run, result);
    return diagnose_program(runner, &run_options, run, result, error) &&
           repair_program(program, &run_options, run, options->jobs, result, error);
}

Result *check_submission(Submission *submission, const CheckOptions *options, GError **error)
{
    g_autoptr(Result) result = result_new(submission);
    if (options->gpu && !gpu_available(error)) return NULL;
    result->confinement = confinement_name(sandbox_confinement());

    CompileOptions compile_options = {.compiler = options->compiler, .jobs = options->jobs};
    g_autoptr(Program) program = compile_submission(submission, &compile_options, error);
    if (!program) return NULL;
    result->compiler = program->compiler;
    result_take_findings(result, &program->findings);
    if (program->executable && !run_program(program, options, result, error)) return NULL;

    GpuInvocation invocation = {options->argv, options->input, submission->folder};
    if (options->gpu && !gpu_check(&invocation, result, error)) return NULL;
    return g_steal_pointer(&result);
}
