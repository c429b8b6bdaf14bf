// What ptxas and the device linker refuse. We run neither, so their rules are applied to the parsed PTX.
#include "compile/explain.h"

#include "ptx/module.h"

enum { STATIC_SHARED_LIMIT = 48 * 1024, CONSTANT_LIMIT = 64 * 1024, PARAMETER_LIMIT = 32764 };

typedef struct {
    const PtxModule *module;
    bool *function_seen, *symbol_seen;
    uint64_t shared_bytes;
    const PtxSymbol *largest;
    const PtxFunction *undefined;
    Location undefined_at;
} Reach;

static void count_symbol(Reach *reach, int index)
{
    const PtxSymbol *symbol = &reach->module->symbols[index];
    if (reach->symbol_seen[index] || symbol->space != PTX_SHARED || symbol->is_extern) return;
    reach->symbol_seen[index] = true;
    reach->shared_bytes += symbol->size;
    if (!reach->largest || symbol->size > reach->largest->size) reach->largest = symbol;
}

static void walk_from(Reach *reach, int kernel)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_val(pending, kernel);
    for (guint next = 0; next < pending->len; next++) {
        const PtxFunction *function = &reach->module->functions[g_array_index(pending, int, next)];
        for (int i = 0; i < function->instruction_count; i++) {
            const PtxInstruction *instruction = &function->instructions[i];
            for (int j = 0; j < instruction->source_count; j++) {
                const PtxOperand *source = &instruction->sources[j];
                if (source->kind == PTX_SYMBOL) count_symbol(reach, source->index);
                if (source->kind != PTX_FUNCTION || reach->function_seen[source->index]) continue;
                reach->function_seen[source->index] = true;
                g_array_append_val(pending, source->index);
                const PtxFunction *callee = &reach->module->functions[source->index];
                if (callee->is_defined || !g_str_has_prefix(callee->name, "_Z")) continue;
                reach->undefined = callee;
                reach->undefined_at = instruction->at;
            }
        }
    }
}

static bool defined_anywhere(const Program *program, const char *name)
{
    for (guint i = 0; i < program->modules->len; i++) {
        const PtxModule *module = program->modules->pdata[i];
        int index = ptx_find_function(module, name);
        if (index >= 0 && module->functions[index].is_defined) return true;
    }
    return false;
}

static void explain_undefined_callee(const Build *build, const Reach *reach)
{
    finding_help(explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, reach->undefined_at,
                             "`%s` is declared but never defined",
                             reach->undefined->source_name ?: reach->undefined->name),
                 "define it, marked `__device__` and with the parameter types of its declaration");
}

static bool check_kernel(const Build *build, const PtxModule *module, int index)
{
    g_autofree bool *function_seen = g_new0(bool, module->function_count);
    g_autofree bool *symbol_seen = g_new0(bool, module->symbol_count + 1);
    Reach reach = {module, function_seen, symbol_seen, .largest = NULL};
    walk_from(&reach, index);
    if (reach.undefined) {
        explain_undefined_callee(build, &reach);
        return false;
    }
    if (reach.shared_bytes <= STATIC_SHARED_LIMIT) return true;

    const PtxFunction *kernel = &module->functions[index];
    Finding *finding =
        explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR,
                    reach.largest->variable.at.line ? reach.largest->variable.at : kernel->at,
                    "`%s` declares %" G_GUINT64_FORMAT " bytes of shared memory, and a block may have %d",
                    kernel->source_name, reach.shared_bytes, STATIC_SHARED_LIMIT);
    finding_help(finding,
                 "make the `__shared__` arrays smaller: they need to hold only what one block works on at a time");
    return false;
}

static bool check_parameters(const Build *build, const PtxModule *module, const PtxFunction *kernel)
{
    uint64_t bytes = 0;
    for (int i = 0; i < kernel->parameter_count; i++) bytes += module->symbols[kernel->parameters[i]].size;
    if (bytes <= PARAMETER_LIMIT) return true;
    finding_help(explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, kernel->at,
                             "the parameters of `%s` take %" G_GUINT64_FORMAT " bytes, and a kernel may have %d",
                             kernel->source_name, bytes, PARAMETER_LIMIT),
                 "copy large data to memory from `cudaMalloc`, and pass a pointer to it");
    return false;
}

static bool check_constants(const Build *build, const PtxModule *module)
{
    uint64_t bytes = 0;
    for (int i = 0; i < module->symbol_count; i++) {
        const PtxSymbol *symbol = &module->symbols[i];
        if (symbol->space != PTX_CONST || (bytes += symbol->size) <= CONSTANT_LIMIT) continue;
        finding_help(explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, symbol->variable.at,
                                 "the `__constant__` variables take more than the %d bytes that a GPU has for them",
                                 CONSTANT_LIMIT),
                     "keep large arrays in global memory, from `cudaMalloc`");
        return false;
    }
    return true;
}

bool check_device_code(const Build *build)
{
    for (guint i = 0; i < build->program->modules->len; i++) {
        const PtxModule *module = build->program->modules->pdata[i];
        if (!check_constants(build, module)) return false;
        for (int index = 0; index < module->function_count; index++) {
            const PtxFunction *function = &module->functions[index];
            if (function->is_kernel &&
                !(check_parameters(build, module, function) && check_kernel(build, module, index)))
                return false;
        }
    }
    return true;
}

static const char *function_from_elsewhere(const Program *program)
{
    for (guint i = 0; i < program->modules->len; i++) {
        const PtxModule *module = program->modules->pdata[i];
        for (const PtxFunction *function = module->functions; function < module->functions + module->function_count;
             function++)
            if (!function->is_defined && defined_anywhere(program, function->name)) return function->source_name;
    }
    return NULL;
}

bool check_one_file_each(const Build *build)
{
    if (build->program->modules->len < 2) return true;
    g_autofree char *name =
        g_strdup(function_from_elsewhere(build->program)) ?: names_extern_variable(build->submission);
    if (!name) return true;
    finding_help(explain_add(build, FINDING_UNSUPPORTED, SEVERITY_WARNING, names_find(build->submission, name),
                             "cugrade does not support separate compilation (`%s` is device code of another file)",
                             name),
                 "it can compile the `.cu` files as one, if no two of them define the same name");
    return false;
}
