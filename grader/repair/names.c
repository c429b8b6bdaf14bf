#include "repair/names.h"

static const char INTEGER_TYPES[] = "int unsigned long short size_t ptrdiff_t uint int32_t uint32_t int64_t uint64_t";
static const char QUALIFIERS[] = "* & const volatile __restrict__ __restrict";

bool listing_is_builtin(const Listing *listing, int token)
{
    const Code *code = listing->code;
    return token_is_any(code, token, "threadIdx blockIdx blockDim gridDim") && token_is(code, token + 1, ".") &&
           token_is_any(code, token + 2, "x y z");
}

static const Name *find_visible(const Listing *listing, const char *text, int token, bool member)
{
    const Name *found = NULL;
    FOR_EACH_NAME(name, listing)
    {
        if (name->token > token) break;
        if ((member ? name->is_member : span_holds(name->scope, token)) && g_str_equal(name->text, text)) found = name;
    }
    return found;
}

const Name *listing_name_at(const Listing *listing, int token)
{
    const Code *code = listing->code;
    if (!token_is_identifier(code, token) || token_is(code, token - 1, "::")) return NULL;
    return find_visible(listing, code_token(code, token)->text, token, token_is_any(code, token - 1, ". ->"));
}

bool listing_sees(const Listing *listing, const Name *name, int token)
{
    return span_holds(name->scope, token) && token != name->token && !span_holds(name->value, token) &&
           find_visible(listing, name->text, token, false) == name;
}

unsigned listing_origins(const Listing *listing, Span span)
{
    unsigned origins = 0;
    for (int i = span.first; i < span.end; i++) {
        const Name *name = listing_name_at(listing, i);
        origins |= name                                      ? name->origins
                   : token_is(listing->code, i, "threadIdx") ? FROM_THREAD
                   : token_is(listing->code, i, "blockIdx")  ? FROM_BLOCK
                                                             : 0;
    }
    return origins;
}

static bool has_any(const Code *code, Span span, const char *texts)
{
    for (int i = span.first; i < span.end; i++)
        if (token_is_any(code, i, texts)) return true;
    return false;
}

bool listing_is_host_arithmetic(const Listing *listing, int token)
{
    const Code *code = listing->code;
    if (listing->on_device[token]) return false;
    Span statement = syntax_statement(code, token);
    if (token_is(code, statement.first, "for")) {
        Span body = {statement.end, syntax_statement_end(code, statement.first)};
        int sum = span_find(code, body, "+=");
        if (sum < 0 || has_any(code, body, "== != fabs fabsf abs return")) return false;
        statement = syntax_statement(code, sum);
    }
    bool reads = false;
    for (int i = statement.first; i < statement.end; i++) {
        if (token_is_any(code, i, "<<< printf cout sizeof") || g_str_has_prefix(code_token(code, i)->text, "cuda"))
            return false;
        const Name *array = token_is(code, i + 1, "[") ? listing_name_at(listing, i) : NULL;
        reads |= array && array->token != i && !token_is(code, i - 1, "&") &&
                 !token_is(code, syntax_operand(code, i).end, "=");
    }
    return reads;
}

static bool is_handed_to_device(const Code *code, const Name *name)
{
    for (int use = name->token + 1; use < name->scope.end; use++)
        if (token_is(code, use, name->text) &&
            has_any(code, syntax_statement(code, use), "<<< cudaMemcpy cudaMemcpyAsync"))
            return true;
    return false;
}

bool listing_is_device_offset(const Listing *listing, int token)
{
    const Code *code = listing->code;
    Span statement = syntax_statement(code, token);
    const Name *assigned = token_is(code, statement.first + 1, "=") ? listing_name_at(listing, statement.first) : NULL;
    int value = statement.first + 2;
    FOR_EACH_NAME(name, listing)
    {
        if (!span_holds(name->value, token)) continue;
        assigned = name;
        value = name->value.first;
    }
    if (!assigned || assigned->is_loop_counter) return false;
    const Name *base = listing_name_at(listing, value + token_is(code, value, "&"));
    bool is_offset =
        assigned->kind == NAME_POINTER ? base != NULL : assigned->kind == NAME_INTEGER && assigned->role & ROLE_INDEX;
    return is_offset && is_handed_to_device(code, assigned);
}

