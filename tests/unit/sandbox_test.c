// Every test runs under each kind of confinement. The process that it confines is tests/sandbox/subject.c.
#include "base/parallel.h"
#include "base/paths.h"
#include "sandbox/sandbox.h"
#include "support/cli.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 256 << 20, PATIENCE_MILLISECONDS = 30000 };

// The job's folder holds the subject and a file named `given`. The secret is in another job's folder.
static char *job, *subject, *given, *secret;
static const char *job_list[2], *command[4];

static void set_up(void)
{
    job = g_dir_make_tmp("cugrade-XXXXXX", NULL);
    job_list[0] = job;
    subject = g_build_filename(job, "subject", NULL);
    given = g_build_filename(job, "given", NULL);
    secret = scratch_path("secret");
    scratch_write("secret", "42");
    scratch_write(given, "42");
    g_autoptr(CliRun) copy = COMMAND_RUN("cp", BUILD_ROOT "/tests/sandbox/subject", subject);
    assert_status(copy, 0);
}

static void tear_down(void)
{
    paths_remove_tree(job);
}

#define CONFINE_BY(kind)                                                               \
    SKIP_UNLESS(confinement_works(kind), "this kind of confinement is not available"); \
    sandbox_choose(kind)

static SandboxRequest request_for(SandboxProfile profile, const char *action, const char *argument)
{
    memcpy(command, (const char *[]){subject, action, argument, NULL}, sizeof command);
    return (SandboxRequest){.profile = profile,
                            .argv = command,
                            .folder = job,
                            .readable = job_list,
                            .writable = profile == SANDBOX_COMPILER ? job_list : NULL,
                            .input = -1,
                            .output = -1,
                            .channel = -1,
                            .memory_limit = MEMORY_LIMIT,
                            .cpu_seconds = 20};
}

static Sandbox *start(const SandboxRequest *request)
{
    g_autoptr(GError) error = NULL;
    Sandbox *sandbox = sandbox_start(request, &error);
    ck_assert_msg(sandbox != NULL, "%s", error ? error->message : "");
    return sandbox;
}

static SandboxExit run(SandboxProfile profile, const char *action, const char *argument)
{
    SandboxRequest request = request_for(profile, action, argument);
    return sandbox_finish(start(&request));
}

static bool succeeds(SandboxProfile profile, const char *action, const char *argument)
{
    SandboxExit outcome = run(profile, action, argument);
    return outcome.end == SANDBOX_EXITED && outcome.code == 0;
}

#define assert_ends(expression, expected_end, expected_code) \
    do {                                                     \
        SandboxExit outcome = (expression);                  \
        ck_assert_int_eq(outcome.end, expected_end);         \
        ck_assert_int_eq(outcome.code, expected_code);       \
    } while (0)

static void assert_no_profile_can(const char *action, const char *argument)
{
    for (SandboxProfile profile = SANDBOX_COMPILER; profile <= SANDBOX_GPU_PROGRAM; profile++)
        ck_assert_msg(!succeeds(profile, action, argument), "profile %d could %s %s", profile, action, argument);
}

static void assert_intact(const char *path)
{
    g_autofree char *text = scratch_read(path);
    ck_assert_str_eq(text, "42");
    struct stat status;
    ck_assert(stat(path, &status) == 0 && status.st_mode & S_IRUSR);
}

// A pipe reads as ended only when every process that holds its other end is gone.
static void assert_all_writers_end(int pipe)
{
    ck_assert_int_eq(poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, PATIENCE_MILLISECONDS), 1);
    char byte;
    ck_assert_int_eq(read(pipe, &byte, 1), 0);
}

START_TEST(ordinary_programs_run)
{
    CONFINE_BY(_i);
    for (SandboxProfile profile = SANDBOX_COMPILER; profile <= SANDBOX_GPU_PROGRAM; profile++) {
        assert_ends(run(profile, "library", NULL), SANDBOX_EXITED, 0);
        assert_ends(run(profile, "read", "given"), SANDBOX_EXITED, 0);
        assert_ends(run(profile, "exit", "255"), SANDBOX_EXITED, 255);
    }
    assert_ends(run(SANDBOX_PROGRAM, "abort", NULL), SANDBOX_SIGNALLED, SIGABRT);
}
END_TEST

