// NVTX lets a program tell a checking tool how it divides its allocations, and which accesses it means to make.
// The toolkit's header looks for a tool under one symbol; this is that tool. The layouts are those of nvToolsExtMem.h.
#include "guest/cudart/cudart.h"

enum { MEMORY_MODULE = 1, VIRTUAL_ADDRESSES = 1, SUBALLOCATOR = 1, ALL_RIGHTS = 7, RESET_RIGHTS = 8 };

typedef struct {
    size_t size;
    const void *start;
} Span;

typedef struct {
    uint32_t header[2], usage, type;
    size_t span_size;
    const Span *span;
} Heap;

typedef struct {
    size_t count, stride;
    const char *first;
} List;

typedef struct {
    uint32_t header, type;
    const void *heap;
    List spans;
    const void **handles;
} NewRegions;

typedef struct {
    uint32_t header, type;
    List items;
} Regions;

typedef struct {
    uint32_t header[2];
    const void *permissions;
    List items;
} Assignments;

typedef struct {
    uint32_t rights, reference_type;
    const void *region;
} Assignment;

typedef struct {
    uint16_t version, size, id, compatibility;
    size_t segment_count;
    struct {
        size_t id, slot_count;
        intptr_t *slots;
    } * segments;
} Module;

static const void *item(const List *list, size_t index)
{
    return list->first + index * list->stride;
}

static void annotate(Annotation annotation, const void *address, uint64_t value)
{
    Request request = cugrade_request(OP_ANNOTATE, "");
    request.as.values[0] = annotation;
    request.as.values[1] = (uintptr_t)address;
    request.as.values[2] = value;
    cugrade_note(&request, NULL);
}

// The handle of a heap or a region is its address.
static const void *register_heap(UNUSED void *domain, const Heap *heap)
{
    if (heap->type != VIRTUAL_ADDRESSES) return heap;
    if (heap->usage == SUBALLOCATOR) annotate(ANNOTATE_POOL, heap->span->start, heap->span->size);
    return heap->span->start;
}

static void unregister_heap(UNUSED void *domain, const void *heap)
{
    annotate(ANNOTATE_POOL_END, heap, 0);
}

static void reset_heap(UNUSED void *domain, const void *heap)
{
    annotate(heap ? ANNOTATE_POOL_RESET : ANNOTATE_UNSUPPORTED, heap, 0);
}

static void register_regions(UNUSED void *domain, const NewRegions *regions)
{
    for (size_t i = 0; regions->type == VIRTUAL_ADDRESSES && i < regions->spans.count; i++) {
        const Span *span = item(&regions->spans, i);
        annotate(ANNOTATE_REGION, span->start, span->size);
        if (regions->handles) regions->handles[i] = span->start;
    }
}

static void resize_regions(UNUSED void *domain, const Regions *regions)
{
    for (size_t i = 0; regions->type == VIRTUAL_ADDRESSES && i < regions->items.count; i++) {
        const Span *span = item(&regions->items, i);
        annotate(ANNOTATE_REGION, span->start, span->size);
    }
}

static void unregister_regions(UNUSED void *domain, const Regions *regions)
{
    for (size_t i = 0; i < regions->items.count; i++)
        annotate(ANNOTATE_REGION_END, *(const void *const *)item(&regions->items, i), 0);
}

// The one device's permissions are the process's, and both have the null handle.
static void assign_permissions(UNUSED void *domain, const Assignments *assignments)
{
    for (size_t i = 0; i < assignments->items.count; i++) {
        const Assignment *given = item(&assignments->items, i);
        annotate(ANNOTATE_DENIAL, given->region, given->rights & RESET_RIGHTS ? 0 : ~given->rights & ALL_RIGHTS);
    }
}

static const void *refuse(void)
{
    annotate(ANNOTATE_UNSUPPORTED, NULL, 0);
    return NULL;
}

// Slots that stay empty, such as the one that names a region, do nothing.
static int attach(Module *module)
{
    const intptr_t functions[] = {
        [0] = (intptr_t)register_heap,      [1] = (intptr_t)unregister_heap, [2] = (intptr_t)reset_heap,
        [3] = (intptr_t)register_regions,   [4] = (intptr_t)resize_regions,  [5] = (intptr_t)unregister_regions,
        [7] = (intptr_t)assign_permissions, [8] = (intptr_t)refuse,          [10] = (intptr_t)refuse,
    };
    if (module->id != MEMORY_MODULE) return false;
    for (size_t i = 0; i < sizeof functions / sizeof *functions && i < module->segments->slot_count; i++)
        module->segments->slots[i] = functions[i];
    return true;
}

extern int (*InitializeInjectionNvtxExtension_fnptr)(Module *module);
int (*InitializeInjectionNvtxExtension_fnptr)(Module *module) = attach;
