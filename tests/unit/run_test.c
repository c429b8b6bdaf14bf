// Running a lab's function: its arrays, the record of its calls, injected failures, and messages that make no sense.
#include "support/suite.h"

#include "device/run.h"
#include "guest/protocol.h"

// The modes of tests/runtime/lab.cu.
enum { CHECKS, IGNORES, PRINTS, READS_PAST_INPUT, COPIES_PAST_OUTPUT, ALLOCATES_FOR_EVER, LOOPS_ON_DEVICE };
// Its call sites.
enum { FIRST_ALLOCATION = 2, SECOND_ALLOCATION, UPLOAD, LAUNCH, DOWNLOAD };

static Submission *submission;
static Program *program;
static Runner *runner;

static void compile_lab(void)
{
    static Parameter parameters[] = {{"in", ELEMENT_FLOAT, PARAMETER_INPUT},
                                     {"out", ELEMENT_FLOAT, PARAMETER_OUTPUT},
                                     {"n", ELEMENT_INT, PARAMETER_SCALAR},
                                     {"mode", ELEMENT_INT, PARAMETER_SCALAR}};
    static const Signature entry = {"twice", parameters, G_N_ELEMENTS(parameters)};
    submission = submission_load((const char *const[]){SOURCE_ROOT "/tests/runtime/lab.cu", NULL}, NULL, NULL);
    program = compile_submission(submission, &(CompileOptions){.entry = &entry, .jobs = 1}, NULL);
    ck_assert(program && program->executable);
    runner = runner_new(program);
}

static void free_lab(void)
{
    runner_free(runner);
    program_free(program);
    submission_free(submission);
}

static Run *run_lab(int mode, RunOptions options)
{
    const float in[] = {1, 2, 3};
    const int n = G_N_ELEMENTS(in);
    const RunArgument arguments[] = {{PARAMETER_INPUT, in, sizeof in},
                                     {PARAMETER_OUTPUT, NULL, sizeof in},
                                     {PARAMETER_SCALAR, &n, sizeof n},
                                     {PARAMETER_SCALAR, &mode, sizeof mode}};
    options.arguments = arguments;
    options.argument_count = G_N_ELEMENTS(arguments);
    Run *run = runner_run(runner, &options, NULL);
    ck_assert_ptr_nonnull(run);
    return run;
}

static float output(const Run *run, int index)
{
    ck_assert_int_eq(run->end, RUN_RETURNED);
    return ((const float *)g_bytes_get_data(run->outputs->pdata[1], NULL))[index];
}

static void assert_line_has(Location at, const char *text)
{
    g_autofree char *line = submission_line(submission, at);
    ck_assert_ptr_nonnull(line);
    assert_contains(line, text);
}

static const Evidence *needed(const Run *run, EvidenceKind kind)
{
    const Evidence *evidence = evidence_find(run->evidence, kind);
    ck_assert_ptr_nonnull(evidence);
    return evidence;
}

START_TEST(a_run_is_recorded)
{
    g_autoptr(Run) run = run_lab(CHECKS, (RunOptions){0});
    ck_assert_float_eq(output(run, 2), 6);
    ck_assert_ptr_null(run->outputs->pdata[0]);
    ck_assert_uint_eq(run->evidence->items->len, 0);
    ck_assert_str_eq(run->output->str, "started\n");
    ck_assert(run->uploaded_bytes == 12 && run->downloaded_bytes == 12 && run->downloaded_work == 3);

    const RuntimeCall *calls = (RuntimeCall *)run->calls->data + 1;
    assert_line_has(calls[1].stack[0], "return cudaMalloc");
    assert_line_has(calls[1].stack[1], "allocate(&d_out");
    ck_assert(calls[1].site == SECOND_ALLOCATION && calls[1].stack[2].line == 0);
    ck_assert(calls[2].kind == CALL_COPY && calls[2].from.argument == 0 && calls[2].to.object == calls[0].to.object);
    assert_line_has(calls[3].stack[0], "<<<");

    const LaunchRecord *launch = &g_array_index(run->launches, LaunchRecord, calls[3].launch);
    ck_assert(launch->ran && launch->block.x == 32 && g_array_index(launch->arguments, KernelArgument, 2).value == 3);
    const AllocationRecord *out = run_allocation(run, calls[1].to.object);
    ck_assert_str_eq(out->info.variable.name, "out");
    assert_line_has(calls[out->freed_by - 1].stack[0], "cudaFree(d_out)");
}
END_TEST

START_TEST(an_injected_failure_is_returned)
{
    g_autoptr(Run) run = run_lab(CHECKS, (RunOptions){.failing_site = _i});
    ck_assert(run->end == RUN_RETURNED && run->code != 0 && !run->launched_after_failure);
    ck_assert_int_eq(g_array_index(run->calls, RuntimeCall, run->failed_call).site, _i);
}
END_TEST

START_TEST(a_failing_call_still_does_its_work)
{
    g_autoptr(Run) run = run_lab(IGNORES, (RunOptions){.failing_site = _i});
    ck_assert_float_eq(output(run, 0), 2);
    ck_assert(run->code == 0 && !run->printed_after_failure && run->launched_after_failure == (_i < LAUNCH));
}
END_TEST

