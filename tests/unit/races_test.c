// The race check against a brute-force oracle, on seeded random kernels. The oracle gives every thread a vector clock
// and compares every pair of accesses.
#include "support/kernel.h"
#include "support/suite.h"

enum { KERNELS = 1500, MAX_STEPS = 7, MAX_THREADS = 80, MAX_BLOCKS = 2, WORDS = 128 };

typedef enum { STEP_READ, STEP_WRITE, STEP_ATOMIC, STEP_BARRIER, STEP_SYNCWARP, STEP_KINDS } StepKind;

// Threads with tid % every == which access `size` bytes at ((tid * stride + block * skip + start) % span) * size.
typedef struct {
    StepKind kind;
    bool shared;
    int every, which, stride, skip, start, span, size;
    int group; // of a __syncwarp: 32 lanes, or each 16 or 8 apart
} Step;

typedef struct {
    Step steps[MAX_STEPS];
    int count, threads, blocks;
} Kernel;

typedef struct {
    const Step *step;
    int block, thread, offset;
    uint8_t clock[MAX_THREADS];
} Event;

static int pick(GRand *random, const int *choices, size_t count)
{
    return choices[g_rand_int_range(random, 0, (int)count)];
}

#define PICK(...) pick(random, (int[]){__VA_ARGS__}, G_N_ELEMENTS(((int[]){__VA_ARGS__})))

static Kernel random_kernel(GRand *random)
{
    Kernel kernel = {.count = g_rand_int_range(random, 2, MAX_STEPS + 1),
                     .threads = PICK(2, 8, 32, 64, 80),
                     .blocks = PICK(1, 1, 2)};
    bool shared = g_rand_boolean(random);
    for (int i = 0; i < kernel.count; i++) {
        Step *step = &kernel.steps[i];
        *step =
            (Step){.kind = PICK(STEP_READ, STEP_READ, STEP_WRITE, STEP_WRITE, STEP_ATOMIC, STEP_BARRIER, STEP_SYNCWARP),
                   .shared = shared,
                   .every = PICK(1, 1, 2, 7, 32, MAX_THREADS),
                   .stride = PICK(1, 1, 1, 0, 3),
                   .skip = PICK(0, 40, 40),
                   .start = PICK(0, 0, 0, 1, 16, 32),
                   .span = PICK(WORDS, WORDS, WORDS, 32),
                   .size = PICK(4, 4, 4, 4, 1, 8),
                   .group = PICK(32, 32, 16, 8)};
        step->which = g_rand_int_range(random, 0, MIN(step->every, kernel.threads));
        if (step->kind == STEP_ATOMIC) step->size = 4;
    }
    return kernel;
}

static void append_step(GString *text, const Step *step)
{
    if (step->kind == STEP_BARRIER) {
        g_string_append(text, "bar.sync 0;\n");
    } else if (step->kind == STEP_SYNCWARP) {
        g_string_append_printf(text, "and.b32 %%a, %%t, %d; shl.b32 %%a, %u, %%a; bar.warp.sync %%a;\n",
                               32 - step->group, UINT32_MAX >> (32 - step->group));
    } else {
        g_string_append_printf(
            text,
            "rem.u32 %%a, %%t, %d; setp.eq.u32 %%p, %%a, %d; mad.lo.u32 %%a, %%t, %d, %d;"
            "mad.lo.u32 %%a, %%b, %d, %%a; rem.u32 %%a, %%a, %d; mad.wide.u32 %%at, %%a, %d, %s; @%%p ",
            step->every, step->which, step->stride, step->start, step->skip, step->span, step->size,
            step->shared ? "%tile" : "%out");
        const char *value = step->size == 8 ? "%wide" : "%v";
        if (step->kind == STEP_READ) g_string_append_printf(text, "ld.u%d %s, [%%at];\n", 8 * step->size, value);
        if (step->kind == STEP_WRITE) g_string_append_printf(text, "st.u%d [%%at], 1;\n", 8 * step->size);
        if (step->kind == STEP_ATOMIC) g_string_append(text, "atom.add.u32 %v, [%at], 1;\n");
    }
}

