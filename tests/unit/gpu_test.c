// --gpu: its messages, its explanations and its sessions everywhere, and whole runs where there is a GPU.
#include "base/paths.h"
#include "gpu/explain.h"
#include "gpu/gpu.h"
#include "gpu/machine.h"
#include "gpu/session.h"
#include "gpu/subject.h"
#include "support/cli.h"
#include "support/suite.h"

#include <sys/wait.h>
#include <unistd.h>

static const struct {
    const char *probe, *message;
} MISSING_PIECES[] = {
    {"probe 35 0 13000 0 CUDA driver version is insufficient\n", "has no NVIDIA driver"},
    {"probe 34 13000 13000 0 CUDA driver is a stub library\n", "has no NVIDIA driver"},
    {"probe 100 13000 13000 0 no CUDA-capable device is detected\n", "the driver finds none"},
    {"probe 35 12040 13000 0 CUDA driver version is insufficient\n",
     "too old: it supports CUDA 12.4, and nvcc is from CUDA 13.0"},
    {"probe 46 13000 13000 0 device is busy\n", "device is busy (CUDA error 46)"},
    {"", "did not run to its end"},
};

START_TEST(says_what_is_missing)
{
    GpuMachine machine;
    g_autoptr(GError) error = NULL;
    ck_assert(!gpu_read_probe(MISSING_PIECES[_i].probe, &machine, &error));
    assert_contains(error->message, MISSING_PIECES[_i].message);
}
END_TEST

START_TEST(reads_the_name_and_architecture)
{
    GpuMachine machine;
    ck_assert(gpu_read_probe("a warning\nprobe 0 13000 12080 90 NVIDIA H100 80GB HBM3\n", &machine, NULL));
    ck_assert_str_eq(machine.name, "NVIDIA H100 80GB HBM3");
    ck_assert_int_eq(machine.architecture, 90);
}
END_TEST

START_TEST(exits_with_2_without_nvcc)
{
    g_autoptr(CliRun) run = COMMAND_RUN("env", "CUGRADE_NVCC=none", CUGRADE_PATH, "grade", "3",
                                        SOURCE_ROOT "/reference/solutions/lab3.cu", "--gpu");
    assert_status(run, 2);
    assert_contains(run->err, "--gpu needs nvcc");
}
END_TEST

// The stand-in program, copied where every kind of sandbox can reach it.
static Program subject;

static GpuSession *subject_session(void)
{
    subject.folder = g_dir_make_tmp("cugrade-XXXXXX", NULL);
    subject.executable = g_build_filename(subject.folder, "subject", NULL);
    g_autoptr(CliRun) copy = COMMAND_RUN("cp", BUILD_ROOT "/tests/gpu/subject", subject.executable);
    assert_status(copy, 0);
    return gpu_session_new(&subject);
}

static void remove_subject(void)
{
    if (subject.folder) paths_remove_tree(subject.folder);
    g_clear_pointer(&subject.folder, g_free);
    g_clear_pointer(&subject.executable, g_free);
}

// Returns the output, which counts the process's calls, or 0 if there is none.
static int call_subject(GpuSession *session, Behaviour behaviour, GpuCall call, GpuAnswer *answer)
{
    RunArgument arguments[] = {{PARAMETER_SCALAR, &behaviour, sizeof behaviour}, {PARAMETER_OUTPUT, NULL, sizeof(int)}};
    call.arguments = arguments;
    call.argument_count = G_N_ELEMENTS(arguments);
    call.seconds = behaviour == HANGS ? 1 : 60;
    gpu_answer_clear(answer);
    ck_assert(gpu_session_call(session, &call, answer, NULL));
    return answer->outputs->len ? *(const int *)g_bytes_get_data(answer->outputs->pdata[1], NULL) : 0;
}

static const char *const FAILURES[] = {
    [HANGS] = "did not end within 1 s",
    [CRASHES] = "crashed (",
    [EXITS] = "exited with status 3",
    [RETURNS_ERROR] = "returned cudaErrorInvalidValue  2J",
    [LEAVES_ERROR] = "left cudaErrorInvalidValue  2J unread",
};

START_TEST(a_failed_call_does_not_harm_the_next)
{
    g_autoptr(GpuSession) session = subject_session();
    g_auto(GpuAnswer) answer = {0};
    ck_assert_int_eq(call_subject(session, RETURNS, (GpuCall){0}, &answer), 1);
    ck_assert_int_eq(call_subject(session, RETURNS, (GpuCall){0}, &answer), 2);
    ck_assert_ptr_null(answer.failure);

    call_subject(session, _i, (GpuCall){0}, &answer);
    assert_contains(answer.failure, FAILURES[_i]);
    ck_assert_int_eq(answer.out_of_time, _i == HANGS);
    ck_assert_int_eq(call_subject(session, RETURNS, (GpuCall){0}, &answer), 1);
    ck_assert(!answer.failure && !answer.process_was_used);
}
END_TEST

START_TEST(the_time_is_a_median_without_the_warm_up)
{
    g_autoptr(GpuSession) session = subject_session();
    g_auto(GpuAnswer) answer = {0};
    int calls = call_subject(session, RETURNS, (GpuCall){.is_timed = true}, &answer);
    int median = 2 + (calls - 1) / 2;
    ck_assert_int_ge(calls, 4);
    ck_assert_double_eq(answer.milliseconds, median);
}
END_TEST

