// libyaml writes only the nodes that the root still leads to, so dropping an item from a list drops all trace of it.
#include "batch/export/description.h"

#include "base/error.h"
#include "base/text.h"

#include <yaml.h>

enum { ROOT = 1, LINE_WIDTH = 120 };

static const char *scalar(yaml_document_t *document, int index)
{
    const yaml_node_t *node = yaml_document_get_node(document, index);
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static yaml_node_pair_t *find_pair(yaml_document_t *document, int mapping, const char *key)
{
    const yaml_node_t *node = yaml_document_get_node(document, mapping);
    if (!node || node->type != YAML_MAPPING_NODE) return NULL;
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top; pair++)
        if (g_str_equal(scalar(document, pair->key), key)) return pair;
    return NULL;
}

static int find_value(yaml_document_t *document, int mapping, const char *key)
{
    const yaml_node_pair_t *pair = find_pair(document, mapping, key);
    return pair ? pair->value : 0;
}

static int add_scalar(yaml_document_t *document, const char *text)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, YAML_ANY_SCALAR_STYLE);
}

static void set_value(yaml_document_t *document, int mapping, const char *key, int value)
{
    yaml_node_pair_t *pair = find_pair(document, mapping, key);
    if (pair)
        pair->value = value;
    else
        yaml_document_append_mapping_pair(document, mapping, add_scalar(document, key), value);
}

static void set_files(yaml_document_t *document, const Lab *lab, const char *stub)
{
    int files = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    g_autofree char *reference = g_path_get_basename(lab->reference);
    g_autofree char *walkthrough = lab->walkthrough ? g_path_get_basename(lab->walkthrough) : NULL;
    set_value(document, files, "stub", add_scalar(document, stub));
    set_value(document, files, "reference", add_scalar(document, reference));
    if (walkthrough) set_value(document, files, "walkthrough", add_scalar(document, walkthrough));
    set_value(document, ROOT, "files", files);
}

static bool is_shown(const LabCase *cases, int count, const char *written_name)
{
    g_autofree char *name = g_strstrip(g_strdup(written_name));
    for (int i = 0; i < count; i++)
        if (g_str_equal(cases[i].name, name)) return !cases[i].hidden;
    return false;
}

// Returns how many are left.
static int drop_hidden_cases(yaml_document_t *document, int mapping, const LabCase *cases, int count)
{
    yaml_node_t *list = yaml_document_get_node(document, find_value(document, mapping, "cases"));
    if (!list || list->type != YAML_SEQUENCE_NODE) return 0;
    yaml_node_item_t *first = list->data.sequence.items.start, *kept = first;
    for (yaml_node_item_t *item = first; item < list->data.sequence.items.top; item++)
        if (is_shown(cases, count, scalar(document, find_value(document, *item, "name")))) *kept++ = *item;
    list->data.sequence.items.top = kept;
    return (int)(kept - first);
}

static int append_text(void *text, unsigned char *bytes, size_t size)
{
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    return true;
}

// Releases the document.
static char *document_text(yaml_document_t *document)
{
    GString *text = g_string_new(NULL);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, LINE_WIDTH);
    yaml_emitter_set_output(&emitter, append_text, text);
    yaml_emitter_dump(&emitter, document);
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

static bool load_document(const Lab *lab, yaml_document_t *document, GError **error)
{
    g_autofree char *path = g_build_filename(lab->folder, "lab.yaml", NULL), *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, error)) return false;
    g_autoptr(GBytes) saved = g_bytes_new_static(bytes, size);
    g_autofree char *text = text_decode(saved);
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool loaded = yaml_parser_load(&parser, document);
    yaml_parser_delete(&parser);
    return loaded || fail(error, "%s changed while it was being exported", path);
}

char *description_rewrite(const Lab *lab, const char *stub, bool with_hidden_cases, GError **error)
{
    yaml_document_t document;
    if (!load_document(lab, &document, error)) return NULL;
    set_files(&document, lab, stub);
    if (with_hidden_cases) return document_text(&document);

    drop_hidden_cases(&document, find_value(&document, ROOT, "gpu"), lab->gpu_cases, lab->gpu_case_count);
    if (drop_hidden_cases(&document, ROOT, lab->cases, lab->case_count) > 0) return document_text(&document);
    yaml_document_delete(&document);
    fail(error, "every case of lab %s is hidden, so a handout would have nothing to grade", lab->id);
    return NULL;
}
