// What the compilers' generated code calls: it registers kernels and variables by name, and launches kernels.
// A name goes to the device on its first use, so the many kernels of a repair search cost nothing.
#include "guest/cudart/cudart.h"

#include <stdlib.h>
#include <string.h>

enum { CONFIGURATION_DEPTH = 8, WARP_SIZE = 32, REGISTERS = 32, PTX_VERSION = 75 };

// Only generated code calls these. The last three are given further arguments, which the PTX also holds.
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream);
cudaError_t __cudaGetKernel(const void **handle, const void *kernel);
void **__cudaRegisterFatBinary(void *binary);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);
void __cudaRegisterFunction(void **handle, const void *stub, char *address, const char *name);
void __cudaRegisterVar(void **handle, char *shadow, char *address, const char *name);
void __cudaRegisterManagedVar(void **handle, void **pointer, char *address, const char *name);

typedef struct {
    dim3 grid, block;
    size_t shared, is_cooperative;
} Shape;

typedef struct Registered {
    struct Registered *next;
    const void *host; // the kernel's stub, or the variable's shadow
    const char *name;
    bool is_kernel;
    uint64_t *description; // a kernel's number, its count of parameters, and their sizes; NULL until first use
    bool has_launched;
    Shape launched; // of its latest launch that succeeded
} Registered;

typedef struct {
    dim3 grid, block;
    size_t shared;
    void *stream;
    Frame frames[FRAME_LIMIT]; // of the line with <<< >>>, which the kernel's stub would hide
} Configuration;

static Registered *registry;
// A stack, since the argument of one launch may be a function that makes another.
static __thread Configuration configurations[CONFIGURATION_DEPTH];
static __thread unsigned configuration_count;
static __thread const Configuration *popped;

static Registered *enrol(const void *host, const char *name, bool is_kernel)
{
    Registered *entry = malloc(sizeof *entry);
    if (!entry) abort();
    *entry = (Registered){.next = registry, .host = host, .name = name, .is_kernel = is_kernel};
    registry = entry;
    return entry;
}

static Registered *lookup(const void *host, bool is_kernel)
{
    Registered *entry = registry;
    while (entry && (entry->host != host || entry->is_kernel != is_kernel)) entry = entry->next;
    return entry;
}

// Asks about an entry by name. Without an entry, the device refuses the empty name.
static Command find(Operation operation, const char *call, const Registered *entry, const void *host, bool is_managed)
{
    Request request = cugrade_request(operation, call);
    request.as.symbol.shadow = (uintptr_t)host;
    request.as.symbol.is_managed = is_managed;
    if (!entry) return cugrade_runtime_call(&request, NULL);
    for (const Registered *earlier = entry->next; earlier; earlier = earlier->next)
        request.as.symbol.occurrence += strcmp(earlier->name, entry->name) == 0;
    request.payload_size = strnlen(entry->name, PAYLOAD_LIMIT);
    return cugrade_runtime_call(&request, entry->name);
}

Command cugrade_find_symbol(const char *name, const void *shadow)
{
    return find(OP_FIND_SYMBOL, name, lookup(shadow, false), shadow, false);
}

// Gives the Registered.description of a kernel's entry, which may be NULL.
static cudaError_t describe_kernel(const char *call, Registered *entry, const uint64_t **description)
{
    *description = entry ? __atomic_load_n(&entry->description, __ATOMIC_ACQUIRE) : NULL;
    if (*description) return cudaSuccess;
    Command found = find(OP_FIND_KERNEL, call, entry, NULL, false);
    if (found.error || !entry) return found.error ? found.error : cudaErrorInvalidDeviceFunction;
    uint64_t *made = calloc(2 + found.values[1], sizeof *made);
    if (!made) return cudaErrorMemoryAllocation;
    made[0] = found.values[0];
    made[1] = found.values[1];
    cugrade_simple_call(OP_DESCRIBE_KERNEL, call, made[0], (uintptr_t)(made + 2));
    __atomic_store_n(&entry->description, made, __ATOMIC_RELEASE);
    *description = made;
    return cudaSuccess;
}

// A launch whose answer is known need not wait for it, which makes a loop of small launches several times faster.
static cudaError_t send_launch(Registered *entry, Shape shape, Request *request, const void *payload)
{
    if (request->has_threads) return cugrade_runtime_call(request, payload).error;
    bool is_repeat = entry->has_launched && memcmp(&shape, &entry->launched, sizeof shape) == 0;
    if (is_repeat && cugrade_device_is_calm() && !request->as.launch.stream &&
        sizeof *request + request->payload_size <= NOTE_LIMIT) {
        request->operation = OP_QUEUED_LAUNCH;
        cugrade_note(request, payload);
        return cudaSuccess;
    }
    cudaError_t error = cugrade_runtime_call(request, payload).error;
    entry->has_launched = error == cudaSuccess;
    entry->launched = shape;
    return error;
}

