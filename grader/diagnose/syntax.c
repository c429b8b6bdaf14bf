#include "diagnose/syntax.h"

static int partner(const Code *code, int token)
{
    return code_token(code, token)->partner;
}

static int parent(const Code *code, int token)
{
    return code_token(code, token)->parent;
}

static int operand_end(const Code *code, int end)
{
    for (;;) {
        if (token_is_any(code, end, "[ (") && token_opens(code, end))
            end = token_skip(code, end);
        else if (token_is_any(code, end, ". -> ::") && code_token(code, end + 1)->kind == TOKEN_NAME)
            end += 2;
        else
            return end;
    }
}

Span syntax_operand(const Code *code, int token)
{
    int first = token_closes(code, token) ? partner(code, token) : token;
    for (;;) {
        bool follows_operand = token_is_identifier(code, first - 1) || token_is(code, first - 1, "]");
        if (token_is_any(code, first - 1, ". -> ::") && first >= 2)
            first -= 2;
        else if ((token_is(code, first, "(") && follows_operand) || (token_is_any(code, first, "[ . ->") && first > 0))
            first--;
        else
            break;
        if (token_closes(code, first)) first = partner(code, first);
    }
    return (Span){first, operand_end(code, token_skip(code, first))};
}

Span syntax_expression_at(const Code *code, Location at)
{
    int token = code_token_at(code, at);
    if (token < 0) return (Span){0};
    if (code_token(code, token)->kind != TOKEN_PUNCTUATOR || token_is_any(code, token, "( ) [ ] . ->"))
        return syntax_operand(code, token);
    bool has_left = code_token(code, token - 1)->kind != TOKEN_PUNCTUATOR || token_is_any(code, token - 1, ") ]");
    bool has_right = code_token(code, token + 1)->kind != TOKEN_PUNCTUATOR || token_is(code, token + 1, "(");
    return (Span){has_left && token > 0 ? syntax_operand(code, token - 1).first : token,
                  has_right && token + 1 < code->count ? syntax_operand(code, token + 1).end : token + 1};
}

static bool opens_head(const Code *code, int token)
{
    return token_is(code, token, "(") && token_is_any(code, token - 1, "if for while switch");
}

// Whether a `{` holds statements, not an initialiser.
static bool opens_block(const Code *code, int token)
{
    if (!token_is(code, token, "{")) return false;
    if (token_is_any(code, token - 1, ") ; } : else do const try noexcept")) return true;
    if (token_is(code, token - 1, "{")) return opens_block(code, token - 1);
    return token_is_any(code, token - 2, "struct class namespace extern public") ||
           token_is_any(code, token - 1, "namespace struct") || code_token(code, token - 1)->directive >= 0;
}

static bool ends_statement(const Code *code, int token)
{
    if (token < 0 || token_is_any(code, token, "; else do") || opens_block(code, token)) return true;
    int open = token_closes(code, token) ? partner(code, token) : -1;
    return opens_block(code, open) || opens_head(code, open);
}

Span syntax_statement(const Code *code, int token)
{
    if (token < 0 || token >= code->count) return (Span){0};
    int directive = code->tokens[token].directive;
    if (token_closes(code, token) && !opens_block(code, partner(code, token))) token = partner(code, token);
    while (parent(code, token) >= 0 && !opens_block(code, parent(code, token))) token = parent(code, token);
    if (token_is(code, token, "else")) token++;

    int first = token;
    while (!ends_statement(code, first - 1) && code->tokens[first - 1].directive == directive)
        first = token_closes(code, first - 1) ? partner(code, first - 1) : first - 1;
    if (opens_head(code, first + 1)) return (Span){first, token_skip(code, first + 1)};
    int end = token;
    while (end < code->count && !token_is_any(code, end, "; }") && !opens_block(code, end) &&
           code->tokens[end].directive == directive)
        end = token_skip(code, end);
    return (Span){first, end};
}

Span syntax_statement_at(const Code *code, Location at)
{
    return syntax_statement(code, code_token_at(code, at));
}

int syntax_statement_end(const Code *code, int first)
{
    while (code_token(code, first)->directive >= 0) first++;
    if (token_is(code, first, "{")) return token_skip(code, first);
    if (token_is(code, first, "do")) return syntax_statement_end(code, syntax_statement_end(code, first + 1));
    if (opens_head(code, first + 1)) {
        int end = syntax_statement_end(code, token_skip(code, first + 1));
        return token_is(code, first, "if") && token_is(code, end, "else") ? syntax_statement_end(code, end + 1) : end;
    }
    while (first < code->count && !token_is_any(code, first, "; }")) first = token_skip(code, first);
    return token_is(code, first, ";") ? first + 1 : first;
}