bool listing_shapes_launch(const Listing *listing, int token)
{
    Span statement = syntax_statement(listing->code, token);
    int open = span_find(listing->code, statement, "<<<");
    return open < 0 ? span_find(listing->code, statement, "dim3") >= 0 : token < token_skip(listing->code, open);
}

bool listing_is_extent(const Listing *listing, int open)
{
    int first = syntax_operand(listing->code, open).first;
    const Name *array = listing_name_at(listing, first);
    return array && array->token == first;
}

bool listing_counts_bytes(const Listing *listing, Span span)
{
    for (int i = span.first; i < span.end && span_find(listing->code, span, "/") < 0; i++) {
        const Name *name = listing_name_at(listing, i);
        if (token_is(listing->code, i, "sizeof") || (name && name->is_bytes)) return true;
    }
    return false;
}

unsigned listing_axes(const Listing *listing, Span span)
{
    unsigned axes = 0;
    for (int i = span.first; i < span.end; i++) {
        const Name *name = listing_name_at(listing, i);
        if (name) axes |= name->axes;
        if (listing_is_builtin(listing, i) && token_is(listing->code, i, "threadIdx"))
            axes |= token_is(listing->code, i + 2, "x") ? ALONG_X : ALONG_Y;
    }
    return axes;
}

// Without what says where the data lives.
static char *name_stem(const char *name)
{
    static const char *const sides[] = {"device", "dev", "host", "gpu", "cpu", "d_", "h_", "_d", "_h", "_"};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    GString *stem = g_string_new(lower);
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        size_t length = strlen(sides[i]);
        if (stem->len > length && g_str_has_prefix(stem->str, sides[i])) g_string_erase(stem, 0, (gssize)length);
        if (stem->len > length && g_str_has_suffix(stem->str, sides[i])) g_string_truncate(stem, stem->len - length);
    }
    return g_string_free(stem, FALSE);
}

bool names_are_kin(const char *first, const char *second)
{
    g_autofree char *a = name_stem(first), *b = name_stem(second);
    const char *a_rest = a + (strspn(a, "dh") && a[1]), *b_rest = b + (strspn(b, "dh") && b[1]);
    return g_str_equal(a_rest, b_rest) || g_str_equal(a_rest, b) || g_str_equal(a, b_rest);
}

static bool starts_declaration(const Code *code, int token)
{
    return token == 0 || token_is_any(code, token - 1, "; { } ( , const static constexpr __shared__ :: volatile :") ||
           code_token(code, token - 1)->directive != code_token(code, token)->directive;
}

// `(*rows)[N]`
static bool is_pointer_to_array(const Code *code, int token)
{
    return token_is(code, token - 2, "(") && token_is(code, token - 1, "*") && token_is(code, token + 1, ")") &&
           token_is(code, token + 2, "[");
}

static int before_declarator(const Code *code, int token)
{
    return token - (is_pointer_to_array(code, token) ? 3 : 1);
}

// The bracket that a declaration stands in.
static int declaration_parent(const Code *code, int token)
{
    return code_token(code, before_declarator(code, token) + 1)->parent;
}

// The token of the type that `token` is declared with, or -1. `a * b` is a declaration only if `a` is no variable.
static int type_before(const Listing *listing, int token)
{
    const Code *code = listing->code;
    int type = before_declarator(code, token);
    while (token_is_any(code, type, QUALIFIERS)) type--;
    if (token_is(code, type, ">") && token_is(code, type - 2, "<")) type -= 3;
    if (token_is(code, type, ">") && token_is(code, type - 3, "<") && token_is(code, type - 4, "vector")) type -= 4;
    if (token_is_any(code, type, INTEGER_TYPES) || token_is_any(code, type, "float double char bool auto")) return type;
    if (token_is_identifier(code, type) && starts_declaration(code, type) && !listing_name_at(listing, type) &&
        !token_is_any(code, type, "warpSize __global__ __device__ __host__"))
        return type;
    return -1;
}

