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

static bool has_label_at(const Finding *finding, const Edit *edit)
{
    for (guint i = 0; i < finding->labels->len; i++)
        if (edit_is_at(edit, g_array_index(finding->labels, Label, i).at)) return true;
    return false;
}

static int affinity(const Finding *finding, const Edit *edit)
{
    return 4 * edit_is_at(edit, finding->at) + 2 * has_label_at(finding, edit) + 3 * (finding->id == edit->id);
}

// An added statement has no line of its own that is wrong; the finding knows better where to point.
static bool only_adds(const Edit *edit)
{
    return edit->id == FINDING_MISSING_SYNC || edit->id == FINDING_MISSING_COPY || edit->id == FINDING_MISSING_RETURN ||
           edit->id == FINDING_UNINITIALIZED_READ || (edit->id == FINDING_BOUNDS_GUARD && edit->changes[0].length == 0);
}

// As opposed to a guess at a cause.
static bool states_a_fact(const Finding *finding)
{
    return finding->id != FINDING_INDEX_FORMULA && finding->id != FINDING_GRID_TOO_SMALL &&
           finding->id != FINDING_BOUNDS_GUARD && finding->id != FINDING_MISSING_COPY;
}

static bool says_the_same(const Finding *finding, const Edit *edit)
{
    if (edit->is_evident)
        return finding->id == FINDING_LAUNCH_INVALID ||
               (finding->id == FINDING_GRID_TOO_SMALL && edit_is_at(edit, finding->at) && edit->id == finding->id);
    // Streams whose pieces overlap look as if they lacked a wait.
    if (!may_be_symptom(finding->id))
        return finding->id != FINDING_MISSING_HOST_SYNC || edit->id != FINDING_INDEX_FORMULA;
    if (edit->id == FINDING_ANY && states_a_fact(finding) && finding->id != FINDING_WRONG_RESULT) return true;
    // Another number in a launch's shape that ends an overrun does not show that there were too few threads.
    if (edit->slip == &SLIP_WRONG_NUMBER && edit->id == FINDING_GRID_TOO_SMALL && finding->id == FINDING_OUT_OF_BOUNDS)
        return true;
    bool same_id = edit->id == finding->id || edit->id == FINDING_ANY;
    return same_id && (edit_is_at(edit, finding->at) || has_label_at(finding, edit) || only_adds(edit));
}

static void point_at_edit(Finding *finding, const Edit *edit)
{
    // Another size can put an access back in line by luck.
    if (only_adds(edit) || edit_is_at(edit, finding->at) || finding->id == FINDING_MISALIGNED) return;
    if (!has_label_at(finding, edit))
        finding_label(finding, edit->marks[0].at, edit->marks[0].length, "this line %s", edit->slip->claim);
    if (may_be_symptom(finding->id) || finding->id == FINDING_HOST_POINTER) finding->at = edit->marks[0].at;
}

static Finding *finding_for(const Edit *edit, const Finding *symptom)
{
    bool keeps_id =
        symptom && (edit->is_evident || symptom->id == FINDING_INDEX_FORMULA || symptom->id == FINDING_BOUNDS_GUARD);
    FindingId id = edit->id != FINDING_ANY ? edit->id : keeps_id ? symptom->id : FINDING_WRONG_RESULT;
    bool is_size =
        edit->slip == &SLIP_SHORT_SIZE || edit->slip == &SLIP_WRONG_BYTES || edit->slip == &SLIP_WRONG_ELEMENT;
    // A loop that misses a round has a sound index.
    if (edit->id == FINDING_ANY && edit->slip == &SLIP_WRONG_BOUND && id == FINDING_INDEX_FORMULA)
        id = FINDING_WRONG_RESULT;
    if (edit->id == FINDING_ANY && is_size) id = keeps_id ? FINDING_OUT_OF_BOUNDS : FINDING_COPY_SIZE;
    Finding *finding = finding_new(id, SEVERITY_ERROR, edit->marks[0].at, "%s %s", edit->subject, edit->slip->claim);
    finding_label(finding, edit->marks[0].at, edit->marks[0].length, "the mistake is here");
    if (edit->marks[1].at.line)
        finding_label(finding, edit->marks[1].at, edit->marks[1].length, "and the same one here");
    finding_help(finding, "%s", edit->slip->help);
    return finding;
}

