// Runs the built cugrade as a user would. Each test has a scratch folder of its own, made on first use and removed
// when the test ends; commands run in it, so a test names its files by relative paths.
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct {
    int status;      // the exit status, or 128 plus the signal
    char *out, *err; // standard output and standard error
    json_t *json;    // standard output parsed, or NULL if it is not JSON
} CliRun;

#define CUGRADE_PATH (BUILD_ROOT "/cugrade")

// CUGRADE("grade", "3", "x.cu", "--format", "json")
#define CUGRADE(...) cli_run((const char *[]){CUGRADE_PATH, __VA_ARGS__, NULL}, NULL)
// Any other program, found on PATH: COMMAND_RUN("patch", "x.cu", "x.patch"), COMMAND_RUN("env", "A=1", ...).
#define COMMAND_RUN(...) cli_run((const char *[]){__VA_ARGS__, NULL}, NULL)

// `command` ends with NULL. `input` is piped to it; with NULL, its standard input is /dev/null.
CliRun *cli_run(const char *const *command, const char *input);
void cli_run_free(CliRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliRun, cli_run_free)

#define assert_status(run, expected)                                                                                 \
    ck_assert_msg((run)->status == (expected), "exit status %d, not %d:\n%.2000s%.1000s", (run)->status, (expected), \
                  (run)->out, (run)->err)

// The first finding of a JSON report with `id`, or the first error if `id` is NULL. NULL if there is none.
json_t *cli_finding(const CliRun *run, const char *id);
// Members of a JSON object. A missing text is "", and a missing number -1.
const char *member_text(const json_t *object, const char *key);
int member_int(const json_t *object, const char *key);

const char *scratch_folder(void);
// The absolute path of `name` in the scratch folder. The caller frees it.
char *scratch_path(const char *name);
// Both make the folders on the way to `name`.
void scratch_write(const char *name, const char *text);
void scratch_write_bytes(const char *name, const void *bytes, size_t size);
// Fails the test if the file is missing. An absolute `name` is read as it is. The caller frees the text.
char *scratch_read(const char *name);

int cli_count_errors(const CliRun *run);
// Patches a scratch file with the fix of a report's first finding.
void cli_apply_first_fix(const CliRun *run, const char *file);
// The line, from 1, on which `part` first stands.
int text_line_of(const char *text, const char *part);