// The earlier name of the same declaration, as in `int a = 1, b;`, or NULL.
static const Name *declared_beside(const Listing *listing, int token)
{
    const Code *code = listing->code;
    int comma = before_declarator(code, token);
    while (token_is_any(code, comma, QUALIFIERS)) comma--;
    if (!token_is(code, comma, ",") || !listing->names->len) return NULL;
    const Name *last = &g_array_index(listing->names, Name, listing->names->len - 1);
    if (!last->type || last->is_parameter || declaration_parent(code, last->token) != declaration_parent(code, token))
        return NULL;
    int next = before_declarator(code, last->token) + 1;
    while (next < comma && !token_is(code, next, ";")) next = token_skip(code, next);
    return next == comma ? last : NULL;
}

static void find_scope(const Code *code, Name *name)
{
    int open = declaration_parent(code, name->token), close = code_token(code, open)->partner;
    name->scope = (Span){name->token, open < 0 || close < 0 ? code->count : close};
    if (token_is(code, open, "{")) {
        name->is_member = token_is_any(code, open - 1, "struct class") || token_is_any(code, open - 2, "struct class");
    } else if (token_is_any(code, open - 1, "for if while")) {
        name->is_loop_counter = token_is(code, open - 1, "for");
        name->scope.end = syntax_statement_end(code, open - 1);
    } else if (open >= 0) {
        name->is_parameter = true;
        int body = close + 1 + token_is(code, close + 1, "const");
        if (token_is(code, body, "{")) name->scope.end = MAX(code_token(code, body)->partner, close);
    }
}

static bool head_has(const Code *code, int token, const char *words)
{
    for (int i = token; i >= 0 && !token_is_any(code, i, "; } {") && code_token(code, i)->directive < 0; i--)
        if (token_is_any(code, i, words)) return true;
    return false;
}

static NameRole find_role(const Listing *listing, Name *name)
{
    const Code *code = listing->code;
    if (name->is_loop_counter) return ROLE_INDEX;
    if (name->is_parameter) return head_has(code, name->token, "__device__") ? ROLE_EITHER : ROLE_SIZE;
    if (name->is_member) return ROLE_SIZE;
    if (span_is_empty(name->value)) return ROLE_EITHER;
    name->is_constant = name->is_const;
    for (int i = name->value.first; i < name->value.end; i++) {
        const Name *used = listing_name_at(listing, i);
        if (token_is_any(code, i, "threadIdx blockIdx") || (used && used->role == ROLE_INDEX)) {
            name->is_constant = false;
            return ROLE_INDEX;
        }
        if (token_is_identifier(code, i)) name->is_constant &= used && used->is_constant;
        if (token_is_identifier(code, i) && token_is(code, i + 1, "(") && listing->on_device[i]) return ROLE_EITHER;
    }
    return name->is_const || !token_is(code, name->value.first, "0") ? ROLE_SIZE : ROLE_INDEX;
}

static void find_value(const Code *code, Name *name)
{
    int next = name->token + 1 + is_pointer_to_array(code, name->token);
    for (; token_is(code, next, "["); next = token_skip(code, next)) name->rank++;
    if (token_is_any(code, next, "( {")) name->value = (Span){next + 1, code_token(code, next)->partner};
    if (!token_is(code, next, "=")) return;
    next++;
    name->value = (Span){next, next};
    while (next < code->count && !token_is_any(code, next, ", ;") && !token_closes(code, next))
        name->value.end = next = token_skip(code, next);
}

static bool declares_function(const Code *code, int token)
{
    return token_is(code, token + 1, "(") &&
           (code_token(code, token)->parent < 0 || token_is_any(code, token_skip(code, token + 1), "{ const :"));
}

static unsigned host_loop_axis(const Code *code, int counter)
{
    int outer = syntax_enclosing_loop(code, syntax_statement(code, counter).first);
    return outer < 0 ? ALONG_Y : syntax_enclosing_loop(code, outer) < 0 ? ALONG_X : 0;
}

