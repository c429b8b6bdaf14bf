#pragma once

#include <glib.h>

// Evaluates to the text that a function's `format, ...` parameters spell. The caller frees it.
#define FORMATTED(format)                                      \
    ({                                                         \
        va_list arguments;                                     \
        va_start(arguments, format);                           \
        char *formatted = g_strdup_vprintf(format, arguments); \
        va_end(arguments);                                     \
        formatted;                                             \
    })
