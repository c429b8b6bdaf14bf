// A few declarations that nvcc accepts and clang refuses have a spelling that means the same and that clang accepts.
// clang's errors say which declarations these are, and the submission is then compiled again with just those
// respelled, each on its own lines. They are remembered by name, so that they are also found in an edited copy.
//
// Device code that is spread over several files, which needs nvcc's -rdc, is tried again too: as one unit.
#include "compile/refusals.h"

#include "base/code.h"
#include "compile/explain.h"

// The work grows with the square of a file's size, and is done outside the sandbox.
enum { FILE_LIMIT = 128 << 10, STATEMENT_LIMIT = 1000 };

// The text and its mask are edited together.
typedef struct {
    GString *text, *mask;
} Code;

static void replace(Code *code, const char *from, const char *to, const char *with)
{
    gssize start = from - code->mask->str, length = to - from;
    g_autoptr(GString) kept = g_string_new(with);
    for (const char *at = from; at < to; at++)
        if (*at == '\n') g_string_append_c(kept, '\n');
    g_string_insert(g_string_erase(code->text, start, length), start, kept->str);
    g_string_insert(g_string_erase(code->mask, start, length), start, kept->str);
}

static char *text_between(const Code *code, const char *from, const char *to)
{
    return g_strdelimit(g_strndup(code->text->str + (from - code->mask->str), (size_t)(to - from)), "\n", ' ');
}

// The first token of the statement that `at` is in, past any label or directive.
static const char *statement_start(const char *mask, const char *at)
{
    const char *start = at;
    for (; start > mask && at - start < STATEMENT_LIMIT && !strchr(";{}", start[-1]); start--) {
        bool is_label = start[-1] == ':' && *start != ':' && (start - 1 == mask || start[-2] != ':');
        if (is_label) break;
        if (start[-1] == '#') return code_skip_space(strchrnul(start, '\n'));
    }
    return code_skip_space(start);
}