static bool has_note(const Finding *finding, const char *text)
{
    return g_ptr_array_find_with_equal_func(finding->notes, text, g_str_equal, NULL);
}

static void absorb(GPtrArray *findings, Finding *cause, Finding *symptom, bool keeps_notes)
{
    if (!states_a_fact(symptom)) {
        if (!location_same_line(symptom->at, cause->at)) finding_label(cause, symptom->at, 0, "it shows here");
    } else {
        finding_note(cause, "as a result, %s", symptom->message);
        for (guint i = 0; i < symptom->labels->len; i++) {
            const Label *label = &g_array_index(symptom->labels, Label, i);
            if (label->text && !location_same_line(label->at, cause->at))
                finding_label(cause, label->at, label->length, "%s", label->text);
        }
    }
    // Notes are facts, but those on a guard or a grid argue for a guess that was wrong, apart from what was seen.
    bool argues = symptom->id == FINDING_BOUNDS_GUARD || symptom->id == FINDING_GRID_TOO_SMALL;
    for (guint i = 0; keeps_notes && i < symptom->notes->len; i++) {
        const char *note = symptom->notes->pdata[i];
        if (!has_note(cause, note) &&
            (!argues || g_str_has_prefix(note, "as a result") || g_str_has_prefix(note, "seen ")))
            finding_note(cause, "%s", note);
    }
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

static Finding *replace(GPtrArray *findings, const Edit *edit, Finding *symptom)
{
    Finding *finding = finding_for(edit, symptom);
    g_ptr_array_insert(findings, 0, finding);
    if (symptom) absorb(findings, finding, symptom, true);
    return finding;
}

// One edit that cures everything shows that there was one mistake, and where.
static Finding *reconcile_single(GPtrArray *findings, GPtrArray *unclaimed, const Edit *edit)
{
    Finding *finding = take_closest(unclaimed, edit, false);
    if (says_the_same(finding, edit))
        point_at_edit(finding, edit);
    else
        finding = replace(findings, edit, finding);
    for (guint i = 0; i < unclaimed->len; i++) absorb(findings, finding, unclaimed->pdata[i], false);
    return finding;
}

// Two edits may be a roundabout cure for one mistake, so they overrule no finding. The second is a mistake of its own
// only where the first cures a finding as it stands, and the second is elsewhere and of another kind.
static void reconcile_pair(GPtrArray *findings, GPtrArray *unclaimed, const Plan *plan)
{
    Finding *claimed[2];
    for (int i = 0; i < 2; i++) claimed[i] = take_closest(unclaimed, plan->edits[i], true);
    for (int i = 0; i < 2; i++) {
        const Edit *cure = plan->edits[i], *other = plan->edits[!i];
        if (!claimed[i] || claimed[!i] || !says_the_same(claimed[i], cure)) continue;
        bool is_exact = claimed[i]->id == cure->id || !may_be_symptom(claimed[i]->id);
        if (other->slip == cure->slip && !only_adds(other) && !has_label_at(claimed[i], other))
            finding_label(claimed[i], other->marks[0].at, other->marks[0].length, "this line also %s",
                          other->slip->claim);
        else if (is_exact && other->slip != cure->slip && other->id != FINDING_ANY &&
                 !edit_is_at(other, cure->marks[0].at) && !has_label_at(claimed[i], other))
            g_ptr_array_add(findings, finding_for(other, NULL));
    }
}

Finding *reconcile_findings(GPtrArray *findings, const GPtrArray *cured, const Plan *plan)
{
    g_autoptr(GPtrArray) unclaimed = g_ptr_array_new();
    g_ptr_array_extend(unclaimed, (GPtrArray *)cured, NULL, NULL);
    Finding *first = cured->pdata[0];
    if (plan->count == 1)
        first = reconcile_single(findings, unclaimed, plan->edits[0]);
    else
        reconcile_pair(findings, unclaimed, plan);
    findings_sort(findings);
    return first;
}
