// `conformance [FOLDER]` runs every suite on the GPU and on the simulator, with each compiler that is installed, and
// lists the differences; then it compares counts with the profiler's. Given a folder, it also records the GPU's answers
// there.
#include "conformance/conformance.h"

#include "gpu/machine.h"

#include <stdio.h>

static bool record(const Suite *suite, const uint64_t *real, const char *folder, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.txt", folder, suite->name);
    g_autofree char *text = suite_record(suite, real, gpu_machine(NULL)->name);
    return g_file_set_contents(path, text, -1, error);
}

static bool compare(const Suite *suite, const uint64_t *real, Compiler compiler, int *differing, GError **error)
{
    if (!compiler_path(compiler)) return true;
    g_autofree uint64_t *simulated = suite_simulate(suite, compiler, error);
    if (!simulated) return false;
    g_autoptr(GString) differences = g_string_new(NULL);
    int count = suite_compare(suite, simulated, real, differences);
    printf("%s%s, %s: %u probes, %zu words, %d probes differ\n", differences->str, suite->name,
           compiler == COMPILER_NVCC ? "nvcc" : "clang", suite->probes->len, suite->run_size * suite->run_count, count);
    *differing += count;
    return true;
}

static bool run_suite(const Suite *suite, const char *folder, int *differing, GError **error)
{
    g_autofree uint64_t *real = suite_run_on_gpu(suite, error);
    return real && (!folder || record(suite, real, folder, error)) &&
           compare(suite, real, COMPILER_CLANG, differing, error) &&
           compare(suite, real, COMPILER_NVCC, differing, error);
}

int main(int argc, char **argv)
{
    int differing = 0;
    g_autoptr(GError) error = NULL;
    const GpuMachine *machine = gpu_machine(&error);
    if (machine) printf("%s\n", machine->name);
    for (int i = 0; !error && i < SUITE_COUNT; i++) {
        g_autoptr(Suite) suite = suite_at(i);
        run_suite(suite, argc > 1 ? argv[1] : NULL, &differing, &error);
    }
    g_autofree char *profiler = g_find_program_in_path("ncu");
    if (!error && profiler) counts_compare(&differing, &error);
    if (!error && !profiler) puts("Sectors and bank conflicts were not compared, since ncu is not on PATH.");
    if (error) fprintf(stderr, "conformance: %s\n", error->message);
    return error ? 2 : differing > 0;
}
