// Every form of allocation and copy, and the mistakes that a GPU lets pass.
#include "scenario.h"

SCENARIO(round_trip)
{
    enum { COUNT = 100000 };
    DeviceArray<int> a(COUNT), b(COUNT), c(COUNT);
    int *h = (int *)malloc(COUNT * sizeof *h), *h2 = new int[COUNT];
    for (int i = 0; i < COUNT; i++) h[i] = i;
    OK(cudaMemcpy(a, h, COUNT * sizeof *h, cudaMemcpyHostToDevice));
    add_one<<<COUNT / 100, 100>>>(b, a);
    OK(cudaMemcpy(c, b, COUNT * sizeof *h, cudaMemcpyDeviceToDevice));
    OK(cudaMemset(c, 0, sizeof *h));
    OK(cudaMemcpy(h, c, COUNT * sizeof *h, cudaMemcpyDefault));
    OK(cudaMemcpy(h2, h, COUNT * sizeof *h, cudaMemcpyHostToHost));
    for (int i = 0; i < COUNT; i++) EXPECT(h2[i], i ? i + 1 : 0);
}

SCENARIO(pitched_rows)
{
    int h[3][5], back[3][4] = {}, *d;
    size_t pitch;
    for (int i = 0; i < 15; i++) h[i / 5][i % 5] = i;
    OK(cudaMallocPitch(&d, &pitch, 4 * sizeof(int), 3));
    EXPECT(pitch, 512);
    OK(cudaMemcpy2D(d, pitch, h, sizeof h[0], 4 * sizeof(int), 3, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(d, pitch, 0, sizeof(int), 2));
    OK(cudaMemcpy2D(back, sizeof back[0], d, pitch, sizeof back[0], 3, cudaMemcpyDeviceToHost));
    EXPECT(back[1][0], 0);
    EXPECT(back[2][0], 10);
    EXPECT(back[2][3], 13);
    EXPECT(cudaMemcpy2D(d, pitch, h, 5, 16, 3, cudaMemcpyHostToDevice), 12); // evidence: BAD_PITCH amount=16 limit=5
    OK(cudaMemcpy2D(back, pitch, d, pitch, 16, 3, cudaMemcpyDeviceToHost));  // evidence: HOST_OVERRUN text=back
    cudaGetLastError();
    OK(cudaFree(d));
}

SCENARIO(slices)
{
    int h[2][3][4], back[2][3][4];
    for (int i = 0; i < 24; i++) h[i / 12][i / 4 % 3][i % 4] = i;
    cudaExtent extent = make_cudaExtent(4 * sizeof(int), 3, 2);
    cudaPitchedPtr d;
    OK(cudaMalloc3D(&d, extent));
    OK(cudaMemset3D(d, 0, extent));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(h, sizeof h[0][0], 4, 3);
    copy.dstPtr = d;
    copy.extent = extent;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    copy.srcPtr = d;
    copy.dstPtr = make_cudaPitchedPtr(back, sizeof back[0][0], 4, 3);
    copy.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&copy));
    EXPECT(memcmp(h, back, sizeof h), 0);
    OK(cudaFree(d.ptr));
}

__constant__ int weights[4];
__device__ int total = 100;
__managed__ int visits = 7;

__global__ void add_weights()
{
    for (int i = 0; i < 4; i++) total += weights[i];
    visits++;
}

SCENARIO(symbols)
{
    int h[4] = {1, 2, 3, 4}, sum = 0;
    size_t size;
    void *address;
    EXPECT(visits, 7);
    visits += 10;
    OK(cudaMemcpyToSymbol(weights, h, sizeof h));
    OK(cudaMemcpyToSymbol(weights, h + 3, sizeof *h, sizeof *h));
    add_weights<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
    EXPECT(sum, 112);
    EXPECT(visits, 18);
    OK(cudaGetSymbolSize(&size, weights));
    EXPECT(size, sizeof h);
    OK(cudaGetSymbolAddress(&address, weights));
    OK(cudaMemcpy(&sum, address, sizeof sum, cudaMemcpyDeviceToHost));
    EXPECT(sum, 1);
    EXPECT(cudaMemcpyToSymbol(h, h, sizeof h), 13);         // evidence: HOST_POINTER_CALL
    EXPECT(cudaMemcpyToSymbol(weights, h, sizeof h, 4), 1); // evidence: DEVICE_OVERRUN
    EXPECT(cudaMemcpyToSymbol(weights, h, 4, 0, cudaMemcpyDeviceToHost), 21); // evidence: COPY_DIRECTION
    cudaGetLastError();
}

SCENARIO(occupancy_with_shared_memory)
{
    int blocks, threads;
    size_t bytes;
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, fill, 0, 1000));
    EXPECT(threads, 512);
    OK(cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, fill, [](int size) { return size * 128; }));
    EXPECT(threads, 256);
    EXPECT(blocks, 32);
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, fill, 4, 256));
    EXPECT(bytes, 16384);
}

