#pragma once

#include <glib.h>
#include <stdbool.h>

// `text` as one word of a command for someone to paste: quoted only if it needs to be. The caller frees it.
static inline char *shell_word(const char *text)
{
    bool is_plain = *text && !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-/+")];
    return is_plain ? g_strdup(text) : g_shell_quote(text);
}
