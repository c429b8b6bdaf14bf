#include "support/cli.h"

#include "base/paths.h"

#include <check.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128 };

static char *scratch;

static void remove_scratch(void)
{
    paths_remove_tree(scratch);
    g_clear_pointer(&scratch, g_free);
}

const char *scratch_folder(void)
{
    if (!scratch) {
        scratch = g_dir_make_tmp("cugrade-test-XXXXXX", NULL);
        ck_assert_ptr_nonnull(scratch);
        atexit(remove_scratch);
    }
    return scratch;
}

char *scratch_path(const char *name)
{
    return g_canonicalize_filename(name, scratch_folder());
}

void scratch_write_bytes(const char *name, const void *bytes, size_t size)
{
    g_autofree char *path = scratch_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    ck_assert_msg(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL),
                  "cannot write %s", path);
}

void scratch_write(const char *name, const char *text)
{
    scratch_write_bytes(name, text, strlen(text));
}

char *scratch_read(const char *name)
{
    g_autofree char *path = scratch_path(name);
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return text;
}

// Output goes to unnamed files, so that a command never waits for the test to read it.
static char *read_and_close(FILE *file)
{
    GString *text = g_string_new(NULL);
    char buffer[BUFSIZ];
    rewind(file);
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file)) > 0;) g_string_append_len(text, buffer, size);
    fclose(file);
    return g_string_free(text, FALSE);
}

static void feed_and_close(int pipe, const char *input)
{
    FILE *stream = fdopen(pipe, "w");
    sighandler_t before = signal(SIGPIPE, SIG_IGN); // the command need not read it all
    fputs(input, stream);
    fclose(stream);
    signal(SIGPIPE, before);
}

CliRun *cli_run(const char *const *command, const char *input)
{
    FILE *out = tmpfile(), *err = tmpfile();
    g_autoptr(GError) error = NULL;
    GPid child;
    int pipe;
    g_spawn_async_with_pipes_and_fds(scratch_folder(), command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                     NULL, NULL, -1, fileno(out), fileno(err), NULL, NULL, 0, &child,
                                     input ? &pipe : NULL, NULL, NULL, &error);
    ck_assert_msg(error == NULL, "%s", error ? error->message : "");
    if (input) feed_and_close(pipe, input);

    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    CliRun *run = g_new(CliRun, 1);
    run->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status);
    run->out = read_and_close(out);
    run->err = read_and_close(err);
    run->json = json_loads(run->out, 0, NULL);
    return run;
}

void cli_run_free(CliRun *run)
{
    g_free(run->out);
    g_free(run->err);
    json_decref(run->json);
    g_free(run);
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int member_int(const json_t *object, const char *key)
{
    json_t *number = json_object_get(object, key);
    return json_is_number(number) ? (int)json_number_value(number) : -1;
}

json_t *cli_finding(const CliRun *run, const char *id)
{
    ck_assert_msg(run->json != NULL, "no JSON report:\n%.2000s%.1000s", run->out, run->err);
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(run->json, "findings"), index, finding)
        if (g_str_equal(member_text(finding, id ? "id" : "severity"), id ? id : "error")) return finding;
    return NULL;
}

int text_line_of(const char *text, const char *part)
{
    int line = 1;
    for (const char *end = strstr(text, part); text < end; text++) line += *text == '\n';
    return line;
}

int cli_count_errors(const CliRun *run)
{
    int count = 0;
    size_t index;
    json_t *finding;
    json_array_foreach (json_object_get(run->json, "findings"), index, finding)
        count += g_str_equal(member_text(finding, "severity"), "error");
    return count;
}

void cli_apply_first_fix(const CliRun *run, const char *file)
{
    const char *patch = member_text(json_object_get(cli_finding(run, NULL), "fix"), "patch");
    ck_assert_msg(*patch, "there is no fix in:\n%.3000s", run->out);
    scratch_write("fix.patch", patch);
    g_autoptr(CliRun) patched = COMMAND_RUN("patch", "--binary", "-sf", "-F0", file, "fix.patch");
    assert_status(patched, 0);
}
