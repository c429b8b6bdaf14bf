// Finds a variant's copy of a kernel. Its mangled name differs from the original's by our namespaces, and so also in
// how it nests and abbreviates; without those, the two are the same.
#include "compile/build.h"
#include "ptx/module.h"

// Whether the digits at `at` give the length of a name, rather than an array's size or a template's argument.
static bool starts_name(const char *mangled, const char *at)
{
    const char *type = at - 1 - (at[-1] == 'n');
    return at[-1] != 'A' && !(type > mangled && g_ascii_islower(*type) && type[-1] == 'L');
}

// The name without those parts, and the number of the innermost copy that holds the kernel itself.
static char *outline(const char *mangled, int *copy)
{
    if (!g_str_has_prefix(mangled, "_Z")) return g_strdup(mangled);
    GString *kept = g_string_new(NULL);
    for (const char *at = mangled + strlen("_Z"); *at;) {
        size_t abbreviation = *at == 'S' ? strspn(at + 1, G_CSET_DIGITS G_CSET_A_2_Z) + 1 : 0;
        if (g_ascii_isdigit(*at)) {
            char *end;
            size_t length = g_ascii_strtoull(at, &end, 10);
            g_autofree char *name = g_strndup(end, starts_name(mangled, at) ? MIN(length, strlen(end)) : 0);
            if (g_str_has_prefix(name, COPY_NAMESPACE) && kept->len == 0)
                *copy = (int)g_ascii_strtoll(name + strlen(COPY_NAMESPACE), NULL, 10);
            if (!strstr(name, "cugrade")) g_string_append_printf(kept, "%zu%s", length, name);
            at = end + strlen(name);
        } else if (abbreviation && at[abbreviation] == '_') {
            at += abbreviation + 1;
        } else {
            if (!strchr("NEL", *at)) g_string_append_c(kept, *at);
            at++;
        }
    }
    return g_string_free(kept, FALSE);
}

static const PtxFunction *find_in_copy(const Program *variants, int copy, const char *original,
                                       const PtxModule **module)
{
    int found = NO_VARIANT;
    g_autofree char *wanted = outline(original, &found);
    for (guint i = 0; i < variants->modules->len; i++) {
        *module = variants->modules->pdata[i];
        for (int j = 0; j < (*module)->function_count; j++) {
            const PtxFunction *kernel = &(*module)->functions[j];
            if (!kernel->is_kernel) continue;
            found = NO_VARIANT;
            g_autofree char *own = outline(kernel->name, &found);
            // A kernel that was extern "C" has its plain name in the original.
            if (found == copy && (strcmp(own, wanted) == 0 || strcmp(kernel->source_name, original) == 0))
                return kernel;
        }
    }
    return NULL;
}

const PtxFunction *program_variant_kernel(const Program *variants, int variant, const char *original,
                                          const PtxModule **module)
{
    if (!variants->variant_compiled[variant]) return NULL;
    const PtxFunction *own = find_in_copy(variants, variant, original, module);
    int base = variants->files->bases[variant];
    return own || !base ? own : find_in_copy(variants, base, original, module);
}
