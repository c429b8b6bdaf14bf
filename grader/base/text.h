// Bytes to text and back to a terminal.
#pragma once

#include <glib.h>

// The iconv name of a saved file's encoding: one of those that Notepad, Visual Studio and Excel write.
const char *text_encoding(GBytes *saved);

// A saved file (source, YAML or a sheet) as UTF-8 with LF line ends and no byte-order mark. The caller frees it.
char *text_decode(GBytes *saved);

// A copy that is valid UTF-8 and has no control characters but newline and tab. The caller frees it.
char *text_printable(const char *text);
