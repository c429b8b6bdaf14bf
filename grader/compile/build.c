// The scratch folder, the units in it, and the way from compiled units to a Program.
#include "compile/build.h"

#include "base/code.h"

#include "base/parallel.h"
#include "base/paths.h"
#include "base/temporary.h"
#include "compile/explain.h"
#include "ptx/module.h"
#include "sandbox/sandbox.h"

enum {
    CLANG_CPU_SECONDS = 10,
    NVCC_CPU_SECONDS = 30,
    NAME_LIMIT = 80,
};

// A file's own name, in letters that mean nothing to a compiler's message or to a path.
static char *compiler_name(const Source *source, GPtrArray *taken)
{
    g_autofree char *base = g_path_get_basename(source->name);
    char *name = g_strcanon(g_strndup(base, NAME_LIMIT), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-", '_');
    while (g_ptr_array_find_with_equal_func(taken, name, g_str_equal, NULL) || g_str_has_prefix(name, "cugrade")) {
        g_autofree char *clashing = name;
        name = g_strconcat("_", clashing, NULL);
    }
    return name;
}

static void note_includes(Build *build, int file)
{
    const Source *source = submission_source(build->submission, file);
    g_autofree char *mask = code_mask(source->text);
    for (Directive directive = {0}; code_next_directive(mask, &directive);) {
        g_autofree char *name = code_included_name(source->text, &directive);
        build->uses_iostream |= name && strcmp(name, "iostream") == 0;
        build->needs_toolkit_groups |=
            name && g_str_has_prefix(name, "cooperative_groups/") && names_lacking_header(name);
        if (build->library || !name) continue;
        build->library = names_library_of(name);
        build->library_at = code_location(mask, mask + directive.argument, file);
    }
}

static bool copy_tree(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(from, 0, NULL);
    if (!folder) {
        g_autofree char *bytes = NULL;
        gsize size;
        return g_file_get_contents(from, &bytes, &size, error) &&
               g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644, error);
    }
    g_mkdir_with_parents(to, 0755);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *inner_from = g_build_filename(from, name, NULL);
        g_autofree char *inner_to = g_build_filename(to, name, NULL);
        if (!copy_tree(inner_from, inner_to, error)) return false;
    }
    return true;
}

// A compiler that runs as another user may be unable to reach our files, so it gets its own copy.
static bool provide_guest(Build *build, GError **error)
{
    bool copies = sandbox_confinement() == CONFINEMENT_USER;
    build->guest = copies ? "guest" : build->toolchain->guest;
    build->include = copies ? "guest/include" : build->toolchain->include;
    build->version_header = copies ? "guest/toolkit_version.h" : build->toolchain->version_header;
    g_autofree char *copy = g_build_filename(build->program->folder, "guest", NULL);
    return !copies || copy_tree(build->toolchain->guest, copy, error);
}

bool build_start(Build *build, const Submission *submission, const CompileOptions *options, GError **error)
{
    const Toolchain *toolchain = toolchain_find(options->for_gpu ? COMPILER_NVCC : options->compiler, error);
    if (!toolchain) return false;
    g_autofree char *folder = temporary_folder_new(error);
    if (!folder) return false;

    Program *program = g_new0(Program, 1);
    program->folder = g_canonicalize_filename(folder, NULL);
    program->compiler = toolchain->name;
    program->used = toolchain->kind;
    program->modules = g_ptr_array_new_with_free_func((GDestroyNotify)ptx_module_free);
    program->findings = findings_new();
    program->files = g_new0(struct ProgramFiles, 1);
    program->files->names = g_ptr_array_new_with_free_func(g_free);
    *build = (Build){submission, options, toolchain, program,
                     .cpu_seconds = toolchain->kind == COMPILER_NVCC ? NVCC_CPU_SECONDS : CLANG_CPU_SECONDS};
    for (guint i = 0; i < submission->sources->len; i++) {
        g_ptr_array_add(program->files->names, compiler_name(submission->sources->pdata[i], program->files->names));
        note_includes(build, (int)i);
    }
    if (provide_guest(build, error)) return true;
    program_free(program);
    return false;
}

void program_free(Program *program)
{
    if (!program) return;
    paths_remove_tree(program->folder);
    g_free(program->folder);
    g_free(program->executable);
    g_ptr_array_unref(program->modules);
    if (program->findings) g_ptr_array_unref(program->findings);
    g_free(program->variant_compiled);
    g_ptr_array_unref(program->files->names);
    g_free(program->files->bases);
    g_free(program->files);
    g_free(program);
}

// A path is the name, or copy-N/name, relative to the scratch folder.
int build_source_index(const Program *program, const char *path, int *variant)
{
    const char *scratch = strrchr(program->folder, '/');
    if (strstr(path, scratch)) path = strstr(path, scratch) + strlen(scratch) + 1;
    while (g_str_has_prefix(path, "./")) path += 2;
    *variant = NO_VARIANT;
    if (g_str_has_prefix(path, "copy-") && strchr(path, '/')) {
        *variant = (int)g_ascii_strtoll(path + strlen("copy-"), NULL, 10);
        path = strchr(path, '/') + 1;
    }
    guint index;
    return g_ptr_array_find_with_equal_func(program->files->names, path, g_str_equal, &index) ? (int)index : -1;
}

int program_source_index(const Program *program, const char *path)
{
    int variant;
    return build_source_index(program, path, &variant);
}

bool build_write(const Build *build, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(build->program->folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, error);
}

bool submission_matches(const Submission *submission, const char *pattern)
{
    for (int file = 0; file < (int)submission->sources->len; file++) {
        g_autofree char *mask = code_mask(submission_source(submission, file)->text);
        if (g_regex_match_simple(pattern, mask, 0, 0)) return true;
    }
    return false;
}

