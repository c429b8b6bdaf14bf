// The GPU is found by building and running a small program, the same way as a submission. That tries every part at
// once, and the grader itself, which may be linked statically, never loads the driver.
#include "gpu/machine.h"

#include "base/error.h"
#include "base/paths.h"
#include "compile/toolchain.h"
#include "gpu/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { ERROR_STUB_LIBRARY = 34, ERROR_INSUFFICIENT_DRIVER = 35, ERROR_NO_DEVICE = 100 };
enum { COMPILE_JOBS = 2 };

#define NO_GPU "--gpu needs an NVIDIA GPU, and "
#define WITHOUT_GPU " Without --gpu, the simulator does all the grading."

static const char PROBE[] =
    "#include <stdio.h>\n"
    "int main() {\n"
    "    int driver = 0;\n"
    "    cudaDeviceProp gpu = {};\n"
    "    cudaDriverGetVersion(&driver);\n"
    "    cudaError_t error = cudaGetDeviceProperties(&gpu, 0);\n"
    "    printf(\"probe %d %d %d %d %s\\n\", error, driver, CUDART_VERSION, 10 * gpu.major + gpu.minor,\n"
    "           error ? cudaGetErrorString(error) : gpu.name);\n"
    "}\n";

struct GpuTurn {
    int file;
};

static GMutex turn_lock;

bool gpu_read_probe(const char *output, GpuMachine *machine, GError **error)
{
    int code, driver, toolkit;
    const char *line = strstr(output, "probe ");
    if (!line || sscanf(line, "probe %d %d %d %d %255[^\n]", &code, &driver, &toolkit, &machine->architecture,
                        machine->name) != 5)
        return fail(error, "a program that only asks for the GPU's name did not run to its end. It printed: %.300s",
                    output);
    if (code == 0) return true;
    if (driver == 0 || code == ERROR_STUB_LIBRARY)
        return fail(error, NO_GPU "this machine has no NVIDIA driver." WITHOUT_GPU);
    if (code == ERROR_NO_DEVICE)
        return fail(error, NO_GPU "the driver finds none. On a cluster, ask for one in your job, and check "
                                  "CUDA_VISIBLE_DEVICES." WITHOUT_GPU);
    if (code != ERROR_INSUFFICIENT_DRIVER)
        return fail(error, "the GPU cannot be used: %s (CUDA error %d)", machine->name, code);
    return fail(error,
                "the NVIDIA driver is too old: it supports CUDA %d.%d, and nvcc is from CUDA %d.%d. Update the driver, "
                "or put an older nvcc first on PATH.",
                driver / 1000, driver % 1000 / 10, toolkit / 1000, toolkit % 1000 / 10);
}

static Program *compile_for(int architecture, const Submission *submission, const Signature *entry, GError **error)
{
    CompileOptions options = {.compiler = COMPILER_NVCC,
                              .entry = entry,
                              .jobs = COMPILE_JOBS,
                              .for_gpu = true,
                              .gpu_architecture = architecture};
    return compile_submission(submission, &options, error);
}

static bool explain_missing_nvcc(GError **error)
{
    bool has_gpu = g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) || g_file_test("/dev/dxg", G_FILE_TEST_EXISTS);
    return fail(error,
                "--gpu needs nvcc, and there is none that works on PATH. Install the CUDA Toolkit, or load its "
                "module.%s" WITHOUT_GPU,
                has_gpu ? "" : " It also needs an NVIDIA GPU, and this machine shows none.");
}

static bool probe(GpuMachine *machine, GError **error)
{
    if (!toolchain_find(COMPILER_NVCC, NULL)) return explain_missing_nvcc(error);
    g_autoptr(Submission) source = submission_from_text("probe.cu", PROBE);
    g_autoptr(Program) program = compile_for(0, source, NULL, error);
    if (!program) return false;
    if (!program->executable)
        return fail(error, "nvcc cannot build a program for the GPU: %s",
                    program->findings->len ? ((Finding *)program->findings->pdata[0])->message : "it gave no reason");
    g_auto(GpuOutput) output = {0};
    return gpu_run_program(program, &(GpuInvocation){0}, GPU_START_SECONDS, &output, error) &&
           gpu_read_probe(output.text->str, machine, error);
}

const GpuMachine *gpu_machine(GError **error)
{
    static GpuMachine machine;
    static GError *failure;
    static gsize probed;
    if (g_once_init_enter(&probed)) {
        probe(&machine, &failure);
        g_once_init_leave(&probed, 1);
    }
    if (failure) g_propagate_error(error, g_error_copy(failure));
    return failure ? NULL : &machine;
}

bool gpu_available(GError **error)
{
    return gpu_machine(error) != NULL;
}

Program *gpu_compile(const Submission *submission, const Signature *entry, GError **error)
{
    const GpuMachine *machine = gpu_machine(error);
    return machine ? compile_for(machine->architecture, submission, entry, error) : NULL;
}

// A cluster's nodes share a home folder, and jobs on one node may each have a GPU of their own.
static char *turn_file(void)
{
    const char *devices = g_getenv("CUDA_VISIBLE_DEVICES");
    g_autofree char *name = g_strdup_printf("gpu-%s-%x.lock", g_get_host_name(), g_str_hash(devices ? devices : ""));
    return paths_cache(name);
}

GpuTurn *gpu_turn_take(void)
{
    g_mutex_lock(&turn_lock);
    g_autofree char *path = turn_file();
    GpuTurn *turn = g_new(GpuTurn, 1);
    turn->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    while (turn->file >= 0 && flock(turn->file, LOCK_EX) != 0 && errno == EINTR) continue;
    return turn;
}

void gpu_turn_release(GpuTurn *turn)
{
    // Closing alone would leave it locked while any child that is being started still holds a copy.
    if (turn->file >= 0) {
        flock(turn->file, LOCK_UN);
        close(turn->file);
    }
    g_free(turn);
    g_mutex_unlock(&turn_lock);
}
