#include "base/text.h"

#include <stdbool.h>

const char *text_encoding(GBytes *saved)
{
    gsize size;
    const char *bytes = g_bytes_get_data(saved, &size);
    if (size >= 2 && memcmp(bytes, "\xFF\xFE", 2) == 0) return "UTF-16LE";
    if (size >= 2 && memcmp(bytes, "\xFE\xFF", 2) == 0) return "UTF-16BE";
    return size == 0 || g_utf8_validate_len(bytes, size, NULL) ? "UTF-8" : "WINDOWS-1252";
}

char *text_decode(GBytes *saved)
{
    gsize size, length;
    const char *bytes = g_bytes_get_data(saved, &size);
    if (size == 0) return g_strdup("");
    g_autofree char *converted = g_convert(bytes, (gssize)size, "UTF-8", text_encoding(saved), NULL, &length, NULL);
    char *text = converted ? g_utf8_make_valid(converted, (gssize)length) : g_utf8_make_valid(bytes, (gssize)size);

    char *to = text;
    for (const char *from = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return text;
}

// Besides the control characters, those that reorder the text around them.
static bool is_control(gunichar character)
{
    if (character == '\n' || character == '\t') return false;
    return g_unichar_iscntrl(character) || (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\r' && at[1] == '\n') continue;
        g_string_append_unichar(printable, is_control(character) ? '?' : character);
    }
    return g_string_free(printable, FALSE);
}
