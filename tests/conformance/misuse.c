// What the runtime answers when it is misused. Each scenario has a process of its own, since some errors never clear.
#include "conformance/conformance.h"

enum { ANSWERS = 16 };

// A(x) records x. d is 4,096 bytes on the device and h as many on the host. AFTER records what a launch leaves behind.
static const struct {
    const char *name, *code;
} SCENARIOS[] = {
    {"valid launch", "store<<<1, 32>>>(d, 0); AFTER"},
    {"block of 128x128", "store<<<1, dim3(128, 128)>>>(d, 0); AFTER"},
    {"empty block or grid", "store<<<1, dim3(1, 1, 0)>>>(d, 0); A(cudaGetLastError()) store<<<0, 1>>>(d, 0); AFTER"},
    {"grid y of 65536, block z of 65",
     "store<<<dim3(1, 65536), 1>>>(d, 0); A(cudaGetLastError()) store<<<1, dim3(1, 1, 65)>>>(d, 0); AFTER"},
    {"too much shared memory",
     "store<<<1, 1, 49152>>>(d, 0); A(cudaGetLastError()) store<<<1, 1, 49153>>>(d, 0); AFTER"},
    {"past launch bounds", "bounded<<<1, 65>>>(); AFTER"},
    {"invalid launch, then a valid one",
     "store<<<1, 2000>>>(d, 0); store<<<1, 1>>>(d, 0); A(cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost)) AFTER"},
    {"host pointer in a kernel", "store<<<1, 1>>>(h, 0); AFTER"},
    {"null pointer in a kernel",
     "store<<<1, 1>>>(0, 0); A(cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost)) A(cudaFree(d)) A(cudaGetLastError())"},
    {"one element past the end", "store<<<1, 1>>>(d, 4096); AFTER"},
    {"1 GiB past the end", "store<<<1, 1>>>(d, 1 << 30); AFTER"},
    {"misaligned store", "store<<<1, 1>>>(d, 2); AFTER"},
    {"trap", "trap<<<1, 1>>>(); AFTER"},
    {"failed assert", "check<<<1, 1>>>(0); AFTER"},
    {"return before a barrier", "leave_early<<<1, 64>>>(d); AFTER"},
    {"wrong copy directions",
     "A(cudaMemcpy(d, h, 4096, cudaMemcpyDeviceToHost)) A(cudaMemcpy(h, d, 4096, cudaMemcpyHostToDevice)) "
     "A(cudaMemcpy(d, h, 4096, cudaMemcpyDeviceToDevice)) A(cudaMemcpy(h, h + 512, 4, cudaMemcpyHostToDevice)) "
     "A(cudaMemcpy(h, h + 512, 4, cudaMemcpyDeviceToHost)) A(cudaMemcpy(d, d + 512, 4, cudaMemcpyHostToDevice)) "
     "A(cudaMemcpy(d, d + 512, 4, cudaMemcpyDeviceToHost)) A(cudaMemcpy(d, h, 4, cudaMemcpyHostToHost)) "
     "A(cudaMemcpy(d, h, 4, cudaMemcpyDefault)) A(cudaMemcpy(d, h, 4, (cudaMemcpyKind)7)) A(cudaGetLastError()) "
     "A(cudaGetLastError())"},
    {"wrong copy ranges",
     "A(cudaMemcpy(d + 1, h, 4096, cudaMemcpyHostToDevice)) A(cudaMemcpy(h, d + 1, 4096, cudaMemcpyDeviceToHost)) "
     "A(cudaMemcpy(d, h, 0, cudaMemcpyHostToDevice)) A(cudaMemcpy(0, h, 4, cudaMemcpyHostToDevice)) "
     "A(cudaMemcpy(0, 0, 0, cudaMemcpyHostToDevice)) A(cudaMemcpy(0, d, 4, cudaMemcpyDeviceToHost)) "
     "A(cudaMemset(d, 0, 4097)) A(cudaMemset(h, 0, 4)) A(cudaMemset(0, 0, 0)) "
     "A(cudaMemcpy2D(d, 8, h, 16, 16, 2, cudaMemcpyHostToDevice)) A(cudaMemcpy2D(d, 2048, h, 16, 16, 3, "
     "cudaMemcpyHostToDevice))"},
    {"wrong symbols",
     "A(cudaMemcpyToSymbol(table, h, 16)) A(cudaMemcpyToSymbol(table, h, 20)) A(cudaMemcpyToSymbol(table, h, 8, 12)) "
     "A(cudaMemcpyToSymbol(h, h, 4)) A(cudaMemcpyFromSymbol(h, table, 20)) A(cudaMemcpyToSymbol(table, h, 4, 0, "
     "cudaMemcpyDeviceToHost)) "
     "A(cudaMemcpy(table, h, 4, cudaMemcpyHostToDevice))"},
    {"wrong allocations", "void *p = h; A(cudaMalloc(&p, 0)) A(p == 0) p = h; A(cudaMalloc(&p, 1ull << 45)) A(p == 0) "
                          "A(cudaGetLastError()) A(cudaMalloc((void **)0, 4)) A(cudaMalloc(&p, 4)) A((size_t)p % 256)"},
    {"wrong frees", "A(cudaFree(0)) A(cudaFree(h)) A(cudaFree(d + 1)) A(cudaFreeHost(d)) A(cudaFreeHost(h)) "
                    "A(cudaFree(d)) A(cudaFree(d)) "
                    "A(cudaMemcpy(d, h, 4, cudaMemcpyHostToDevice)) int *p; A(cudaMallocHost(&p, 4)) A(cudaFree(p)) "
                    "A(cudaFreeHost(p))"},
    {"wrong events", "cudaEvent_t a, b, c; float ms; cudaEventCreate(&a); cudaEventCreate(&b); "
                     "cudaEventCreateWithFlags(&c, cudaEventDisableTiming); "
                     "A(cudaEventElapsedTime(&ms, a, b)) A(cudaEventSynchronize(a)) A(cudaEventQuery(a)) "
                     "cudaEventRecord(a); cudaEventRecord(c); "
                     "cudaDeviceSynchronize(); A(cudaEventElapsedTime(&ms, a, c)) A(cudaEventElapsedTime(&ms, a, a)) "
                     "A(cudaEventRecord(0)) A(cudaStreamDestroy(0))"},
    {"wrong device", "cudaDeviceProp p; A(cudaSetDevice(99)) A(cudaSetDevice(-1)) A(cudaGetDeviceProperties(&p, 99)) "
                     "A(cudaGetLastError())"},
    {"use after a reset", "A(cudaDeviceReset()) A(cudaMemset(d, 0, 4)) A(cudaFree(d))"},
};