START_TEST(cublas_is_told_its_routine_and_shapes)
{
    g_autoptr(GpuSession) session = subject_session();
    g_auto(GpuAnswer) answer = {0};
    GpuCall call = {.blas = "sgemm", .shapes = (MatrixShape[]){{0}, {.rows = 7, .cols = 1}}};
    ck_assert_int_eq(call_subject(session, RETURNS, call, &answer), 's' + 7);
}
END_TEST

START_TEST(processes_take_the_gpu_in_turn)
{
    g_setenv("XDG_CACHE_HOME", scratch_folder(), true);
    scratch_write("order", "");
    int taken[2];
    ck_assert_int_eq(pipe(taken), 0);
    pid_t first = fork();
    if (first == 0) {
        gpu_turn_take();
        close(taken[1]);
        g_usleep(G_USEC_PER_SEC / 5);
        scratch_write("order", "the first is done");
        _exit(0);
    }
    close(taken[1]);
    ck_assert_int_eq(read(taken[0], &(char){0}, 1), 0);
    G_GNUC_UNUSED g_autoptr(GpuTurn) turn = gpu_turn_take();
    g_autofree char *order = scratch_read("order");
    ck_assert_str_eq(order, "the first is done");
    waitpid(first, NULL, 0);
}
END_TEST

static Result *result_with(FindingId id, Severity severity)
{
    Result *result = result_new(submission_from_text("x.cu", ""));
    result->gpu = gpu_result_new("a GPU");
    result->ran = true;
    g_ptr_array_add(result->findings, finding_new(id, severity, (Location){0}, "a finding"));
    return result;
}

static const struct {
    FindingId id;
    Severity severity;
    bool simulator_passed, gpu_passed;
    const char *note;
} DIFFERENCES[] = {
    {FINDING_MISSING_SYNC, SEVERITY_ERROR, false, true,
     "passed `ragged`, which the simulator failed, because the race happened to work"},
    {FINDING_BOUNDS_GUARD, SEVERITY_ERROR, false, true, "ignored the overrun"},
    {FINDING_REQUIREMENT_UNMET, SEVERITY_ERROR, false, true, "shows only the result"},
    {FINDING_UNCOALESCED, SEVERITY_NOTE, true, false, "the score is the simulator's"},
    {FINDING_UNSUPPORTED, SEVERITY_WARNING, false, true, "for review"},
    {FINDING_UNCOALESCED, SEVERITY_NOTE, true, true, NULL},
    {FINDING_MISSING_SYNC, SEVERITY_ERROR, false, false, NULL},
};

START_TEST(explains_a_difference_in_a_lab)
{
    g_autoptr(Result) result = result_with(DIFFERENCES[_i].id, DIFFERENCES[_i].severity);
    CaseResult simulated = {.name = g_strdup("ragged"), .passed = DIFFERENCES[_i].simulator_passed};
    GpuCase real = {.name = g_strdup("ragged"), .passed = DIFFERENCES[_i].gpu_passed};
    g_array_append_val(result->cases, simulated);
    g_array_append_val(result->gpu->cases, real);
    gpu_explain_lab(result);
    ck_assert_uint_eq(result->gpu->notes->len, DIFFERENCES[_i].note != NULL);
    if (DIFFERENCES[_i].note) assert_contains((char *)result->gpu->notes->pdata[0], DIFFERENCES[_i].note);
}
END_TEST

START_TEST(shows_where_a_programs_outputs_part)
{
    g_autoptr(Result) result = result_with(FINDING_LEAK, SEVERITY_WARNING);
    result->output = g_strdup("same\nsum 3\n");
    gpu_explain_program(result, "same\nsum 3\n", 0);
    ck_assert(result->gpu->notes->len == 0 && !result->gpu->output);
    gpu_explain_program(result, "same\nsum `4`\n", 0);
    assert_contains((char *)result->gpu->notes->pdata[0], "line 2: the GPU gave `sum '4'`, and the simulator `sum 3`");
    ck_assert_str_eq(result->gpu->output, "same\nsum `4`\n");
}
END_TEST

START_TEST(the_model_solution_passes_and_is_timed_on_a_gpu)
{
    SKIP_UNLESS(gpu_available(NULL), "needs a GPU and nvcc");
    g_autoptr(CliRun) run = CUGRADE("grade", "4", SOURCE_ROOT "/reference/solutions/lab4.cu", "--gpu");
    assert_status(run, 0);
    assert_contains(run->out, "GFLOP/s");
    assert_contains(run->out, "model solution");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, remove_subject);
    tcase_add_loop_test(tests, says_what_is_missing, 0, G_N_ELEMENTS(MISSING_PIECES));
    tcase_add_test(tests, reads_the_name_and_architecture);
    tcase_add_test(tests, exits_with_2_without_nvcc);
    tcase_add_loop_test(tests, a_failed_call_does_not_harm_the_next, HANGS, G_N_ELEMENTS(FAILURES));
    tcase_add_test(tests, the_time_is_a_median_without_the_warm_up);
    tcase_add_test(tests, cublas_is_told_its_routine_and_shapes);
    tcase_add_test(tests, processes_take_the_gpu_in_turn);
    tcase_add_loop_test(tests, explains_a_difference_in_a_lab, 0, G_N_ELEMENTS(DIFFERENCES));
    tcase_add_test(tests, shows_where_a_programs_outputs_part);
    tcase_add_test(tests, the_model_solution_passes_and_is_timed_on_a_gpu);
}
