// What kernels compute, count and leave in a trace, on both compilers and with each variant of the vector code.
#include "engine/code.h"
#include "engine/trace.h"
#include "support/kernel.h"
#include "support/suite.h"

static const char kernels[] =
    "#define KERNEL(name) extern \"C\" __global__ void name(int *out, const int *in, int n)\n"
    "#define t ((int)threadIdx.x)\n"
    "KERNEL(indexed) { int row = blockIdx.x * blockDim.x + t; out[row] = in[row * n] + 1; }\n"
    "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "KERNEL(recursion) { out[t] = fib(t % 12); }\n"
    "__device__ int twice(int v) { return 2 * v; }\n"
    "__device__ int square(int v) { return v * v; }\n"
    "__device__ int (*const table[])(int) = {twice, square};\n"
    "KERNEL(pointers) { out[t] = table[t % 2](t); }\n"
    "struct Pair { short low; char tag; double high; __device__ void add(int v) { low += v; high += v; } };\n"
    "__device__ Pair grown(Pair p, const int &v) { p.add(v); return p; }\n"
    "KERNEL(structs) { Pair p[3] = {{1, 2, 3}, {-4, 5, 6}, {7, 8, 9}}; Pair q = grown(p[t % 3], t); out[t] = q.low + "
    "q.tag + q.high; }\n"
    "KERNEL(divergence) { int s = 0; for (int i = 0; i < t; i++) { if (i % 3 == 1) continue; if (i > 40) break; s += "
    "i; } out[t] = s; }\n"
    "KERNEL(shuffles) { int v = t; for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d); out[t] = v + "
    "__popc(__ballot_sync(~0u, t % 4 == 0)); }\n"
    "KERNEL(barrier_count) { out[t] = __syncthreads_count(t % 3 == 0); }\n"
    "KERNEL(printing) { if (t < 2) printf(\"%d|%5.2f|%s|%-3c|%llx|%%\\n\", t - 1, t + .5f, \"ab\", 'z', 1ull << 40); "
    "}\n"
    "KERNEL(strided) { __shared__ int s[64 * 32]; s[t * n] = in[t * n]; out[t] = s[t * n]; }\n"
    "KERNEL(work) { float kept = 0, lost = 0; for (int i = 0; i < n; i++) { kept += in[i] * .5f; lost += i; } out[t] = "
    "kept; }\n"
    "KERNEL(edges) { for (int i = 0; i < n; i++) out[blockIdx.x] = i; }\n";

static int expect_recursion(int t)
{
    static const int fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
    return fibonacci[t % 12];
}

static int expect_pointers(int t)
{
    return t % 2 ? t * t : 2 * t;
}

static int expect_structs(int t)
{
    return (int[]){6, 7, 24}[t % 3] + 2 * t;
}

static int expect_divergence(int t)
{
    int sum = 0;
    for (int i = 0; i < MIN(t, 41); i++) sum += i % 3 == 1 ? 0 : i;
    return sum;
}

static int expect_shuffles(int t)
{
    return t / 32 * 32 * 32 + 31 * 16 + 8;
}

static int expect_barrier_count(G_GNUC_UNUSED int t)
{
    return 32;
}

static void check_values(const PtxModule *module, Engine *engine)
{
    enum { THREADS = 96 };
    static const struct {
        const char *name;
        int (*expect)(int thread);
    } checks[] = {{"recursion", expect_recursion}, {"pointers", expect_pointers},
                  {"structs", expect_structs},     {"divergence", expect_divergence},
                  {"shuffles", expect_shuffles},   {"barrier_count", expect_barrier_count}};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(KernelRun) run = kernel_run(module, engine, checks[i].name, (KernelShape){.block.x = THREADS});
        ck_assert_msg(!run->evidence->items->len, "%s gave evidence", checks[i].name);
        for (int t = 0; t < THREADS; t++)
            ck_assert_msg(kernel_out(run, t) == checks[i].expect(t), "%s: thread %d gave %d", checks[i].name, t,
                          kernel_out(run, t));
    }
    g_autoptr(KernelRun) run = kernel_run(module, engine, "printing", (KernelShape){.block.x = THREADS});
    ck_assert_str_eq(run->output->str, "-1| 0.50|ab|z  |10000000000|%\n0| 1.50|ab|z  |10000000000|%\n");
}

static void check_counts(const PtxModule *module, Engine *engine)
{
    g_autoptr(KernelRun) run = kernel_run(module, engine, "work", (KernelShape){.block.x = 32, .n = 10});
    const LaunchCounts *counts = &run->outcome.counts;
    ck_assert_uint_eq(counts->global_load_bytes, 32 * 10 * 4);
    ck_assert_uint_eq(counts->global_store_bytes, 32 * 4);
    ck_assert_uint_eq(counts->float_multiplies, 32 * 10);
    ck_assert_uint_eq(counts->steps, 2 * (1 + 10));
    ck_assert_uint_eq(counts->instructions / counts->span, 32);
    ck_assert_msg(run->out->work == 2 * 32 * 10, "only the sum that is stored counts as work");

    for (int stride = 1; stride <= 32; stride *= 2) {
        g_autoptr(KernelRun) strided = kernel_run(module, engine, "strided", (KernelShape){.block.x = 32, .n = stride});
        const LineCost *cost = &g_array_index(strided->line_costs, LineCost, 0);
        ck_assert_uint_eq(cost->load_sectors, MIN(4 * stride, 32));
        ck_assert_uint_eq(cost->load_ideal_sectors, 4);
        ck_assert_uint_eq(cost->bank_conflicts, 2 * (stride - 1));
    }
}

