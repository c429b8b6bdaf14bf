// Findings about a submission's text and about what the compiler made of it. Each function adds to Program.findings.
#pragma once

#include "compile/messages.h"

// explain.c
Finding *explain_add(const Build *build, FindingId id, Severity severity, Location at, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
// Returns whether any compiler would refuse the submission for what was found.
bool explain_errors(const Build *build, const GPtrArray *units, const GPtrArray *messages);
// Fails if the cause is none of the student's.
bool explain_link(const Build *build, const Log *link, GError **error);
// Returns whether the message is of a mistake that we have words for.
bool explain_by_rule(const Build *build, const Message *message);
void explain_entry(const Build *build);

// names.c
// The first place where `word` stands in the code, or line 0.
Location names_find(const Submission *submission, const char *word);
// The first use of a member of cudaDeviceProp that CUDA 13 dropped, or line 0. `name` may be NULL.
Location names_find_dropped_property(const Submission *submission, const char **name);
// The first device variable that is declared `extern`, or NULL. The caller frees it.
char *names_extern_variable(const Submission *submission);
// The known name that `word` is probably a misspelling of, or NULL. The caller frees it.
char *names_suggest(const Build *build, const char *word);
// The same among the words of `text`.
char *names_closest(const char *word, const char *text);
// The standard header that declares `word`, or NULL.
const char *names_header_for(const char *word);
// The feature that we lack and that this name, or this header, belongs to; otherwise NULL.
const char *names_lacking_feature(const char *word);
const char *names_lacking_header(const char *header);
// The same, or another library that we do not link with.
const char *names_library_of(const char *header);

// source_rules.c
// Returns false if there is nothing that a compiler could read.
bool check_readable(const Build *build);
// The first character in masked text that came from a word processor, or NULL.
const char *find_pasted_character(const char *mask);
// Returns whether it found one.
bool check_pasted_characters(const Build *build);
// Returns whether a brace without a partner comes before `error`, the first error, and so explains it.
bool check_braces(const Build *build, Location error);
void check_old_habits(const Build *build);
// Returns false if a `void` function returns a value, of which clang only warns.
bool check_void_returns(const Build *build, const GPtrArray *messages);
void check_warnings(const Build *build, const GPtrArray *messages);

// slips.c
// Returns whether a known slip explains the first error, for which the compiler `said` this.
bool check_slips(const Build *build, Location error, const char *said);

// device_rules.c
// Returns false if a file's device code uses a function or a variable of another file.
bool check_one_file_each(const Build *build);
// What ptxas would refuse. Returns false if it would.
bool check_device_code(const Build *build);