// `__shared__ T a[N], b;` becomes references to raw bytes of the same names and shapes. No constructor runs, as with
// nvcc.
static void respell_shared(Code *code, const char *name)
{
    const char *start = statement_start(code->mask->str, name), *end = name + strcspn(name, ";={}");
    if (*end != ';' || start > name) return;
    g_autofree char *statement = text_between(code, start, end + 1);
    if (!strstr(statement, "__shared__") || message_matches("\\b(extern|cugrade_\\w+)\\b", statement)) return;

    g_autoptr(GRegex) storage = g_regex_new("\\b(__shared__|__device__|static)\\b", G_REGEX_RAW, 0, NULL);
    g_autofree char *members = g_regex_replace_literal(storage, statement, -1, 0, "", 0, NULL);
    g_autofree char *layout = g_strdup_printf("cugrade_layout%td", start - code->mask->str);
    g_autoptr(GString) respelled = g_string_new(NULL);
    g_string_printf(respelled, "struct %s { %s };", layout, members);

    g_autoptr(GRegex) declarator =
        g_regex_new("(<(?:[^<>]|(?1))*>)(*SKIP)(*FAIL)|(\\w+)\\s*(?:\\[[^]]*\\]\\s*)*[,;]", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(declarator, members, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *variable = g_match_info_fetch(match, 2);
        g_string_append_printf(respelled, " CUGRADE_RAW_SHARED(%s, %s);", layout, variable);
    }
    replace(code, start, end + 1, respelled->str);
}

// `a[n] = {1, 2}` becomes `a[n]` and a further declarator, whose initialiser fills the array.
static void respell_filled_array(Code *code, const char *name)
{
    const char *extents = strchr(name, '['), *end = extents;
    int rank = 0;
    for (; end && *end == '['; rank++) {
        end = code_closing_bracket(end);
        if (end) end = code_skip_space(end + 1);
    }
    const char *open = end ? code_skip_space(end + (*end == '=')) : "";
    const char *close = *open == '{' ? code_closing_bracket(open) : NULL;
    const char *before = code_skip_space_back(code->mask->str, name);
    if (!close || before == code->mask->str || !(code_is_word_byte(before[-1]) || strchr("*,>", before[-1]))) return;

    g_autofree char *array = text_between(code, name, extents);
    g_autofree char *values = text_between(code, open, close + 1);
    bool is_empty = message_matches("^[{}\\s]*$", values);
    bool clears =
        is_empty ? rank > 1 : message_matches("^[{\\s]*(0|0?\\.0*f?|0\\.f|false|NULL|nullptr)[}\\s]*$", values);
    if (!clears && rank > 1) return;
    g_autofree char *respelled = g_strdup_printf(", *cugrade_filled_%s = %s(%s, sizeof %s%s%s)", array,
                                                 clears ? "cugrade_clear" : "cugrade_fill", array, array,
                                                 clears || is_empty ? "" : ", ", clears || is_empty ? "" : values);
    replace(code, end, close + 1, respelled);
}

// What comes before `name` in a declaration of that function, or NULL if it is not being declared there.
static char *declaration_head(const Code *code, const char *name)
{
    const char *open = name + strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_ \t");
    const char *close = *open == '(' ? code_closing_bracket(open) : NULL;
    const char *start = statement_start(code->mask->str, name);
    if (!close || start > name) return NULL;
    g_autofree char *head = text_between(code, start, name);
    if (!message_matches("^(?!.*\\b(return|else|do|new|throw|__global__)\\b)(?!.*<<)[\\w\\s*&<>:,]*$", head))
        return NULL;
    bool has_type = message_matches("\\w[\\s*&>]+(\\w+::)*$", head) && !g_str_has_suffix(head, "->");
    return has_type || strchr("{:", *code_skip_space(close + 1)) ? g_steal_pointer(&head) : NULL;
}

// nvcc gives a function the marks of all its declarations.
static void add_mark(Code *code, const char *name, const char *mark)
{
    g_autofree char *head = declaration_head(code, name);
    if (!head || strstr(head, mark)) return;
    g_autofree char *scope = message_capture("((?:\\w+(?:<[^<>]*>)?::)+)$", head);
    const char *place = name - (scope ? strlen(scope) : 0);
    g_autofree char *spaced = g_strconcat(" ", mark, " ", NULL);
    replace(code, place, place, spaced);
}

static void mark_as_host(Code *code, const char *name)
{
    add_mark(code, name, "__host__");
}

static void mark_as_device(Code *code, const char *name)
{
    add_mark(code, name, "__device__");
}

// A `__host__ __device__` function may call a host function if only the host calls it. clang lets an inline one do so.
static void make_caller_inline(Code *code, const char *name)
{
    const char *mark = g_strrstr_len(code->mask->str, name - code->mask->str, "__device__");
    const char *body = mark ? strpbrk(mark, ";{") : NULL;
    const char *end = body && *body == '{' ? code_closing_bracket(body) : NULL;
    if (end && body < name && name < end && !g_str_has_prefix(mark, "__device__ CUGRADE"))
        replace(code, mark, mark + strlen("__device__"), "__device__ CUGRADE_ONLY_IF_CALLED");
}

#define MARKS_DIFFER "function `\\w+` cannot overload"

// `error` matches clang's message with its notes, and `key` the code from the name on.
static const struct {
    const char *error, *key;
    void (*respell)(Code *code, const char *name);
} KINDS[] = {
    {"^initialization is not supported for __shared__|^no matching constructor(?s).*call to __host__ function from",
     "^(\\w+)", respell_shared},
    {"^variable-sized object may not be initialized", "^(\\w+\\s*\\[[^]]*\\])", respell_filled_array},
    {"^(?=.*" MARKS_DIFFER ").*__host__ __device__", "^(\\w+)", mark_as_host},
    {"^(?=.*" MARKS_DIFFER ").*__device__|^out-of-line definition", "^(\\w+)", mark_as_device},
    {"^reference to __host__ (function|variable) .* in __host__ __device__", "^(\\w+)", make_caller_inline},
};

static const char JOIN_FILES[] = "join";

Refusals *refusals_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

// clang points at a name, or at one of an array's extents.
static char *code_from_name(const Build *build, Location at)
{
    g_autofree char *line = at.line ? submission_line(build->submission, at) : NULL;
    g_autofree char *before = line ? g_strndup(line, (size_t)MAX(at.column - 1, 0)) : NULL;
    g_autofree char *array = before ? message_capture("(\\w+\\s*(\\[[^]]*\\]\\s*)*\\[\\s*)$", before) : NULL;
    if (array) at.column -= (int)strlen(array);
    return message_code_at(build, at);
}

bool refusals_learn(Refusals *refusals, const Build *build, const GPtrArray *messages)
{
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (!message->is_error) continue;
        if (build->toolchain->kind == COMPILER_NVCC) {
            // Without -rdc, it takes an `extern __device__` variable for a definition.
            g_autofree char *variable =
                g_str_has_prefix(message->text, "redefinition") ? names_extern_variable(build->submission) : NULL;
            if (variable) refusals_join_files(refusals);
            continue;
        }
        g_autofree char *whole = message_with_notes(message);
        g_autofree char *code = code_from_name(build, message->at);
        for (size_t kind = 0; kind < G_N_ELEMENTS(KINDS); kind++) {
            g_autofree char *key =
                message_matches(KINDS[kind].error, whole) ? message_capture(KINDS[kind].key, code) : NULL;
            if (key) g_hash_table_add(refusals, g_strdup_printf("%zu%s", kind, key));
        }
    }
    return g_hash_table_size(refusals) > 0;
}

void refusals_join_files(Refusals *refusals)
{
    g_hash_table_add(refusals, g_strdup(JOIN_FILES));
}

bool refusals_are_files_joined(const Build *build)
{
    return build->refusals && g_hash_table_contains(build->refusals, JOIN_FILES);
}

static bool is_cuda_source(const Submission *submission, int file)
{
    return !submission_source(submission, file)->is_header && source_language(submission, file) == LANGUAGE_CUDA;
}

int refusals_unit_of(const Build *build, int file)
{
    if (!refusals_are_files_joined(build) || !is_cuda_source(build->submission, file)) return file;
    int first = 0;
    while (!is_cuda_source(build->submission, first)) first++;
    return first;
}

// From the end, so that an edit moves nothing that is still to be looked at.
static void respell_everywhere(Code *code, size_t kind, const char *key)
{
    size_t length = strlen(key);
    for (size_t offset = code->mask->len; offset-- > 0;) {
        const char *at = code->mask->str + MIN(offset, code->mask->len);
        if (strncmp(at, key, length) != 0 || (offset && code_is_word_byte(at[-1]))) continue;
        if (key[length - 1] == ']' || !code_is_word_byte(at[length])) KINDS[kind].respell(code, at);
    }
}

char *refusals_respell(Refusals *refusals, const char *text)
{
    char *plain = code_without_comments(text);
    if (!refusals || !g_hash_table_size(refusals) || strlen(text) > FILE_LIMIT) return plain;
    g_autofree char *mask = code_mask(text);
    Code code = {g_string_new(plain), g_string_new(mask)};
    g_free(plain);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(refusals), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        int kind = g_ascii_digit_value(*(char *)key->data);
        if (kind >= 0) respell_everywhere(&code, (size_t)kind, (char *)key->data + 1);
    }
    g_string_free(code.mask, TRUE);
    return g_string_free(code.text, FALSE);
}
