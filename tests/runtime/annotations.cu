// Makes a region of 8 ints in a pool, does to it what the argument names, and then uses it. See annotations_test.c.
#include <nvtx3/nvToolsExtMem.h>
#include <string>

__global__ void bump(int *cells)
{
    cells[threadIdx.x] = cells[threadIdx.x] + 1;
}

template <class Batch> Batch batch()
{
    return {NVTX_EXT_COMPATID_MEM, sizeof(Batch)};
}

void resize(const void *start, size_t size)
{
    nvtxMemVirtualRangeDesc_t range = {size, start};
    auto resized = batch<nvtxMemRegionsResizeBatch_t>();
    resized.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    resized.regionDescCount = 1;
    resized.regionDescElementSize = sizeof range;
    resized.regionDescElements = &range;
    nvtxMemRegionsResize(nullptr, &resized);
}

void give_back(nvtxMemRegionHandle_t handle)
{
    nvtxMemRegionRef_t region;
    region.handle = handle;
    auto returned = batch<nvtxMemRegionsUnregisterBatch_t>();
    returned.refType = NVTX_MEM_REGION_REF_TYPE_HANDLE;
    returned.refCount = 1;
    returned.refElementSize = sizeof region;
    returned.refElements = &region;
    nvtxMemRegionsUnregister(nullptr, &returned);
}

void permit(const void *start, uint32_t flags)
{
    nvtxMemPermissionsAssignRegionDesc_t rights = {flags, NVTX_MEM_REGION_REF_TYPE_POINTER, {start}};
    auto assigned = batch<nvtxMemPermissionsAssignBatch_t>();
    assigned.regionCount = 1;
    assigned.regionElementSize = sizeof rights;
    assigned.regionElements = &rights;
    nvtxMemPermissionsAssign(nullptr, &assigned);
}

int main(int, char **argv)
{
    std::string scenario = argv[1];
    int *pool;
    cudaMalloc(&pool, 256);
    cudaMemset(pool, 0, 256);
    int *cells = pool + 16;
    nvtxMemVirtualRangeDesc_t whole = {256, pool}, part = {8 * sizeof(int), cells};

    auto described = batch<nvtxMemHeapDesc_t>();
    described.usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR;
    described.type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    described.typeSpecificDescSize = sizeof whole;
    described.typeSpecificDesc = &whole;
    nvtxMemHeapHandle_t heap = nvtxMemHeapRegister(nullptr, &described);

    nvtxMemRegionHandle_t region;
    auto made = batch<nvtxMemRegionsRegisterBatch_t>();
    made.regionType = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    made.heap = heap;
    made.regionCount = 1;
    made.regionDescElementSize = sizeof part;
    made.regionDescElements = &part;
    made.regionHandleElementsOut = &region;
    nvtxMemRegionsRegister(nullptr, &made);

    if (scenario == "grown") resize(cells, 9 * sizeof(int));
    if (scenario == "shrunk") resize(cells, 7 * sizeof(int));
    if (scenario == "returned") give_back(region);
    if (scenario == "reset") nvtxMemHeapReset(nullptr, heap);
    if (scenario == "dissolved") nvtxMemHeapUnregister(nullptr, heap);
    if (scenario == "read-only" || scenario == "allowed-again") permit(cells, NVTX_MEM_PERMISSIONS_REGION_FLAGS_READ);
    if (scenario == "allowed-again") permit(cells, NVTX_MEM_PERMISSIONS_REGION_FLAGS_RESET);
    if (scenario == "own-permissions") nvtxMemPermissionsCreate(nullptr, 0);
    bump<<<1, scenario == "grown" || scenario == "dissolved" ? 9 : 8>>>(cells);
    return cudaGetLastError() != cudaSuccess || cudaFree(pool) != cudaSuccess;
}
