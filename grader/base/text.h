// Bytes to text and back to a terminal.
#pragma once

#include <glib.h>

// A saved file (source, YAML or a sheet) as UTF-8 with LF line ends and no byte-order mark. The caller frees it.
char *text_decode(GBytes *saved);

// A copy that is valid UTF-8 and has no control characters but newline and tab. The caller frees it.
char *text_printable(const char *text);
