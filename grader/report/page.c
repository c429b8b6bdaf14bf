#include "report/page.h"

#include "base/embed.h"
#include "base/text.h"

enum { SHA256_SIZE = 32 };

EMBED_TEXT(page_style, "grader/report/page.css");

static char *script_hash(const char *script)
{
    guint8 digest[SHA256_SIZE];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

GString *page_begin(const char *title, const char *style, const char *script)
{
    GString *page = g_string_new(NULL);
    g_autofree char *hash = script_hash(script ? script : "");
    page_print(page,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" "
               "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
               "<title>%s</title>\n",
               hash, title);
    g_string_append_printf(page, "<style>\n%s%s</style>\n", page_style, style ? style : "");
    if (script) g_string_append_printf(page, "<script type=\"module\">%s</script>\n", script);
    g_string_append(page, "</head>\n<body>\n<main>\n");
    return page;
}

void page_print(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *html = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(page, html);
}

void page_prose(GString *page, const char *text)
{
    const char *open, *close;
    while ((open = strchr(text, '`')) && (close = strchr(open + 1, '`'))) {
        g_autofree char *before = g_strndup(text, open - text), *code = g_strndup(open + 1, close - open - 1);
        page_print(page, "%s<code>%s</code>", before, code);
        text = close + 1;
    }
    page_print(page, "%s", text);
}

char *page_end(GString *page)
{
    g_string_append(page, "</main>\n</body>\n</html>\n");
    g_autofree char *html = g_string_free(page, FALSE);
    return text_printable(html);
}
