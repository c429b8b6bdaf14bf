// For the static build alone. glibc loads character sets and user databases from the host's own libraries, which on
// another distribution are absent or do not match. The linker's --wrap sends those calls here instead.
#include <errno.h>
#include <glib.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { ASCII_SIZE = 128 };

// The upper half of each code page, from the build machine's iconv. 0 marks a byte that has no character.
static const struct {
    const char *name;
    gunichar upper[ASCII_SIZE];
} code_pages[] = {
#include "code_pages.def"
};

static const gunichar *code_page(const char *encoding)
{
    for (size_t i = 0; i < G_N_ELEMENTS(code_pages); i++)
        if (g_str_equal(encoding, code_pages[i].name)) return code_pages[i].upper;
    return NULL;
}

static bool is_utf16(const char *encoding)
{
    return g_str_equal(encoding, "UTF-16LE") || g_str_equal(encoding, "UTF-16BE");
}

static bool decode_utf16(const uint8_t *bytes, size_t size, bool big_endian, GArray *characters)
{
    gunichar high = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        gunichar unit = bytes[i + big_endian] | bytes[i + !big_endian] << 8;
        if ((unit >> 10 == 0xDC00 >> 10) != (high != 0)) return false;
        if (high) unit = 0x10000 + ((high & 0x3FF) << 10) + (unit & 0x3FF);
        high = unit >> 10 == 0xD800 >> 10 ? unit : 0;
        if (!high) g_array_append_val(characters, unit);
    }
    return size % 2 == 0 && !high;
}

static bool decode(const char *text, size_t size, const char *encoding, GArray *characters)
{
    if (is_utf16(encoding)) return decode_utf16((const uint8_t *)text, size, strchr(encoding, 'B'), characters);
    const gunichar *upper = code_page(encoding);
    if (!upper && !g_str_equal(encoding, "UTF-8")) return false;
    for (const char *at = text; at < text + size; at = upper ? at + 1 : g_utf8_next_char(at)) {
        gunichar character = (uint8_t)*at;
        if (character >= ASCII_SIZE) {
            character = upper ? upper[character - ASCII_SIZE] : g_utf8_get_char_validated(at, text + size - at);
            if (!character || !g_unichar_validate(character)) return false;
        }
        g_array_append_val(characters, character);
    }
    return true;
}

static void append_unit(GString *text, gunichar unit, bool big_endian)
{
    g_string_append_c(text, big_endian ? unit >> 8 : unit);
    g_string_append_c(text, big_endian ? unit : unit >> 8);
}

static bool encode(gunichar character, const char *encoding, GString *text)
{
    if (is_utf16(encoding)) {
        bool big_endian = strchr(encoding, 'B'), is_pair = character > 0xFFFF;
        if (is_pair) append_unit(text, 0xD800 + ((character - 0x10000) >> 10), big_endian);
        append_unit(text, is_pair ? 0xDC00 + (character & 0x3FF) : character, big_endian);
        return true;
    }
    if (character < ASCII_SIZE || g_str_equal(encoding, "UTF-8")) return g_string_append_unichar(text, character);
    const gunichar *upper = code_page(encoding);
    for (int i = 0; upper && i < ASCII_SIZE; i++)
        if (upper[i] == character) return g_string_append_c(text, ASCII_SIZE + i);
    return false;
}

__typeof__(g_convert) __wrap_g_convert;
__typeof__(getpwuid_r) __wrap_getpwuid_r;
__typeof__(getpwnam_r) __wrap_getpwnam_r;
__typeof__(getpwuid) __wrap_getpwuid;
void *__wrap_dlopen(const char *path, int flags);

char *__wrap_g_convert(const char *text, gssize size, const char *to, const char *from, gsize *read, gsize *written,
                       GError **error)
{
    if (size < 0) size = strlen(text);
    g_autoptr(GArray) characters = g_array_new(false, false, sizeof(gunichar));
    GString *converted = g_string_new(NULL);
    bool valid = decode(text, size, from, characters);
    for (guint i = 0; valid && i < characters->len; i++)
        valid = encode(g_array_index(characters, gunichar, i), to, converted);
    if (read) *read = valid ? size : 0;
    if (written) *written = valid ? converted->len : 0;
    if (!valid) g_set_error(error, G_CONVERT_ERROR, G_CONVERT_ERROR_FAILED, "cannot convert from %s to %s", from, to);
    return g_string_free(converted, !valid);
}

// GLib looks the user up only when HOME is not set: by name, and failing that by id. Only local accounts are found.
int __wrap_getpwuid_r(uid_t user, struct passwd *entry, char *buffer, size_t size, struct passwd **found)
{
    *found = NULL;
    FILE *accounts = fopen("/etc/passwd", "re");
    if (!accounts) return 0;
    int failure;
    while ((failure = fgetpwent_r(accounts, entry, buffer, size, found)) == 0 && entry->pw_uid != user) continue;
    fclose(accounts);
    return failure == ENOENT ? 0 : failure;
}

int __wrap_getpwnam_r(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED struct passwd *entry, G_GNUC_UNUSED char *buffer,
                      G_GNUC_UNUSED size_t size, struct passwd **found)
{
    *found = NULL;
    return 0;
}

struct passwd *__wrap_getpwuid(G_GNUC_UNUSED uid_t user)
{
    return NULL;
}

// libdw would load a client for debug information servers.
void *__wrap_dlopen(G_GNUC_UNUSED const char *path, G_GNUC_UNUSED int flags)
{
    return NULL;
}
