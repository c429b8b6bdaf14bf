// A program's own pools, regions and permissions, which become restrictions on the bytes of an allocation.
#include "device/device.h"

// The pool or the region that begins at an offset. Without one, the range is empty.
static Range declared_at(GHashTable *sizes, uint64_t offset)
{
    return (Range){offset, offset + GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, GSIZE_TO_POINTER(offset)))};
}

static Range declare(GHashTable *sizes, const Allocation *allocation, uint64_t offset, uint64_t size)
{
    g_hash_table_insert(sizes, GSIZE_TO_POINTER(offset),
                        GSIZE_TO_POINTER(MIN(size, allocation->object->info.size - offset)));
    return declared_at(sizes, offset);
}

static Range withdraw(GHashTable *sizes, uint64_t offset)
{
    Range range = declared_at(sizes, offset);
    g_hash_table_remove(sizes, GSIZE_TO_POINTER(offset));
    return range;
}

static void change(Device *device, MemoryObject *object, Range range, uint8_t cleared, uint8_t set)
{
    if (!device_spend(device, range.end - range.start)) return;
    for (uint64_t i = range.start; i < range.end; i++)
        object->restrictions[i] = (object->restrictions[i] & ~cleared) | set;
}

static gboolean begins_within(void *offset, G_GNUC_UNUSED void *size, void *range)
{
    return GPOINTER_TO_SIZE(offset) >= ((Range *)range)->start && GPOINTER_TO_SIZE(offset) < ((Range *)range)->end;
}

static void end_regions(Device *device, const Allocation *allocation, Range pool, uint8_t cleared)
{
    if (!device_spend(device, (uint64_t)g_hash_table_size(allocation->regions) * 64)) return;
    g_hash_table_foreach_remove(allocation->regions, begins_within, &pool);
    change(device, allocation->object, pool, cleared, 0);
}

static void apply(Device *device, Allocation *allocation, Annotation annotation, uint64_t offset, uint64_t value)
{
    MemoryObject *object = allocation->object;
    switch (annotation) {
    case ANNOTATE_POOL:
        change(device, object, declare(allocation->pools, allocation, offset, value), UINT8_MAX, RESTRICT_TO_REGIONS);
        break;
    case ANNOTATE_POOL_RESET:
        end_regions(device, allocation, declared_at(allocation->pools, offset), RESTRICT_IN_REGION | RESTRICT_DENIALS);
        break;
    case ANNOTATE_POOL_END: end_regions(device, allocation, withdraw(allocation->pools, offset), UINT8_MAX); break;
    case ANNOTATE_REGION:
        change(device, object, declared_at(allocation->regions, offset), RESTRICT_IN_REGION | RESTRICT_WAS_IN_REGION,
               0);
        change(device, object, declare(allocation->regions, allocation, offset, value), 0,
               RESTRICT_IN_REGION | RESTRICT_WAS_IN_REGION);
        break;
    case ANNOTATE_REGION_END:
        change(device, object, withdraw(allocation->regions, offset), RESTRICT_IN_REGION | RESTRICT_DENIALS, 0);
        break;
    default: {
        Range region = declared_at(allocation->regions, offset);
        if (!offset && !region.end) region.end = object->info.size;
        change(device, object, region, RESTRICT_DENIALS, value & RESTRICT_DENIALS);
    }
    }
}

// What it says about the host's own memory is not checked.
cudaError_t serve_annotate(Device *device)
{
    const uint64_t *values = device->request.as.values;
    if (values[0] >= ANNOTATE_UNSUPPORTED) {
        device_report(device,
                      (Evidence){.kind = EVIDENCE_UNSUPPORTED, .text = "this use of NVTX's memory permissions"});
        device_stop(device);
        return cudaSuccess;
    }
    Allocation *allocation = allocation_at(device, values[1]);
    uint64_t offset = allocation ? allocation_offset(allocation, values[1]) : 0;
    if (!allocation || allocation->object->freed || offset >= allocation->object->info.size) return cudaSuccess;
    if (!allocation->pools) {
        allocation->pools = g_hash_table_new(NULL, NULL);
        allocation->regions = g_hash_table_new(NULL, NULL);
        memory_keep_restrictions(device->memory, allocation->object);
    }
    apply(device, allocation, values[0], offset, values[2]);
    return cudaSuccess;
}