SCENARIO(hints_are_remembered)
{
    DeviceArray<int> d(1024);
    cudaStream_t first, second;
    cudaStreamAttrValue set = {}, got;
    OK(cudaInitDevice(0, 0, 0));
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreate(&second));
    set.accessPolicyWindow = {d, 4096, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    OK(cudaStreamSetAttribute(first, cudaStreamAttributeAccessPolicyWindow, &set));
    OK(cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, &got));
    EXPECT(got.accessPolicyWindow.num_bytes, 0);
    OK(cudaStreamCopyAttributes(second, first));
    OK(cudaStreamGetAttribute(second, cudaStreamAttributeAccessPolicyWindow, &got));
    EXPECT(got.accessPolicyWindow.num_bytes, 4096);
    OK(cudaCtxResetPersistingL2Cache());

    unsigned long long first_id, second_id;
    OK(cudaStreamGetId(first, &first_id));
    OK(cudaStreamGetId(second, &second_id));
    EXPECT(first_id != second_id, true);
    OK(cudaStreamDestroy(first));
    OK(cudaStreamDestroy(second));

    cudaMemPool_t pool;
    unsigned long long threshold = -1;
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));

    int *pinned;
    unsigned flags;
    OK(cudaHostAlloc(&pinned, 4, cudaHostAllocPortable));
    OK(cudaHostGetFlags(&flags, pinned));
    EXPECT(flags, cudaHostAllocPortable | cudaHostAllocMapped);
    OK(cudaFreeHost(pinned));
}

SCENARIO(device_queries)
{
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    int value, blocks, threads;
    size_t free_bytes, all_bytes;
    OK(cudaGetDeviceCount(&value));
    EXPECT(value, 1);
    OK(cudaGetDeviceProperties(&properties, 0));
    EXPECT(properties.maxThreadsDim[2], 64);
    EXPECT(properties.totalConstMem, 65536);
    EXPECT(properties.major * 10 + properties.minor, 75);
    EXPECT(properties.maxThreadsPerMultiProcessor, 1024);
    EXPECT(properties.sharedMemPerBlockOptin, 65536);
    EXPECT(properties.maxBlocksPerMultiProcessor, 16);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMaxGridDimY, 0));
    EXPECT(value, 65535);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0));
    EXPECT(value, properties.multiProcessorCount);
    OK(cudaFuncGetAttributes(&attributes, fill));
    EXPECT(attributes.maxThreadsPerBlock, 1024);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, fill, 256, 0));
    EXPECT(blocks, 4);
    OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, fill, 0, 0));
    EXPECT(blocks * threads, properties.multiProcessorCount * 1024);
    DeviceArray<char> d(4096);
    OK(cudaMemGetInfo(&free_bytes, &all_bytes));
    EXPECT(all_bytes, properties.totalGlobalMem);
    EXPECT(all_bytes - free_bytes, 4096);
    cudaPointerAttributes pointer;
    OK(cudaPointerGetAttributes(&pointer, d));
    EXPECT(pointer.type, cudaMemoryTypeDevice);
    OK(cudaPointerGetAttributes(&pointer, &value));
    EXPECT(pointer.type, cudaMemoryTypeUnregistered);
}

SCENARIO(launch_by_function)
{
    DeviceArray<int> d(1);
    int value = 9, h = 0;
    void *arguments[] = {&d.data, &value};
    OK(cudaLaunchKernel((const void *)fill, dim3(1), dim3(1), arguments, 0, 0));
    OK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    EXPECT(h, 9);
}

static int global_array[8];

SCENARIO(host_overruns)
{
    DeviceArray<int> d(64);
    OK(cudaMemset(d, 0, 256));
    int *block = (int *)malloc(64);
    OK(cudaMemcpy(block, d, 256, cudaMemcpyDeviceToHost)); // evidence: HOST_OVERRUN size=256 limit=64 other=-1
    OK(cudaMemcpy(block + 8, d, 33, cudaMemcpyDeviceToHost));     // evidence: HOST_OVERRUN offset=32
    OK(cudaMemcpy(&block, d, 64, cudaMemcpyDeviceToHost));        // evidence: HOST_OVERRUN text=block limit=8
    OK(cudaMemcpy(global_array, d, 36, cudaMemcpyDeviceToHost));  // evidence: HOST_OVERRUN text=global_array
    OK(cudaMemcpy(global_array + 7, d, 4, cudaMemcpyDeviceToHost));
    int *array = new int[3];
    OK(cudaMemcpy(array, d, 16, cudaMemcpyDeviceToHost)); // evidence: HOST_OVERRUN limit=12 other=-1
}

SCENARIO(device_memory_called_host_memory)
{
    DeviceArray<int> a(1), b(1);
    OK(cudaMemcpy(a, b, 4, cudaMemcpyHostToDevice)); // evidence: COPY_DIRECTION amount=3
}

SCENARIO(host_reads_device_memory) // ends: crashed
{
    DeviceArray<int> d(8);
    puts("before");           // prints: before
    printf("%d\n", d.data[3]); // evidence: DEVICE_DEREFERENCE offset=12 access=read
}

SCENARIO(library_writes_device_memory) // ends: crashed
{
    DeviceArray<int> d(800);
    volatile size_t size = 800;
    memset(d.data, 0, size); // evidence: DEVICE_DEREFERENCE access=write
}