static cudaError_t launch(const char *call, const void *kernel, Shape shape, void **arguments, cudaStream_t stream)
{
    const Configuration *configuration = popped;
    popped = NULL;
    const uint64_t *description;
    Registered *entry = lookup(kernel, true);
    cudaError_t error = describe_kernel(call, entry, &description);
    if (error) return error;
    Request request = cugrade_request(OP_LAUNCH, call);
    if (configuration) memcpy(request.frames, configuration->frames, sizeof request.frames);
    request.as.launch.kernel = description[0];
    request.as.launch.shared = shape.shared;
    request.as.launch.is_cooperative = shape.is_cooperative;
    request.as.launch.stream = (uintptr_t)stream;
    memcpy(request.as.launch.grid, &shape.grid, sizeof shape.grid);
    memcpy(request.as.launch.block, &shape.block, sizeof shape.block);

    const uint64_t *sizes = description + 2;
    for (uint64_t i = 0; i < description[1]; i++) request.payload_size += padded_argument_size(sizes[i]);
    char *payload = memset(__builtin_alloca(request.payload_size + 1), 0, request.payload_size), *next = payload;
    for (uint64_t i = 0; i < description[1]; i++) {
        memcpy(next, arguments[i], sizes[i]);
        next += padded_argument_size(sizes[i]);
    }
    return send_launch(entry, shape, &request, payload);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                             cudaStream_t stream)
{
    return launch(__func__, kernel, (Shape){grid, block, shared, false}, arguments, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared,
                                        cudaStream_t stream)
{
    return launch(__func__, kernel, (Shape){grid, block, shared, true}, arguments, stream);
}

static Command kernel_call(Operation operation, const char *name, const void *kernel, uint64_t value)
{
    const uint64_t *description;
    Registered *entry = lookup(kernel, true);
    if (entry && operation == OP_ALLOW_SHARED) entry->has_launched = false;
    cudaError_t error = describe_kernel(name, entry, &description);
    return error ? (Command){.error = error} : cugrade_simple_call(operation, name, description[0], value);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    if (!attributes) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    Command limits = kernel_call(OP_KERNEL_LIMITS, __func__, kernel, 0);
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = limits.values[0],
        .maxThreadsPerBlock = (int)limits.values[1],
        .maxDynamicSharedSizeBytes = (int)limits.values[2],
        .numRegs = REGISTERS,
        .ptxVersion = PTX_VERSION,
        .binaryVersion = PTX_VERSION,
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
    return limits.error;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    bool is_size = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize;
    return kernel_call(is_size ? OP_ALLOW_SHARED : OP_KERNEL_LIMITS, __func__, kernel, value).error;
}

cudaError_t cudaFuncSetCacheConfig(const void *kernel, UNUSED enum cudaFuncCache config)
{
    return kernel_call(OP_KERNEL_LIMITS, __func__, kernel, 0).error;
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, UNUSED enum cudaSharedMemConfig config)
{
    return kernel_call(OP_KERNEL_LIMITS, __func__, kernel, 0).error;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int block_size,
                                                                   size_t shared, UNUSED unsigned flags)
{
    if (!blocks || block_size <= 0) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    Command limits = kernel_call(OP_KERNEL_LIMITS, __func__, kernel, 0);
    uint64_t threads = block_size + -(uint64_t)block_size % WARP_SIZE, bytes = limits.values[0] + shared;
    uint64_t most = least(cugrade_attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
                          cugrade_attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / threads);
    if (bytes) most = least(most, cugrade_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / bytes);
    *blocks = (uint64_t)block_size > limits.values[1] || shared > limits.values[2] ? 0 : (int)most;
    return limits.error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int block_size,
                                                          size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size, shared, 0);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void *stream)
{
    Configuration *pushed = &configurations[configuration_count++ % CONFIGURATION_DEPTH];
    *pushed = (Configuration){.grid = grid, .block = block, .shared = shared, .stream = stream};
    Request here = cugrade_request(OP_LAUNCH, "");
    memcpy(pushed->frames, here.frames, sizeof here.frames);
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void **stream)
{
    if (!configuration_count) return cugrade_local_call("cudaLaunchKernel", cudaErrorMissingConfiguration);
    popped = &configurations[--configuration_count % CONFIGURATION_DEPTH];
    *grid = popped->grid;
    *block = popped->block;
    *shared = popped->shared;
    *stream = popped->stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void **handle, const void *kernel)
{
    *handle = kernel;
    return cudaSuccess;
}

__typeof__(cudaLaunchKernel) __cudaLaunchKernel __attribute__((alias("cudaLaunchKernel")));

void **__cudaRegisterFatBinary(UNUSED void *binary)
{
    static void *handle;
    return &handle;
}

void __cudaRegisterFatBinaryEnd(UNUSED void **handle)
{
}

void __cudaUnregisterFatBinary(UNUSED void **handle)
{
}

char __cudaInitModule(UNUSED void **handle)
{
    return 1;
}

void __cudaRegisterFunction(UNUSED void **handle, const void *stub, UNUSED char *address, const char *name)
{
    enrol(stub, name, true);
}

// Under clang a __managed__ variable comes this way too, and the device keeps its shadow up to date. The linker gathers
// those shadows in one section, and this object, which it takes after the program's, gives the last a whole page.
static char managed_end __attribute__((section("cugrade_managed"), aligned(MANAGED_ALIGNMENT)));
extern char __start_cugrade_managed[];

bool cugrade_is_managed_shadow(uintptr_t address)
{
    return address >= (uintptr_t)__start_cugrade_managed && address < (uintptr_t)&managed_end;
}

void __cudaRegisterVar(UNUSED void **handle, char *shadow, UNUSED char *address, const char *name)
{
    const Registered *entry = enrol(shadow, name, false);
    if (cugrade_is_managed_shadow((uintptr_t)shadow)) find(OP_FIND_SYMBOL, "", entry, shadow, true);
}

void __cudaRegisterManagedVar(UNUSED void **handle, void **pointer, UNUSED char *address, const char *name)
{
    Registered *entry = enrol(NULL, name, false);
    *pointer = (void *)find(OP_FIND_SYMBOL, "", entry, NULL, true).values[0];
    entry->host = *pointer;
}
