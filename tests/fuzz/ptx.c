// A submission can write any PTX, with asm(). Whatever the parser accepts is also launched, with every check.
#include "checks/checks.h"
#include "fuzz/targets.h"

enum { ARRAY_SIZE = 512, ARGUMENT_SIZE_LIMIT = 4096, SHARED_LIMIT = 48 << 10, KERNEL_LIMIT = 4, SCALAR = 5 };

// Eight bytes are taken for a pointer. NULL if no launch could pass so much.
static void *make_argument(Memory *memory, uint64_t size)
{
    if (size > ARGUMENT_SIZE_LIMIT) return NULL;
    uint64_t value = SCALAR;
    if (size == sizeof value) {
        MemoryObject *array = memory_allocate(memory, ARRAY_SIZE);
        memory_fill(array, 0, 1, ARRAY_SIZE / 2);
        value = array->info.address;
    }
    return memcpy(g_malloc0(size + 1), &value, MIN(size, sizeof value));
}

static void launch(Engine *engine, const PtxModule *module, const PtxFunction *kernel)
{
    if (engine_static_shared(engine, module, kernel) > SHARED_LIMIT) return;
    g_autoptr(Memory) memory = memory_new();
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < kernel->parameter_count; i++) {
        void *argument = make_argument(memory, module->symbols[kernel->parameters[i]].size);
        if (!argument) return;
        g_ptr_array_add(arguments, argument);
    }
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(EvidenceLog) evidence = evidence_log_new();
    g_autoptr(GArray) costs = g_array_new(FALSE, TRUE, sizeof(LineCost));
    Launch request = {.module = module,
                      .kernel = kernel,
                      .grid = {2, 1, 1},
                      .block = {17, 2, 1},
                      .dynamic_shared = ARRAY_SIZE,
                      .arguments = (const void *const *)arguments->pdata,
                      .budget = {200, 400},
                      .output = output,
                      .output_limit = ARRAY_SIZE};
    checks_launch(engine, memory, &request, &(CheckOutput){.evidence = evidence, .line_costs = costs});
}

int fuzz_ptx(const uint8_t *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtxModule) module = ptx_parse((const char *)bytes, size, NULL, NULL, &error);
    g_assert_true(!module != !error);
    if (!module) return 0;

    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    g_ptr_array_add(modules, module);
    g_autoptr(Engine) engine = engine_new();
    for (int i = 0, launched = 0; i < module->function_count && launched < KERNEL_LIMIT; i++) {
        if (!module->functions[i].is_kernel || !module->functions[i].is_defined) continue;
        launch(engine, module, &module->functions[i]);
        launched++;
    }
    return 0;
}
