// Finds people by the ids and names that they are known by. A key that two of them share finds neither.
#pragma once

#include <glib.h>

enum { DIRECTORY_NOBODY = -1, DIRECTORY_SEVERAL = -2 };

typedef enum {
    KEY_LABEL,  // as in grades.csv
    KEY_LMS_ID, // the number in the names of the LMS's files
    KEY_LOGIN,  // a username, an email address or a student number
    KEY_NAME,   // without regard to case, accents, punctuation, or whether the family name comes first
} KeyKind;

typedef GHashTable Directory;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Directory, g_hash_table_unref)

Directory *directory_new(void);
// A `key` that is NULL or empty is not added, and finds nobody.
void directory_add(Directory *directory, KeyKind kind, const char *key, int person);
int directory_find(Directory *directory, KeyKind kind, const char *key);
