#include "report/report.h"

#include "base/error.h"
#include "base/paths.h"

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

// In a clone, `make grade` runs a cugrade that is not on PATH, and the report has to call it build/cugrade.
static const char *program_as_typed(void)
{
    g_autofree char *on_path = g_find_program_in_path("cugrade");
    g_autofree char *folder = realpath(".", NULL);
    if (on_path || !folder || !g_str_has_prefix(paths_program(), folder)) return NULL;
    const char *rest = paths_program() + strlen(folder);
    return *rest == '/' && strchr(rest + 1, '/') ? rest + 1 : NULL;
}

ReportOptions report_options_for(FILE *stream, bool show_fix)
{
    ReportOptions options = {.show_fix = show_fix, .program = program_as_typed()};
    const char *columns = g_getenv("COLUMNS");
    if (columns) options.width = (int)MIN(g_ascii_strtoull(columns, NULL, 10), G_MAXINT);
    if (!isatty(fileno(stream))) return options;

    const char *no_colour = g_getenv("NO_COLOR");
    options.colour = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    struct winsize window;
    if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0) options.width = window.ws_col;
    return options;
}
