// One self-contained HTML page: its frame, its look (page.css) and its escaping. The page may load nothing, and may
// run only the script that it was begun with.
#pragma once

#include <glib.h>

// Opens the page as far as <main>. `style` adds to page.css; it and `script` may be NULL.
GString *page_begin(const char *title, const char *style, const char *script);
// The format is HTML, and every argument is escaped, for text or for a quoted attribute.
void page_print(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Escaped text in which `code` becomes <code>.
void page_prose(GString *page, const char *text);
// Closes the page and returns it. The caller frees it.
char *page_end(GString *page);
