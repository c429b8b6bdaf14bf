#include "report/report.h"

#include "base/error.h"

#include <sys/ioctl.h>
#include <unistd.h>

static const struct {
    const char *name;
    ReportRenderer *render;
} formats[] = {
#define FORMAT(name, renderer) {name, renderer},
#include "report/formats.def"
#undef FORMAT
};

ReportRenderer *report_format_find(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(name, formats[i].name)) return formats[i].render;
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    fail(error, "there is no format '%s'; the formats are %s", name, names->str);
    return NULL;
}

ReportOptions report_options_for(FILE *stream, bool show_fix)
{
    ReportOptions options = {.show_fix = show_fix};
    const char *columns = g_getenv("COLUMNS");
    if (columns) options.width = (int)MIN(g_ascii_strtoull(columns, NULL, 10), G_MAXINT);
    if (!isatty(fileno(stream))) return options;

    const char *no_colour = g_getenv("NO_COLOR");
    options.colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    struct winsize window;
    if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0) options.width = window.ws_col;
    return options;
}
