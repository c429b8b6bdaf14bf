// Each kind of kernel-side evidence, beside correct kernels that come near it, on both compilers.
#include "compile/compile.h"
#include "support/kernel.h"
#include "support/suite.h"

enum { CLEAN = -1, UNDEFINED_OUTPUT = -2 };

typedef struct {
    int expected; // an EvidenceKind, the only one; or one of the above
    uint32_t blocks, threads;
    const char *body;
} Case;

static const char prelude[] = "#include <assert.h>\n"
                              "#define t ((int)threadIdx.x)\n"
                              "#define g ((int)(blockIdx.x * blockDim.x + threadIdx.x))\n"
                              "struct Padded { char c; int i; short s; };\n"
                              "__device__ Padded same(Padded p) { return p; }\n"
                              "__device__ int endless(int n) { return endless(n + 1) + 1; }\n"
                              "__device__ void wait_all() { __syncthreads(); }\n"
                              "__constant__ int table[4] = {1, 2, 3, 4};\n"
                              "__device__ int lock, total, tickets;\n";

static const Case cases[] = {
    // Bounds
    {CLEAN, 4, 1024, "out[g] = in[g];"},
    {EVIDENCE_OUT_OF_BOUNDS, 4, 1024, "out[g] = in[g + 1];"},
    {EVIDENCE_OUT_OF_BOUNDS, 1, 32, "out[t] = in[threadIdx.x - 1];"},
    {EVIDENCE_OUT_OF_BOUNDS, 1, 33, "__shared__ int s[32], u[64]; s[t] = 1; u[t] = 0;"},
    {EVIDENCE_OUT_OF_BOUNDS, 1, 8, "int a[4] = {}, b[4] = {}; a[t] = 1; out[t] = a[t % 4] + b[t % 4];"},
    {CLEAN, 1, 8, "int a[4] = {1, 2, 3, 4}, after = 0; for (int v : a) after += v; out[t] = after;"},
    {EVIDENCE_OUT_OF_BOUNDS, 1, 8, "out[t] = table[t];"},
    {EVIDENCE_OUT_OF_BOUNDS, 1, 8, "extern __shared__ int none[]; none[t] = 0;"},
    {EVIDENCE_WILD_ADDRESS, 1, 8, "out[t] = ((int *)(size_t)(n * 4096))[t];"},
    {EVIDENCE_MISALIGNED, 1, 1, "*(int *)((char *)out + n - 62) = 1;"},
    {EVIDENCE_MISALIGNED, 1, 1, "((int4 *)out)[0] = *(const int4 *)(in + n - 63);"},
    {EVIDENCE_FREED_ACCESS, 1, 1, "int *p = (int *)malloc(8); free(p); p[0] = 1;"},
    {CLEAN, 1, 64, "const int *p = t % 2 ? in : table; out[t] = p[t % 4];"},

    // A defined zero makes an integer product defined, also inside a sum.
    {CLEAN, 1, 8, "__shared__ int s[8]; out[t] = t + s[t] * (n - 64);"},
    {UNDEFINED_OUTPUT, 1, 8, "__shared__ int s[8]; out[t] = t + s[t] * (t / 7);"},

    // Races in shared memory
    {EVIDENCE_RACE, 1, 64, "__shared__ int s[64]; s[t] = t; out[t] = s[63 - t];"},
    {CLEAN, 2, 64, "__shared__ int s[64]; s[t] = t; __syncthreads(); out[g] = s[63 - t];"},
    {CLEAN, 2, 64, "__shared__ int s[64]; s[t] = t; wait_all(); out[g] = s[63 - t];"},
    {EVIDENCE_RACE, 1, 64,
     "__shared__ int s[64]; for (int i = 0; i < 2; i++) { s[t] = i; __syncthreads(); out[t] = s[63 - t]; }"},
    {EVIDENCE_RACE, 1, 2, "__shared__ int s; if (!t) s = 0; __syncthreads(); int v = s; if (t == 1) s = v + 1;"},
    {EVIDENCE_RACE, 1, 2, "__shared__ int s; if (!t) s = 0; __syncthreads(); if (t) out[0] = s; else s = 1;"},
    {EVIDENCE_RACE, 1, 32, "__shared__ volatile int s[33]; s[t] = t; if (t < 31) out[t] = s[t + 1];"},
    {CLEAN, 1, 64, "__shared__ int s[64]; s[t] = t; __syncwarp(); out[t] = s[t ^ 1];"},
    {EVIDENCE_RACE, 1, 64, "__shared__ int s[64]; s[t] = t; __syncwarp(); out[t] = s[t ^ 32];"},
    {CLEAN, 1, 32, "__shared__ int s[32]; s[t] = t; __syncwarp(t < 16 ? 0xffff : 0xffff0000); out[t] = s[t ^ 8];"},
    {EVIDENCE_RACE, 1, 32,
     "__shared__ int s[32]; s[t] = t; __syncwarp(t < 16 ? 0xffff : 0xffff0000); out[t] = s[t ^ 16];"},
    {CLEAN, 1, 32,
     "__shared__ int s[32]; if (t % 2) { s[t] = 1; __syncwarp(); } else { s[t] = 2; __syncwarp(); } out[t] = s[t ^ "
     "1];"},
    {CLEAN, 1, 64, "__shared__ char s[64]; s[t] = t; out[t] = s[t];"},
    {EVIDENCE_SAME_VALUE_RACE, 1, 64, "__shared__ int s; s = n; __syncthreads(); out[t] = s;"},

    {EVIDENCE_SAME_VALUE_RACE, 2, 64,
     "__shared__ int s[4]; for (int i = 0; i < 4; i++) s[i] = in[i]; out[g] = s[0] + s[3];"},
    {EVIDENCE_RACE, 1, 64, "__shared__ int s; if (t < 32) s = n; out[t] = s;"},
    {EVIDENCE_RACE, 1, 64, "__shared__ int s; s = 0; s += 1; out[t] = s;"},

    // Races in global memory
    {EVIDENCE_RACE, 2, 1, "out[0] = blockIdx.x;"},
    {EVIDENCE_SAME_VALUE_RACE, 2, 32, "out[t] = t;"},
    {EVIDENCE_RACE, 2, 32, "if (!blockIdx.x) out[t] = 1; __syncthreads(); if (blockIdx.x) out[32 + t] = out[t];"},
    {EVIDENCE_RACE, 2, 1, "if (!blockIdx.x) out[0] = total; else total = 1;"},
    {EVIDENCE_RACE, 1, 32, "total += t;"},
    {CLEAN, 2, 32, "out[g] = 0; for (int i = 0; i < 9; i++) out[g] += i;"},
    {EVIDENCE_RACE, 1, 32, "out[t] = 0; for (int i = 0; i < 9; i++) out[t - (i == 8 && t == 31)] += 1 + t;"},
    {EVIDENCE_RACE, 1, 32, "for (int i = 0; i < 9; i++) if (t < 31 || i == 8) out[t % 31] = t;"},
    {CLEAN, 8, 32, "atomicAdd(&total, t);"},
    {CLEAN, 3, 40, "int old = total, seen; do old = atomicCAS(&total, seen = old, old + t); while (old != seen);"},
    {CLEAN, 3, 40, "if (g > total) atomicMax(&total, g);"},
    {EVIDENCE_RACE, 1, 32, "if (!t) total = 0; if (t > total) atomicMax(&tickets, t), atomicMax(&total, 0);"},
    {EVIDENCE_RACE, 1, 32, "atomicMax(&total, t); out[t] = total;"},
    {EVIDENCE_RACE, 1, 32, "atomicAdd(&total, t); out[t] = total;"},
    {CLEAN, 1, 32, "atomicAdd(&total, t); __syncthreads(); out[t] = total;"},
    {CLEAN, 2, 64, "out[g] = 0; for (int i = 0; i < n; i++) out[g] += in[i];"},
    {CLEAN, 1, 64, "out[t] = 0; __syncthreads(); ((char *)out)[t] = t;"},
    {EVIDENCE_RACE, 1, 64, "out[t] = 0; ((char *)out)[t] = t + 1;"},
    {CLEAN, 3, 40,
     "while (atomicCAS(&lock, 0, 1)); __threadfence(); total += t; __threadfence(); atomicExch(&lock, 0);"},
    {CLEAN, 4, 32,
     "__shared__ bool last; if (!t) { out[blockIdx.x] = 1; __threadfence(); last = atomicAdd(&tickets, 1) == 3; } "
     "__syncthreads(); if (last && t < 4) out[8 + t] = out[t];"},

    // Barriers
    {EVIDENCE_BARRIER_SKIPPED, 1, 64, "if (t < 32) __syncthreads(); out[t] = t;"},
    {EVIDENCE_BARRIER_SKIPPED, 1, 64,
     "if (t < 32) { out[t] = 1; __syncthreads(); } else { out[t] = 2; __syncthreads(); }"},
    {EVIDENCE_BARRIER_SKIPPED, 1, 64, "int i = 0; while (i++ < 4) { if (t > 8) continue; __syncthreads(); }"},
    {EVIDENCE_EARLY_RETURN, 1, 64, "if (t >= 32) return; __syncthreads(); out[t] = t;"},
    {EVIDENCE_EARLY_RETURN, 1, 64, "if (t < 32) { __syncthreads(); out[t] = t; } else { out[t] = 0; }"},
    {CLEAN, 2, 64, "if (blockIdx.x) __syncthreads(); out[g] = t;"},
    {CLEAN, 1, 64,
     "int sum = 0; for (int i = 0; i < 4; i++) { for (int j = 0; j < t; j++) { if (j % 3) continue; sum++; } "
     "__syncthreads(); } out[t] = sum;"},
    {EVIDENCE_WARP_SYNC_SKIPPED, 1, 32, "if (t < 16) __syncwarp(); __syncthreads();"},

    {EVIDENCE_MASK_WITHOUT_SELF, 1, 32, "if (t <= 16) __syncwarp(0xffff);"},

    // Undefined values
    {CLEAN, 1, 32, "struct { unsigned a : 1, b : 3, c : 4; } f; f.b = t; f.a = 0; if (f.b == 2 || f.a) out[t] = 1;"},
    {EVIDENCE_UNDEFINED_BRANCH, 1, 32, "bool seen; if (t) seen = true; if (seen) out[t] = 1;"},
    {EVIDENCE_UNDEFINED_BRANCH, 1, 32, "__shared__ int s[32]; if (s[t] > 0) out[t] = 1;"},
    {EVIDENCE_UNDEFINED_ADDRESS, 1, 32, "int i; if (t) i = t; out[i] = 1;"},
    {EVIDENCE_UNDEFINED_PRINT, 1, 1, "printf(\"%d\", out[0]);"},
    {UNDEFINED_OUTPUT, 1, 32, "int sum; for (int i = 0; i < n; i++) sum += in[i]; out[t] = sum;"},
    {UNDEFINED_OUTPUT, 1, 32, "int a[4]; a[t % 2] = 1; out[t] = a[t % 4];"},
    {UNDEFINED_OUTPUT, 2, 32, "__shared__ int s[32]; if (!blockIdx.x) s[t] = 1; out[g] = s[t];"},
    {UNDEFINED_OUTPUT, 1, 32, "atomicAdd(out, 1);"},
    {EVIDENCE_UNDEFINED_STORED, 1, 32, "out[t] += 1;"},
    {EVIDENCE_UNDEFINED_STORED, 1, 32, "out[t] *= 2;"},
    {UNDEFINED_OUTPUT, 1, 16, "out[t] = __shfl_down_sync(0xffffffff, t, 8);"},
    {CLEAN, 1, 32, "__shared__ int s[32]; if (t < 9) s[t] = t; int v = s[t] * 2; if (t < 9) out[t] = v;"},
    {CLEAN, 1, 32, "int v; if (t < 9) v = t; out[t] = t < 9 ? v : 0;"},
    {CLEAN, 1, 32, "Padded p, q[2]; p.c = 1; p.i = 2; p.s = 3; q[t % 2] = same(p); out[t] = q[t % 2].c + q[t % 2].s;"},
    {CLEAN, 1, 32, "out[t] = 0xcdcdcdcd; if (out[t] < 0) out[t] = 1;"},

    // Other ends
    {EVIDENCE_ENDLESS_LOOP, 1, 256, "for (int i = 0; i < n; i += t) out[t] = i;"},
    {EVIDENCE_ENDLESS_LOOP, 1, 1, "for (;;);"},
    {EVIDENCE_STACK_OVERFLOW, 1, 1, "out[0] = endless(0);"},
    {EVIDENCE_ASSERT, 1, 8, "assert(t < 7);"},
    {EVIDENCE_TRAP, 1, 8, "if (t == 3) __trap();"},
    {EVIDENCE_UNSUPPORTED, 1, 1, "asm volatile(\"pmevent 1;\");"},
};

