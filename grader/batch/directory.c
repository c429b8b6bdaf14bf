#include "batch/directory.h"

#include <stdbool.h>

// Lower case, with no accents, and with one space after each word.
static char *plain_words(const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1), *split = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    GString *words = g_string_new(NULL);
    bool in_word = false;
    for (const char *at = split; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_ismark(character)) continue;
        if (in_word && !g_unichar_isalnum(character)) g_string_append_c(words, ' ');
        in_word = g_unichar_isalnum(character);
        if (in_word) g_string_append_unichar(words, character);
    }
    return g_string_free(in_word ? g_string_append_c(words, ' ') : words, FALSE);
}

// A name's words are run together, as Canvas does, starting from the word at `first` and going round.
static char *name_key(const char *words, const char *first)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d:%s%.*s", KEY_NAME, first, (int)(first - words), words);
    g_string_replace(key, " ", "", 0);
    return g_string_free(key, FALSE);
}

// Brightspace puts # before an id, a spreadsheet's user may type ' before one, and a script may save 1001 as 1001.0.
static char *exact_key(KeyKind kind, const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text + strspn(text, "#'"), -1);
    g_autofree char *normal = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
    char *after_digits = normal + strspn(normal, G_CSET_DIGITS);
    if (g_str_equal(after_digits, ".0")) *after_digits = '\0';
    return g_strdup_printf("%d:%s", kind, normal);
}

static void add_key(Directory *directory, char *key, int person)
{
    void *known;
    bool shared = g_hash_table_lookup_extended(directory, key, NULL, &known) && GPOINTER_TO_INT(known) != person;
    g_hash_table_replace(directory, key, GINT_TO_POINTER(shared ? DIRECTORY_SEVERAL : person));
}

Directory *directory_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void directory_add(Directory *directory, KeyKind kind, const char *key, int person)
{
    if (!key || !*key) return;
    if (kind != KEY_NAME) {
        add_key(directory, exact_key(kind, key), person);
        return;
    }
    g_autofree char *words = plain_words(key);
    for (const char *word = words; *word; word = strchr(word, ' ') + 1)
        add_key(directory, name_key(words, word), person);
}

int directory_find(Directory *directory, KeyKind kind, const char *key)
{
    if (!key) return DIRECTORY_NOBODY;
    g_autofree char *words = plain_words(key);
    g_autofree char *whole = kind == KEY_NAME ? name_key(words, words) : exact_key(kind, key);
    void *person;
    return g_hash_table_lookup_extended(directory, whole, NULL, &person) ? GPOINTER_TO_INT(person) : DIRECTORY_NOBODY;
}
