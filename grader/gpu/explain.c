// The simulator looks for what can go wrong, and a GPU shows what did on one run. These notes tell the two apart.
#include "gpu/explain.h"

#include "gpu/machine.h"

enum { QUOTED_LENGTH = 80 };

// Why a GPU can let each mistake pass.
static const char *const FORGIVEN_BECAUSE[FINDING_ID_COUNT] = {
    [FINDING_MISSING_SYNC] = "the race happened to work: the threads ran in a lucky order, which nothing promises",
    [FINDING_GLOBAL_RACE] = "the race happened to work: the threads ran in a lucky order, which nothing promises",
    [FINDING_BARRIER_DIVERGENCE] = "this GPU forgave a barrier that some threads skip, and another may hang",
    [FINDING_OUT_OF_BOUNDS] = "it ignored the overrun: a GPU stops only accesses that land far outside any array",
    [FINDING_BOUNDS_GUARD] = "it ignored the overrun: a GPU stops only accesses that land far outside any array",
    [FINDING_INDEX_FORMULA] = "it ignores an index that is a little out of range, and two threads on one element",
    [FINDING_COPY_SIZE] = "the bytes that were not copied happened not to change the answer",
    [FINDING_MISSING_COPY] = "the memory happened to hold suitable values, such as zeros, which nothing promises",
    [FINDING_UNINITIALIZED_READ] =
        "what was never set happened to hold a suitable value, such as 0, which nothing promises",
    [FINDING_USE_AFTER_FREE] = "the freed memory had not yet been put to another use",
    [FINDING_MISSING_HOST_SYNC] = "the kernel happened to end before the host looked",
    [FINDING_HOST_POINTER] = "this system lets a GPU reach ordinary host memory, which most do not",
    [FINDING_MISALIGNED] = "the optimiser split or removed the misaligned access",
    [FINDING_TIMEOUT] = "a GPU is fast enough to finish this much work, or the optimiser removed the loop",
};

G_GNUC_PRINTF(2, 3) static void note(Result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(result->gpu->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static const Finding *first_error(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (((Finding *)findings->pdata[i])->severity == SEVERITY_ERROR) return findings->pdata[i];
    return NULL;
}

bool gpu_begin_result(Result *result, const Signature *entry, Program **program, GError **error)
{
    const GpuMachine *machine = gpu_machine(error);
    if (!machine) return false;
    result->gpu = gpu_result_new(machine->name);
    const Finding *first = first_error(result->findings);
    if (first && (first->id == FINDING_COMPILE_ERROR || first->id == FINDING_NOT_STARTED ||
                  first->id == FINDING_FORBIDDEN_CALL)) {
        note(result, "Nothing was run on the GPU, because of the `%s` error.", finding_id_name(first->id));
        return true;
    }
    *program = gpu_compile(result->submission, entry, error);
    if (!*program) return false;
    if ((*program)->executable) return true;
    const GPtrArray *findings = (*program)->findings;
    const Finding *reason = findings_have_error(findings) ? first_error(findings)
                            : findings->len               ? findings->pdata[0]
                                                          : NULL;
    note(result, "Nothing was run on the GPU, because nvcc could not build it%s%s", reason ? ": " : ".",
         reason ? reason->message : "");
    g_clear_pointer(program, program_free);
    return true;
}

// The first error of a kind that a GPU shows on some runs only, or NULL.
static const Finding *forgivable_error(const Result *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && FORGIVEN_BECAUSE[finding->id]) return finding;
    }
    return NULL;
}

// `what` is a clause, such as "The GPU passed `ragged`, which the simulator failed".
static void explain_forgiven(Result *result, const char *what)
{
    const Finding *finding = forgivable_error(result);
    if (finding)
        note(result, "%s, because %s. The `%s` error stands.", what, FORGIVEN_BECAUSE[finding->id],
             finding_id_name(finding->id));
    else
        note(result, "%s. A run on the GPU shows only the result; the simulator also checks how it came about.", what);
}

static void explain_unforeseen(Result *result, const char *what)
{
    note(result,
         "%s. The GPU runs optimised code, in which undefined behaviour can show differently, and it has limits that "
         "the simulator lacks, such as the registers of a block.",
         what);
}

static const CaseResult *simulated_case(const Result *result, const char *name)
{
    for (guint i = 0; i < result->cases->len; i++)
        if (g_str_equal(g_array_index(result->cases, CaseResult, i).name, name))
            return &g_array_index(result->cases, CaseResult, i);
    return NULL;
}

