// Compiles units with clang and our own headers: the device's side to PTX and the host's to an object, at once.
// The implicit includes take longer than a whole lab, so each side reads them from a precompiled header in the cache.
#include "compile/build.h"

#include "base/parallel.h"
#include "base/paths.h"
#include "sandbox/sandbox.h"

#include <glib/gstdio.h>

typedef struct {
    const Build *build;
    GPtrArray *units;
    bool goes_through_ir, saturates;
} Work;

static void add_common_options(GStrvBuilder *command, const Build *build)
{
    g_autofree char *compat = g_build_filename(build->include, "compat", NULL);
    g_autofree char *extras = g_build_filename(build->include, "extras", NULL);
    g_autofree char *halves = g_build_filename(build->include, "halves", NULL);
    g_strv_builder_add_many(command, build->toolchain->path, "-O0", "-g", "-ffp-contract=off", "-isystem",
                            build->include, "-isystem", compat, "-isystem", extras, "-isystem", halves, NULL);
    // -Wno-everything also accepts what nvcc only warns of, such as `register` and narrowing.
    g_strv_builder_add_many(command, "-Wno-everything", "-Wreturn-type", "-Wno-error=return-type", "-Wreturn-mismatch",
                            "-Wno-error=return-mismatch", "-Warray-bounds", "-Werror=address-of-temporary",
                            "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics",
                            "-fdebug-compilation-dir=.", NULL);
}

static void add_host_options(GStrvBuilder *command)
{
    g_strv_builder_add_many(command, "-c", "-fno-pie", "-fno-omit-frame-pointer", "-gdwarf-4", NULL);
}

static void add_cuda_options(GStrvBuilder *command, Side side)
{
    g_strv_builder_add_many(command, "-x", "cuda", "-std=gnu++17", "-nocudainc", "-nocudalib",
                            "--cuda-path=/nonexistent", "--cuda-gpu-arch=sm_75", "-fno-strict-return", "-Xclang",
                            "-target-sdk-version=11.0", NULL);
    // Otherwise a precompiled header would outlive a change to ours or the system's.
    g_strv_builder_add_many(command, "-Xclang", "-fmodules-validate-system-headers", NULL);
    if (side == SIDE_HOST) {
        add_host_options(command);
        // Kernels are registered only if there is a GPU binary, though nothing reads it.
        g_strv_builder_add_many(command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
                                "/dev/null", NULL);
    } else {
        // With errno, std::exp and its kin stay calls, which the engine serves; NVPTX cannot lower them otherwise.
        g_strv_builder_add_many(command, "--cuda-device-only", "-S", "-Xclang", "-target-feature", "-Xclang", "+ptx70",
                                "-Xclang", "-fmath-errno", NULL);
    }
}

static const char *prelude_name(const Build *build)
{
    return build->uses_iostream ? "streams" : "plain";
}

static void add_cuda_command(GStrvBuilder *command, const Build *build, Side side)
{
    add_common_options(command, build);
    add_cuda_options(command, side);
}

static char *prelude_path(const Build *build)
{
    return g_strdup_printf("%s/prelude/%s.h", build->include, prelude_name(build));
}

