// Links the units with the stand-in for cudart, or with the real one.
#include "compile/build.h"

#include "base/code.h"

static void add_guest_object(GStrvBuilder *command, const Build *build, const char *name)
{
    g_autofree char *path = g_build_filename(build->guest, name, NULL);
    g_strv_builder_add(command, path);
}

// The real cudart, and the toolkit's libraries that the code names, although the simulator has none of them.
static void add_gpu_runtime(GStrvBuilder *command, const Build *build)
{
    static const char *const options[] = {"-lcublas", "-lcurand", "-lcufft", "-lcusparse", "-lcusolver"};
    add_guest_object(command, build, "gpu_start.o");
    if (build->options->entry)
        g_strv_builder_add_many(command, "--wrap=cudaLaunchKernel", "--wrap=__cudaLaunchKernel", NULL);
    g_strv_builder_addv(command, (const char **)build->toolchain->libraries);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        for (int file = 0; file < (int)build->submission->sources->len; file++) {
            g_autofree char *code = code_without_comments(submission_source(build->submission, file)->text);
            if (strstr(code, options[i] + strlen("-l"))) g_strv_builder_add(command, options[i]);
        }
    }
    g_strv_builder_add_many(command, "-lcudadevrt", "-lcudart_static", "-lrt", "-ldl", NULL);
}

static void add_inputs(GStrvBuilder *command, const Build *build, const GPtrArray *units)
{
    // The first definition wins, so a main() in a lab's file is ignored.
    if (build->options->entry) {
        g_strv_builder_add(command, "--allow-multiple-definition");
        add_guest_object(command, build, build->options->for_gpu ? "gpu_main.o" : "lab_main.o");
    } else if (build->program->variant_count) {
        add_guest_object(command, build, "variant_main.o");
    }
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *object = g_strconcat(((Unit *)units->pdata[i])->stem, ".o", NULL);
        g_strv_builder_add(command, object);
    }
    if (build->options->for_gpu) {
        add_gpu_runtime(command, build);
    } else {
        add_guest_object(command, build, "harness.o");
        add_guest_object(command, build, "cudart.o");
    }
    g_strv_builder_add_many(command, "-lstdc++", "-lm", NULL);
}

void link_program(const Build *build, const GPtrArray *units, Log *log)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (char **argument = build->toolchain->link; *argument; argument++) {
        if (strcmp(*argument, LINK_INPUTS) == 0)
            add_inputs(command, build, units);
        else if (!g_str_has_prefix(*argument, "--build-id"))
            g_strv_builder_add(command, *argument);
    }
    step_run(build, build->program->folder, command, log);
}
