// Slips of the pen that compilers describe badly, or far from their cause, or many times over. They are looked for
// only on the line of the first error, so code that compiles is never accused of one.
#include "compile/explain.h"

#include "base/code.h"

typedef struct {
    const char *error; // what the compiler must have said
    const char *line;  // on the error's line; its group is the name that fills each %s below
    const char *proof; // NULL, or what the file must also hold
    bool at_proof;     // the mistake is where the proof matched, not where the compiler stopped
    const char *message, *help;
} Slip;

static const Slip SLIPS[] = {
    {"", "(\\w+)\\s*(?:<<\\s*[^<\\s][^;]*>\\s*\\(|<<<[^;]*[^>\\s]\\s*>>\\s*\\()", "__global__\\s+void\\s+%s\\s*\\(",
     false, "the launch of `%s` needs three angle brackets on each side", "write `kernel<<<grid, block>>>(...)`"},
    {"macro", "(\\w+)\\s*\\(\\s*\\w+\\s*<<<", NULL, false, "a launch returns nothing, so `%s` cannot check it",
     "put the launch on a line of its own, and check `cudaGetLastError()` after it"},
    {"\\(\\)|directly called", "\\b(cuda(?:GetLastError|PeekAtLastError|DeviceSynchronize)|__syncthreads)\\s*[);=!]",
     NULL, false, "`%s` is named here, but not called", "a call needs `()`, even with no arguments"},
    {"operand|must have|type", "(\\w+)\\[[^][(){}<]+,[^][(){}]+\\]", NULL, false,
     "`%s` is given two indices in one pair of brackets",
     "a 2-D array takes `[row][col]`; a pointer takes one index, worked out from both"},
    {"expected", "(\\w+)", "(?m)^[ \\t]*#[ \\t]*define[ \\t]+%s[ \\t]+[\\w.]+[ \\t]*\\K;", true,
     "this `;` becomes part of `%s` wherever that is used", "a `#define` ends with its line: remove the semicolon"},
    {"expected", "\\b(?:int|unsigned|long|size_t|float|double)[\\s*&]+(\\w+)\\s*[,)=;]",
     "(?m)^[ \\t]*#[ \\t]*define[ \\t]+%s[ \\t]+[\\d(]", false,
     "`%s` is a macro, so it cannot also be the name of a variable",
     "the `#define` replaces it here too: rename one of them"},
    {"\\*`", "(\\w+)",
     "(?s)[;{]\\s*\\w+\\s*\\*[\\w\\s,*=]+,\\s*\\K(%s)(?=\\s*[,;=].*cudaMalloc\\w*\\([^;,]*&\\s*\\1\\s*,)", true,
     "`%s` is declared as a plain value, not as a pointer",
     "a `*` belongs to one name only, so each pointer needs its own: `float *a, *b;`"},
};

static GMatchInfo *search(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(regex, text, 0, &match);
    return match;
}

static bool find_proof(const Slip *slip, const char *name, const char *mask, Location *at)
{
    if (!slip->proof) return true;
    g_autofree char *pattern = g_strdup_printf(slip->proof, name);
    g_autoptr(GMatchInfo) match = search(pattern, mask);
    int start;
    if (!g_match_info_matches(match) || !g_match_info_fetch_pos(match, 0, &start, NULL)) return false;
    if (slip->at_proof) *at = code_location(mask, mask + start, at->file);
    return true;
}

bool check_slips(const Build *build, Location error, const char *said)
{
    enum { NAME_LIMIT = 64 }; // each name costs a search of the file
    g_autofree char *mask = code_mask(submission_source(build->submission, error.file)->text);
    const char *start = error.line ? code_line_start(mask, error.line) : NULL;
    if (!start) return false;
    g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
    for (const Slip *slip = SLIPS; slip < SLIPS + G_N_ELEMENTS(SLIPS); slip++) {
        if (!message_matches(slip->error, said)) continue;
        g_autoptr(GMatchInfo) match = search(slip->line, line);
        for (int i = 0; i < NAME_LIMIT && g_match_info_matches(match); i++, g_match_info_next(match, NULL)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            Location at = error;
            if (!find_proof(slip, name, mask, &at)) continue;
            finding_help(explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, at, slip->message, name), "%s",
                         slip->help);
            return true;
        }
    }
    return false;
}
