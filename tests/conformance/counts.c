// Compares the simulator's counts of memory traffic with Nsight Compute's, on the same `nvcc -G` build: for each lab's
// model solution on its largest case, and for strided accesses, since the model solutions have no bank conflicts.
#include "conformance/conformance.h"

#include "base/error.h"
#include "base/paths.h"
#include "gpu/machine.h"
#include "lab/answers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef enum { LOAD_SECTORS, STORE_SECTORS, BANK_CONFLICTS, COUNT_KINDS } CountKind;

static const char *const COUNT_NAMES[] = {"load sectors", "store sectors", "bank conflicts"};
static const double TOLERANCE = 0.05;

// Conflicts are the passes beyond the ideal. The hardware's own conflict counter also counts stalls of other kinds.
static const struct {
    const char *name;
    CountKind kind;
    int sign;
} METRICS[] = {
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", LOAD_SECTORS, 1},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", STORE_SECTORS, 1},
    {"memory_l1_wavefronts_shared", BANK_CONFLICTS, 1},
    {"memory_l1_wavefronts_shared_ideal", BANK_CONFLICTS, -1},
};

static const char *const STRIDED_TYPES[] = {"char", "float", "double", "float4"};
static const char STRIDES[] = "__global__ void strided(const T *in, T *out, int stride) {\n"
                              "    __shared__ T tile[2048];\n"
                              "    int i = threadIdx.x * stride;\n"
                              "    tile[i] = in[i];\n"
                              "    __syncthreads();\n"
                              "    out[i] = tile[threadIdx.x / 2 * stride];\n"
                              "}\n"
                              "int main() {\n"
                              "    T *memory;\n"
                              "    cudaMalloc(&memory, 2 * 4096 * sizeof(T));\n"
                              "    cudaMemset(memory, 0, 2 * 4096 * sizeof(T));\n"
                              "    int strides[] = {1, 2, 3, 8, 16, 32, 33};\n"
                              "    for (int stride : strides) strided<<<1, 60>>>(memory, memory + 4096, stride);\n"
                              "    return cudaDeviceSynchronize();\n"
                              "}\n";

static bool simulate(const char *source, int64_t *counts, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("counted.cu", source);
    g_autoptr(Program) program =
        compile_submission(submission, &(CompileOptions){.compiler = COMPILER_NVCC, .jobs = 2}, error);
    if (!exam_check_built("a counted program", program, error)) return false;
    g_autoptr(Runner) runner = runner_new(program);
    g_autoptr(Run) run = runner_run(runner, &(RunOptions){.measure_costs = true, .exact_costs = true}, error);
    for (guint i = 0; run && i < run->line_costs->len; i++) {
        const LineCost *line = &g_array_index(run->line_costs, LineCost, i);
        counts[LOAD_SECTORS] += (int64_t)line->load_sectors;
        counts[STORE_SECTORS] += (int64_t)line->store_sectors;
        counts[BANK_CONFLICTS] += (int64_t)line->bank_conflicts;
    }
    return run != NULL;
}

// The programs are our own, so they run outside the sandbox, where the profiler can reach them.
static char *run_command(const char *folder, const char *const *command, GError **error)
{
    g_autofree char *output = NULL;
    int status;
    if (!g_spawn_sync(folder, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, error))
        return NULL;
    if (status == 0) return g_steal_pointer(&output);
    fail(error, "%s failed: %s", command[0], output);
    return NULL;
}

// Each launch has a line for each metric: its name, perhaps a unit, and its value.
static void add_metrics(const char *report, int64_t *counts)
{
    g_auto(GStrv) lines = g_strsplit(report, "\n", 0);
    for (char **line = lines; *line; line++) {
        const char *value = strrchr(g_strstrip(*line), ' ');
        for (size_t i = 0; value && i < G_N_ELEMENTS(METRICS); i++) {
            if (!g_str_has_prefix(*line, METRICS[i].name) || (*line)[strlen(METRICS[i].name)] != ' ') continue;
            g_autoptr(GString) digits = g_string_new(value);
            g_string_replace(digits, ",", "", 0);
            counts[METRICS[i].kind] += METRICS[i].sign * g_ascii_strtoll(digits->str, NULL, 10);
        }
    }
}