// The cases on which only the GPU passed, or only the simulator: "`ragged` and 2 other cases". NULL if there are none.
static char *name_differing_cases(const Result *result, bool gpu_passed)
{
    const char *first = NULL;
    int count = 0;
    for (guint i = 0; i < result->gpu->cases->len; i++) {
        const GpuCase *real = &g_array_index(result->gpu->cases, GpuCase, i);
        const CaseResult *simulated = simulated_case(result, real->name);
        if (!simulated || real->passed != gpu_passed || simulated->passed == gpu_passed) continue;
        if (count++ == 0) first = real->name;
    }
    if (count <= 1) return first ? g_strdup_printf("`%s`", first) : NULL;
    return g_strdup_printf("`%s` and %d other case%s", first, count - 1, count > 2 ? "s" : "");
}

static const GpuCase *failed_large_case(const Result *result)
{
    for (guint i = 0; i < result->gpu->cases->len; i++) {
        const GpuCase *real = &g_array_index(result->gpu->cases, GpuCase, i);
        if (!real->passed && !simulated_case(result, real->name)) return real;
    }
    return NULL;
}

void gpu_explain_lab(Result *result)
{
    if (result_status(result) == STATUS_UNSUPPORTED) {
        note(result, "The simulator cannot run this submission, so it has no score. The GPU's results are for review: "
                     "they compare outputs, and look for no race, overrun or unchecked error.");
        return;
    }
    g_autofree char *forgiven = name_differing_cases(result, true), *unforeseen = name_differing_cases(result, false);
    if (forgiven) {
        g_autofree char *what = g_strdup_printf("The GPU passed %s, which the simulator failed", forgiven);
        explain_forgiven(result, what);
    }
    if (unforeseen) {
        g_autofree char *what = g_strdup_printf(
            "The GPU failed %s, which the simulator passed, and the score is the simulator's", unforeseen);
        explain_unforeseen(result, what);
    }
    const GpuCase *large = failed_large_case(result);
    if (!large) return;
    const Finding *cause = forgivable_error(result);
    if (cause)
        note(result,
             "The GPU failed `%s`, which runs only there and does not count toward the score. The `%s` error may be "
             "why: "
             "such a mistake often shows only at large sizes.",
             large->name, finding_id_name(cause->id));
    else
        note(result, "The GPU failed `%s`, which runs only there and does not count toward the score.", large->name);
}

static char *quote_line(const char *line)
{
    if (!*line) return g_strdup("nothing");
    g_autofree char *start = g_strndup(line, MIN(strcspn(line, "\n"), QUOTED_LENGTH));
    g_autofree char *valid = g_utf8_make_valid(start, -1);
    return g_strdup_printf("`%s`", g_strdelimit(valid, "`", '\''));
}

static void explain_output(Result *result, const char *simulated, const char *real)
{
    int line = 1;
    size_t start = 0, i = 0;
    for (; simulated[i] && simulated[i] == real[i]; i++) {
        if (real[i] != '\n') continue;
        line++;
        start = i + 1;
    }
    if (simulated[i] == real[i] || (!simulated[i] && result->output_cut)) return;
    g_autofree char *on_gpu = quote_line(real + start), *in_simulator = quote_line(simulated + start);
    note(result, "The outputs first differ on line %d: the GPU gave %s, and the simulator %s.%s", line, on_gpu,
         in_simulator,
         findings_have_error(result->findings) ? ""
                                               : " Times, addresses, the device's properties, the order of threads and "
                                                 "the last digits of a sum may all differ in a correct program.");
    result->gpu->output = g_strdup(real);
}

void gpu_explain_program(Result *result, const char *output, int exit_code)
{
    if (result_status(result) == STATUS_UNSUPPORTED || !result->ran) {
        note(result,
             "The simulator cannot run this program. The GPU's run is for review: it looks for no race or overrun.");
        result->gpu->output = g_strdup(output);
        return;
    }
    bool has_error = findings_have_error(result->findings);
    if (has_error && exit_code == 0) explain_forgiven(result, "The program ran to its end on the GPU");
    if (!has_error && exit_code != result->exit_code)
        explain_unforeseen(result, "The program ended differently on the GPU");
    explain_output(result, result->output ? result->output : "", output);
}