// Made in a folder of its own, where no submission's compiler can write.
static void precompile(const Build *build, Side side, const char *path)
{
    g_autofree char *folder = g_strconcat(path, ".XXXXXX", NULL);
    if (!g_mkdtemp(folder)) return;
    g_autofree char *prelude = prelude_path(build);
    g_autofree char *made = g_build_filename(folder, "made.pch", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_cuda_command(command, build, side);
    g_strv_builder_add_many(command, "-Xclang", "-emit-pch", "-fpch-instantiate-templates", prelude, "-o", made, NULL);
    g_auto(Log) log = {0};
    step_run(build, folder, command, &log);
    if (log_ok(&log)) g_rename(made, path);
    paths_remove_tree(folder);
}

// NULL where the cache cannot be written, or the compiler cannot reach it.
static char *precompiled_header(const Build *build, Side side)
{
    if (sandbox_confinement() == CONFINEMENT_USER) return NULL;
    static GMutex locks[SIDE_COUNT];
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&locks[side]);
    g_autofree char *path = g_strdup_printf("%s/%s-%s.pch", build->toolchain->cache, prelude_name(build),
                                            side == SIDE_HOST ? "host" : "device");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) precompile(build, side, path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static void run_on_unit(const Build *build, Unit *unit, Side side, const char *suffix, GStrvBuilder *command)
{
    g_autofree char *input = g_strconcat(unit->stem, ".cu", NULL);
    g_autofree char *output = g_strconcat(unit->stem, suffix, NULL);
    g_strv_builder_add_many(command, build->program->variant_count ? "-ferror-limit=0" : "-ferror-limit=20", input,
                            "-o", output, NULL);
    step_run(build, build->program->folder, command, &unit->logs[side]);
}

static void make_ptx_from_ir(const Build *build, Unit *unit)
{
    Log *log = &unit->logs[SIDE_DEVICE];
    g_autofree char *input = g_strconcat(unit->stem, ".ll", NULL);
    g_autofree char *output = g_strconcat(unit->stem, ".ptx", NULL);
    if (!log_ok(log) || !whole_vectors_respell(build, input, &log->error)) return;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, build->toolchain->path, "-cc1", "-triple", "nvptx64-nvidia-cuda", "-target-cpu",
                            "sm_75", "-target-feature", "+ptx70", "-S", "-O0", "-fno-verbose-asm", "-no-integrated-as",
                            "-fno-dwarf-directory-asm", "-debugger-tuning=gdb", "-ffp-contract=off", input, "-o",
                            output, NULL);
    step_run(build, build->program->folder, command, log);
}

static void compile_cuda(const Work *work, Unit *unit, Side side, const char *precompiled)
{
    const Build *build = work->build;
    bool makes_ir = side == SIDE_DEVICE && work->goes_through_ir;
    g_autofree char *prelude = prelude_path(build);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add_cuda_command(command, build, side);
    g_strv_builder_add_many(command, precompiled ? "-include-pch" : "-include", precompiled ? precompiled : prelude,
                            NULL);
    if (work->saturates) g_strv_builder_add(command, "-fno-strict-float-cast-overflow");
    if (makes_ir) g_strv_builder_add(command, "-emit-llvm");
    run_on_unit(build, unit, side, makes_ir ? ".ll" : side == SIDE_HOST ? ".o" : ".ptx", command);
    if (makes_ir) make_ptx_from_ir(build, unit);
}

// clang refuses a precompiled header once any file in it has changed.
static bool refused_header(const Log *log)
{
    return log->end == STEP_FAILED && g_regex_match_simple("^(fatal )?error: .*(precompiled header|PCH|AST file)",
                                                           log->text->str, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void compile_side(int index, void *data)
{
    const Work *work = data;
    Unit *unit = work->units->pdata[index / SIDE_COUNT];
    Side side = index % SIDE_COUNT;
    if (unit->language == LANGUAGE_CUDA) {
        g_autofree char *precompiled = precompiled_header(work->build, side);
        compile_cuda(work, unit, side, precompiled);
        if (!precompiled || !refused_header(&unit->logs[side])) return;
        g_unlink(precompiled);
        log_clear(&unit->logs[side]);
        compile_cuda(work, unit, side, NULL);
    } else if (side == SIDE_HOST) {
        g_autoptr(GStrvBuilder) command = g_strv_builder_new();
        add_common_options(command, work->build);
        add_host_options(command);
        if (unit->language == LANGUAGE_C)
            g_strv_builder_add_many(command, "-x", "c", "-std=gnu17", NULL);
        else
            g_strv_builder_add_many(command, "-x", "c++", "-std=gnu++17", "-fno-strict-return", NULL);
        run_on_unit(work->build, unit, side, ".o", command);
    }
}

void clang_compile(const Build *build, GPtrArray *units)
{
    // `int best = INFINITY` gives the largest int with nvcc. clang leaves it undefined, unless it lengthens every cast.
    static const char huge[] = "INFINITY|infinity|HUGE_VAL|(FLT|DBL)_MAX|CUDART_INF|\\d\\.?[eE]\\+?(9|\\d\\d)";
    Work work = {build, units, whole_vectors_matter(build->submission), submission_matches(build->submission, huge)};
    parallel_for((int)units->len * SIDE_COUNT, build->options->jobs, compile_side, &work);
}