SCENARIO(device_memory_given_to_free) // ends: crashed
{
    DeviceArray<int> d(8);
    free(d.data); // evidence: INVALID_FREE text=cudaFree
}

SCENARIO(wrong_free_function)
{
    int *pinned;
    OK(cudaMallocHost(&pinned, 4));
    EXPECT(cudaFree(pinned), 1); // evidence: INVALID_FREE text=cudaFreeHost
    cudaGetLastError();
    OK(cudaFreeHost(pinned));
}

SCENARIO(copy_after_free)
{
    int h, *d;
    OK(cudaMalloc(&d, 4));
    OK(cudaFree(d));
    EXPECT(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost), 1); // evidence: FREED_USE other=-1
    cudaGetLastError();
}

SCENARIO(managed_read_after_free) // ends: crashed
{
    int *managed;
    OK(cudaMallocManaged(&managed, 4));
    OK(cudaFree(managed));
    printf("%d\n", *managed); // evidence: FREED_USE other=-1
}

__global__ void count_with_the_host(int *counter)
{
    atomicAdd_system(counter, 1);
}

SCENARIO(system_atomics_need_no_wait)
{
    int *counter;
    OK(cudaMallocManaged(&counter, 4));
    *counter = 0;
    count_with_the_host<<<1, 8>>>(counter);
    __sync_fetch_and_add(counter, 1);
    OK(cudaDeviceSynchronize());
    EXPECT(*counter, 9);
    OK(cudaFree(counter));
}

SCENARIO(leak)
{
    int *d;
    OK(cudaMalloc(&d, 12)); // evidence: LEAK amount=12
}

SCENARIO(reset_frees_everything)
{
    int *d;
    OK(cudaMalloc(&d, 12));
    OK(cudaDeviceReset());
}

SCENARIO(unwritten_bytes_copied_back)
{
    DeviceArray<int> d(8);
    int h[8];
    fill<<<1, 6>>>(d, 1);
    OK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost)); // evidence: UNWRITTEN_COPY amount=8 offset=24 size=32
    EXPECT(h[7] != 0, true);
}

SCENARIO(sum_into_unset_host_memory) // kernel evidence
{
    DeviceArray<int> d(8);
    int *h = (int *)malloc(32);
    EXPECT(h[5] != 0, true);
    h[0] = 1;
    OK(cudaMemcpy(d, h, 32, cudaMemcpyHostToDevice)); // evidence: UNSET_UPLOAD amount=28 offset=4
    add_one<<<1, 8>>>(d, d);
    OK(cudaMemcpy(h, d, 32, cudaMemcpyDeviceToHost)); // evidence: UNDEFINED_RESULT amount=28 offset=4
}

struct Padded {
    char tag;
    double value;
};

__global__ void make_padded(Padded *out)
{
    Padded made;
    made.tag = 1;
    made.value = 2;
    *out = made;
}

SCENARIO(padding_is_no_result)
{
    DeviceArray<Padded> d(1);
    Padded h;
    make_padded<<<1, 1>>>(d);
    OK(cudaMemcpy(&h, d, sizeof h, cudaMemcpyDeviceToHost));
    EXPECT(h.value, 2);
}

SCENARIO(accounted_bytes_that_lead_nowhere)
{
    DeviceArray<int> in(8), out(8);
    int h[8] = {};
    OK(cudaMemcpy(in, h, 32, cudaMemcpyHostToDevice)); // evidence: UNREAD_UPLOAD amount=8 offset=24
    add_one<<<1, 6>>>(out, in);                        // evidence: UNCOPIED_RESULT amount=16 offset=8
    OK(cudaMemcpy(h, out, 8, cudaMemcpyDeviceToHost));
}

SCENARIO(accounted_bytes_that_all_count)
{
    DeviceArray<int> in(8), middle(8), out(8);
    int h[8] = {};
    OK(cudaMemcpy(in, h, 32, cudaMemcpyHostToDevice));
    add_one<<<1, 8>>>(middle, in);
    add_one<<<1, 8>>>(out, middle);
    OK(cudaMemcpy(h, out, 32, cudaMemcpyDeviceToHost));
}

SCENARIO(accounted_gaps_in_managed_memory)
{
    int *values;
    OK(cudaMallocManaged(&values, 32));
    fill<<<1, 6>>>(values, 1); // evidence: UNWRITTEN_COPY amount=4 offset=28
    OK(cudaDeviceSynchronize());
    values[6] = 1;
    OK(cudaFree(values));
}

SCENARIO(heap_keeps_its_promises)
{
    char *grown = NULL;
    for (int size = 1; size < 1 << 20; size *= 3) {
        grown = (char *)realloc(grown, size);
        if (size > 1) EXPECT(grown[size / 3 - 1], 'x');
        grown[size - 1] = 'x';
    }
    free(grown);
    free(memset(malloc(100), 1, 100));
    EXPECT(((char *)calloc(100, 1))[99], 0);
    void *aligned;
    EXPECT(posix_memalign(&aligned, 256, 10), 0);
    EXPECT((size_t)aligned % 256, 0);
    free(aligned);
}
