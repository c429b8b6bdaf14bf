// Findings that come from a submission's text, or from a warning read together with it, so that they are the same
// whichever compiler is used.
#include "compile/explain.h"

#include "base/code.h"
#include "compile/stage.h"

bool check_readable(const Build *build)
{
    const GPtrArray *sources = build->submission->sources;
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (!source->unreadable) continue;
        bool too_large = strstr(source->unreadable, "limit") != NULL;
        Finding *finding =
            explain_add(build, too_large ? FINDING_RESOURCE_LIMIT : FINDING_COMPILE_ERROR, SEVERITY_ERROR,
                        (Location){.file = (int)i}, "`%s` cannot be compiled: %s", source->name, source->unreadable);
        if (!too_large) finding_help(finding, "save the code as plain text, from a code editor");
    }
    if (sources->len > SOURCE_COUNT_LIMIT)
        explain_add(build, FINDING_RESOURCE_LIMIT, SEVERITY_ERROR, (Location){0},
                    "the submission has more than the limit of %d files", SOURCE_COUNT_LIMIT);
    return build->program->findings->len == 0;
}

static const struct {
    const char *characters, *name, *plain;
} PASTED[] = {
    {"\u201C\u201D\u201E", "a curly quotation mark", "a straight `\"`"},
    {"\u2018\u2019", "a curly apostrophe", "a straight `'`"},
    {"\u00A0\u202F\u2007", "a non-breaking space", "an ordinary space"},
    {"\u2002\u2003\u2009\u3000", "a typographic space", "an ordinary space"},
    {"\u200B\u200C\u200D\u2060\uFEFF\u00AD", "an invisible character", "nothing"},
    {"\u2010\u2011\u2013\u2014\u2212", "a typographic dash", "a minus sign, `-`"},
    {"\u00D7\u2217", "a multiplication sign", "`*`"},
    {"\u2264\u2265\u2260", "a mathematical comparison sign", "`<=`, `>=` or `!=`"},
    {"\u00AB\u00BB\u226A\u226B\u22D8\u22D9", "a typographic angle bracket", "plain `<` or `>` signs"},
    {"\uFF08\uFF09\uFF0C\uFF1B\uFF1A\u037E", "a full-width or look-alike punctuation mark", "the plain one"},
};

static int pasted_kind(const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PASTED); i++)
        if (g_utf8_strchr(PASTED[i].characters, -1, g_utf8_get_char(at))) return (int)i;
    return -1;
}

const char *find_pasted_character(const char *mask)
{
    for (const char *at = mask; *at; at = g_utf8_next_char(at))
        if ((guchar)*at >= 0x80 && pasted_kind(at) >= 0) return at;
    return NULL;
}

bool check_pasted_characters(const Build *build)
{
    for (int file = 0; file < (int)build->submission->sources->len; file++) {
        g_autofree char *mask = code_mask(submission_source(build->submission, file)->text);
        const char *at = find_pasted_character(mask);
        if (!at) continue;
        Finding *finding = explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, code_location(mask, at, file),
                                       "the code has %s (U+%04X), which C++ does not accept",
                                       PASTED[pasted_kind(at)].name, g_utf8_get_char(at));
        int others = 0;
        for (const char *next = at; (next = find_pasted_character(g_utf8_next_char(next)));) others++;
        finding_note(finding, "such characters come with text pasted from slides, a PDF or a web page");
        if (others) finding_note(finding, "the file has %d more", others);
        finding_help(finding, "replace it with %s", PASTED[pasted_kind(at)].plain);
        return true;
    }
    return false;
}

static size_t indentation(const char *mask, const char *at)
{
    const char *line = at;
    while (line > mask && line[-1] != '\n') line--;
    size_t width = 0;
    for (; *line == ' ' || *line == '\t'; line++) width += *line == '\t' ? 4 : 1;
    return width;
}

// NULL if the braces pair up. A missing `}` belongs to the first `{` that a `}` further left seems to close.
static const char *lone_brace(const char *mask)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    const char *overrun = NULL;
    for (const char *at = mask; (at = strpbrk(at, "{}")); at++) {
        if (*at == '{') {
            g_ptr_array_add(open, (char *)at);
            continue;
        }
        if (open->len == 0) return at;
        const char *partner = g_ptr_array_steal_index(open, open->len - 1);
        if (!overrun && indentation(mask, at) < indentation(mask, partner)) overrun = partner;
    }
    if (open->len == 0) return NULL;
    return overrun && overrun > (char *)open->pdata[0] ? overrun : open->pdata[open->len - 1];
}

