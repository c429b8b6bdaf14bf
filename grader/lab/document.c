#include "lab/document.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

enum { NESTING_LIMIT = 32 };

struct Document {
    char *path;
    yaml_document_t yaml;
    GStringChunk *keys;
    char *complaint;
};

static int line_at_offset(const char *text, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset && text[i]; i++) line += text[i] == '\n';
    return line;
}

// libyaml's messages describe its own state, so name the usual causes.
static const char *syntax_advice(const char *text, int line)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", line + 1);
    const char *source = (int)g_strv_length(lines) >= line ? lines[line - 1] : "";
    if (source[strspn(source, " ")] == '\t') return "; indent with spaces, not tabs";
    if (g_str_has_prefix(source, "```")) return "; remove the ``` lines that came with pasted text";
    if (strstr(text, "\u00a0")) return "; the file holds a non-breaking space, as pasted text often does";
    return "; check the indentation, and quote any text that starts with a symbol or holds \": \"";
}

static void report_syntax_error(const yaml_parser_t *parser, const char *path, const char *text, GError **error)
{
    bool unreadable = parser->error == YAML_READER_ERROR;
    int line = unreadable ? line_at_offset(text, parser->problem_offset) : (int)parser->problem_mark.line + 1;
    g_autofree char *context =
        parser->context ? g_strdup_printf(" %s from line %zu", parser->context, parser->context_mark.line + 1) : NULL;
    fail(error, "%s:%d: this is not valid YAML: %s%s%s", path, line, parser->problem, context ? context : "",
         unreadable ? "" : syntax_advice(text, line));
}

// Whatever followed a second `---` would otherwise be dropped in silence.
static void refuse_second_document(yaml_parser_t *parser, Document *document, const char *text, GError **error)
{
    yaml_document_t second;
    if (!yaml_parser_load(parser, &second)) {
        report_syntax_error(parser, document->path, text, error);
        return;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&second);
    if (root && (root->type != YAML_SCALAR_NODE || root->data.scalar.length))
        fail(error, "%s:%zu: `---` starts a second document; a lab is one", document->path, second.start_mark.line + 1);
    yaml_document_delete(&second);
}

