// Managed and pinned memory, streams and events: what is too early, and what only looks it.
#include "scenario.h"

template <class T> static T *managed(size_t count)
{
    T *values;
    OK(cudaMallocManaged(&values, count * sizeof(T)));
    memset(values, 0, count * sizeof(T));
    return values;
}

static int *pinned(size_t count)
{
    int *values;
    OK(cudaMallocHost(&values, count * sizeof *values));
    memset(values, 0, count * sizeof *values);
    return values;
}

static cudaStream_t new_stream(unsigned flags = cudaStreamDefault)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

SCENARIO(managed_read_too_early)
{
    int *values = managed<int>(64);
    fill<<<1, 64>>>(values, 3);
    EXPECT(values[0], 3); // evidence: EARLY_HOST_ACCESS other=-1 access=read offset=0
    cudaDeviceReset();
}

__managed__ int shared_count, untouched_count;
int ordinary_count;

__global__ void count_up()
{
    shared_count++;
}

SCENARIO(managed_variable_read_too_early)
{
    count_up<<<1, 1>>>();
    EXPECT(++untouched_count + ++ordinary_count, 2);
    EXPECT(shared_count, 1); // evidence: EARLY_HOST_ACCESS other=-2 access=read offset=0
    cudaDeviceReset();
}

SCENARIO(managed_read_too_early_by_a_library)
{
    int *values = managed<int>(6400), copy[6400];
    volatile size_t size = sizeof copy;
    fill<<<100, 64>>>(values, 3);
    memcpy(copy, values, size); // evidence: EARLY_HOST_ACCESS other=-1
    EXPECT(copy[6399], 3);
    cudaDeviceReset();
}

SCENARIO(managed_input_read_then_overwritten)
{
    int *in = managed<int>(64), *out = managed<int>(64);
    add_one<<<1, 64>>>(out, in);
    EXPECT(in[5], 0);
    in[5] = 1; // evidence: EARLY_HOST_ACCESS other=-2 access=write offset=20
    cudaDeviceReset();
}

SCENARIO(managed_memory_used_in_turn)
{
    int *values = managed<int>(4096), *unrelated = managed<int>(1);
    for (int round = 0; round < 3; round++) {
        values[7] += 10;
        add_one<<<16, 256>>>(values, values);
        add_one<<<16, 256>>>(values, values);
        ++*unrelated;
        OK(cudaDeviceSynchronize());
    }
    EXPECT(values[7], 36);
    EXPECT(values[4095], 6);
    EXPECT(*unrelated, 3);
    cudaDeviceReset();
}

SCENARIO(host_and_kernel_share_a_page)
{
    int *values = managed<int>(64);
    fill<<<1, 32>>>(values, 3);
    for (int i = 32; i < 64; i++) values[i] = 4;
    add_one<<<1, 64>>>(values, values);
    OK(cudaStreamSynchronize(0));
    EXPECT(values[31], 4);
    EXPECT(values[32], 5);
    cudaDeviceReset();
}

SCENARIO(other_calls_that_wait)
{
    int *values = managed<int>(32), h;
    cudaEvent_t done;
    OK(cudaEventCreate(&done));
    fill<<<1, 32>>>(values, 1);
    OK(cudaMemcpy(&h, values, sizeof h, cudaMemcpyDeviceToHost));
    EXPECT(values[1], 1);
    fill<<<1, 32>>>(values, 2);
    OK(cudaEventRecord(done));
    OK(cudaEventSynchronize(done));
    EXPECT(values[1], 2);
    fill<<<1, 32>>>(values, 3);
    while (cudaStreamQuery(0) == cudaErrorNotReady) continue;
    EXPECT(values[1], 3);
    fill<<<1, 32>>>(values, 4);
    OK(cudaFree(managed<int>(1)));
    EXPECT(values[1], 4);
    cudaDeviceReset();
}

SCENARIO(event_recorded_before_the_kernel)
{
    int *values = managed<int>(32);
    cudaEvent_t before;
    OK(cudaEventCreate(&before));
    OK(cudaEventRecord(before));
    fill<<<1, 32>>>(values, 2);
    OK(cudaEventSynchronize(before));
    EXPECT(values[1], 2); // evidence: EARLY_HOST_ACCESS other=-2
    cudaDeviceReset();
}

