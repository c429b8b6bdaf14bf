// Typed reading of a YAML file, in which every complaint names the file, the line and the key.
//
// The first complaint is kept and later ones are dropped, and a getter gives its fallback for a node that is absent
// or wrong. So a reader can go through a whole section and ask document_ok() once.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <yaml.h>

typedef struct Document Document;

// A value, or the place where one is missing.
typedef struct {
    Document *document;
    yaml_node_t *value; // NULL if absent or left empty
    const char *key;    // "points.cases"; empty for the root
    int line;
} Node;

Document *document_parse(const char *path, const char *text, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

Node document_root(Document *document);
// False, with a copy of the first complaint, if there was one.
bool document_ok(const Document *document, GError **error);

void node_complain(Node node, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Complains if it is absent.
Node node_require(Node node);

// Complains unless it is absent or a mapping with no keys but `keys`, which ends with NULL, and none of them twice.
void node_check_keys(Node mapping, const char *const *keys);
Node node_get(Node mapping, const char *key);
int node_length(Node list);
Node node_item(Node list, int index);

// Without blanks at its ends. The caller frees it.
char *node_text(Node node, const char *fallback);
double node_number(Node node, double least, double most, double fallback);
int node_integer(Node node, int least, int most, int fallback);
bool node_flag(Node node);
// An index of `choices`, which ends with NULL.
int node_choice(Node node, const char *const *choices, int fallback);
