#include "support/edit.h"

#include "support/suite.h"

char *text_with_changes(const char *text, const char *const *changes)
{
    GString *changed = g_string_new(text);
    for (; changes[0]; changes += 2)
        ck_assert_msg(g_string_replace(changed, changes[0], changes[1], 1), "\"%s\" is not in the sample", changes[0]);
    return g_string_free(changed, FALSE);
}