SCENARIO(unset_managed_memory_reaches_the_host) // kernel evidence
{
    int *values;
    OK(cudaMallocManaged(&values, 8 * sizeof *values));
    values[0] = 0xCDCDCDCD;
    add_one<<<1, 8>>>(values, values);
    OK(cudaDeviceSynchronize());
    EXPECT(values[1] != 1 && values[0] == (int)0xCDCDCDCE, 1); // evidence: UNDEFINED_RESULT amount=28 offset=4
    cudaDeviceReset();
}

SCENARIO(managed_result_saved_too_early)
{
    int *values = managed<int>(4096);
    fill<<<4, 1024>>>(values, 0x2E2E2E2E);
    EXPECT(fwrite(values, sizeof *values, 4096, stderr), 4096); // evidence: EARLY_HOST_ACCESS other=-1
    cudaDeviceReset();
}

SCENARIO(large_managed_array_and_many_small_launches)
{
    enum { COUNT = 4 << 20, ROUNDS = 1500 };
    int *values = managed<int>(COUNT);
    for (int round = 0; round < ROUNDS; round++) {
        add_one<<<1, 32>>>(values, values);
        OK(cudaDeviceSynchronize());
        if (round % 500 == 0) values[1] += values[COUNT - 1] + 10;
    }
    EXPECT(values[1], ROUNDS + 30);
    cudaDeviceReset();
}

SCENARIO(file_read_into_managed_memory_between_launches)
{
    enum { COUNT = 1 << 16 };
    int *values = managed<int>(COUNT);
    fill<<<1, 32>>>(values, 5);
    OK(cudaDeviceSynchronize());
    EXPECT(fread(values, sizeof *values, COUNT, fopen("/dev/zero", "r")), COUNT);
    add_one<<<1, 32>>>(values, values);
    OK(cudaDeviceSynchronize());
    EXPECT(values[0], 1);
    cudaDeviceReset();
}

__managed__ int large[1 << 15];

SCENARIO(managed_variable_filled_from_a_file)
{
    count_up<<<1, 1>>>();
    OK(cudaDeviceSynchronize());
    EXPECT(fread(large, sizeof large, 1, fopen("/dev/zero", "r")), 1);
}

SCENARIO(pinned_result_read_too_early)
{
    DeviceArray<int> d(32);
    int *h = pinned(32);
    fill<<<1, 32>>>(d, 3);
    OK(cudaMemcpyAsync(h, d, 128, cudaMemcpyDeviceToHost));
    EXPECT(h[31], 3); // evidence: EARLY_HOST_ACCESS other=-1 offset=124
    OK(cudaFreeHost(h));
}

SCENARIO(pinned_source_reused_too_early)
{
    DeviceArray<int> d(32);
    int *h = pinned(32);
    OK(cudaMemcpyAsync(d, h, 128, cudaMemcpyHostToDevice));
    h[0] = 1; // evidence: EARLY_HOST_ACCESS other=-1 access=write
    OK(cudaFreeHost(h));
}

SCENARIO(ordinary_memory_is_copied_at_once)
{
    DeviceArray<int> d(1);
    int h = 1;
    cudaStream_t stream = new_stream();
    OK(cudaMemcpyAsync(d, &h, 4, cudaMemcpyHostToDevice, stream));
    h = 5;
    add_one<<<1, 1, 0, stream>>>(d, d);
    OK(cudaMemcpyAsync(&h, d, 4, cudaMemcpyDeviceToHost, stream));
    EXPECT(h, 2);
}

SCENARIO(chunks_in_their_own_streams)
{
    enum { CHUNK = 1000, CHUNKS = 4 };
    DeviceArray<int> d(CHUNK * CHUNKS);
    int *h = pinned(CHUNK * CHUNKS);
    cudaStream_t streams[CHUNKS];
    for (int i = 0; i < CHUNKS; i++) {
        int *part = h + i * CHUNK, *device_part = d + i * CHUNK;
        streams[i] = new_stream(cudaStreamNonBlocking);
        for (int j = 0; j < CHUNK; j++) part[j] = i;
        OK(cudaMemcpyAsync(device_part, part, 4 * CHUNK, cudaMemcpyHostToDevice, streams[i]));
        add_one<<<1, CHUNK, 0, streams[i]>>>(device_part, device_part);
        OK(cudaMemcpyAsync(part, device_part, 4 * CHUNK, cudaMemcpyDeviceToHost, streams[i]));
    }
    for (int i = 0; i < CHUNKS; i++) {
        OK(cudaStreamSynchronize(streams[i]));
        for (int j = 0; j < CHUNK; j++) EXPECT(h[i * CHUNK + j], i + 1);
    }
    OK(cudaFreeHost(h));
}

