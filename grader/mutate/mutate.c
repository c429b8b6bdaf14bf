// Walks the solution once for each kind of mistake, and holds the edits that the rules share.
#include "base/formatted.h"
#include "mutate/editor.h"

typedef enum { DEVICE, HOST } Side;

static const struct {
    const char *name;
    Side side;
    void (*rule)(Editor *editor, int token);
    const char *ids;
} kinds[] = {
#define KIND(name, side, rule, ids) {name, side, rule, ids},
#include "mutate/kinds.def"
#undef KIND
};

const char *mutant_kind_name(int index)
{
    return index < (int)G_N_ELEMENTS(kinds) ? kinds[index].name : NULL;
}

static void mutant_free(void *data)
{
    Mutant *mutant = data;
    g_array_unref(mutant->lines);
    g_free(mutant->description);
    g_free(mutant->text);
    g_free(mutant);
}

bool mutant_accepts_id(const Mutant *mutant, FindingId id)
{
    g_auto(GStrv) ids = g_strsplit(mutant->ids, " ", -1);
    return g_strv_contains((const char *const *)ids, finding_id_name(id));
}

bool mutant_accepts_line(const Mutant *mutant, int line)
{
    for (guint i = 0; i < mutant->lines->len; i++)
        if (g_array_index(mutant->lines, int, i) == line) return true;
    return false;
}

const char *spelling(const Editor *editor, int token)
{
    return code_token(editor->code, token)->text;
}

const char *quote(const Editor *editor, Span span)
{
    const Code *code = editor->code;
    if (span_is_empty(span)) return "";
    return g_string_chunk_insert_len(code->spellings, code->text + code_token(code, span.first)->offset,
                                     span_length(code, span));
}

Span function_body(const Editor *editor)
{
    return (Span){editor->function.body, token_skip(editor->code, editor->function.body)};
}

void accept_span(const Editor *editor, Mutant *mutant, Span span)
{
    if (!mutant || span_is_empty(span)) return;
    int last = code_token(editor->code, span.end - 1)->line;
    for (int line = code_token(editor->code, span.first)->line; line <= last; line++)
        if (!mutant_accepts_line(mutant, line)) g_array_append_val(mutant->lines, line);
}

void accept_uses(const Editor *editor, Mutant *mutant, const char *text)
{
    Span body = function_body(editor);
    for (int i = body.first; i < body.end; i++)
        if (token_is(editor->code, i, text)) accept_span(editor, mutant, one_token(i));
}

