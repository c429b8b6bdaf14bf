#include "repair/reconcile.h"

#include "repair/propose.h"

// The others come straight from what the runtime saw, and name their mistake whatever the cure.
static bool may_be_symptom(FindingId id)
{
    static const FindingId ids[] = {FINDING_INDEX_FORMULA, FINDING_GRID_TOO_SMALL,     FINDING_BOUNDS_GUARD,
                                    FINDING_OUT_OF_BOUNDS, FINDING_MISALIGNED,         FINDING_MISSING_SYNC,
                                    FINDING_GLOBAL_RACE,   FINDING_UNINITIALIZED_READ, FINDING_TIMEOUT,
                                    FINDING_CRASH,         FINDING_WRONG_RESULT,       FINDING_MISSING_COPY,
                                    FINDING_COPY_SIZE};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        if (id == ids[i]) return true;
    return false;
}

static bool is_at(const Edit *edit, Location at)
{
    return location_same_line(edit->marks[0].at, at) || location_same_line(edit->marks[1].at, at);
}

static bool has_label_at(const Finding *finding, const Edit *edit)
{
    for (guint i = 0; i < finding->labels->len; i++)
        if (is_at(edit, g_array_index(finding->labels, Label, i).at)) return true;
    return false;
}

static int affinity(const Finding *finding, const Edit *edit)
{
    return 4 * (finding->at.line && is_at(edit, finding->at)) + 2 * has_label_at(finding, edit) +
           3 * (finding->id == edit->id);
}

// An added statement has no line of its own that is wrong; the finding knows better where to point.
static bool only_adds(const Edit *edit)
{
    return edit->id == FINDING_MISSING_SYNC || edit->id == FINDING_MISSING_COPY ||
           edit->id == FINDING_UNINITIALIZED_READ || (edit->id == FINDING_BOUNDS_GUARD && edit->changes[0].length == 0);
}

static bool says_the_same(const Finding *finding, const Edit *edit)
{
    if (!may_be_symptom(finding->id)) return true;
    bool same_id = edit->id == finding->id || edit->id == FINDING_ANY;
    return same_id && (is_at(edit, finding->at) || only_adds(edit));
}

static Finding *finding_for(const Edit *edit, const Finding *symptom)
{
    FindingId id = edit->id != FINDING_ANY ? edit->id : symptom ? symptom->id : FINDING_WRONG_RESULT;
    // A symptom's own guess at the cause has just been disproved.
    if (edit->id == FINDING_ANY && symptom &&
        (id == FINDING_GRID_TOO_SMALL || id == FINDING_MISSING_SYNC || id == FINDING_MISSING_COPY))
        id = FINDING_WRONG_RESULT;
    Finding *finding = finding_new(id, SEVERITY_ERROR, edit->marks[0].at, "this line %s", edit->slip->claim);
    finding_label(finding, edit->marks[0].at, edit->marks[0].length, "the mistake is here");
    if (edit->marks[1].at.line)
        finding_label(finding, edit->marks[1].at, edit->marks[1].length, "and the same one here");
    finding_help(finding, "%s", edit->slip->help);
    return finding;
}

static bool states_a_fact(const Finding *finding)
{
    return finding->id != FINDING_INDEX_FORMULA && finding->id != FINDING_GRID_TOO_SMALL &&
           finding->id != FINDING_BOUNDS_GUARD && finding->id != FINDING_MISSING_COPY;
}

static void absorb(GPtrArray *findings, Finding *cause, Finding *symptom)
{
    if (states_a_fact(symptom))
        finding_note(cause, "as a result, %s (line %d)", symptom->message, symptom->at.line);
    else
        finding_note(cause, "it shows on line %d", symptom->at.line);
    g_ptr_array_remove(findings, symptom);
}

static Finding *take_closest(GPtrArray *unclaimed, const Edit *edit, bool needs_affinity)
{
    guint best = 0;
    for (guint i = 1; i < unclaimed->len; i++)
        if (affinity(unclaimed->pdata[i], edit) > affinity(unclaimed->pdata[best], edit)) best = i;
    if (!unclaimed->len || (needs_affinity && !affinity(unclaimed->pdata[best], edit))) return NULL;
    return g_ptr_array_remove_index(unclaimed, best);
}

Finding *reconcile_findings(GPtrArray *findings, const GPtrArray *cured, const Plan *plan)
{
    g_autoptr(GPtrArray) unclaimed = g_ptr_array_new();
    g_ptr_array_extend(unclaimed, (GPtrArray *)cured, NULL, NULL);
    Finding *claimed[PLAN_MAX_EDITS] = {0}, *first = NULL;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < plan->count; i++)
            if (!claimed[i]) claimed[i] = take_closest(unclaimed, plan->edits[i], pass == 0);

    for (int i = 0; i < plan->count; i++) {
        const Edit *edit = plan->edits[i];
        Finding *finding = claimed[i];
        bool repeats_first =
            i && !finding && (edit->slip == plan->edits[0]->slip || edit->id == first->id || is_at(edit, first->at));
        if (repeats_first || (finding && says_the_same(finding, edit))) {
            finding = finding ?: first;
            if (!only_adds(edit) && !is_at(edit, finding->at) && !has_label_at(finding, edit))
                finding_label(finding, edit->marks[0].at, edit->marks[0].length, "this line %s", edit->slip->claim);
        } else {
            g_ptr_array_insert(findings, 0, finding = finding_for(edit, claimed[i]));
            if (claimed[i]) absorb(findings, finding, claimed[i]);
        }
        if (!first || finding->id < first->id) first = finding;
    }
    for (guint i = 0; i < unclaimed->len; i++) absorb(findings, first, unclaimed->pdata[i]);
    findings_sort(findings);
    return first;
}