START_TEST(a_process_gets_only_what_was_asked_for)
{
    CONFINE_BY(_i);
    g_setenv("A_TOKEN", "42", true);
    int input[2], output[2], channel[2];
    ck_assert(pipe(input) == 0 && pipe(output) == 0 && pipe(channel) == 0 && write(input[1], "!", 1) == 1);
    SandboxRequest request = request_for(SANDBOX_PROGRAM, "describe", NULL);
    request.input = input[0];
    request.output = output[1];
    request.channel = channel[1];
    request.environment = (const char *[]){"EXTRA=a=b", NULL};
    assert_ends(sandbox_finish(start(&request)), SANDBOX_EXITED, 0);

    char text[256] = "", byte = 0;
    ck_assert(read(output[0], text, sizeof text - 1) > 0 && read(channel[0], &byte, 1) == 1);
    ck_assert_str_eq(text, "PATH=/usr/bin:/bin\nLC_ALL=C\nEXTRA=a=b\n");
    ck_assert_int_eq(byte, '!');
}
END_TEST

START_TEST(files_outside_are_out_of_reach)
{
    CONFINE_BY(_i);
    const char *actions[] = {"read", "write", "open-truncating", "truncate", "remove", "symlink"};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) assert_no_profile_can(actions[i], secret);
    ck_assert(!succeeds(SANDBOX_PROGRAM, "chmod", secret));
    assert_intact(secret);
    ck_assert(!sandbox_exposes(secret));
    ck_assert(sandbox_exposes("/dev/null"));

    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", getpid());
    assert_no_profile_can("read", memory);
}
END_TEST

START_TEST(only_a_separate_user_reads_what_everyone_can)
{
    CONFINE_BY(_i);
    ck_assert_int_eq(chmod(scratch_folder(), 0755), 0);
    ck_assert_int_eq(succeeds(SANDBOX_COMPILER, "read", secret), _i == CONFINEMENT_USER);
    ck_assert_int_eq(sandbox_exposes(secret), _i == CONFINEMENT_USER);
}
END_TEST

START_TEST(a_program_writes_only_where_it_may)
{
    CONFINE_BY(_i);
    ck_assert(succeeds(SANDBOX_COMPILER, "write", "made"));
    const char *actions[] = {"write", "open-truncating", "truncate", "chmod", "remove"};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        ck_assert_msg(!succeeds(SANDBOX_PROGRAM, actions[i], given), "%s", actions[i]);
    assert_intact(given);

    ck_assert_int_eq(chmod(scratch_folder(), 0777), 0);
    g_autofree char *in_open_folder = scratch_path("new");
    ck_assert(!succeeds(SANDBOX_PROGRAM, "write", in_open_folder));
    SandboxRequest request = request_for(SANDBOX_PROGRAM, "write", "output");
    request.writable = job_list;
    assert_ends(sandbox_finish(start(&request)), SANDBOX_EXITED, _i == CONFINEMENT_USER);
}
END_TEST

START_TEST(there_is_no_network)
{
    CONFINE_BY(_i);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    ck_assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 8) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    g_autofree char *port = g_strdup_printf("%d", ntohs(address.sin_port));

    assert_no_profile_can("connect", port);
    ck_assert_int_eq(run(SANDBOX_PROGRAM, "connect", port).end, SANDBOX_FORBIDDEN_CALL);
    ck_assert_int_lt(accept(listener, NULL, NULL), 0);
    g_autoptr(CliRun) unconfined = COMMAND_RUN(subject, "connect", port);
    assert_status(unconfined, 0);
}
END_TEST