int syntax_enclosing_control(const Code *code, int token)
{
    FunctionSyntax function;
    if (!syntax_function_around(code, token, &function)) return -1;
    for (int i = token - 1; i > function.body; i--) {
        if (!token_is_any(code, i, "if for while do") || code->tokens[i].directive >= 0) continue;
        int body = token_is(code, i, "do") ? i + 1 : token_skip(code, i + 1);
        if (token >= body && token < syntax_statement_end(code, i)) return i;
    }
    return -1;
}

int syntax_enclosing_loop(const Code *code, int token)
{
    do token = syntax_enclosing_control(code, token);
    while (token_is(code, token, "if"));
    return token;
}

static Span part(const Code *code, int open, const char *separator, int index)
{
    if (!token_opens(code, open)) return (Span){0};
    int first = open + 1, close = partner(code, open);
    for (int i = first; i <= close; i = token_skip(code, i)) {
        if (i < close && !token_is(code, i, separator)) continue;
        if (index-- == 0) return (Span){first, i};
        first = i + 1;
    }
    return (Span){0};
}

Span syntax_condition(const Code *code, int keyword)
{
    return opens_head(code, keyword + 1) ? part(code, keyword + 1, ";", token_is(code, keyword, "for")) : (Span){0};
}

Span syntax_argument(const Code *code, int open, int index)
{
    return part(code, open, ",", index);
}

int syntax_argument_count(const Code *code, int open)
{
    int count = 0;
    while (!span_is_empty(syntax_argument(code, open, count))) count++;
    return count;
}

// A place's own statement, and then any other that shares its line.
static int find_near(const Code *code, Location at, const char *text)
{
    Span statement = syntax_statement_at(code, at);
    int start = code_token_at(code, at);
    int token = span_find(code, (Span){start, statement.end}, text);
    if (token < 0) token = span_find(code, statement, text);
    return token >= 0 ? token : span_find(code, code_line(code, at.line), text);
}

int syntax_call_at(const Code *code, Location at, const char *name)
{
    int token = find_near(code, at, name);
    if (token < 0) return -1;
    if (token_is(code, ++token, "<"))
        while (token < code->count && !token_is_any(code, token, "( ;")) token++;
    return token_is(code, token, "(") ? token : -1;
}

Span syntax_strip_casts(const Code *code, Span span)
{
    while (!span_is_empty(span)) {
        int next = token_skip(code, span.first);
        bool is_group = token_is(code, span.first, "(");
        if (is_group && next == span.end)
            span = (Span){span.first + 1, span.end - 1};
        else if (is_group && (code_token(code, next)->kind != TOKEN_PUNCTUATOR || token_is(code, next, "(") ||
                              token_is(code, next - 2, "*")))
            span.first = next;
        else if (token_is_any(code, span.first, "static_cast reinterpret_cast const_cast") &&
                 span_find(code, span, "(") == partner(code, span.end - 1) && token_closes(code, span.end - 1))
            span.first = partner(code, span.end - 1);
        else
            break;
    }
    return span;
}

static bool function_with_body(const Code *code, int body, FunctionSyntax *function)
{
    int close = body - 1;
    while (token_is_any(code, close, "const noexcept override")) close--;
    if (!token_is(code, body, "{") || !token_is(code, close, ")") || !token_closes(code, close)) return false;
    *function = (FunctionSyntax){partner(code, close) - 1, partner(code, close), body};
    return token_is_identifier(code, function->name) && !token_is(code, function->name, "catch");
}

bool syntax_function_around(const Code *code, int token, FunctionSyntax *function)
{
    for (int open = parent(code, token); open >= 0; open = parent(code, open))
        if (function_with_body(code, open, function)) return true;
    return false;
}

bool syntax_function_named(const Code *code, const char *name, FunctionSyntax *function)
{
    for (int i = 0; i < code->count; i++)
        if (function_with_body(code, i, function) && token_is(code, function->name, name)) return true;
    return false;
}

int syntax_parameter_name(const Code *code, const FunctionSyntax *function, int index)
{
    Span parameter = syntax_argument(code, function->parameters, index);
    int name = -1;
    for (int i = parameter.first; i < parameter.end && !token_is(code, i, "="); i = token_skip(code, i))
        if (token_is_identifier(code, i)) name = i;
    return name;
}

