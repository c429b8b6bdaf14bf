// Builds an exam and runs it, on the simulator or on the GPU.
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

Exam *exam_at(int index)
{
    static Exam *(*const exams[EXAM_COUNT])(void) = {instruction_exam, math_exam, kernel_exam, misuse_exam};
    return exams[index]();
}

static void clear_probe(void *probe)
{
    g_free(((Probe *)probe)->name);
}

Exam *exam_new(const char *name)
{
    Exam *exam = g_new(Exam, 1);
    *exam = (Exam){.name = name,
                   .source = g_string_new("typedef unsigned long long Word;\n"),
                   .input = g_array_sized_new(false, false, sizeof(uint64_t), 1),
                   .probes = g_array_new(false, false, sizeof(Probe)),
                   .run_count = 1};
    g_array_set_clear_func(exam->probes, clear_probe);
    return exam;
}

void exam_free(Exam *exam)
{
    g_string_free(exam->source, true);
    g_array_unref(exam->input);
    g_array_unref(exam->probes);
    g_free(exam);
}

Probe *exam_add_probe(Exam *exam, const char *name, size_t count)
{
    Probe probe = {.name = g_strdup(name), .first = exam->run_size, .count = count, .type = PTX_B64};
    exam->run_size += count;
    g_array_append_val(exam->probes, probe);
    return &g_array_index(exam->probes, Probe, exam->probes->len - 1);
}

void exam_finish_source(Exam *exam, const char *launches)
{
    g_string_append_printf(exam->source,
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
                           exam->input->len, exam->run_size, launches);
}

bool exam_check_built(const char *name, const Program *program, GError **error)
{
    if (!program || program->executable) return program != NULL;
    const Finding *finding = program->findings->pdata[0];
    return fail(error, "%s does not compile: line %d: %s", name, finding->at.line, finding->message);
}

// Runs the exam's function once, and returns its output.
typedef GBytes *(*Execute)(const Exam *exam, void *executor, const RunArgument *arguments, GError **error);

static uint64_t *run_all(const Exam *exam, Execute execute, void *executor, GError **error)
{
    size_t size = exam->run_size * sizeof(uint64_t);
    g_autofree uint64_t *words = g_malloc(size * exam->run_count);
    for (int run = 0; run < exam->run_count; run++) {
        RunArgument arguments[] = {[INPUT] = {PARAMETER_INPUT, exam->input->data, exam->input->len * sizeof(uint64_t)},
                                   [OUTPUT] = {PARAMETER_OUTPUT, NULL, size},
                                   [RUN] = {PARAMETER_SCALAR, &run, sizeof run}};
        g_autoptr(GBytes) output = execute(exam, executor, arguments, error);
        if (!output) {
            g_prefix_error(error, "%s, run %d: ", exam->name, run);
            return NULL;
        }
        memcpy(words + run * exam->run_size, g_bytes_get_data(output, NULL), size);
    }
    return g_steal_pointer(&words);
}

static bool check_run(const Exam *exam, const Run *run, GError **error)
{
    for (guint i = 0; i < run->evidence->items->len && !exam->has_mistakes; i++) {
        const Evidence *evidence = &g_array_index(run->evidence->items, Evidence, i);
        if (evidence_is_fault(evidence))
            return fail(error, "the simulator found a fault of kind %d on line %d of correct code", evidence->kind,
                        evidence->site.at.line);
    }
    return (run->end == RUN_RETURNED && run->code == 0) ||
           fail(error, "the simulated run ended in way %d with %d", run->end, run->code);
}

static GBytes *execute_on_simulator(const Exam *exam, void *runner, const RunArgument *arguments, GError **error)
{
    g_autoptr(Run) run =
        runner_run(runner, &(RunOptions){.arguments = arguments, .argument_count = PARAMETER_COUNT}, error);
    return run && check_run(exam, run, error) ? g_bytes_ref(run->outputs->pdata[OUTPUT]) : NULL;
}

uint64_t *exam_simulate(const Exam *exam, Compiler compiler, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("exam.cu", exam->source->str);
    CompileOptions options = {.compiler = compiler, .entry = &ENTRY, .jobs = COMPILE_JOBS};
    g_autoptr(Program) program = compile_submission(submission, &options, error);
    if (!exam_check_built(exam->name, program, error)) return NULL;
    g_autoptr(Runner) runner = runner_new(program);
    return run_all(exam, execute_on_simulator, runner, error);
}

static GBytes *execute_on_gpu(const Exam *exam, void *session, const RunArgument *arguments, GError **error)
{
    g_auto(GpuAnswer) answer = {0};
    GpuCall call = {.arguments = arguments, .argument_count = PARAMETER_COUNT, .seconds = GPU_SECONDS};
    if (!gpu_session_call(session, &call, &answer, error)) return NULL;
    gpu_session_reset(session);
    if (answer.outputs->len > 0 && (exam->has_mistakes || !answer.failure))
        return g_bytes_ref(answer.outputs->pdata[OUTPUT]);
    fail(error, "on the GPU, it %s", answer.failure);
    return NULL;
}

uint64_t *exam_run_on_gpu(const Exam *exam, GError **error)
{
    g_autoptr(Submission) submission = submission_from_text("exam.cu", exam->source->str);
    g_autoptr(Program) program = gpu_compile(submission, &ENTRY, error);
    if (!exam_check_built(exam->name, program, error)) return NULL;
    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_autoptr(GpuSession) session = gpu_session_new(program);
    return run_all(exam, execute_on_gpu, session, error);
}
