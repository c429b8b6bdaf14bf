#include "learn/reading.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/text.h"
#include "report/markdown.h"

#include <signal.h>
#include <unistd.h>

static char *read_text(const char *path, GError **error)
{
    char *bytes;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, error)) return NULL;
    g_autoptr(GBytes) saved = g_bytes_new_take(bytes, size);
    return text_decode(saved);
}

char *reading_lesson(FindingId id, GError **error)
{
    g_autofree char *name = g_strdup_printf("lessons/%s.md", finding_id_name(id));
    g_autofree char *path = paths_share(name);
    return read_text(path, error);
}

char *reading_walkthrough(const Lab *lab, GError **error)
{
    if (lab->walkthrough) return read_text(lab->walkthrough, error);
    fail(error, "lab %s has no walkthrough; the comments in its stub say what to do", lab->id);
    return NULL;
}

static char *text_between(const char *text, const char *opening, const char *closing)
{
    const char *start = strstr(text, opening);
    start = start ? start + strlen(opening) : text;
    const char *end = strstr(start, closing);
    return end ? g_strndup(start, end - start) : g_strdup(start);
}

char *lesson_summary(const char *lesson)
{
    return text_between(lesson, ": ", "\n");
}

char *lesson_idea(const char *lesson)
{
    return g_strdelimit(text_between(lesson, "\n\n", "\n\n"), "\n", ' ');
}

// The user's own pager, as other programs run it, or else less.
static FILE *open_pager(void)
{
    if (!isatty(STDOUT_FILENO)) return NULL;
    const char *pager = g_getenv("PAGER");
    g_autofree char *less = g_find_program_in_path("less");
    if (pager ? !*pager : !less) return NULL;
    fflush(stdout);
    return popen("LESS=${LESS-'-RPs(space for more, q to leave)'} exec sh -c \"${PAGER-less}\"", "w");
}

bool reading_show(const char *markdown)
{
    ReportOptions options = report_options_for(stdout, false);
    Terminal terminal = terminal_new(&options);
    markdown_render(&terminal, markdown);
    g_autofree char *text = terminal_finish(&terminal);
    return reading_page(text);
}

bool reading_page(const char *text)
{
    FILE *pager = line_count(text) < terminal_height() ? NULL : open_pager();
    if (!pager) {
        fputs(text, stdout);
        return false;
    }
    sighandler_t before = signal(SIGPIPE, SIG_IGN); // the reader may leave before the end
    fputs(text, pager);
    pclose(pager);
    signal(SIGPIPE, before);
    return true;
}
