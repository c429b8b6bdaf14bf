// Says what this machine has, by trying each thing, and how to get what it lacks.
#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"
#include "device/run.h"
#include "gpu/gpu.h"
#include "report/terminal.h"
#include "sandbox/sandbox.h"

#include <stdio.h>

enum { DETAIL_WIDTH = 80 };

static const Usage usage = {
    .arguments = "",
    .summary = "Tries the compilers, the sandbox and the GPU, and says how to get what is missing.\n"
               "The exit status is 0 if this machine can grade.",
    .examples = "  cugrade doctor\n",
};

static const char trial_program[] =
    "#include <vector>\n"
    "__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }\n"
    "int main()\n"
    "{\n"
    "    std::vector<int> host(4);\n"
    "    int *device;\n"
    "    cudaMalloc(&device, 4 * sizeof(int));\n"
    "    square<<<1, 4>>>(device);\n"
    "    cudaMemcpy(host.data(), device, 4 * sizeof(int), cudaMemcpyDeviceToHost);\n"
    "    cudaFree(device);\n"
    "    return host[3] != 9;\n"
    "}\n";

G_GNUC_PRINTF(3, 4) static void print_row(const char *topic, const char *state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(detail);
    // A path stays whole, so that it can be copied.
    int width = MAX(DETAIL_WIDTH, (int)strcspn(printable, " "));
    g_auto(GStrv) lines = wrap_lines(g_strdelimit(printable, "\n", ' '), width);
    for (int i = 0; lines[i]; i++) printf("%-12s%-9s%s\n", i ? "" : topic, i ? "" : state, lines[i]);
    fflush(stdout);
}

static bool report_data(void)
{
    g_autofree char *folder = paths_share("");
    g_autoptr(GError) error = NULL;
    g_autoptr(Lab) lab = lab_find("1", &error);
    if (lab)
        print_row("labs", "ok", "%s", folder);
    else
        print_row("labs", "broken", "%s. Keep the folder share/ beside %s, or install cugrade again.", error->message,
                  paths_program());
    return lab != NULL;
}

static void report_sandbox(void)
{
    static const char *const remedies[] = {
        [CONFINEMENT_LANDLOCK] = "It needs Linux 5.13 or later, with Landlock enabled, and cugrade on a Linux disk.",
        [CONFINEMENT_BUBBLEWRAP] = "It needs the package bubblewrap, and user namespaces.",
        [CONFINEMENT_USER] = "A separate user for each job needs root.",
    };
    Confinement used = sandbox_confinement();
    if (used == CONFINEMENT_NONE)
        print_row("sandbox", "missing", "You can grade your own code. Grading other people's needs one of these:");
    else if (used == CONFINEMENT_USER)
        print_row("sandbox", "ok", "A separate user for each job, which can read the files that every user can.");
    else
        print_row("sandbox", "ok", "%s", confinement_name(used));

    for (Confinement kind = CONFINEMENT_LANDLOCK; kind <= CONFINEMENT_USER; kind++) {
        if (kind == used) continue;
        if (confinement_works(kind))
            print_row("", "", "%s: available", confinement_name(kind));
        else
            print_row("", "", "%s: not available. %s", confinement_name(kind), remedies[kind]);
    }
}

static bool runs_a_kernel(Compiler compiler, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("trial.cu", trial_program);
    g_autoptr(Program) program =
        compile_submission(submission, &(CompileOptions){.compiler = compiler, .jobs = 2}, error);
    if (!program) return false;
    if (!program->executable)
        return fail(error, "it cannot compile a small program: %s. Is g++ installed, with its C++ library",
                    program->findings->len ? ((Finding *)program->findings->pdata[0])->message : "it gave no reason");
    g_autoptr(Runner) runner = runner_new(program);
    g_autoptr(Run) run = runner_run(runner, &(RunOptions){0}, error);
    if (!run) return false;
    return (run->end == RUN_EXITED && run->code == 0) ||
           fail(error, "a small program that it compiled did not run correctly. %.300s", run->output->str);
}

// The word after "version" or "release" in what the compiler says of itself. The caller frees it.
static char *compiler_version(const char *path)
{
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, (char *[]){(char *)path, "--version", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &output, NULL, NULL, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("(?:version|release) ([0-9.]+)", output ? output : "", 0, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "unknown");
}

static bool report_compiler(Compiler compiler, const char *name, const char *remedy)
{
    const char *path = compiler_path(compiler);
    if (!path) {
        print_row(name, "missing", "%s", remedy);
        return false;
    }
    g_autofree char *version = compiler_version(path);
    g_autoptr(GError) error = NULL;
    bool works = runs_a_kernel(compiler, &error);
    print_row(name, works ? "ok" : "broken", "%s, version %s%s%s", path, version, works ? "" : ": ",
              works ? "" : error->message);
    return works;
}

static void report_gpu(void)
{
    g_autoptr(GError) error = NULL;
    if (gpu_available(&error))
        print_row("GPU", "ok", "--gpu also runs the code on it.");
    else
        print_row("GPU", "missing", "%s", error->message);
}

static int run_doctor(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;

    print_row("cugrade", CUGRADE_VERSION, "%s", paths_program());
    bool has_data = report_data();
    report_sandbox();
    bool clang_works = report_compiler(COMPILER_CLANG, "clang",
                                       "It is the faster compiler. Install the package clang, version 14 or later: on "
                                       "Debian and Ubuntu, `sudo apt-get install clang g++`.");
    bool nvcc_works = report_compiler(COMPILER_NVCC, "nvcc",
                                      "It is needed only for --gpu, or in place of clang. Install the CUDA Toolkit, or "
                                      "on a cluster try `module load cuda`.");
    report_gpu();

    bool ready = has_data && (compiler_path(COMPILER_CLANG) ? clang_works : nvcc_works);
    if (ready)
        puts("\nReady to grade.");
    else if (has_data && nvcc_works)
        puts("\nReady to grade only with --compiler nvcc.");
    else
        puts("\nNot ready: grading needs the labs, and one compiler that works.");
    return ready ? 0 : EXIT_USAGE;
}

const Command doctor_command = {"doctor", "Say what this machine has, and how to get what is missing", run_doctor};
