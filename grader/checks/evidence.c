#include "checks/evidence.h"

// Past this many different items, a kind that is already in the log gets no more.
enum { ITEM_LIMIT = 512 };

EvidenceLog *evidence_log_new(void)
{
    EvidenceLog *log = g_new(EvidenceLog, 1);
    *log = (EvidenceLog){g_array_new(FALSE, FALSE, sizeof(Evidence)), g_string_chunk_new(256)};
    return log;
}

void evidence_log_free(EvidenceLog *log)
{
    g_array_unref(log->items);
    g_string_chunk_free(log->texts);
    g_free(log);
}

static bool is_repeat(const Evidence *a, const Evidence *b)
{
    return a->kind == b->kind && location_equal(a->site.at, b->site.at) && location_equal(a->other.at, b->other.at) &&
           a->site.access == b->site.access && a->other.access == b->other.access &&
           (a->object.id == b->object.id || (a->object.space == PTX_LOCAL && b->object.space == PTX_LOCAL)) &&
           location_equal(a->origin.at, b->origin.at) && g_strcmp0(a->text, b->text) == 0;
}

static bool is_between_blocks(const Evidence *evidence)
{
    return evidence->kind == EVIDENCE_RACE && memcmp(&evidence->site.block, &evidence->other.block, sizeof(Dim3)) != 0;
}

void evidence_add(EvidenceLog *log, const Evidence *evidence)
{
    for (guint i = 0; i < log->items->len; i++) {
        Evidence *known = &g_array_index(log->items, Evidence, i);
        if (!is_repeat(known, evidence)) continue;
        // No barrier can cure a race between blocks, so that is the example to keep.
        if (is_between_blocks(evidence) && !is_between_blocks(known)) {
            known->launch = evidence->launch;
            known->site = evidence->site;
            known->other = evidence->other;
            known->offset = evidence->offset;
        }
        known->count += MAX(evidence->count, 1);
        known->lowest = MIN(known->lowest, evidence->lowest);
        known->highest = MAX(known->highest, evidence->highest);
        return;
    }
    if (log->items->len >= ITEM_LIMIT && evidence_find(log, evidence->kind)) return;
    Evidence item = *evidence;
    item.count = MAX(item.count, 1);
    if (item.text) item.text = g_string_chunk_insert(log->texts, item.text);
    g_array_append_val(log->items, item);
}

const Evidence *evidence_find(const EvidenceLog *log, EvidenceKind kind)
{
    for (guint i = 0; i < log->items->len; i++)
        if (g_array_index(log->items, Evidence, i).kind == kind) return &g_array_index(log->items, Evidence, i);
    return NULL;
}