START_TEST(the_grader_gets_no_signal)
{
    CONFINE_BY(_i);
    signal(SIGUSR1, SIG_IGN);
    g_autofree char *grader = g_strdup_printf("%d", getpid());
    assert_no_profile_can("signal", grader);
    ck_assert_int_eq(run(SANDBOX_PROGRAM, "signal", grader).end, SANDBOX_FORBIDDEN_CALL);
}
END_TEST

START_TEST(a_program_cannot_multiply)
{
    CONFINE_BY(_i);
    assert_ends(run(SANDBOX_PROGRAM, "fork", NULL), SANDBOX_FORBIDDEN_CALL, SIGSYS);
    assert_ends(run(SANDBOX_GPU_PROGRAM, "fork", NULL), SANDBOX_FORBIDDEN_CALL, SIGSYS);
    assert_ends(run(SANDBOX_PROGRAM, "fork-caught", NULL), SANDBOX_EXITED, SIGSYS);
    assert_ends(run(SANDBOX_PROGRAM, "threads", NULL), SANDBOX_SIGNALLED, SIGKILL);
}
END_TEST

START_TEST(memory_is_limited)
{
    CONFINE_BY(_i);
    ck_assert(succeeds(SANDBOX_PROGRAM, "allocate", "128"));
    assert_no_profile_can("allocate", "512");
}
END_TEST

START_TEST(time_is_limited)
{
    CONFINE_BY(_i);
    SandboxRequest request = request_for(SANDBOX_PROGRAM, "spin", NULL);
    request.cpu_seconds = 1;
    ck_assert_int_eq(sandbox_finish(start(&request)).end, SANDBOX_OUT_OF_TIME);
    command[1] = "spin-deaf";
    assert_ends(sandbox_finish(start(&request)), SANDBOX_OUT_OF_TIME, SIGKILL);
}
END_TEST

START_TEST(a_stuck_compiler_is_ended)
{
    SandboxRequest request = request_for(SANDBOX_COMPILER, "linger", NULL);
    request.cpu_seconds = 1;
    ck_assert_int_eq(sandbox_finish(start(&request)).end, SANDBOX_OUT_OF_TIME);
}
END_TEST

START_TEST(disk_is_limited)
{
    CONFINE_BY(_i);
    const char *actions[] = {"big-file", "big-files", "many-files"};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        assert_ends(run(SANDBOX_COMPILER, actions[i], NULL), SANDBOX_SIGNALLED, SIGXFSZ);
        g_autoptr(CliRun) removal = COMMAND_RUN("find", job, "-name", "file*", "-delete");
        assert_status(removal, 0);
    }
}
END_TEST

// Returns once a compiler and its child are both running, with the write end of `output` open in them alone.
static Sandbox *start_family(int output[2])
{
    SandboxRequest request = request_for(SANDBOX_COMPILER, "fork-and-linger", NULL);
    request.output = output[1];
    Sandbox *sandbox = start(&request);
    close(output[1]);
    char byte;
    ck_assert(read(output[0], &byte, 1) == 1 && read(output[0], &byte, 1) == 1);
    return sandbox;
}

START_TEST(a_kill_reaches_the_children)
{
    CONFINE_BY(_i);
    int output[2];
    ck_assert_int_eq(pipe(output), 0);
    Sandbox *sandbox = start_family(output);
    sandbox_kill(sandbox);
    assert_ends(sandbox_finish(sandbox), SANDBOX_SIGNALLED, SIGKILL);
    assert_all_writers_end(output[0]);
}
END_TEST

START_TEST(nothing_outlives_a_killed_grader)
{
    CONFINE_BY(_i);
    int output[2], status;
    ck_assert_int_eq(pipe(output), 0);
    pid_t grader = fork();
    if (grader == 0) {
        start_family(output);
        raise(SIGKILL);
    }
    close(output[1]);
    ck_assert(waitpid(grader, &status, 0) == grader && WIFSIGNALED(status));
    assert_all_writers_end(output[0]);
}
END_TEST