static void check_partial_launch(const PtxModule *module, Engine *engine)
{
    g_autoptr(KernelRun) run =
        kernel_run(module, engine, "edges", (KernelShape){.grid.x = 1001, .n = 100, .launch_steps = 1000});
    ck_assert_int_eq(run->outcome.end, LAUNCH_PARTIAL);
    ck_assert_uint_eq(evidence_find(run->evidence, EVIDENCE_PARTIAL_LAUNCH)->limit, 1001);
    for (int block = 0; block <= 1000; block += 500) ck_assert_int_eq(kernel_out(run, block), 99);
    ck_assert_int_ne(kernel_out(run, 999), 99);
}

static bool slice_has(const Trace *trace, TraceId id, TraceKind kind, const char *name, uint64_t value)
{
    const TraceNode *node = trace_node(trace, id);
    if (id && node->kind == kind && node->value == value && (!name || g_strcmp0(node->name, name) == 0)) return true;
    for (int i = 0; id && i < 3; i++)
        if (slice_has(trace, node->inputs[i], kind, name, value)) return true;
    return false;
}

static void check_trace(const PtxModule *module, Engine *engine)
{
    g_autoptr(Trace) trace = trace_new();
    trace->only_block = 2;
    g_autoptr(KernelRun) run =
        kernel_run(module, engine, "indexed", (KernelShape){.grid.x = 3, .block.x = 8, .n = 5, .trace = trace});
    ck_assert_uint_eq(trace->accesses->len, 2 * 8);
    ck_assert_uint_eq(trace_last_store(trace, run->out->info.id, 4 * 3), 0);
    TraceId store = trace_last_store(trace, run->out->info.id, 4 * 19);
    ck_assert_uint_eq(trace_node(trace, store)->value, 19 * 5 + 1);
    ck_assert_int_eq(trace_node(trace, store)->at.line, 3);
    ck_assert(slice_has(trace, store, TRACE_ASSIGN, "row", 19));
    ck_assert(slice_has(trace, store, TRACE_PARAMETER, "n", 5));
    ck_assert(slice_has(trace, store, TRACE_SPECIAL, NULL, 3));
    ck_assert(slice_has(trace, store, TRACE_LOAD, NULL, 19 * 5));
}

START_TEST(kernels_compute_count_and_trace)
{
    Compiler compiler = _i ? COMPILER_NVCC : COMPILER_CLANG;
    SKIP_UNLESS(compiler_path(compiler), "the compiler is not installed");
    g_autoptr(Program) program = kernel_compile(kernels, compiler);
    const PtxModule *module = program->modules->pdata[0];
    g_autoptr(Engine) engine = engine_new();
    for (const LaneCode *const *code = lanes_available(); *code; code++) {
        engine_use_lane_code(engine, *code);
        check_values(module, engine);
    }
    check_counts(module, engine);
    check_partial_launch(module, engine);
    check_trace(module, engine);
}
END_TEST

START_TEST(an_address_names_its_object_however_many_there_are)
{
    enum { OBJECTS = 3000 };
    g_autoptr(Memory) memory = memory_new();
    MemoryObject *first = memory_allocate(memory, 16);
    ck_assert_ptr_eq(memory_find(memory, first->info.address + UINT32_MAX * sizeof(float)), first);
    memory_release(memory, first);
    ck_assert(memory_find(memory, first->info.address)->freed);
    for (int i = 0; i < OBJECTS; i++) {
        MemoryObject *object = memory_allocate(memory, 16);
        ck_assert_ptr_eq(memory_find(memory, object->info.address - 4096), object);
    }
    ck_assert_ptr_nonnull(memory_allocate(memory, 20 << 20));
    ck_assert_ptr_null(memory_allocate(memory, MEMORY_OBJECT_LIMIT + 1));
    ck_assert_ptr_null(memory_find(memory, (uintptr_t)&first));
    ck_assert_ptr_null(memory_find(memory, 0));
}
END_TEST

START_TEST(a_clone_with_a_freed_object_can_be_cloned)
{
    g_autoptr(Memory) memory = memory_new();
    memory_release(memory, memory_allocate(memory, 16));
    MemoryObject *kept = memory_allocate(memory, 16);
    memory_fill(kept, 0, 7, 16);
    g_autoptr(Memory) clone = memory_clone(memory);
    g_autoptr(Memory) second = memory_clone(clone);
    ck_assert_int_eq(memory_find(second, kept->info.address)->bytes[15], 7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_clone_with_a_freed_object_can_be_cloned);
    tcase_add_loop_test(tests, kernels_compute_count_and_trace, 0, 2);
    tcase_add_test(tests, an_address_names_its_object_however_many_there_are);
}
