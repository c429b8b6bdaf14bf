#include "repair/edit.h"

#include <stdlib.h>

#define SLIP(constant, ...) const Slip constant = {__VA_ARGS__};
#include "repair/slips.def"
#undef SLIP

bool edit_is_at(const Edit *edit, Location at)
{
    return at.line && (location_same_line(edit->marks[0].at, at) || location_same_line(edit->marks[1].at, at));
}

bool edits_overlap(const Edit *a, const Edit *b)
{
    for (int i = 0; i < a->change_count; i++) {
        for (int j = 0; j < b->change_count; j++) {
            const Change *x = &a->changes[i], *y = &b->changes[j];
            if (x->offset < y->offset + y->length && y->offset < x->offset + x->length) return true;
            if (x->offset == y->offset && !x->length == !y->length && g_str_equal(x->text, y->text)) return true;
        }
    }
    return false;
}

bool plan_add(Plan *plan, const Edit *edit)
{
    if (plan->count == PLAN_MAX_EDITS) return false;
    for (int i = 0; i < plan->count; i++)
        if (edits_overlap(plan->edits[i], edit)) return false;
    plan->edits[plan->count++] = edit;
    return true;
}

// An insertion goes before a replacement at the same place.
static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    return a->offset != b->offset ? a->offset - b->offset : a->length - b->length;
}

static void append_on_same_lines(GString *out, const char *text, const Change *change)
{
    for (const char *c = change->text; *c; c++) g_string_append_c(out, *c == '\n' ? ' ' : *c);
    for (int i = 0; i < change->length; i++)
        if (text[change->offset + i] == '\n') g_string_append_c(out, '\n');
}

bool edit_move_before(Edit *edit, const Edit *earlier, const char *text)
{
    Edit made = *earlier;
    qsort(made.changes, (size_t)made.change_count, sizeof(Change), compare_changes);
    for (const Change *old = made.changes; old < made.changes + made.change_count; old++) {
        g_autoptr(GString) written = g_string_new(NULL);
        append_on_same_lines(written, text, old);
        for (Change *change = edit->changes; change < edit->changes + edit->change_count; change++) {
            if (change->offset >= old->offset + (int)written->len)
                change->offset += old->length - (int)written->len;
            else if (change->offset + change->length > old->offset)
                return false;
        }
    }
    return true;
}

// Drops a line that a deletion has left blank. Returns where to go on reading.
static int drop_blank_line(GString *out, const char *text, int next)
{
    size_t start = out->len, end = next + strspn(text + next, " \t");
    while (start && strchr(" \t", out->str[start - 1])) start--;
    if (text[end] != '\n' || (start && out->str[start - 1] != '\n')) return next;
    g_string_truncate(out, start);
    return end + 1;
}

char *plan_apply(const Plan *plan, const char *text, Layout layout)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (int i = 0; i < plan->count; i++)
        g_array_append_vals(changes, plan->edits[i]->changes, plan->edits[i]->change_count);
    g_array_sort(changes, compare_changes);

    GString *out = g_string_new(NULL);
    int next = 0;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        if (change->offset > next) g_string_append_len(out, text + next, change->offset - next);
        next = MAX(next, change->offset + change->length);
        if (layout == LAYOUT_TRIAL)
            append_on_same_lines(out, text, change);
        else if (*change->text)
            g_string_append(out, change->text);
        else
            next = drop_blank_line(out, text, next);
    }
    return g_string_free(g_string_append(out, text + next), FALSE);
}
