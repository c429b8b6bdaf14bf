#include "repair/recording.h"

enum { REPLAY_STEPS = 1 << 16 };

struct Recording {
    int wanted;
    uint64_t block_steps;
    Launch launch;
    GPtrArray *arguments;
    Memory *memory; // NULL until the launch comes
};

static void record(const Launch *launch, const Memory *memory, void *data)
{
    Recording *recording = data;
    if (launch->index != recording->wanted || recording->memory) return;
    for (int i = 0; i < launch->kernel->parameter_count; i++)
        g_ptr_array_add(recording->arguments,
                        g_memdup2(launch->arguments[i], launch->module->symbols[launch->kernel->parameters[i]].size));
    recording->memory = memory_clone(memory);
    recording->launch = (Launch){.index = launch->index,
                                 .module = launch->module,
                                 .kernel = launch->kernel,
                                 .grid = launch->grid,
                                 .block = launch->block,
                                 .dynamic_shared = launch->dynamic_shared,
                                 .is_cooperative = launch->is_cooperative,
                                 .arguments = (const void *const *)recording->arguments->pdata,
                                 .budget = {recording->block_steps, REPLAY_STEPS}};
}

Recording *recording_make(const Program *program, const RunOptions *options, int launch, GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->wanted = launch;
    recording->block_steps = options->budget.block_steps;
    recording->arguments = g_ptr_array_new_with_free_func(g_free);
    RunOptions recorded = *options;
    recorded.launch_limit = launch + 1;
    recorded.budget = launch ? (LaunchBudget){0} : (LaunchBudget){1, 1};
    recorded.before_launch = record;
    recorded.before_launch_data = recording;
    g_autoptr(Runner) runner = runner_new(program);
    g_autoptr(Run) run = runner_run(runner, &recorded, error);
    return run && recording->memory ? g_steal_pointer(&recording) : NULL;
}

void recording_free(Recording *recording)
{
    g_ptr_array_unref(recording->arguments);
    g_clear_pointer(&recording->memory, memory_free);
    g_free(recording);
}

EvidenceLog *recording_replay(const Recording *recording, const Program *variants, int variant)
{
    Launch launch = recording->launch;
    launch.kernel = program_variant_kernel(variants, variant, recording->launch.kernel->name, &launch.module);
    if (!launch.kernel) return NULL;
    g_autoptr(Engine) engine = engine_new();
    g_autoptr(Memory) memory = memory_clone(recording->memory);
    EvidenceLog *evidence = evidence_log_new();
    checks_launch(engine, memory, &launch, &(CheckOutput){.evidence = evidence});
    return evidence;
}
