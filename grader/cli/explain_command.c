#include "base/error.h"
#include "cli/command.h"
#include "cli/options.h"
#include "learn/reading.h"

static const Usage usage = {
    .arguments = "[ID|LAB]",
    .summary = "Shows the lesson on a finding's id, or a lab's walkthrough. With neither, lists the ids.",
    .examples = "  cugrade explain missing-sync\n"
                "  cugrade explain 4\n",
    .most = 1,
};

static char *lesson_index(GError **error)
{
    g_autoptr(GString) index = g_string_new("# Findings\n\nRun `cugrade explain ID` for the lesson on any of these, or "
                                            "`cugrade explain 1` for the first lab's walkthrough.\n\n");
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) {
        g_autofree char *lesson = reading_lesson(id, error);
        if (!lesson) return NULL;
        g_autofree char *summary = lesson_summary(lesson);
        g_string_append_printf(index, "- **%s**: %s\n", finding_id_name(id), summary);
    }
    return g_strdup(index->str);
}

// People paste what the report shows, as in "error[missing-sync]:".
static char *bare_id(const char *typed)
{
    const char *start = strchr(typed, '[') ? strchr(typed, '[') + 1 : typed;
    return g_strdelimit(g_ascii_strdown(start, strcspn(start, "]")), "_ ", '-');
}

static bool shares_word(const char *id, const char *typed)
{
    g_auto(GStrv) words = g_strsplit(typed, "-", 0);
    for (char **word = words; *word; word++)
        if (strlen(*word) > 2 && strstr(id, *word)) return true;
    return false;
}

static void refuse(const char *typed, const char *name, GError **error)
{
    g_autoptr(GString) similar = g_string_new(NULL);
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++)
        if (shares_word(finding_id_name(id), name))
            g_string_append_printf(similar, "%s%s", similar->len ? ", " : " (similar: ", finding_id_name(id));
    fail(error, "'%s' is neither a finding's id nor a lab%s%s; `cugrade explain` lists the ids", typed, similar->str,
         similar->len ? ")" : "");
}

static char *find_reading(const char *typed, GError **error)
{
    g_autofree char *name = bare_id(typed);
    FindingId id;
    if (finding_id_parse(name, &id)) return reading_lesson(id, error);

    bool meant_a_lab = g_ascii_isdigit(*typed) || g_file_test(typed, G_FILE_TEST_IS_DIR);
    g_autoptr(Lab) lab = lab_find(typed, meant_a_lab ? error : NULL);
    if (lab) return reading_walkthrough(lab, error);
    if (!meant_a_lab) refuse(typed, name, error);
    return NULL;
}

static int run_explain(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    if (!options_parse(&options, &usage, argc, argv, error)) return EXIT_USAGE;
    g_autofree char *markdown =
        options.argument_count ? find_reading(options.arguments[0], error) : lesson_index(error);
    if (!markdown) return EXIT_USAGE;
    reading_show(markdown);
    return 0;
}

const Command explain_command = {"explain", "Show the lesson on a finding, or a lab's walkthrough", run_explain};