static int count_newlines(const char *text)
{
    int count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static char *describe(const Editor *editor, Span span, const char *replacement)
{
    g_autofree char *old = span_text(editor->code, span);
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *new = g_regex_replace_literal(blanks, replacement, -1, 0, " ", 0, NULL);
    return *new ? g_strdup_printf("`%s` became `%s`", old, new) : g_strdup_printf("`%s` was removed", old);
}

Mutant *edit_replace(Editor *editor, Span span, const char *format, ...)
{
    g_autofree char *replacement = FORMATTED(format);
    const char *old = quote(editor, span), *start = editor->code->text + code_token(editor->code, span.first)->offset;
    GString *text = g_string_new_len(editor->code->text, start - editor->code->text);
    g_string_append(text, replacement);
    for (int lost = count_newlines(old) - count_newlines(replacement); lost > 0; lost--) g_string_append_c(text, '\n');
    g_string_append(text, start + strlen(old));

    Mutant *mutant = g_new(Mutant, 1);
    *mutant = (Mutant){editor->kind, editor->ids, g_array_new(FALSE, FALSE, sizeof(int)),
                       describe(editor, span, replacement), g_string_free(text, FALSE)};
    accept_span(editor, mutant, one_token(span.first));
    g_ptr_array_add(editor->mutants, mutant);
    return mutant;
}

Mutant *edit_delete(Editor *editor, Span span)
{
    return edit_replace(editor, span, "%s", "");
}

Mutant *edit_delete_statement(Editor *editor, int token)
{
    Span statement = syntax_statement(editor->code, token);
    if (!token_is_any(editor->code, statement.first - 1, "; { } :") || !token_is(editor->code, statement.end, ";"))
        return NULL;
    Mutant *mutant = edit_delete(editor, (Span){statement.first, statement.end + 1});
    accept_span(editor, mutant, (Span){statement.first - 1, statement.end + 2});
    return mutant;
}

// The token that names a parameter if that is an `int`, or else -1.
static int size_parameter(const Editor *editor, int index)
{
    int name = syntax_parameter_name(editor->code, &editor->function, index);
    return token_is_any(editor->code, name - 1, "int unsigned") ? name : -1;
}

bool is_size(const Editor *editor, int token)
{
    if (!token_is_identifier(editor->code, token) || token_is_any(editor->code, token - 1, ". ->")) return false;
    for (int i = 0; i < syntax_argument_count(editor->code, editor->function.parameters); i++)
        if (token_is(editor->code, size_parameter(editor, i), spelling(editor, token))) return true;
    return false;
}

int edit_swap_size(Editor *editor, int token)
{
    int made = 0;
    for (int i = 0; i < syntax_argument_count(editor->code, editor->function.parameters); i++) {
        int other = size_parameter(editor, i);
        if (other < 0 || token_is(editor->code, token, spelling(editor, other))) continue;
        edit_replace(editor, one_token(token), "%s", spelling(editor, other));
        made++;
    }
    return made;
}

bool counting_loop_at(const Editor *editor, int keyword, CountingLoop *loop)
{
    const Code *code = editor->code;
    if (!token_is(code, keyword, "for")) return false;
    Span condition = syntax_condition(code, keyword);
    int head_end = token_skip(code, keyword + 1) - 1;
    if (span_is_empty(condition) || !token_is(code, condition.first + 1, "<")) return false;
    int equals = span_find(code, (Span){keyword, condition.first}, "=");
    *loop = (CountingLoop){.keyword = keyword,
                           .variable = condition.first,
                           .start = equals + 1,
                           .comparison = condition.first + 1,
                           .bound = {condition.first + 2, condition.end},
                           .step = {condition.end + 1, head_end},
                           .whole = {keyword, syntax_statement_end(code, keyword)}};
    return equals >= 0;
}

void edit_loop_range(Editor *editor, const CountingLoop *loop)
{
    if (token_is(editor->code, loop->start, "0")) edit_replace(editor, one_token(loop->start), "1");
    edit_replace(editor, loop->bound, "%s - 1", quote(editor, loop->bound));
    edit_replace(editor, one_token(loop->comparison), "<=");
}

static Side side_of(const Code *code, const FunctionSyntax *function)
{
    for (int i = function->name; i >= 0 && !token_is_any(code, i, "; } {") && code_token(code, i)->directive < 0; i--)
        if (token_is_any(code, i, "__global__ __device__")) return DEVICE;
    return HOST;
}

static void remove_repeats(GPtrArray *mutants, const char *original)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(seen, (char *)original);
    for (guint i = 0; i < mutants->len;) {
        char *text = ((Mutant *)mutants->pdata[i])->text;
        if (g_hash_table_contains(seen, text))
            g_ptr_array_remove_index(mutants, i);
        else
            i += g_hash_table_add(seen, text);
    }
}

GPtrArray *mutants_new(const Lab *lab, const Submission *solution)
{
    g_autoptr(Code) code = code_new(solution, 0);
    Editor editor = {.lab = lab, .code = code, .mutants = g_ptr_array_new_with_free_func(mutant_free)};
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        editor.kind = kinds[k].name;
        editor.ids = kinds[k].ids;
        for (int token = 0; token < code->count; token++)
            if (code->tokens[token].directive < 0 && syntax_function_around(code, token, &editor.function) &&
                side_of(code, &editor.function) == kinds[k].side)
                kinds[k].rule(&editor, token);
    }
    remove_repeats(editor.mutants, code->text);
    return editor.mutants;
}

void mutants_thin(GPtrArray *mutants, int count, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int first = 0, end; first < (int)mutants->len; first = end) {
        const char *kind = ((Mutant *)mutants->pdata[first])->kind;
        for (end = first; end < (int)mutants->len && ((Mutant *)mutants->pdata[end])->kind == kind;) end++;
        while (end - first > count) g_ptr_array_remove_index(mutants, g_rand_int_range(random, first, end--));
    }
}
