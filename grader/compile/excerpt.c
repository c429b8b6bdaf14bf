// The text is only matched here, never understood, so whatever looks unusual is left to be copied whole.
#include "compile/excerpt.h"

#include "base/code.h"
#include "compile/messages.h"

// Offsets of a function's first word, its `{` and its `}`.
typedef struct {
    size_t start, open, close;
} Span;

// The outermost braces around `offset`, if no #if holds them.
static bool find_span(const char *mask, size_t offset, Span *span)
{
    Directive directive = {0};
    bool has_directive = code_next_directive(mask, &directive);
    int conditions = 0;
    for (size_t at = 0, start = 0; at < offset; at++) {
        if (has_directive && at >= directive.start) {
            conditions += g_str_has_prefix(directive.name, "if") - (strcmp(directive.name, "endif") == 0);
            at = MAX(at, directive.end + 1) - 1;
            start = MAX(start, at);
            has_directive = code_next_directive(mask, &directive);
        } else if (mask[at] == ';') {
            start = at + 1;
        } else if (mask[at] == '{') {
            const char *close = code_closing_bracket(mask + at);
            if (!close) return false;
            *span = (Span){(size_t)(code_skip_space(mask + start) - mask), at, (size_t)(close - mask)};
            if (span->close >= offset) return conditions == 0;
            at = span->close;
            start = at + 1;
        }
    }
    return false;
}

static bool is_launch(const char *after_name)
{
    for (int count = 0; count < 3; count++) {
        after_name = code_skip_space(after_name);
        if (*after_name++ != '<') return false;
    }
    return true;
}

// Whether the name stands only in its definition and in that file's launches, and every macro keeps its meaning.
static bool can_move(const Submission *submission, int file, const char *name)
{
    int other_uses = 0;
    for (int other = 0; other < (int)submission->sources->len; other++) {
        g_autofree char *mask = code_mask(submission_source(submission, other)->text);
        if (code_find_word(mask, mask, "undef")) return false;
        for (const char *at = mask; (at = code_find_word(mask, at, name)); at++)
            other_uses += other != file || !is_launch(at + strlen(name)) || (at > mask && at[-1] == ':');
    }
    return other_uses == 1;
}

static bool only_has_pragmas(const char *mask)
{
    for (Directive directive = {0}; code_next_directive(mask, &directive);)
        if (strcmp(directive.name, "pragma") != 0) return false;
    return true;
}

// The edited text up to the function's end, with all before its start blanked.
static char *cut_out(const char *edited, size_t start, size_t close)
{
    Location at = code_location(edited, edited + start, 0);
    g_autofree char *lines = g_strnfill((gsize)at.line - 1, '\n');
    return g_strdup_printf("%s%*s%.*s\n", lines, at.column - 1, "", (int)(close + 1 - start), edited + start);
}

Excerpt *excerpt_find(const Submission *submission, int file, const char *edited, const char *entry_name)
{
    const char *original = submission_source(submission, file)->text;
    size_t same = 0, length = strlen(original), edited_length = strlen(edited);
    while (original[same] && original[same] == edited[same]) same++;
    g_autofree char *mask = code_mask(original);
    Span span;
    if (!find_span(mask, same, &span) || edited_length < same + length - span.close) return NULL;
    size_t close = edited_length - (length - span.close);
    if (strcmp(edited + close, original + span.close) != 0) return NULL;
    // The shared copy has the original's line numbers.
    if (code_location(edited, edited + close, 0).line != code_location(original, original + span.close, 0).line)
        return NULL;

    g_autofree char *head = g_strndup(mask + span.start, span.open - span.start);
    g_autofree char *name =
        message_capture("^(?!.*\\btemplate\\b)[^=<:]*\\b(\\w+)\\s*\\([^()=]*\\)\\s*$", g_strdelimit(head, "\n", ' '));
    bool is_kernel = code_find_word(head, head, "__global__") != NULL;
    if (!name || (!is_kernel && strcmp(name, entry_name) != 0) || !can_move(submission, file, name)) return NULL;
    g_autofree char *text = cut_out(edited, span.start, close);
    g_autofree char *text_mask = code_mask(text);
    if (!only_has_pragmas(text_mask) || code_closing_bracket(strchr(text_mask, '{')) != strchr(text_mask, '\0') - 2)
        return NULL;

    Excerpt *excerpt = g_new0(Excerpt, 1);
    // What follows `extern "C"`, if that is there.
    if (is_kernel) excerpt->declaration = g_strdup(strrchr(head, '"') ? strrchr(head, '"') + 1 : head);
    excerpt->name = g_steal_pointer(&name);
    excerpt->text = g_steal_pointer(&text);
    return excerpt;
}

void excerpt_free(Excerpt *excerpt)
{
    if (!excerpt) return;
    g_free(excerpt->name);
    g_free(excerpt->text);
    g_free(excerpt->declaration);
    g_free(excerpt);
}

void excerpt_redirect_launches(GString *text, const char *kernel)
{
    g_autofree char *mask = code_mask(text->str);
    size_t added = 0;
    for (const char *at = mask; (at = code_find_word(mask, at, kernel)); at++) {
        if (!is_launch(at + strlen(kernel))) continue;
        gssize start = (gssize)((size_t)(at - mask) + added);
        g_string_insert(text, start + (gssize)strlen(kernel), ")");
        g_string_insert(text, start, PICK_KERNEL "(");
        added += strlen(PICK_KERNEL "()");
    }
}