static const char PREAMBLE[] =
    "#include <assert.h>\n"
    "__constant__ int table[4];\n"
    "__global__ void store(int *p, size_t bytes) { if (threadIdx.x == 0) *(int *)((char *)p + bytes) = table[0]; }\n"
    "__global__ void __launch_bounds__(64) bounded() {}\n"
    "__global__ void trap() { __trap(); }\n"
    "__global__ void check(int x) { assert(x); }\n"
    "__global__ void leave_early(int *p) { if (threadIdx.x > 40) return; __syncthreads(); p[threadIdx.x] = 1; }\n"
    "#define A(x) *out++ = (x);\n"
    "#define AFTER A(cudaPeekAtLastError()) A(cudaDeviceSynchronize()) A(cudaGetLastError()) A(cudaGetLastError()) "
    "A(cudaMalloc(&d, 4))\n"
    "cudaError_t answer(const double *, double *output, int run) {\n"
    "    Word *out = (Word *)output;\n"
    "    int *d, h[1024] = {};\n"
    "    cudaMalloc(&d, sizeof h);\n"
    "    cudaMemset(d, 0, sizeof h);\n";

Exam *misuse_exam(void)
{
    Exam *exam = exam_new("misuse");
    g_string_append(exam->source, PREAMBLE);
    for (size_t i = 0; i < G_N_ELEMENTS(SCENARIOS); i++) {
        g_string_append_printf(exam->source, "    if (run == %zu) { %s }\n", i, SCENARIOS[i].code);
        exam_add_probe(exam, SCENARIOS[i].name, ANSWERS);
    }
    g_string_append_printf(exam->source,
                           "    while (out < (Word *)output + %d) *out++ = 0;\n    return cudaSuccess;\n}\n", ANSWERS);
    exam->run_count = G_N_ELEMENTS(SCENARIOS);
    exam->run_size = ANSWERS;
    exam->has_mistakes = true;
    return exam;
}
