// .loc and .file → the place in the submission of each function and instruction.
#include "ptx/parser.h"

static Location parse_place(Parser *parser)
{
    Location at;
    at.file = (int)lexer_expect_integer(parser, G_MAXINT);
    at.line = (int)lexer_expect_integer(parser, G_MAXINT);
    at.column = (int)lexer_expect_integer(parser, G_MAXINT);
    return at;
}

// loc = place ("," "function_name" name ("+" number)? "," "inlined_at" place)?
void lines_parse_loc(Parser *parser)
{
    LineMark mark = {.function = parser->function, .instruction = (int)parser->instructions->len};
    mark.at = parse_place(parser);
    while (lexer_accept(parser, ',')) {
        if (lexer_accept_text(parser, "inlined_at")) {
            mark.inlined_at = parse_place(parser);
            continue;
        }
        lexer_expect_word(parser);
        if (!lexer_accept(parser, TOKEN_DIRECTIVE)) lexer_expect_word(parser);
        if (parser->token.kind == '+') lexer_constant(parser);
    }
    g_array_append_val(parser->line_marks, mark);
}

static char *parse_string(Parser *parser)
{
    if (parser->token.kind != TOKEN_STRING) {
        parser_fail(parser, "expected a file's name");
        return g_strdup("");
    }
    // The space keeps a backslash from being last, which a NUL byte could otherwise bring about.
    g_autofree char *text = g_strndup(parser->token.start + 1, parser->token.length);
    g_autofree char *padded = g_strconcat(text, " ", NULL);
    lexer_advance(parser);
    return g_strchomp(g_strcompress(padded));
}

// file = number folder? name ("," number)*
void lines_parse_file(Parser *parser)
{
    int number = (int)lexer_expect_integer(parser, G_MAXINT);
    g_autofree char *first = parse_string(parser);
    g_autofree char *second = parser->token.kind == TOKEN_STRING ? parse_string(parser) : NULL;
    g_autofree char *path = g_build_filename(first, second, NULL);
    while (lexer_accept(parser, ',')) lexer_expect_integer(parser, G_MAXUINT64);
    if (!parser->lookup || parser->error) return;
    g_hash_table_insert(parser->files, GINT_TO_POINTER(number),
                        GINT_TO_POINTER(parser->lookup(path, parser->lookup_data) + 1));
}

static int source_of(const Parser *parser, int file_number)
{
    if (!parser->lookup) return file_number == 1 ? 0 : -1;
    return GPOINTER_TO_INT(g_hash_table_lookup(parser->files, GINT_TO_POINTER(file_number))) - 1;
}

Location lines_translate(const Parser *parser, Location at)
{
    at.file = source_of(parser, at.file);
    return at.file >= 0 && at.line > 0 ? at : (Location){0};
}

// Line 0 marks code that the compiler made up, which stays with the line before it.
void lines_apply(Parser *parser)
{
    const LineMark *marks = (const LineMark *)parser->line_marks->data;
    Location latest = {0};
    for (guint i = 0; i < parser->line_marks->len; i++) {
        PtxFunction *function = parser_function(parser, marks[i].function);
        Location at = lines_translate(parser, marks[i].at);
        if (i == 0 || marks[i - 1].function != marks[i].function) latest = function->at = at;
        if (!at.line) at = lines_translate(parser, marks[i].inlined_at);
        if (at.line) latest = at;

        bool foreign = source_of(parser, marks[i].at.file) < 0;
        bool is_last = i + 1 == parser->line_marks->len || marks[i + 1].function != marks[i].function;
        int end = is_last ? function->instruction_count : marks[i + 1].instruction;
        for (int j = marks[i].instruction; j < end; j++) {
            function->instructions[j].at = latest;
            function->instructions[j].foreign = foreign;
        }
    }
}