bool check_braces(const Build *build, Location error)
{
    g_autofree char *mask = code_mask(submission_source(build->submission, error.file)->text);
    // Where the preprocessor drops lines, counting braces proves nothing.
    for (Directive directive = {0}; code_next_directive(mask, &directive);) {
        if (g_str_has_prefix(directive.name, "el")) return false;
        if (strcmp(directive.name, "if") == 0) return false;
    }
    const char *brace = lone_brace(mask);
    Location at = brace ? code_location(mask, brace, error.file) : (Location){0};
    if (!brace || (*brace == '{' && error.line && error.line < at.line)) return false;
    Finding *finding = explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, at,
                                   *brace == '{' ? "this `{` is never closed" : "this `}` closes nothing");
    finding_help(finding, "%s", *brace == '{' ? "add its `}`" : "remove it, or add the `{` that is missing above it");
    return true;
}

static void warn_of_habit(const Build *build, Location at, const char *message, const char *help)
{
    Finding *finding = explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_WARNING, at, "%s", message);
    finding_note(finding, "cugrade accepts it all the same");
    finding_help(finding, "%s", help);
}

static void check_foreign_habits(const Build *build, int file, const char *text, const char *mask)
{
    for (const char *at = mask; (at = code_find_word(mask, at, "system")); at++) {
        if (!stage_is_window_command(text, mask, at)) continue;
        warn_of_habit(build, code_location(mask, at, file), "this `system` call works only on Windows", "remove it");
        break;
    }
    if (g_str_has_prefix(code_skip_space(mask), "%%"))
        warn_of_habit(build, code_location(mask, code_skip_space(mask), file),
                      "this line is a notebook's command, not CUDA", "remove it");
    int depth = 0;
    for (Directive directive = {0}; code_next_directive(mask, &directive);) {
        depth += g_str_has_prefix(directive.name, "if") - (strcmp(directive.name, "endif") == 0);
        g_autofree char *header = code_included_name(text, &directive);
        if (depth || !header || !message_matches("(?i)^(conio|windows)\\.h$", header)) continue;
        g_autofree char *message = g_strdup_printf("`%s` exists only on Windows", header);
        warn_of_habit(build, code_location(mask, mask + directive.argument, file), message,
                      "remove it, and the calls that need it");
    }
}

// It compiles, and the race that follows would puzzle someone who can see a barrier there.
static void check_uncalled_barrier(const Build *build, int file, const char *mask)
{
    for (const char *at = mask; (at = code_find_word(mask, at, "__syncthreads")); at++) {
        const char *before = code_skip_space_back(mask, at);
        if (*code_skip_space(at + strlen("__syncthreads")) != ';' || before == mask || !strchr(";{}", before[-1]))
            continue;
        finding_help(explain_add(build, FINDING_MISSING_SYNC, SEVERITY_WARNING, code_location(mask, at, file),
                                 "`__syncthreads` is named here, but not called, so no thread waits"),
                     "a call needs `()`, even with no arguments");
        return;
    }
}

static void check_dropped_property(const Build *build)
{
    const char *name = NULL;
    Location at = names_find_dropped_property(build->submission, &name);
    if (!at.line) return;
    g_autofree char *message = g_strdup_printf("CUDA 13 dropped `%s` from `cudaDeviceProp`", name);
    warn_of_habit(build, at, message, "ask `cudaDeviceGetAttribute` for it");
}

void check_old_habits(const Build *build)
{
    static const char *const renamed[][2] = {
        {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
        {"cudaThreadExit", "cudaDeviceReset"},
        {"__shfl", "__shfl_sync"},
        {"__shfl_up", "__shfl_up_sync"},
        {"__shfl_down", "__shfl_down_sync"},
        {"__shfl_xor", "__shfl_xor_sync"},
        {"__ballot", "__ballot_sync"},
        {"__all", "__all_sync"},
        {"__any", "__any_sync"},
    };
    check_dropped_property(build);
    for (int file = 0; file < (int)build->submission->sources->len; file++) {
        const char *text = submission_source(build->submission, file)->text;
        g_autofree char *mask = code_mask(text);
        check_foreign_habits(build, file, text, mask);
        check_uncalled_barrier(build, file, mask);
        for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++) {
            const char *at = code_find_word(mask, mask, renamed[i][0]);
            if (!at) continue;
            g_autofree char *message = g_strdup_printf("`%s` is gone from today's CUDA", renamed[i][0]);
            g_autofree char *help = g_strdup_printf("use `%s`", renamed[i][1]);
            warn_of_habit(build, code_location(mask, at, file), message, help);
        }
    }
}

// The bracket that opens the one at `close`, or NULL.
static const char *opening_bracket(const char *mask, const char *close)
{
    int depth = 0;
    for (const char *at = close; at >= mask; at--) {
        if (strchr(")]}", *at)) depth++;
        if (strchr("([{", *at) && --depth == 0) return at;
    }
    return NULL;
}