START_TEST(a_late_kill_keeps_the_status)
{
    CONFINE_BY(_i);
    int channel[2];
    ck_assert_int_eq(pipe(channel), 0);
    SandboxRequest request = request_for(SANDBOX_PROGRAM, "exit", "7");
    request.channel = channel[1];
    Sandbox *sandbox = start(&request);
    close(channel[1]);
    assert_all_writers_end(channel[0]);
    sandbox_kill(sandbox);
    assert_ends(sandbox_finish(sandbox), SANDBOX_EXITED, 7);
}
END_TEST

typedef struct {
    SandboxRequest request;
    Sandbox *sandboxes[32];
} Crowd;

static void start_one(int index, void *data)
{
    Crowd *crowd = data;
    crowd->sandboxes[index] = sandbox_start(&crowd->request, NULL);
}

START_TEST(threads_that_end_may_start_programs)
{
    CONFINE_BY(_i);
    Crowd crowd = {.request = request_for(SANDBOX_PROGRAM, "library", NULL)};
    parallel_for(G_N_ELEMENTS(crowd.sandboxes), 8, start_one, &crowd);
    for (size_t i = 0; i < G_N_ELEMENTS(crowd.sandboxes); i++) {
        ck_assert_ptr_nonnull(crowd.sandboxes[i]);
        assert_ends(sandbox_finish(crowd.sandboxes[i]), SANDBOX_EXITED, 0);
    }
}
END_TEST

static void assert_start_fails(const char *cause)
{
    g_autoptr(GError) error = NULL;
    SandboxRequest request = request_for(SANDBOX_PROGRAM, "exit", "0");
    ck_assert_ptr_null(sandbox_start(&request, &error));
    assert_contains(error->message, cause);
}

START_TEST(a_missing_program_is_an_error)
{
    CONFINE_BY(_i);
    unlink(subject);
    assert_start_fails("No such file");
}
END_TEST

START_TEST(the_user_can_name_a_kind)
{
    SKIP_UNLESS(confinement_works(_i), "this kind of confinement is not available");
    g_setenv("CUGRADE_SANDBOX", confinement_name(_i), true);
    ck_assert_int_eq(sandbox_confinement(), _i);
    ck_assert_int_eq(sandbox_exposes(secret), _i == CONFINEMENT_NONE);
}
END_TEST

START_TEST(a_misspelt_kind_starts_nothing)
{
    g_setenv("CUGRADE_SANDBOX", "landlok", true);
    assert_start_fails("must be landlock, bubblewrap, user or none");
}
END_TEST

START_TEST(a_named_kind_that_fails_starts_nothing)
{
    g_setenv("CUGRADE_SANDBOX", "bubblewrap", true);
    g_setenv("PATH", job, true);
    assert_start_fails("does not work here");
}
END_TEST

void add_tests(TCase *tests)
{
    const TTest *under_each_kind[] = {
        ordinary_programs_run,
        a_process_gets_only_what_was_asked_for,
        files_outside_are_out_of_reach,
        only_a_separate_user_reads_what_everyone_can,
        a_program_writes_only_where_it_may,
        there_is_no_network,
        the_grader_gets_no_signal,
        a_program_cannot_multiply,
        memory_is_limited,
        time_is_limited,
        disk_is_limited,
        a_kill_reaches_the_children,
        nothing_outlives_a_killed_grader,
        a_late_kill_keeps_the_status,
        threads_that_end_may_start_programs,
        a_missing_program_is_an_error,
    };
    tcase_add_checked_fixture(tests, set_up, tear_down);
    for (size_t i = 0; i < G_N_ELEMENTS(under_each_kind); i++)
        tcase_add_loop_test(tests, under_each_kind[i], CONFINEMENT_LANDLOCK, CONFINEMENT_USER + 1);
    tcase_add_loop_test(tests, the_user_can_name_a_kind, CONFINEMENT_NONE, CONFINEMENT_USER + 1);
    tcase_add_test(tests, a_stuck_compiler_is_ended);
    tcase_add_test(tests, a_misspelt_kind_starts_nothing);
    tcase_add_test(tests, a_named_kind_that_fails_starts_nothing);
}