SCENARIO(streams_conflict)
{
    DeviceArray<int> a(32), b(32);
    cudaStream_t first = new_stream(), second = new_stream();
    fill<<<1, 32, 0, first>>>(a, 1);
    add_one<<<1, 32, 0, second>>>(b, a); // evidence: STREAM_CONFLICT other=-1 access=read
}

SCENARIO(default_stream_does_not_wait_for_a_non_blocking_one)
{
    DeviceArray<int> d(1);
    int h;
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    fill<<<1, 1, 0, stream>>>(d, 1);
    OK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost)); // evidence: STREAM_CONFLICT other=-1
}

SCENARIO(streams_ordered_by_events_and_the_default_stream)
{
    DeviceArray<int> d(32);
    cudaStream_t first = new_stream(), second = new_stream();
    cudaEvent_t start, filled;
    int h;
    float milliseconds = 0;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&filled));
    OK(cudaEventRecord(start, first));
    fill<<<1, 32, 0, first>>>(d, 1);
    OK(cudaEventRecord(filled, first));
    OK(cudaStreamWaitEvent(second, filled, 0));
    add_one<<<1, 32, 0, second>>>(d, d);
    add_one<<<1, 32>>>(d, d);
    add_one<<<1, 32, 0, first>>>(d, d);
    OK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    EXPECT(h, 4);
    OK(cudaEventElapsedTime(&milliseconds, start, filled));
    EXPECT(milliseconds > 0, true);
}

__global__ void count_threads(int *counter)
{
    atomicAdd(counter, 1);
}

__global__ void fill_bytes(char *bytes)
{
    bytes[threadIdx.x] = 1;
}

SCENARIO(streams_share_atomics_and_words)
{
    DeviceArray<int> counter(1);
    DeviceArray<char> bytes(10);
    OK(cudaMemset(counter, 0, 4));
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream = new_stream();
        count_threads<<<1, 32, 0, stream>>>(counter);
        fill_bytes<<<1, 5, 0, stream>>>(bytes + 5 * i);
    }
}

SCENARIO(kernels_use_host_memory)
{
    static int registered[32];
    int *in = pinned(32), *mapped;
    in[3] = 4;
    OK(cudaHostRegister(registered, sizeof registered, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, registered, 0));
    add_one<<<1, 32>>>(mapped, in);
    add_one<<<1, 32>>>(registered, registered);
    OK(cudaDeviceSynchronize());
    EXPECT(registered[3], 6);
    OK(cudaHostUnregister(registered));
    OK(cudaFreeHost(in));
}

__global__ void increment_through(int **table)
{
    ++**table;
}

SCENARIO(pinned_memory_reached_through_a_table)
{
    DeviceArray<int *> table(1);
    int *value = pinned(1);
    *value = 8;
    OK(cudaMemcpy(table, &value, sizeof value, cudaMemcpyHostToDevice));
    increment_through<<<1, 1>>>(table);
    OK(cudaDeviceSynchronize());
    EXPECT(*value, 9);
    OK(cudaFreeHost(value));
}

SCENARIO(host_function_sees_its_streams_results)
{
    int *values = managed<int>(1);
    cudaStream_t stream = new_stream();
    fill<<<1, 1, 0, stream>>>(values, 6);
    OK(cudaLaunchHostFunc(stream, [](void *data) { printf("saw %d\n", *(int *)data); }, values)); // prints: saw 6
    cudaDeviceReset();
}

__global__ void greet()
{
    printf("kernel ");
}

SCENARIO(kernel_prints_when_awaited) // prints: launched kernel awaited
{
    greet<<<1, 1>>>();
    printf("launched ");
    OK(cudaDeviceSynchronize());
    printf("awaited\n");
}

SCENARIO(kernel_print_never_awaited)
{
    greet<<<1, 1>>>(); // evidence: LOST_PRINT
}
