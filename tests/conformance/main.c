// `conformance [FOLDER]` runs every exam on the GPU and on the simulator, with each compiler that is installed, and
// lists the differences; then it compares counts with the profiler's. Given a folder, it also records the GPU's answers
// there.
#include "conformance/conformance.h"

#include "gpu/machine.h"

#include <stdio.h>

static bool record(const Exam *exam, const uint64_t *real, const char *folder, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.txt", folder, exam->name);
    g_autofree char *text = exam_record(exam, real, gpu_machine(NULL)->name);
    return g_file_set_contents(path, text, -1, error);
}

static bool compare(const Exam *exam, const uint64_t *real, Compiler compiler, int *differing, GError **error)
{
    if (!compiler_path(compiler)) return true;
    g_autofree uint64_t *simulated = exam_simulate(exam, compiler, error);
    if (!simulated) return false;
    g_autoptr(GString) differences = g_string_new(NULL);
    int count = exam_compare(exam, simulated, real, differences);
    printf("%s%s, %s: %u probes, %zu words, %d probes differ\n", differences->str, exam->name,
           compiler == COMPILER_NVCC ? "nvcc" : "clang", exam->probes->len, exam->run_size * exam->run_count, count);
    *differing += count;
    return true;
}

static bool run_exam(const Exam *exam, const char *folder, int *differing, GError **error)
{
    g_autofree uint64_t *real = exam_run_on_gpu(exam, error);
    return real && (!folder || record(exam, real, folder, error)) &&
           compare(exam, real, COMPILER_CLANG, differing, error) &&
           compare(exam, real, COMPILER_NVCC, differing, error);
}

int main(int argc, char **argv)
{
    int differing = 0;
    g_autoptr(GError) error = NULL;
    const GpuMachine *machine = gpu_machine(&error);
    if (machine) printf("%s\n", machine->name);
    for (int i = 0; !error && i < EXAM_COUNT; i++) {
        g_autoptr(Exam) exam = exam_at(i);
        run_exam(exam, argc > 1 ? argv[1] : NULL, &differing, &error);
    }
    g_autofree char *profiler = g_find_program_in_path("ncu");
    if (!error && profiler) counts_compare(&differing, &error);
    if (!error && !profiler) puts("Sectors and bank conflicts were not compared, since ncu is not on PATH.");
    if (error) fprintf(stderr, "conformance: %s\n", error->message);
    return error ? 2 : differing > 0;
}
