// What reports in JSON share.
#pragma once

#include <jansson.h>

// A JSON string, with any bytes that are not UTF-8 replaced; null for NULL.
json_t *json_text(const char *text);
// Indented, and ended by a newline. It releases `value`, and the caller frees the text.
char *json_render(json_t *value);
