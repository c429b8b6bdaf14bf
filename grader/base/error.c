#include "base/error.h"

GQuark cugrade_error_quark(void)
{
    return g_quark_from_static_string("cugrade");
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(cugrade_error_quark(), 0, format, arguments));
    va_end(arguments);
    return false;
}
