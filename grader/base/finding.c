#include "base/finding.h"

#include "base/formatted.h"

static const char *const id_names[] = {
#define FINDING(constant, id) id,
#include "base/findings.def"
#undef FINDING
};

const char *finding_id_name(FindingId id)
{
    return id_names[id];
}

bool finding_id_parse(const char *name, FindingId *id)
{
    for (*id = 0; *id < FINDING_ID_COUNT; ++*id)
        if (g_str_equal(name, id_names[*id])) return true;
    return false;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}

static void clear_label(void *label)
{
    g_free(((Label *)label)->text);
}

static void clear_fix(void *data)
{
    Fix *fix = data;
    g_free(fix->patch);
    g_free(fix->summary);
}

Finding *finding_new(FindingId id, Severity severity, Location at, const char *format, ...)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.id = id,
                         .severity = severity,
                         .message = FORMATTED(format),
                         .at = at,
                         .labels = g_array_new(FALSE, FALSE, sizeof(Label)),
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .fixes = g_array_new(FALSE, FALSE, sizeof(Fix))};
    g_array_set_clear_func(finding->labels, clear_label);
    g_array_set_clear_func(finding->fixes, clear_fix);
    return finding;
}

void finding_free(Finding *finding)
{
    g_free(finding->message);
    g_array_unref(finding->labels);
    g_ptr_array_unref(finding->notes);
    g_free(finding->help);
    g_array_unref(finding->fixes);
    g_free(finding);
}

void finding_label(Finding *finding, Location at, int length, const char *format, ...)
{
    Label label = {at, length, format ? FORMATTED(format) : NULL};
    g_array_append_val(finding->labels, label);
}

void finding_note(Finding *finding, const char *format, ...)
{
    g_ptr_array_add(finding->notes, FORMATTED(format));
}

void finding_help(Finding *finding, const char *format, ...)
{
    g_autofree char *replaced = finding->help;
    finding->help = FORMATTED(format);
}

void finding_add_fix(Finding *finding, const char *patch, const char *summary)
{
    Fix fix = {g_strdup(patch), g_strdup(summary)};
    g_array_append_val(finding->fixes, fix);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
    return a->severity != b->severity ? (int)a->severity - (int)b->severity : (int)a->id - (int)b->id;
}

void findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, compare_findings);
}

bool findings_have_error(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (((Finding *)findings->pdata[i])->severity == SEVERITY_ERROR) return true;
    return false;
}

Finding *findings_find(const GPtrArray *findings, FindingId id)
{
    for (guint i = 0; i < findings->len; i++)
        if (((Finding *)findings->pdata[i])->id == id) return findings->pdata[i];
    return NULL;
}
