#include "support/kernel.h"

#include <check.h>

enum { BLOCK_STEPS = 1 << 21, OUTPUT_LIMIT = 4096 };

Program *kernel_compile(const char *text, Compiler compiler)
{
    g_autofree char *whole = g_strconcat(text, "\nint main() {}\n", NULL);
    g_autoptr(Submission) submission = submission_from_text("kernels.cu", whole);
    g_autoptr(GError) error = NULL;
    Program *program = compile_submission(submission, &(CompileOptions){.compiler = compiler, .jobs = 2}, &error);
    ck_assert_msg(program != NULL, "%s", error ? error->message : "");
    const Finding *first = program->findings->len ? program->findings->pdata[0] : NULL;
    ck_assert_msg(program->executable != NULL, "line %d: %s", first ? first->at.line : 0, first ? first->message : "");
    return program;
}

KernelRun *kernel_run(const PtxModule *module, Engine *engine, const char *name, KernelShape shape)
{
    KernelRun *run = g_new(KernelRun, 1);
    *run = (KernelRun){.evidence = evidence_log_new(),
                       .line_costs = g_array_new(FALSE, FALSE, sizeof(LineCost)),
                       .output = g_string_new(NULL),
                       .memory = memory_new()};
    run->out = memory_allocate(run->memory, KERNEL_WORDS * sizeof(int32_t));
    MemoryObject *in = memory_allocate(run->memory, KERNEL_WORDS * sizeof(int32_t));
    for (int32_t i = 0; i < KERNEL_WORDS; i++) memory_write(in, i * sizeof i, &i, sizeof i);

    int kernel = ptx_find_function(module, name);
    ck_assert_msg(kernel >= 0, "there is no kernel %s", name);
    Launch launch = {.module = module,
                     .kernel = &module->functions[kernel],
                     .grid = {MAX(shape.grid.x, 1), MAX(shape.grid.y, 1), MAX(shape.grid.z, 1)},
                     .block = {MAX(shape.block.x, 1), MAX(shape.block.y, 1), MAX(shape.block.z, 1)},
                     .dynamic_shared = shape.dynamic_shared,
                     .arguments = (const void *[]){&run->out->info.address, &in->info.address, &shape.n},
                     .budget = {BLOCK_STEPS, shape.launch_steps ?: UINT32_MAX},
                     .output = run->output,
                     .output_limit = OUTPUT_LIMIT,
                     .trace = shape.trace};
    run->outcome = checks_launch(engine, run->memory, &launch, &(CheckOutput){run->evidence, run->line_costs, true});
    return run;
}

void kernel_run_free(KernelRun *run)
{
    evidence_log_free(run->evidence);
    g_array_unref(run->line_costs);
    g_string_free(run->output, TRUE);
    memory_free(run->memory);
    g_free(run);
}
