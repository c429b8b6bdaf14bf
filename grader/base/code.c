#include "base/code.h"

enum { RAW_DELIMITER_LIMIT = 16 };

// Keeps line continuations, so that a macro with a comment in it stays whole.
static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n' && (*from != '\\' || from[1] != '\n')) *from = ' ';
}

// The first byte of `stops` that no backslash escapes, or the end.
static char *find_unescaped(char *at, const char *stops)
{
    for (; *at && !strchr(stops, *at); at++)
        if (*at == '\\' && at[1]) at++;
    return at;
}

static char *logical_line_end(const char *at)
{
    char *end = strchrnul(at, '\n');
    while (*end && end[-1] == '\\') end = strchrnul(end + 1, '\n');
    return end;
}

// The closing quote of the raw string that opens at `quote`, or the end.
static char *raw_string_end(char *quote)
{
    g_autofree char *closing =
        g_strdup_printf(")%.*s\"", (int)MIN(strcspn(quote + 1, "("), RAW_DELIMITER_LIMIT), quote + 1);
    char *end = strstr(quote, closing);
    return end ? end + strlen(closing) - 1 : strchr(quote, '\0');
}

// Skips an identifier, or a number with its digit separators.
static char *word_end(char *at)
{
    bool is_number = g_ascii_isdigit(*at);
    while (code_is_word_byte(*at) || (is_number && *at == '\'' && g_ascii_isxdigit(at[1]))) at++;
    return at;
}

static char *blank_out(const char *text, bool literals)
{
    char *mask = g_strdup(text);
    for (char *at = mask, *end; *at; at = end) {
        if (at[0] == '/' && at[1] == '/') {
            blank(at, end = logical_line_end(at));
        } else if (at[0] == '/' && at[1] == '*') {
            end = strstr(at + 2, "*/");
            blank(at, end = end ? end + 2 : strchr(at, '\0'));
        } else if (*at == '"' || *at == '\'') {
            bool is_raw = *at == '"' && at > mask && at[-1] == 'R';
            end = is_raw ? raw_string_end(at) : find_unescaped(at + 1, *at == '"' ? "\"\n" : "'\n");
            if (literals) blank(at + 1, end);
            if (*end) end++;
        } else {
            end = code_is_word_byte(*at) ? word_end(at) : at + 1;
        }
    }
    return mask;
}

char *code_mask(const char *text)
{
    return blank_out(text, true);
}

char *code_without_comments(const char *text)
{
    return blank_out(text, false);
}

const char *code_find_word(const char *text, const char *from, const char *word)
{
    for (const char *at = from; *word && (at = strstr(at, word)); at++)
        if ((at == text || !code_is_word_byte(at[-1])) && !code_is_word_byte(at[strlen(word)])) return at;
    return NULL;
}

const char *code_closing_bracket(const char *open)
{
    int depth = 0;
    for (const char *at = open; *at; at++) {
        if (strchr("([{", *at)) depth++;
        if (strchr(")]}", *at) && --depth == 0) return at;
    }
    return NULL;
}

const char *code_skip_space(const char *at)
{
    while (g_ascii_isspace(*at)) at++;
    return at;
}

const char *code_skip_space_back(const char *text, const char *at)
{
    while (at > text && g_ascii_isspace(at[-1])) at--;
    return at;
}

Location code_location(const char *text, const char *at, int file)
{
    int line = 1;
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(at - text))); text = newline + 1) line++;
    return (Location){file, line, (int)(at - text) + 1};
}

const char *code_line_start(const char *text, int line)
{
    for (; line > 1 && (text = strchr(text, '\n')); line--) text++;
    return line == 1 && *text ? text : NULL;
}

bool code_next_directive(const char *mask, Directive *directive)
{
    const char *hash = code_skip_space(mask + directive->end);
    while (*hash && *hash != '#') hash = code_skip_space(strchrnul(hash, '\n'));
    if (!*hash) return false;

    const char *name = hash + 1 + strspn(hash + 1, " \t"), *after = name;
    while (g_ascii_isalpha(*after)) after++;
    g_strlcpy(directive->name, name, MIN((size_t)(after - name) + 1, sizeof directive->name));
    directive->start = (size_t)(hash - mask);
    directive->argument = (size_t)(after - mask) + strspn(after, " \t");
    directive->end = (size_t)(logical_line_end(after) - mask);
    return true;
}

char *code_included_name(const char *text, const Directive *directive)
{
    const char *open = text + directive->argument;
    if (strcmp(directive->name, "include") != 0 || (*open != '"' && *open != '<')) return NULL;
    size_t length = strcspn(open + 1, *open == '"' ? "\"\n" : ">\n");
    return open[1 + length] == '\n' ? NULL : g_strndup(open + 1, length);
}