static void add_variable(Listing *listing, int token)
{
    const Code *code = listing->code;
    if (!token_is_any(code, token + 1, "= ; , ) [ ( { :") || declares_function(code, token)) return;
    int type = type_before(listing, token);
    const Name *beside = type < 0 ? declared_beside(listing, token) : NULL;
    if (type < 0 && !beside) return;
    Name name = {.text = code_token(code, token)->text,
                 .type = beside ? beside->type : code_token(code, type)->text,
                 .token = token,
                 .is_const = beside ? beside->is_const
                                    : token_is_any(code, type - 1, "const constexpr") ||
                                          token_is_any(code, type - 2, "const constexpr") ||
                                          token_is(code, type + 1, "const")};
    if (token_is(code, type, "struct")) return;
    for (int i = token - 1; token_is_any(code, i, QUALIFIERS); i--) name.rank += token_is(code, i, "*");
    find_value(code, &name);
    find_scope(code, &name);
    g_autofree char *padded = g_strconcat(" ", name.type, " ", NULL),
                    *integers = g_strconcat(" ", INTEGER_TYPES, " auto ", NULL);
    name.kind = name.rank                                                             ? NAME_POINTER
                : strstr(integers, padded)                                            ? NAME_INTEGER
                : g_str_equal(name.type, "float") || g_str_equal(name.type, "double") ? NAME_REAL
                : g_str_equal(name.type, "dim3")                                      ? NAME_DIM3
                                                                                      : NAME_OTHER;
    name.is_unsigned = beside ? beside->is_unsigned
                              : token_is(code, type - 1, "unsigned") ||
                                    token_is_any(code, type, "unsigned size_t uint uint32_t uint64_t");
    name.is_vector = !name.rank && g_str_equal(name.type, "vector");
    if (name.kind == NAME_INTEGER) name.role = find_role(listing, &name);
    name.origins = listing_origins(listing, name.value) | (name.is_loop_counter ? FROM_LOOP : 0);
    name.axes = name.is_loop_counter && !listing->on_device[token] ? host_loop_axis(code, token)
                                                                   : listing_axes(listing, name.value);
    name.is_bytes = name.kind == NAME_INTEGER && listing_counts_bytes(listing, name.value);
    g_array_append_val(listing->names, name);
}

// Only macros that stand for a whole number.
static void add_macro(Listing *listing, int token)
{
    const Code *code = listing->code;
    Name name = {.text = code_token(code, token)->text,
                 .role = ROLE_SIZE,
                 .token = token,
                 .is_const = true,
                 .is_constant = true};
    name.value = (Span){token + 1, token + 1};
    for (; code_token(code, name.value.end)->kind && code_token(code, name.value.end)->directive == token - 2;
         name.value.end++) {
        const Token *part = code_token(code, name.value.end);
        const Name *used = listing_name_at(listing, name.value.end);
        if (part->kind == TOKEN_NUMBER ? strchr(part->text, '.') != NULL
                                       : part->kind != TOKEN_PUNCTUATOR && !(used && used->is_constant))
            return;
    }
    name.scope = (Span){name.value.end, code->count};
    if (!span_is_empty(name.value)) g_array_append_val(listing->names, name);
}

static void find_device_code(Listing *listing)
{
    const Code *code = listing->code;
    for (int i = 0; i < code->count; i++) {
        if (!token_is(code, i, "{") || !token_is_any(code, i - 1, ") const") ||
            !head_has(code, i - 1, "__global__ __device__"))
            continue;
        for (int close = code_token(code, i)->partner; i < close; i++) listing->on_device[i] = true;
    }
}

Listing *listing_new(const Submission *submission, int file)
{
    Code *code = code_new(submission, file);
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){code, g_array_new(FALSE, FALSE, sizeof(Name)), g_new0(bool, code->count + 1),
                         g_new0(float, code->count + 1)};
    find_device_code(listing);
    for (int i = 0; i < code->count; i++) {
        int directive = code_token(code, i)->directive;
        if (!token_is_identifier(code, i)) continue;
        if (directive < 0)
            add_variable(listing, i);
        else if (i == directive + 2 && token_is(code, i - 1, "define"))
            add_macro(listing, i);
        Name *used = (Name *)listing_name_at(listing, i);
        if (used && used->token != i) used->uses++;
    }
    return listing;
}

void listing_free(Listing *listing)
{
    code_free(listing->code);
    g_array_unref(listing->names);
    g_free(listing->on_device);
    g_free(listing->focus);
    g_free(listing);
}