// Kernels in a .cpp or .c file are taken as meant, although nvcc would want the file renamed.
Language source_language(const Submission *submission, int file)
{
    const Source *source = submission_source(submission, file);
    bool is_c = g_str_has_suffix(source->name, ".c");
    if (!is_c && !g_regex_match_simple("\\.(cpp|cc|cxx)$", source->name, G_REGEX_RAW, 0)) return LANGUAGE_CUDA;
    g_autofree char *mask = code_mask(source->text);
    if (submission->sources->len == 1 || strstr(mask, "__global__") || strstr(mask, "<<<")) return LANGUAGE_CUDA;
    return is_c ? LANGUAGE_C : LANGUAGE_CXX;
}

static void unit_free(void *data)
{
    Unit *unit = data;
    g_free(unit->stem);
    for (Side side = 0; side < SIDE_COUNT; side++) log_clear(&unit->logs[side]);
    g_free(unit);
}

GPtrArray *units_new(void)
{
    return g_ptr_array_new_with_free_func(unit_free);
}

// Our headers that make up for what this compiler lacks. The costly ones come only where the code needs them.
static void append_own_includes(GString *unit, const Build *build, Language language)
{
    if (build->toolchain->kind == COMPILER_NVCC) {
        // clang has these in its prelude.
        if (language == LANGUAGE_CUDA)
            g_string_append_printf(unit, "#include \"%s\"\n#include <cugrade_habits.h>\n", build->version_header);
        if (names_find_dropped_property(build->submission, NULL).line)
            g_string_append(unit, "#include <cugrade_properties.h>\n");
        return;
    }
    if (language != LANGUAGE_C && build->refusals && g_hash_table_size(build->refusals))
        g_string_append(unit, "#include <cugrade_refusals.h>\n");
    if (submission_matches(build->submission, "__u?int128")) g_string_append(unit, "#include <cugrade_int128.h>\n");
}

bool build_add_unit(Build *build, GPtrArray *units, Language language, const char *text, GError **error)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    append_own_includes(whole, build, language);
    for (guint i = 0; i < build->submission->defines->len; i++) {
        g_auto(GStrv) parts = g_strsplit(build->submission->defines->pdata[i], "=", 2);
        if (parts[0]) g_string_append_printf(whole, "#define %s %s\n", parts[0], parts[1] ? parts[1] : "1");
    }
    g_string_append(whole, text);

    Unit *unit = g_new0(Unit, 1);
    unit->stem = g_strdup_printf("cugrade%d", build->unit_count++);
    unit->language = language;
    g_ptr_array_add(units, unit);
    g_autofree char *name = g_strconcat(unit->stem, ".cu", NULL);
    return build_write(build, name, whole->str, error);
}

static bool pass_on_error(Log *log, GError **error)
{
    if (!log->error) return true;
    g_propagate_error(error, g_steal_pointer(&log->error));
    return false;
}

bool build_compile(const Build *build, GPtrArray *units, GError **error)
{
    if (build->toolchain->kind == COMPILER_CLANG)
        clang_compile(build, units);
    else if (!nvcc_compile(build, units, error))
        return false;
    for (guint i = 0; i < units->len; i++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!pass_on_error(&((Unit *)units->pdata[i])->logs[side], error)) return false;
    return true;
}

bool units_compiled(const GPtrArray *units)
{
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        if (!log_ok(&unit->logs[SIDE_DEVICE]) || !log_ok(&unit->logs[SIDE_HOST])) return false;
    }
    return true;
}

typedef struct {
    const Build *build;
    const GPtrArray *units;
    Log *link;
    GError *parse_error;
} Finish;

static int look_up_file(const char *path, void *program)
{
    return program_source_index(program, path);
}

static bool read_module(const Build *build, const Unit *unit, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.ptx", build->program->folder, unit->stem);
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(path, &text, &length, error)) return false;
    PtxModule *module = ptx_parse(text, length, look_up_file, build->program, error);
    if (!module) return false;
    // Packing may lower the alignment of a vector that is a member.
    if (build->toolchain->kind == COMPILER_NVCC &&
        !submission_matches(build->submission, "pragma\\s+pack|\\b_*packed_*\\s*\\)\\)"))
        ptx_find_split_vectors(module);
    g_ptr_array_add(build->program->modules, module);
    return true;
}

static void link_or_parse(int index, void *data)
{
    Finish *finish = data;
    if (index == 0) {
        link_program(finish->build, finish->units, finish->link);
        return;
    }
    for (guint i = 0; i < finish->units->len && !finish->build->options->for_gpu; i++) {
        const Unit *unit = finish->units->pdata[i];
        if (unit->language == LANGUAGE_CUDA && !read_module(finish->build, unit, &finish->parse_error)) return;
    }
}

bool build_finish(const Build *build, const GPtrArray *units, Log *link, GError **error)
{
    Finish finish = {build, units, link, NULL};
    parallel_for(2, build->options->jobs, link_or_parse, &finish);
    g_autoptr(GError) parse_error = finish.parse_error;
    if (!pass_on_error(link, error)) return false;
    if (parse_error) {
        Finding *finding = finding_new(FINDING_UNSUPPORTED, SEVERITY_WARNING, (Location){0},
                                       "cugrade cannot read this program's device code");
        finding_note(finding, "in its PTX: %s", parse_error->message);
        g_ptr_array_add(build->program->findings, finding);
    } else if (log_ok(link)) {
        build->program->executable = g_build_filename(build->program->folder, PROGRAM_FILE, NULL);
    }
    return true;
}
