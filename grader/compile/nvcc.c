// Compiles units with the commands that nvcc would run. The device's and the host's front ends run at once, and the
// host compiler follows both. For the simulator, ptxas and fatbinary are left out: the engine reads the PTX itself.
#include "compile/build.h"

#include "base/parallel.h"
#include "compile/refusals.h"

typedef enum { PHASE_DEVICE = SIDE_DEVICE, PHASE_HOST = SIDE_HOST, PHASE_MACHINE_CODE, PHASE_OBJECT } Phase;

typedef struct {
    const Build *build;
    GPtrArray *units;
    GPtrArray *steps; // char **
} Work;

// The macro does the work of the device linker, for -rdc.
static const char EMPTY_FATBINARY[] =
    "#include \"fatbinary_section.h\"\n"
    "static const unsigned long long fatbinData[2] = {0, 0};\n"
    "static const __fatBinC_Wrapper_t __fatDeviceText = {FATBINC_MAGIC, FATBINC_VERSION, fatbinData, 0};\n"
    "#undef ____cudaRegisterLinkedBinary\n"
    "#define ____cudaRegisterLinkedBinary(callback) callback(__cudaRegisterFatBinary(0))\n";

static bool has_argument(char **step, const char *prefix)
{
    while (*step && !g_str_has_prefix(*step, prefix)) step++;
    return *step != NULL;
}

static Phase phase_of(char **step)
{
    if (g_str_has_suffix(step[0], "/cicc")) return PHASE_DEVICE;
    if (g_str_has_suffix(step[0], "/cudafe++")) return PHASE_HOST;
    if (g_str_has_suffix(step[0], "/ptxas") || g_str_has_suffix(step[0], "/fatbinary")) return PHASE_MACHINE_CODE;
    if (!g_strv_contains((const char *const *)step, "-E")) return PHASE_OBJECT;
    return has_argument(step, "-D__CUDA_ARCH__=") ? PHASE_DEVICE : PHASE_HOST;
}

static GPtrArray *ask_for_steps(const Build *build, GError **error)
{
    bool for_gpu = build->options->for_gpu;
    g_autofree char *compat = g_build_filename(build->include, "compat", NULL);
    g_autofree char *architecture = g_strdup_printf(
        "-arch=sm_%d", for_gpu && build->options->gpu_architecture ? build->options->gpu_architecture : 75);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(
        builder, "-std=c++17", architecture, "-isystem", compat, "-g", for_gpu ? "-lineinfo" : "-G",
        for_gpu ? "-fmad=true" : "-fmad=false", "-Xcudafe=--error_limit=1000,--diag_warning=subscript_out_of_range",
        "-Xcompiler=-w,-fno-omit-frame-pointer,-fno-pie,-ffp-contract=off,-fno-diagnostics-show-caret,-pipe", NULL);
    // The toolkit's cooperative groups and halves take seconds to compile, and read bits that they never set. Ours
    // serve, unless another of its headers needs its own.
    g_autofree char *extras = g_build_filename(build->include, "extras", NULL);
    g_autofree char *halves = g_build_filename(build->include, "halves", NULL);
    if (!for_gpu && !build->needs_toolkit_groups) g_strv_builder_add_many(builder, "-I", extras, NULL);
    if (!for_gpu && !build->library) g_strv_builder_add_many(builder, "-I", halves, NULL);
    // These accept what clang does, so that a score does not depend on the compiler. The second doubles the time.
    g_strv_builder_add(builder, "--expt-relaxed-constexpr");
    if (submission_matches(build->submission, "[\\])]\\s*__(device|host)__"))
        g_strv_builder_add(builder, "--extended-lambda");
    // Otherwise an `extern __device__` variable clashes with its own definition.
    if (refusals_are_files_joined(build)) g_strv_builder_add(builder, "-rdc=true");
    // Bessel functions and their kin, which <cmath> brings into std, take two fifths of the time to compile a lab.
    if (!submission_matches(build->submission, "\\bstd\\b|#\\s*include\\s*<\\w+/"))
        g_strv_builder_add(builder, "-D_GLIBCXX_BITS_SPECFUN_H");
    g_auto(GStrv) options = g_strv_builder_end(builder);
    return toolchain_nvcc_steps(build->toolchain, (const char *const *)options, error);
}

static void run_phase(const Work *work, Unit *unit, Phase phase, Log *log)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (guint i = 0; i < work->steps->len; i++) {
        char **step = work->steps->pdata[i];
        if (phase_of(step) != phase) continue;
        for (; *step; step++) {
            // We write the module's id, so that neither front end waits for the other to.
            if (strcmp(*step, "--gen_module_id_file") == 0) continue;
            // With this, new in CUDA 13, a kernel template cannot be launched from another file.
            if (strcmp(*step, "--static-host-stub") == 0) continue;
            g_autoptr(GString) argument = g_string_new(*step);
            g_string_replace(argument, UNIT_STEM, unit->stem, 0);
            g_strv_builder_add(command, argument->str);
        }
        step_run(work->build, work->build->program->folder, command, log);
    }
}

static void run_front_end(int index, void *data)
{
    const Work *work = data;
    Unit *unit = work->units->pdata[index / SIDE_COUNT];
    Side side = index % SIDE_COUNT;
    if (unit->language == LANGUAGE_CUDA) run_phase(work, unit, (Phase)side, &unit->logs[side]);
}

// Plain C and C++ go straight to the host compiler, with the toolkit's headers in reach.
static void compile_plain(const Work *work, Unit *unit)
{
    char **step = work->steps->pdata[work->steps->len - 1];
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    for (; step[1] && !strstr(*step, UNIT_STEM); step++)
        if (!g_str_has_prefix(*step, "-D__CUDA_ARCH")) g_strv_builder_add(command, *step);
    g_autofree char *input = g_strconcat(unit->stem, ".cu", NULL);
    g_autofree char *output = g_strconcat(unit->stem, ".o", NULL);
    g_strv_builder_add_many(command, "-x", unit->language == LANGUAGE_C ? "c" : "c++", input, "-o", output, NULL);
    step_run(work->build, work->build->program->folder, command, &unit->logs[SIDE_HOST]);
}

static void make_object(int index, void *data)
{
    const Work *work = data;
    Unit *unit = work->units->pdata[index];
    if (unit->language != LANGUAGE_CUDA) {
        compile_plain(work, unit);
        return;
    }
    if (work->build->options->for_gpu) run_phase(work, unit, PHASE_MACHINE_CODE, &unit->logs[SIDE_DEVICE]);
    if (log_ok(&unit->logs[SIDE_DEVICE])) run_phase(work, unit, PHASE_OBJECT, &unit->logs[SIDE_HOST]);
}

bool nvcc_compile(const Build *build, GPtrArray *units, GError **error)
{
    g_autoptr(GPtrArray) steps = ask_for_steps(build, error);
    if (!steps) return false;
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        g_autofree char *id = g_strconcat("_", unit->stem, NULL);
        g_autofree char *id_file = g_strconcat(unit->stem, ".module_id", NULL);
        g_autofree char *fatbinary = g_strconcat(unit->stem, ".fatbin.c", NULL);
        if (!build_write(build, id_file, id, error)) return false;
        if (!build->options->for_gpu && !build_write(build, fatbinary, EMPTY_FATBINARY, error)) return false;
    }
    Work work = {build, units, steps};
    parallel_for((int)units->len * SIDE_COUNT, build->options->jobs, run_front_end, &work);
    parallel_for((int)units->len, build->options->jobs, make_object, &work);
    return true;
}
