// Builds a suite and runs it, on the simulator or on the GPU.
#include "conformance/conformance.h"

#include "base/error.h"
#include "gpu/machine.h"
#include "gpu/session.h"

enum { INPUT, OUTPUT, RUN, PARAMETER_COUNT };
enum { GPU_SECONDS = 60, COMPILE_JOBS = 2 };

static const Signature ENTRY = {"answer",
                                (Parameter[]){{"input", ELEMENT_DOUBLE, PARAMETER_INPUT},
                                              {"output", ELEMENT_DOUBLE, PARAMETER_OUTPUT},
                                              {"run", ELEMENT_INT, PARAMETER_SCALAR}},
                                PARAMETER_COUNT};

Suite *suite_at(int index)
{
    static Suite *(*const suites[SUITE_COUNT])(void) = {instruction_suite, math_suite, kernel_suite, misuse_suite};
    return suites[index]();
}

static void clear_probe(void *probe)
{
    g_free(((Probe *)probe)->name);
}

Suite *suite_new(const char *name)
{
    Suite *suite = g_new(Suite, 1);
    *suite = (Suite){.name = name,
                     .source = g_string_new("typedef unsigned long long Word;\n"),
                     .input = g_array_sized_new(false, false, sizeof(uint64_t), 1),
                     .probes = g_array_new(false, false, sizeof(Probe)),
                     .run_count = 1};
    g_array_set_clear_func(suite->probes, clear_probe);
    return suite;
}

void suite_free(Suite *suite)
{
    g_string_free(suite->source, true);
    g_array_unref(suite->input);
    g_array_unref(suite->probes);
    g_free(suite);
}

Probe *suite_add_probe(Suite *suite, const char *name, size_t count)
{
    Probe probe = {.name = g_strdup(name), .first = suite->run_size, .count = count, .type = PTX_B64};
    suite->run_size += count;
    g_array_append_val(suite->probes, probe);
    return &g_array_index(suite->probes, Probe, suite->probes->len - 1);
}

void suite_finish_source(Suite *suite, const char *launches)
{
    g_string_append_printf(suite->source,
                           "cudaError_t answer(const double *input, double *output, int) {\n"
                           "    size_t in_size = %u * sizeof(Word), out_size = %zu * sizeof(Word);\n"
                           "    Word *in, *out;\n"
                           "    cudaMalloc(&in, in_size);\n"
                           "    cudaMalloc(&out, out_size);\n"
                           "    cudaMemcpy(in, input, in_size, cudaMemcpyHostToDevice);\n"
                           "    cudaMemset(out, 0, out_size);\n"
                           "%s"
                           "    cudaMemcpy(output, out, out_size, cudaMemcpyDeviceToHost);\n"
                           "    cudaFree(in);\n"
                           "    cudaFree(out);\n"
                           "    return cudaGetLastError();\n"
                           "}\n",
                           suite->input->len, suite->run_size, launches);
}

bool suite_check_built(const char *name, const Program *program, GError **error)
{
    if (!program || program->executable) return program != NULL;
    const Finding *finding = program->findings->pdata[0];
    return fail(error, "%s does not compile: line %d: %s", name, finding->at.line, finding->message);
}

// Runs the suite's function once, and returns its output.
typedef GBytes *(*Execute)(const Suite *suite, void *executor, const RunArgument *arguments, GError **error);

static uint64_t *run_all(const Suite *suite, Execute execute, void *executor, GError **error)
{
    size_t size = suite->run_size * sizeof(uint64_t);
    g_autofree uint64_t *words = g_malloc(size * suite->run_count);
    for (int run = 0; run < suite->run_count; run++) {
        RunArgument arguments[] = {
            [INPUT] = {PARAMETER_INPUT, suite->input->data, suite->input->len * sizeof(uint64_t)},
            [OUTPUT] = {PARAMETER_OUTPUT, NULL, size},
            [RUN] = {PARAMETER_SCALAR, &run, sizeof run}};
        g_autoptr(GBytes) output = execute(suite, executor, arguments, error);
        if (!output) {
            g_prefix_error(error, "%s, run %d: ", suite->name, run);
            return NULL;
        }
        memcpy(words + run * suite->run_size, g_bytes_get_data(output, NULL), size);
    }
    return g_steal_pointer(&words);
}

static bool check_run(const Suite *suite, const Run *run, GError **error)
{
    for (guint i = 0; i < run->evidence->items->len && !suite->has_mistakes; i++) {
        const Evidence *evidence = &g_array_index(run->evidence->items, Evidence, i);
        if (evidence_is_fault(evidence))
            return fail(error, "the simulator found a fault of kind %d on line %d of correct code", evidence->kind,
                        evidence->site.at.line);
    }
    return (run->end == RUN_RETURNED && run->code == 0) ||
           fail(error, "the simulated run ended in way %d with %d", run->end, run->code);
}

static GBytes *execute_on_simulator(const Suite *suite, void *runner, const RunArgument *arguments, GError **error)
{
    g_autoptr(Run) run =
        runner_run(runner, &(RunOptions){.arguments = arguments, .argument_count = PARAMETER_COUNT}, error);
    return run && check_run(suite, run, error) ? g_bytes_ref(run->outputs->pdata[OUTPUT]) : NULL;
}

uint64_t *suite_simulate(const Suite *suite, Compiler compiler, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("suite.cu", suite->source->str);
    CompileOptions options = {.compiler = compiler, .entry = &ENTRY, .jobs = COMPILE_JOBS};
    g_autoptr(Program) program = compile_submission(submission, &options, error);
    if (!suite_check_built(suite->name, program, error)) return NULL;
    g_autoptr(Runner) runner = runner_new(program);
    return run_all(suite, execute_on_simulator, runner, error);
}

static GBytes *execute_on_gpu(const Suite *suite, void *session, const RunArgument *arguments, GError **error)
{
    g_auto(GpuAnswer) answer = {0};
    GpuCall call = {.arguments = arguments, .argument_count = PARAMETER_COUNT, .seconds = GPU_SECONDS};
    if (!gpu_session_call(session, &call, &answer, error)) return NULL;
    gpu_session_reset(session);
    if (answer.outputs->len > 0 && (suite->has_mistakes || !answer.failure))
        return g_bytes_ref(answer.outputs->pdata[OUTPUT]);
    fail(error, "on the GPU, it %s", answer.failure);
    return NULL;
}

uint64_t *suite_run_on_gpu(const Suite *suite, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("suite.cu", suite->source->str);
    g_autoptr(Program) program = gpu_compile(submission, &ENTRY, error);
    if (!suite_check_built(suite->name, program, error)) return NULL;
    g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_autoptr(GpuSession) session = gpu_session_new(program);
    return run_all(suite, execute_on_gpu, session, error);
}
