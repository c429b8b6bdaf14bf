// The options that several commands share, and printing a result as they ask.
#pragma once

#include "pipeline/grade.h"

// Which of the shared options a command takes.
typedef enum {
    OPTIONS_REPORT = 1 << 0, // --format, --html
    OPTIONS_FIX = 1 << 1,    // --show-fix
    OPTIONS_RUN = 1 << 2,    // --compiler, --gpu, --seed, --jobs
    OPTIONS_ALL = OPTIONS_REPORT | OPTIONS_FIX | OPTIONS_RUN,
} OptionSet;

typedef struct {
    const char *arguments;       // "LAB [FILE]"
    const char *summary;         // what the command does
    const char *examples;        // lines of its --help, each indented by two spaces
    OptionSet shared;            // may be 0
    const GOptionEntry *entries; // the command's own; may be NULL
    int fewest, most;            // arguments that are not options; `most` is -1 for any number
} Usage;

typedef struct {
    char *format; // a name that report.h knows
    char *html;   // a path, or NULL
    bool show_fix;
    bool has_seed;      // --seed was given
    GradeOptions grade; // by default, DEFAULT_SEED and a job for each core
    char **arguments;   // those that are not options; ends with NULL
    int argument_count;
    char **passed_on; // those after `--`; ends with NULL. They are in `arguments` instead unless Usage.most is -1.
} Options;

// `argv` is as Command.run gets it. For --help, it prints the help and exits. Declare `g_auto(Options) options = {0}`.
bool options_parse(Options *options, const Usage *usage, int argc, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

// Limits the result to `most`, prints it, and writes the HTML page if one was asked for. Returns the exit status.
int options_report(const Options *options, Result *result, FeedbackLevel most, GError **error);