static void start_parser(yaml_parser_t *parser, const char *text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

// libyaml's time grows with the square of the depth.
static bool check_nesting(const char *path, const char *text, GError **error)
{
    yaml_parser_t parser;
    start_parser(&parser, text);
    int depth = 0;
    size_t line = 0;
    for (yaml_event_t event;
         depth <= NESTING_LIMIT && yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT;) {
        depth += event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        depth -= event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT;
        line = event.start_mark.line + 1;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return depth <= NESTING_LIMIT || fail(error, "%s:%zu: this is nested more than %d deep", path, line, NESTING_LIMIT);
}

Document *document_parse(const char *path, const char *text, GError **error)
{
    if (!check_nesting(path, text, error)) return NULL;
    g_autoptr(Document) document = g_new(Document, 1);
    *document = (Document){.path = g_strdup(path), .keys = g_string_chunk_new(1024)};
    yaml_parser_t parser;
    start_parser(&parser, text);
    GError *problem = NULL;
    if (yaml_parser_load(&parser, &document->yaml))
        refuse_second_document(&parser, document, text, &problem);
    else
        report_syntax_error(&parser, path, text, &problem);
    yaml_parser_delete(&parser);
    if (!problem) return g_steal_pointer(&document);
    g_propagate_error(error, problem);
    return NULL;
}

void document_free(Document *document)
{
    yaml_document_delete(&document->yaml);
    g_string_chunk_free(document->keys);
    g_free(document->path);
    g_free(document->complaint);
    g_free(document);
}

bool document_ok(const Document *document, GError **error)
{
    return !document->complaint || fail(error, "%s", document->complaint);
}

// NULL for a list or a mapping.
static const char *scalar_text(const yaml_node_t *value)
{
    return value->type == YAML_SCALAR_NODE ? (const char *)value->data.scalar.value : NULL;
}

static Node make_node(Document *document, yaml_node_t *value, const char *key, int line)
{
    static const char *const nothing[] = {"", "~", "null", NULL};
    bool is_empty = value && scalar_text(value) && value->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                    g_strv_contains(nothing, scalar_text(value));
    return (Node){document, is_empty ? NULL : value, key, line};
}

Node document_root(Document *document)
{
    return make_node(document, yaml_document_get_root_node(&document->yaml), "", 1);
}

void node_complain(Node node, const char *format, ...)
{
    if (node.document->complaint) return;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s:%d: ", node.document->path, node.line);
    if (*node.key) g_string_append_printf(text, "`%s`: ", node.key);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    node.document->complaint = text_printable(text->str);
}

Node node_require(Node node)
{
    if (!node.value) node_complain(node, "this is missing");
    return node;
}

static bool has_type(Node node, yaml_node_type_t type, const char *description)
{
    if (node.value && node.value->type != type) node_complain(node, "this must be %s", description);
    return node.value && node.value->type == type;
}

static bool is_mapping(Node node)
{
    return has_type(node, YAML_MAPPING_NODE, "pairs of the form `key: value`");
}

static Node child(Node mapping, const char *key, yaml_node_t *value, int line)
{
    g_autofree char *path = g_strconcat(mapping.key, *mapping.key ? "." : "", key, NULL);
    return make_node(mapping.document, value, g_string_chunk_insert_const(mapping.document->keys, path), line);
}

// Returns the key of a mapping's `index`th pair, or NULL past the last.
static const char *pair_at(Node mapping, int index, Node *value)
{
    const yaml_node_pair_t *pair = mapping.value->data.mapping.pairs.start + index;
    if (pair == mapping.value->data.mapping.pairs.top) return NULL;
    const yaml_node_t *key = yaml_document_get_node(&mapping.document->yaml, pair->key);
    const char *name = scalar_text(key) ? scalar_text(key) : "?";
    *value = child(mapping, name, yaml_document_get_node(&mapping.document->yaml, pair->value),
                   (int)key->start_mark.line + 1);
    return name;
}

void node_check_keys(Node mapping, const char *const *keys)
{
    if (!is_mapping(mapping)) return;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *known = g_strjoinv(", ", (char **)keys);
    Node value;
    const char *key;
    for (int i = 0; (key = pair_at(mapping, i, &value)); i++) {
        if (strstr(key, "\u00a0")) node_complain(value, "this holds a non-breaking space; type a plain one");
        if (!g_strv_contains(keys, key)) node_complain(value, "there is no such key; here there can be: %s", known);
        if (!g_hash_table_add(seen, (char *)key)) node_complain(value, "this is given twice");
    }
}

Node node_get(Node mapping, const char *key)
{
    Node value;
    const char *name;
    for (int i = 0; is_mapping(mapping) && (name = pair_at(mapping, i, &value)); i++)
        if (g_str_equal(name, key)) return value;
    return child(mapping, key, NULL, mapping.line);
}

int node_length(Node list)
{
    if (!has_type(list, YAML_SEQUENCE_NODE, "a list")) return 0;
    return (int)(list.value->data.sequence.items.top - list.value->data.sequence.items.start);
}

Node node_item(Node list, int index)
{
    yaml_node_t *item = yaml_document_get_node(&list.document->yaml, list.value->data.sequence.items.start[index]);
    return make_node(list.document, item, list.key, (int)item->start_mark.line + 1);
}

char *node_text(Node node, const char *fallback)
{
    if (!has_type(node, YAML_SCALAR_NODE, "one value, not a list or pairs")) return g_strdup(fallback);
    return g_strstrip(text_printable(scalar_text(node.value)));
}

static double read_number(Node node, double least, double most, bool whole, double fallback)
{
    g_autofree char *text = node_text(node, NULL);
    if (!text) return fallback;
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end != text && !*end && number >= least && number <= most && (!whole || number == floor(number))) return number;
    node_complain(node, "`%s` is not a %snumber from %.10g to %.10g", text, whole ? "whole " : "", least, most);
    return fallback;
}

double node_number(Node node, double least, double most, double fallback)
{
    return read_number(node, least, most, false, fallback);
}

int node_integer(Node node, int least, int most, int fallback)
{
    return (int)read_number(node, least, most, true, fallback);
}

int node_choice(Node node, const char *const *choices, int fallback)
{
    g_autofree char *text = node_text(node, NULL);
    if (!text) return fallback;
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(text, choices[i]) == 0) return i;
    g_autofree char *known = g_strjoinv(", ", (char **)choices);
    node_complain(node, "`%s` is not one of: %s", text, known);
    return fallback;
}

bool node_flag(Node node)
{
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on", NULL};
    return node_choice(node, spellings, 0) % 2;
}