static char *kernel_text(const Kernel *kernel)
{
    GString *text = g_string_new(".version 7.0\n.target sm_75\n.address_size 64\n"
                                 ".visible .entry random(.param .u64 out, .param .u64 in, .param .u32 n) {\n"
                                 ".shared .align 8 .b8 tile[1024]; .reg .pred %p; .reg .b32 %t, %b, %a, %v;\n"
                                 ".reg .b64 %out, %tile, %at, %wide; ld.param.u64 %out, [out]; mov.u64 %tile, tile;\n"
                                 "cvta.shared.u64 %tile, %tile; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;\n");
    for (int i = 0; i < kernel->count; i++) append_step(text, &kernel->steps[i]);
    return g_string_free(g_string_append(text, "ret;\n}\n"), FALSE);
}

static void synchronise(uint8_t (*clocks)[MAX_THREADS], int threads, int group)
{
    uint8_t before[MAX_THREADS][MAX_THREADS];
    memcpy(before, clocks, sizeof before);
    for (int thread = 0; thread < threads; thread++) {
        for (int other = thread / group * group; other < MIN(threads, (thread / group + 1) * group); other++)
            for (int i = 0; i < threads; i++) clocks[thread][i] = MAX(clocks[thread][i], before[other][i]);
        clocks[thread][thread]++;
    }
}

static void add_events(const Kernel *kernel, int block, GArray *events)
{
    uint8_t clocks[MAX_THREADS][MAX_THREADS] = {0};
    for (int thread = 0; thread < kernel->threads; thread++) clocks[thread][thread] = 1;
    for (const Step *step = kernel->steps; step < kernel->steps + kernel->count; step++) {
        if (step->kind >= STEP_BARRIER) {
            synchronise(clocks, kernel->threads, step->kind == STEP_BARRIER ? MAX_THREADS : step->group);
            continue;
        }
        for (int thread = step->which; thread < kernel->threads; thread += step->every) {
            Event event = {step,
                           block,
                           thread,
                           (thread * step->stride + block * step->skip + step->start) % step->span * step->size,
                           {0}};
            memcpy(event.clock, clocks[thread], sizeof event.clock);
            g_array_append_val(events, event);
        }
    }
}

static bool events_race(const Event *earlier, const Event *later)
{
    if (earlier->offset >= later->offset + later->step->size || later->offset >= earlier->offset + earlier->step->size)
        return false;
    if (earlier->step->kind == later->step->kind && later->step->kind != STEP_WRITE) return false;
    if (earlier->block != later->block) return !later->step->shared;
    return later->clock[earlier->thread] < earlier->clock[earlier->thread];
}

static bool oracle_finds_race(const Kernel *kernel)
{
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    for (int block = 0; block < kernel->blocks; block++) add_events(kernel, block, events);
    for (guint later = 0; later < events->len; later++)
        for (guint earlier = 0; earlier < later; earlier++)
            if (events_race(&g_array_index(events, Event, earlier), &g_array_index(events, Event, later))) return true;
    return false;
}

static bool check_finds_race(const Kernel *kernel, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtxModule) module = ptx_parse(text, strlen(text), NULL, NULL, &error);
    ck_assert_msg(module != NULL, "%s", error ? error->message : "");
    g_autoptr(Engine) engine = engine_new();
    g_autoptr(KernelRun) run =
        kernel_run(module, engine, "random", (KernelShape){.grid.x = kernel->blocks, .block.x = kernel->threads});
    ck_assert_int_eq(run->outcome.end, LAUNCH_FINISHED);
    return evidence_find(run->evidence, EVIDENCE_RACE) || evidence_find(run->evidence, EVIDENCE_SAME_VALUE_RACE);
}

START_TEST(the_check_agrees_with_the_oracle)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int racy = 0;
    for (int i = 0; i < KERNELS; i++) {
        Kernel kernel = random_kernel(random);
        g_autofree char *text = kernel_text(&kernel);
        bool expected = oracle_finds_race(&kernel);
        ck_assert_msg(check_finds_race(&kernel, text) == expected, "%d blocks of %d threads %s race in:\n%s",
                      kernel.blocks, kernel.threads, expected ? "do" : "do not", text);
        racy += expected;
    }
    ck_assert_int_gt(racy, KERNELS / 4);
    ck_assert_int_lt(racy, KERNELS * 3 / 4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_check_agrees_with_the_oracle, 0, 4);
}