static char *word_before(const char *mask, const char *end)
{
    const char *start = end = code_skip_space_back(mask, end);
    while (start > mask && code_is_word_byte(start[-1])) start--;
    return g_strndup(start, (size_t)(end - start));
}

static char *function_name(const char *mask, const char *body)
{
    const char *close = memrchr(mask, ')', (size_t)(body - mask));
    const char *open = close ? opening_bracket(mask, close) : NULL;
    return open ? word_before(mask, open) : g_strdup("");
}

// Whether a call of `name` stands after an operator, an opening bracket or `return`.
static bool value_is_used(const char *mask, const char *name)
{
    for (const char *at = mask; (at = code_find_word(mask, at, name)); at++) {
        const char *before = code_skip_space_back(mask, at);
        g_autofree char *word = word_before(mask, at);
        if (*code_skip_space(at + strlen(name)) != '(' || before == mask) continue;
        if (strchr("=(,+-/?[<!", before[-1]) || strcmp(word, "return") == 0) return true;
    }
    return false;
}

// Both compilers point at the function's closing brace. It is an error where the rubbish is sure to be used.
static void check_missing_return(const Build *build, Location at, const char *mask)
{
    const char *line = code_line_start(mask, at.line);
    size_t length = line ? strcspn(line, "\n") : 0;
    const char *close = at.column > 0 && (size_t)at.column <= length ? line + at.column - 1 : NULL;
    if (line && (!close || *close != '}')) close = memrchr(line, '}', length);
    const char *body = close ? opening_bracket(mask, close) : NULL;
    g_autofree char *name = body ? function_name(mask, body) : g_strdup("");
    if (strcmp(name, "main") == 0) return;

    const char *first_return = body ? code_find_word(mask, body, "return") : NULL;
    bool never_returns = body && (!first_return || first_return > close);
    bool is_entry = build->options->entry && strcmp(name, build->options->entry->name) == 0;
    Severity severity = is_entry || (never_returns && value_is_used(mask, name)) ? SEVERITY_ERROR : SEVERITY_WARNING;
    g_autofree char *subject = *name ? g_strdup_printf("`%s`", name) : g_strdup("this function");
    Finding *finding =
        explain_add(build, FINDING_MISSING_RETURN, severity, close ? code_location(mask, close, at.file) : at,
                    "%s %s its end without returning a value", subject, never_returns ? "reaches" : "can reach");
    finding_note(finding, "its caller then gets rubbish, and an optimised build may crash");
    finding_help(finding, "%s",
                 is_entry ? "return `cudaSuccess` when every call has succeeded"
                          : "return a value on every path, or make the function `void`");
}

// A local array with a constant index has no address of its own in PTX, so the engine may not see this overrun.
// It is only a warning, because nvcc gives it for code that can never run.
static void check_constant_subscript(const Build *build, Location at)
{
    g_autofree char *code = message_code_at(build, at);
    g_autofree char *name = message_capture("^(\\w+)\\s*\\[", code);
    if (!name) return;
    g_autofree char *seen_by_engine = g_strdup_printf("__(shared|constant|managed)__[^;]*\\b%s\\s*\\[", name);
    if (message_matches(seen_by_engine, submission_source(build->submission, at.file)->text)) return;
    finding_help(explain_add(build, FINDING_OUT_OF_BOUNDS, SEVERITY_WARNING, at,
                             "this constant index is outside the array `%s`", name),
                 "an array of n elements has the indices 0 to n - 1");
}

bool check_void_returns(const Build *build, const GPtrArray *messages)
{
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (!message->at.line || !message_matches("^void function .* should not return a value", message->text) ||
            source_language(build->submission, message->at.file) == LANGUAGE_C)
            continue;
        explain_by_rule(build, message);
        return false;
    }
    return true;
}

void check_warnings(const Build *build, const GPtrArray *messages)
{
    Location latest = {0};
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (!message->at.line || location_same_line(message->at, latest)) continue;
        if (message_matches("^(non-void \\w+ does not return a value|missing return statement)", message->text)) {
            g_autofree char *mask = code_mask(submission_source(build->submission, message->at.file)->text);
            check_missing_return(build, latest = message->at, mask);
        } else if (message_matches("^non-void function .* should return a value", message->text)) {
            finding_help(explain_add(build, FINDING_MISSING_RETURN, SEVERITY_ERROR, latest = message->at,
                                     "this `return` gives no value, in a function that must return one"),
                         "say what to return");
        } else if (message_matches("^(array index|subscript out of range)", message->text)) {
            check_constant_subscript(build, latest = message->at);
        }
    }
}