START_TEST(printing_after_a_failure_is_noticed)
{
    g_autoptr(Run) run = run_lab(PRINTS, (RunOptions){.failing_site = DOWNLOAD});
    ck_assert(run->printed_after_failure);
}
END_TEST

START_TEST(muted_kernels_compute_nothing)
{
    g_autoptr(Run) run = run_lab(CHECKS, (RunOptions){.mute_kernels = true});
    ck_assert(run->code == 0 && output(run, 0) != 2);
}
END_TEST

START_TEST(the_first_byte_past_an_array_is_guarded)
{
    g_autoptr(Run) run = run_lab(READS_PAST_INPUT, (RunOptions){0});
    const Evidence *evidence = needed(run, EVIDENCE_ARRAY_OVERRUN);
    ck_assert(run->end == RUN_CRASHED && evidence->amount == 0 && evidence->offset == 12 && evidence->limit == 12);
    assert_line_has(evidence->site.at, "in[n]");
}
END_TEST

START_TEST(a_copy_past_an_array_stops_short)
{
    g_autoptr(Run) run = run_lab(COPIES_PAST_OUTPUT, (RunOptions){0});
    ck_assert_int_eq(g_array_index(run->calls, RuntimeCall, needed(run, EVIDENCE_HOST_OVERRUN)->call).to.argument, 1);
    ck_assert_float_eq(output(run, 2), 6);
    g_autoptr(Run) stopped = run_lab(COPIES_PAST_OUTPUT, (RunOptions){.stop_at_fault = true});
    ck_assert_int_eq(stopped->end, RUN_STOPPED);
}
END_TEST

START_TEST(endless_allocation_is_stopped)
{
    g_autoptr(Run) run = run_lab(ALLOCATES_FOR_EVER, (RunOptions){.call_limit = 1000});
    ck_assert_str_eq(needed(run, EVIDENCE_RESOURCE_LIMIT)->text, "bytes of device memory");
    ck_assert_int_eq(run->end, RUN_STOPPED);
}
END_TEST

START_TEST(an_endless_kernel_is_stopped)
{
    g_autoptr(Run) run = run_lab(LOOPS_ON_DEVICE, (RunOptions){.budget.block_steps = 10000});
    ck_assert(needed(run, EVIDENCE_ENDLESS_LOOP) && run->end == RUN_STOPPED && run->outputs->len == 0);
}
END_TEST

// A number that is likely to mean something: small, huge, or an address near one of the first allocations.
static uint64_t telling_number(GRand *random, const GArray *allocations)
{
    uint64_t small = g_rand_int_range(random, 0, 5),
             address = g_array_index(allocations, AllocationRecord, small % 2).info.address;
    const uint64_t choices[] = {0,      1,           1,       small,   small * 100,
                                -small, small << 62, address, address, address + small * 50};
    return choices[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))];
}

// The sanitizers judge most of this.
START_TEST(senseless_requests_do_no_harm)
{
    g_autoptr(Run) real = run_lab(CHECKS, (RunOptions){0});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint served = 0;
    for (int round = 0; round < 2000; round++) {
        Request requests[12] = {{.operation = OP_ALLOCATE, .as.allocate = {.size = 200}},
                                {.operation = OP_ALLOCATE, .as.allocate = {MEMORY_REGISTERED, 200, 0, 100}}};
        for (size_t i = 2; i < G_N_ELEMENTS(requests); i++) {
            requests[i].operation = g_rand_int_range(random, 0, i % 2 ? OP_COUNT : OP_SET + 1);
            uint64_t numbers[sizeof requests->as / sizeof(uint64_t)];
            for (size_t j = 0; j < G_N_ELEMENTS(numbers); j++) numbers[j] = telling_number(random, real->allocations);
            memcpy(&requests[i].as, numbers, sizeof numbers);
        }
        g_autoptr(Run) run = runner_replay(runner, &(RunOptions){.account_bytes = true}, requests, sizeof requests);
        for (guint i = 0; i < run->evidence->items->len; i++)
            ck_assert_int_lt(g_array_index(run->evidence->items, Evidence, i).call, (int)run->calls->len);
        served += run->calls->len;
    }
    ck_assert_uint_gt(served, 6000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, compile_lab, free_lab);
    tcase_add_test(tests, a_run_is_recorded);
    tcase_add_loop_test(tests, an_injected_failure_is_returned, FIRST_ALLOCATION, DOWNLOAD + 1);
    tcase_add_loop_test(tests, a_failing_call_still_does_its_work, FIRST_ALLOCATION, DOWNLOAD + 1);
    tcase_add_test(tests, printing_after_a_failure_is_noticed);
    tcase_add_test(tests, muted_kernels_compute_nothing);
    tcase_add_test(tests, the_first_byte_past_an_array_is_guarded);
    tcase_add_test(tests, a_copy_past_an_array_stops_short);
    tcase_add_test(tests, endless_allocation_is_stopped);
    tcase_add_test(tests, an_endless_kernel_is_stopped);
    tcase_add_test(tests, senseless_requests_do_no_harm);
}