bool syntax_launch_at(const Code *code, Location at, LaunchSyntax *launch)
{
    int open = find_near(code, at, "<<<");
    if (!token_opens(code, open)) return false;
    int kernel = open - 1;
    if (token_is_any(code, kernel, "> >>")) {
        while (kernel > 0 && !token_is_any(code, kernel, "< ;")) kernel--;
        kernel--;
    }
    *launch = (LaunchSyntax){kernel, open, token_skip(code, open)};
    return token_is(code, launch->arguments, "(");
}

// 1 for a name that says it is a grid, -1 for a block, and 0 for anything else.
static int launch_part_sense(const Code *code, Span part)
{
    if (part.end != part.first + 1) return 0;
    const char *name = code_token(code, part.first)->text;
    if (g_regex_match_simple("grid|blocks(?!ize|z|hape)|n(um)?_?bl", name, G_REGEX_CASELESS, 0)) return 1;
    return -g_regex_match_simple("thread|block|tpb", name, G_REGEX_CASELESS, 0);
}

bool syntax_launch_looks_swapped(const Code *code, int open)
{
    Span first = syntax_argument(code, open, LAUNCH_PART_GRID), second = syntax_argument(code, open, LAUNCH_PART_BLOCK);
    if (span_is_empty(second)) return false;
    int sense = launch_part_sense(code, second) - launch_part_sense(code, first);
    if (sense) return sense > 0;
    Assignment assignment;
    if (second.end == second.first + 1 &&
        syntax_last_assignment(code, code->tokens[second.first].text, open, &assignment))
        second = assignment.value;
    int slash = span_find(code, second, "/");
    return slash >= 0 && token_is(code, slash - 1, ")") && span_find(code, first, "/") < 0 &&
           span_find(code, first, code_token(code, slash + 1)->text) >= 0;
}

static bool is_declared_here(const Code *code, int name)
{
    int before = name - 1;
    if (token_is(code, before, ",")) {
        Span statement = syntax_statement(code, name);
        if (parent(code, name) != parent(code, statement.first)) return false;
        return code_token(code, statement.first)->kind == TOKEN_NAME &&
               (code_token(code, statement.first + 1)->kind == TOKEN_NAME || token_is(code, statement.first + 1, "*"));
    }
    if (token_is_any(code, before, "* &")) {
        while (token_is_any(code, before, "* &")) before--;
        if (token_is(code, before, ",")) return is_declared_here(code, before + 1);
        if (token_is_identifier(code, before) && !ends_statement(code, before - 1) &&
            !token_is(code, before - 1, "const"))
            return false;
    }
    return code_token(code, before)->kind == TOKEN_NAME && !token_is_any(code, before, "return else do case sizeof");
}

static Span value_after(const Code *code, int first)
{
    int end = first, directive = code_token(code, first - 1)->directive;
    while (end < code->count && !token_is_any(code, end, "; ,") && !token_closes(code, end) &&
           code->tokens[end].directive == directive)
        end = token_skip(code, end);
    return (Span){first, end};
}

static bool assignment_at(const Code *code, int name, Assignment *assignment)
{
    int next = token_is(code, name + 1, ".") ? name + 3 : name + 1;
    assignment->name = name;
    if (token_is(code, name - 1, "define"))
        assignment->value = value_after(code, name + 1);
    else if (token_is_any(code, next, "= += -= *= /= <<= >>="))
        assignment->value = value_after(code, next + 1);
    else if (token_is_any(code, name + 1, "( {") && token_opens(code, name + 1) && is_declared_here(code, name) &&
             !token_is(code, token_skip(code, name + 1), "{"))
        assignment->value = (Span){name + 2, partner(code, name + 1)};
    else
        return false;
    return true;
}

// The nearest use of a plain name before `from` that code at `viewer` can see, or -1.
static int previous_use(const Code *code, const char *name, int from, int viewer)
{
    FunctionSyntax own = {.body = -1}, other;
    syntax_function_around(code, viewer, &own);
    for (int i = from - 1; i >= 0; i--) {
        if (!token_is(code, i, name) || token_is_any(code, i - 1, ". ->")) continue;
        int open = parent(code, i);
        bool is_parameter = token_is(code, open, "(") && function_with_body(code, token_skip(code, open), &other);
        if ((!is_parameter && !syntax_function_around(code, i, &other)) || other.body == own.body) return i;
    }
    return -1;
}

bool syntax_last_assignment(const Code *code, const char *name, int before, Assignment *assignment)
{
    for (int use = before; (use = previous_use(code, name, use, before)) >= 0;)
        if (assignment_at(code, use, assignment)) return true;
    return false;
}

int syntax_declaration(const Code *code, const char *name, int before)
{
    int use = before;
    do use = previous_use(code, name, use, before);
    while (use >= 0 && !is_declared_here(code, use));
    return use;
}