static bool holds_undefined_result(const MemoryObject *out)
{
    for (uint64_t i = 0; out->states && i < out->info.size; i++)
        if (out->states[i] != BYTE_DEFINED && out->states[i] != BYTE_NEVER_WRITTEN) return true;
    return false;
}

static void check_case(const Program *program, Engine *engine, size_t index, int line, GString *failures)
{
    const Case *test = &cases[index];
    g_autofree char *name = g_strdup_printf("k%zu", index);
    g_autoptr(KernelRun) run = kernel_run(program->modules->pdata[0], engine, name,
                                          (KernelShape){.grid.x = test->blocks, .block.x = test->threads, .n = 64});
    GArray *items = run->evidence->items;
    bool right = test->expected >= 0
                     ? evidence_find(run->evidence, test->expected) != NULL
                     : !items->len && holds_undefined_result(run->out) == (test->expected == UNDEFINED_OUTPUT);
    for (guint i = 0; i < items->len; i++) {
        const Evidence *item = &g_array_index(items, Evidence, i);
        bool is_lesser_race = item->kind == EVIDENCE_SAME_VALUE_RACE && test->expected == EVIDENCE_RACE;
        right &= ((int)item->kind == test->expected || is_lesser_race) &&
                 (item->site.caller.line == line || item->kind == EVIDENCE_STACK_OVERFLOW);
    }
    if (right) return;
    g_string_append_printf(failures, "\n%s\n  wanted %d at line %d, got", test->body, test->expected, line);
    for (guint i = 0; i < items->len; i++)
        g_string_append_printf(failures, " %d at %d", g_array_index(items, Evidence, i).kind,
                               g_array_index(items, Evidence, i).site.caller.line);
}

START_TEST(each_kernel_gives_its_evidence_and_no_other)
{
    Compiler compiler = _i ? COMPILER_NVCC : COMPILER_CLANG;
    SKIP_UNLESS(compiler_path(compiler), "the compiler is not installed");
    g_autoptr(GString) text = g_string_new(prelude);
    int first_line = 1;
    for (const char *c = prelude; *c; c++) first_line += *c == '\n';
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_string_append_printf(text, "extern \"C\" __global__ void k%zu(int *out, const int *in, int n) { %s }\n", i,
                               cases[i].body);
    g_autoptr(Program) program = kernel_compile(text->str, compiler);
    g_autoptr(Engine) engine = engine_new();
    g_autoptr(GString) failures = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) check_case(program, engine, i, first_line + i, failures);
    ck_assert_msg(!failures->len, "%.3000s", failures->str);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_kernel_gives_its_evidence_and_no_other, 0, 2);
}
