// What every Check program shares. A test file defines add_tests(); main() is in suite.c.
#pragma once

#include <check.h>
#include <glib.h>

void add_tests(TCase *tests);

// Leaves the current test because this machine lacks something, such as a GPU. It is counted as skipped.
#define SKIP_UNLESS(condition, reason) \
    do {                               \
        if (!(condition)) {            \
            suite_note_skip(reason);   \
            return;                    \
        }                              \
    } while (0)

void suite_note_skip(const char *reason);

#define assert_contains(text, part) \
    ck_assert_msg(strstr((text), (part)) != NULL, "\"%s\" is not in:\n%.3000s", (part), (text))
