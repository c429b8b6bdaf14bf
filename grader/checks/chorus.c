#include "checks/chorus.h"

enum { CELL_LIMIT = 1 << 14 };

struct Chorus {
    uint64_t barrier_clock;
    GHashTable *writers; // cell -> LaneMask *
};

// Its offset and size; 0 if the lanes' addresses differ.
static void *cell_of(const Access *access)
{
    uint32_t offset = access->offsets[mask_first(access->mask)];
    FOR_EACH_LANE (lane, access->mask)
        if (access->offsets[lane] != offset) return NULL;
    return GSIZE_TO_POINTER((size_t)offset << 8 | access->size);
}

void chorus_add(Chorus **chorus, const Moment *now, const Access *write)
{
    void *cell = cell_of(write);
    if (!cell) return;
    if (!*chorus) {
        *chorus = g_new0(Chorus, 1);
        (*chorus)->writers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    GHashTable *writers = (*chorus)->writers;
    if ((*chorus)->barrier_clock != now->barrier_clock) g_hash_table_remove_all(writers);
    (*chorus)->barrier_clock = now->barrier_clock;
    if (g_hash_table_size(writers) < CELL_LIMIT)
        g_hash_table_insert(writers, cell, g_memdup2(write->mask, sizeof(LaneMask)));
}

bool chorus_covers(const Chorus *chorus, const Moment *now, const Access *read)
{
    const LaneMask *writers =
        chorus->barrier_clock == now->barrier_clock ? g_hash_table_lookup(chorus->writers, cell_of(read)) : NULL;
    if (!writers) return false;
    LaneMask others = *read->mask;
    mask_subtract(&others, writers);
    return mask_is_empty(&others);
}

void chorus_free(Chorus *chorus)
{
    g_hash_table_unref(chorus->writers);
    g_free(chorus);
}