static bool profile_in(const char *folder, const char *source, int64_t *counts, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "counted.cu", NULL);
    g_autofree char *architecture = g_strdup_printf("-arch=sm_%d", gpu_machine(NULL)->architecture);
    if (!g_file_set_contents(path, source, -1, error)) return false;
    g_autofree char *built =
        run_command(folder, (const char *[]){compiler_path(COMPILER_NVCC), "-G", architecture, path, NULL}, error);
    if (!built) return false;

    g_autoptr(GString) metrics = g_string_new("--metrics=");
    for (size_t i = 0; i < G_N_ELEMENTS(METRICS); i++)
        g_string_append_printf(metrics, "%s%s", i ? "," : "", METRICS[i].name);
    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_autofree char *report =
        run_command(folder,
                    (const char *[]){"ncu", "--clock-control=none", "--print-units=base",
                                     "--print-metric-instances=none", metrics->str, "./a.out", NULL},
                    error);
    if (report) add_metrics(report, counts);
    return report != NULL;
}

static bool compare_program(const char *name, const char *source, int *differing, GError **error)
{
    int64_t simulated[COUNT_KINDS] = {0}, real[COUNT_KINDS] = {0};
    g_autofree char *folder = g_dir_make_tmp("cugrade-XXXXXX", error);
    bool counted = folder && simulate(source, simulated, error) && profile_in(folder, source, real, error);
    if (folder) paths_remove_tree(folder);
    if (!counted) return false;
    printf("%s, simulator / Nsight Compute:", name);
    for (int i = 0; i < COUNT_KINDS; i++) {
        bool differs = fabs((double)(simulated[i] - real[i])) > TOLERANCE * (double)real[i];
        printf("%s %s %" PRId64 " / %" PRId64 "%s", i ? "," : "", COUNT_NAMES[i], simulated[i], real[i],
               differs ? " (differs)" : "");
        *differing += differs;
    }
    putchar('\n');
    return true;
}

static char *solution_with_main(const Lab *lab)
{
    const LabCase *largest = &lab->cases[lab->case_count - 1];
    g_autofree char *solution = NULL;
    g_file_get_contents(lab->solution, &solution, NULL, NULL);
    GString *source = g_string_new(solution);
    g_string_append_printf(source, "int main() { return %s(", lab->signature.name);
    for (int i = 0; i < lab->signature.count; i++) {
        const Parameter *parameter = &lab->signature.parameters[i];
        if (i) g_string_append(source, ", ");
        if (parameter->role == PARAMETER_SCALAR)
            g_string_append_printf(source, "%.17g", largest->scalars[i]);
        else
            g_string_append_printf(source, "new %s[%zu]()", element_type_name(parameter->type),
                                   lab_element_count(largest, i));
    }
    return g_string_free(g_string_append(source, "); }\n"), false);
}

bool counts_compare(int *differing, GError **error)
{
    g_autoptr(GPtrArray) labs = lab_list(error);
    for (guint i = 0; labs && i < labs->len; i++) {
        const Lab *lab = labs->pdata[i];
        g_autofree char *source = lab->solution ? solution_with_main(lab) : NULL;
        if (source && !compare_program(lab->id, source, differing, error)) return false;
    }
    for (size_t i = 0; labs && i < G_N_ELEMENTS(STRIDED_TYPES); i++) {
        g_autofree char *name = g_strconcat("strides of ", STRIDED_TYPES[i], NULL);
        g_autofree char *source = g_strconcat("typedef ", STRIDED_TYPES[i], " T;\n", STRIDES, NULL);
        if (!compare_program(name, source, differing, error)) return false;
    }
    return labs != NULL;
}
