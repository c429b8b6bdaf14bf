// The compiler never sees a student's own files or file names. Each copy opens with a #line that names it, includes
// lead to other copies, and the few things that only nvcc or only Windows accepts are respelled in place.
// Comments are blanked, so that one which runs out of a directive's line is never cut in two.
#include "compile/stage.h"

#include "base/code.h"
#include "compile/explain.h"
#include "compile/refusals.h"

enum { INSERTION_LIMIT = 1000 }; // each copies the file

typedef struct {
    const Build *build;
    const Source *source;
    int variant;
    char *text, *mask; // edited together
    bool is_read_once, has_teams;
    int insertions;
} Copy;

static bool is_namespaced(const Copy *copy)
{
    return copy->variant >= 0 || copy->variant == EVERY_VARIANT;
}

static void overwrite(Copy *copy, const char *from, const char *to, const char *with)
{
    size_t start = (size_t)(from - copy->mask), length = strlen(with);
    for (size_t i = 0; from + i < to; i++) {
        if (i < length || from[i] != '\n') copy->text[start + i] = copy->mask[start + i] = i < length ? with[i] : ' ';
    }
}

static void insert(Copy *copy, const char *at, const char *words)
{
    if (copy->insertions++ >= INSERTION_LIMIT) return;
    int length = (int)(at - copy->mask);
    g_autofree char *text = copy->text;
    g_autofree char *mask = copy->mask;
    copy->text = g_strdup_printf("%.*s%s%s", length, text, words, text + length);
    copy->mask = g_strdup_printf("%.*s%s%s", length, mask, words, mask + length);
}

// The end of three `bracket`s at `at` with only blanks between them, or NULL.
static const char *after_three(const char *at, char bracket)
{
    for (int count = 0; count < 3; count++, at++) {
        if (count) at += strspn(at, " \t");
        if (*at != bracket) return NULL;
    }
    return at;
}

// Visual Studio formats a launch as `<< <grid, block >> >`.
static void join_launch_brackets(Copy *copy)
{
    for (const char *at = copy->mask; (at = strchr(at, '<')); at++) {
        const char *end = after_three(at, '<');
        if (!end || (at - copy->mask >= 8 && memmem(at - 8, 8, "perator", 7))) continue;
        overwrite(copy, at, end, "<<<");
        for (at = end; *at && *at != ';'; at++) {
            if (!(end = after_three(at, '>')) || *code_skip_space(end) != '(') continue;
            overwrite(copy, at, end, ">>>");
            break;
        }
        if (!*at) return;
    }
}

// nvcc takes `<<<{4, 4}, {16, 16}>>>`, and clang wants the type.
static void name_launch_sizes(Copy *copy)
{
    for (const char *at = copy->mask; (at = strstr(at, "<<<"));) {
        const char *end = at += strlen("<<<");
        while (end && *end && !strchr(",;", *end)) end = strchr("({[", *end) ? code_closing_bracket(end) : end + 1;
        if (!end) return;
        ptrdiff_t grid = at - copy->mask, comma = end - copy->mask;
        if (*end == ',' && *code_skip_space(end + 1) == '{') insert(copy, end + 1, "dim3");
        if (*code_skip_space(copy->mask + grid) == '{') insert(copy, copy->mask + grid, "dim3");
        at = copy->mask + comma;
    }
}

bool stage_is_window_command(const char *text, const char *mask, const char *call)
{
    const char *open = code_skip_space(call + strlen("system"));
    const char *command = text + (code_skip_space(open + (*open == '(')) - mask);
    bool is_habit = g_ascii_strncasecmp(command, "\"pause", 6) == 0 || g_ascii_strncasecmp(command, "\"cls\"", 5) == 0;
    return *open == '(' && is_habit;
}

static void drop_window_commands(Copy *copy)
{
    for (const char *at = copy->mask; (at = code_find_word(copy->mask, at, "system")); at++) {
        if (stage_is_window_command(copy->text, copy->mask, at)) overwrite(copy, at, at + strlen("system"), "atoi");
    }
}

// clang would take some of these for spaces or letters. nvcc refuses them, so both must.
static void spoil_pasted_characters(Copy *copy)
{
    for (const char *at = copy->mask; (at = find_pasted_character(at));) overwrite(copy, at, g_utf8_next_char(at), "@");
}

static bool has_c_source(const Submission *submission)
{
    for (guint i = 0; i < submission->sources->len; i++)
        if (!submission_source(submission, (int)i)->is_header && source_language(submission, (int)i) == LANGUAGE_C)
            return true;
    return false;
}

// C linkage ignores namespaces, so the variants' functions would clash. Declarations of a C file's functions keep it.
static void drop_c_linkage(Copy *copy)
{
    for (const char *at = copy->mask; (at = code_find_word(copy->mask, at, "extern")); at++) {
        const char *quote = code_skip_space(at + strlen("extern"));
        if (!g_str_has_prefix(copy->text + (quote - copy->mask), "\"C\"")) continue;
        const char *rest = code_skip_space(quote + 3);
        bool defines_function = *rest != '{' && rest[strcspn(rest, "{;")] == '{';
        if (!defines_function && has_c_source(copy->build->submission)) continue;
        overwrite(copy, at, quote + 3, NO_C_LINKAGE);
    }
}

static bool lacks_return_type(const char *mask, const char *name)
{
    const char *before = code_skip_space_back(mask, name);
    return before == mask || strchr(";}>\"", before[-1]);
}

// gcc lets main() go without its `int`. Inside a namespace it is an ordinary function, which must return a value.
static void complete_main(Copy *copy)
{
    for (const char *at = copy->mask; (at = code_find_word(copy->mask, at, "main")); at++) {
        const char *open = code_skip_space(at + strlen("main"));
        const char *close = *open == '(' ? code_closing_bracket(open) : NULL;
        const char *body = close ? code_skip_space(close + 1) : "";
        const char *end = *body == '{' ? code_closing_bracket(body) : NULL;
        if (!end) continue;
        ptrdiff_t name = at - copy->mask;
        if (is_namespaced(copy)) insert(copy, end, ";return 0;");
        if (lacks_return_type(copy->mask, copy->mask + name)) insert(copy, copy->mask + name, "int ");
        return;
    }
}

// Textbooks write `__device__ __shared__`, where `__device__` adds nothing.
static void drop_device_beside_shared(Copy *copy)
{
    for (const char *at = copy->mask; (at = code_find_word(copy->mask, at, "__device__")); at++) {
        const char *end = at + strlen("__device__");
        const char *before = code_skip_space_back(copy->mask, at) - strlen("__shared__");
        if (g_str_has_prefix(code_skip_space(end), "__shared__") ||
            (before >= copy->mask && g_str_has_prefix(before, "__shared__")))
            overwrite(copy, at, end, "");
    }
}

static bool is_bare_special_register(const char *at)
{
    if (*at != '%' || at[-1] == '%' || !g_ascii_islower(at[1])) return false;
    g_autofree char *name = g_strndup(at + 1, strspn(at + 1, G_CSET_a_2_z));
    return message_matches("^(n?(tid|ctaid|warpid|smid)|laneid|lanemask|clock|globaltimer|dynamic)$", name);
}

// nvcc lets assembly with operands name a special register with one percent sign: `mov.u32 %0, %smid;`.
static void escape_special_registers(Copy *copy)
{
    for (const char *at = copy->mask; (at = strstr(at, "asm"));) {
        at += strspn(at, G_CSET_a_2_z "_ \t\n");
        if (*at != '(') continue;
        ptrdiff_t open = at - copy->mask, end = open + (ptrdiff_t)strcspn(at, ":)");
        bool has_operands = copy->mask[end] == ':';
        for (ptrdiff_t i = end; has_operands && i > open; i--)
            if (is_bare_special_register(copy->text + i)) insert(copy, copy->mask + i, "%");
        at = copy->mask + end;
    }
}

// Colab's `%%writefile` or `%%cuda`.
static void drop_notebook_line(Copy *copy)
{
    const char *first = code_skip_space(copy->mask);
    if (g_str_has_prefix(first, "%%")) overwrite(copy, first, strchrnul(first, '\n'), "");
}

static char *staged_name(int variant, int file)
{
    return g_strdup_printf("cugrade-%d-%d.h", variant - DIRECTIVES_VARIANT, file);
}

void stage_append_include(GString *unit, int variant, int file)
{
    g_autofree char *name = staged_name(variant, file);
    g_string_append_printf(unit, "#include \"%s\"\n", name);
}

void stage_append_unit(const Build *build, GString *unit, int variant, int file)
{
    for (int part = file; part < (int)build->submission->sources->len; part++)
        if (refusals_unit_of(build, part) == file) stage_append_include(unit, variant, part);
}

static void append_line_directive(GString *staged, int variant, const char *name)
{
    if (variant < 0)
        g_string_append_printf(staged, "#line 1 \"%s\"\n", name);
    else
        g_string_append_printf(staged, "#line 1 \"copy-%d/%s\"\n", variant, name);
}

static int included_file(const Source *source, const char *spelling)
{
    for (guint i = 0; i < source->includes->len; i++) {
        const SourceInclude *include = &g_array_index(source->includes, SourceInclude, i);
        if (strcmp(include->spelling, spelling) == 0) return include->file;
    }
    return -1;
}

static char *restate_include(const Copy *copy, char *spelling)
{
    int file = included_file(copy->source, spelling);
    if (is_namespaced(copy) && file == copy->build->edited_file) return g_strdup("#include CUGRADE_EDITED");
    if (file >= 0) {
        g_autofree char *name = staged_name(is_namespaced(copy) ? EVERY_VARIANT : copy->variant, file);
        return g_strdup_printf("#include \"%s\"", name);
    }
    if (is_namespaced(copy)) return g_strdup("");
    if (g_ascii_strcasecmp(spelling, "windows.h") == 0) return g_strdup("#include <windows.h>");

    // What these declare comes unasked, with either compiler.
    if (copy->build->toolchain->kind == COMPILER_CLANG &&
        message_matches("^(sm_\\d+_\\w+|device_double_functions|host_config)\\.h$", spelling))
        return g_strdup("");

    // The answer is the same whether or not such a file exists, or a toolkit has put its headers where clang looks.
    bool leads_outside =
        g_path_is_absolute(spelling) || strstr(spelling, "..") || g_str_has_prefix(spelling, "cugrade");
    if (leads_outside || (copy->build->toolchain->kind == COMPILER_CLANG && names_lacking_header(spelling)))
        return g_strdup_printf("#include <" OUTSIDE_FOLDER "%s>", g_strdelimit(spelling, ">", '_'));
    return NULL;
}

// Each member of an OpenMP team may have its own part of the data, as with a stream for each. They can take turns
// unless they wait for one another or share out work.
static bool has_plain_teams(const char *mask)
{
    return strstr(mask, "omp_get_thread_num") &&
           !message_matches("_OPENMP|pragma\\s+omp\\s+(for|barrier|single|sections|master|masked|task)", mask);
}

static char *restate_team(const Copy *copy, const Directive *directive)
{
    g_autofree char *line = g_strndup(copy->mask + directive->argument, directive->end - directive->argument);
    if (!message_matches("^omp\\s+parallel\\b(?!\\s+(for|sections))", line)) return NULL;
    g_autofree char *size = message_capture("num_threads\\s*(\\((?:[^()\\n]|(?1))*\\))", line);
    return g_strdup_printf("CUGRADE_TEAM(%s)", size ? size : "cugrade_team_wanted");
}

// What takes a directive's place, or NULL to keep it.
static char *restate(Copy *copy, const Directive *directive)
{
    const char *argument = copy->mask + directive->argument;
    // A student's own #line would move every finding after it.
    if (strcmp(directive->name, "line") == 0 || (!*directive->name && g_ascii_isdigit(*argument))) return g_strdup("");
    if (strcmp(directive->name, "pragma") == 0) {
        bool is_once = g_str_has_prefix(argument, "once");
        copy->is_read_once |= is_once && is_namespaced(copy);
        // Nothing is unrolled anyway, and clang is stricter than nvcc about where this may stand and what it may say.
        if (g_str_has_prefix(argument, "unroll") && copy->build->toolchain->kind == COMPILER_CLANG) return g_strdup("");
        if (copy->has_teams && g_str_has_prefix(argument, "omp")) return restate_team(copy, directive);
        // Other pragmas too cannot stand without their loops.
        return (is_once ? is_namespaced(copy) : copy->variant == DIRECTIVES_VARIANT) ? g_strdup("") : NULL;
    }
    g_autofree char *spelling = code_included_name(copy->text, directive);
    return spelling ? restate_include(copy, spelling) : NULL;
}

static void append_part(GString *staged, const Copy *copy, size_t from, size_t to, bool only_newlines)
{
    for (size_t i = from; only_newlines && i < to; i++)
        if (copy->text[i] == '\n') g_string_append_c(staged, '\n');
    if (!only_newlines) g_string_append_len(staged, copy->text + from, (gssize)(to - from));
}

bool stage_file(const Build *build, int variant, int file, const char *text, GError **error)
{
    char *respelled = refusals_respell(build->refusals, text);
    Copy copy = {build, submission_source(build->submission, file), variant, respelled, .mask = code_mask(respelled)};
    copy.has_teams = variant != DIRECTIVES_VARIANT && has_plain_teams(copy.mask);
    join_launch_brackets(&copy);
    name_launch_sizes(&copy);
    drop_window_commands(&copy);
    spoil_pasted_characters(&copy);
    drop_device_beside_shared(&copy);
    drop_notebook_line(&copy);
    if (build->toolchain->kind == COMPILER_CLANG) escape_special_registers(&copy);
    complete_main(&copy);
    if (is_namespaced(&copy)) drop_c_linkage(&copy);

    g_autoptr(GString) staged = g_string_new(NULL);
    append_line_directive(staged, variant, build->program->files->names->pdata[file]);
    size_t done = 0;
    bool drops_code = variant == DIRECTIVES_VARIANT;
    for (Directive directive = {0}; code_next_directive(copy.mask, &directive); done = directive.end) {
        g_autofree char *restated = restate(&copy, &directive);
        append_part(staged, &copy, done, directive.start, drops_code);
        if (restated) g_string_append(staged, restated);
        append_part(staged, &copy, directive.start, directive.end, restated != NULL);
    }
    append_part(staged, &copy, done, strlen(copy.text), drops_code);
    g_string_append_c(staged, '\n');
    if (copy.is_read_once) {
        // Once for each variant, that is.
        g_autofree char *guard = g_strdup_printf("#ifndef CUGRADE_ONCE%d\n#define CUGRADE_ONCE%d\n", file, file);
        g_string_append(g_string_prepend(staged, guard), "#endif\n");
    }
    g_free(copy.text);
    g_free(copy.mask);
    g_autofree char *name = staged_name(variant, file);
    return build_write(build, name, staged->str, error);
}

bool stage_sources(const Build *build, int variant, GError **error)
{
    for (int file = 0; file < (int)build->submission->sources->len; file++)
        if (!stage_file(build, variant, file, submission_source(build->submission, file)->text, error)) return false;
    return true;
}

void stage_append_variant(const Build *build, GString *unit, int variant, int file)
{
    g_autofree char *edited = staged_name(variant, build->edited_file);
    g_string_append_printf(unit, "#define CUGRADE_EDITED \"%s\"\n", edited);
    for (int part = file; part < (int)build->submission->sources->len; part++)
        if (refusals_unit_of(build, part) == file)
            stage_append_include(unit, part == build->edited_file ? variant : EVERY_VARIANT, part);
    g_string_append(unit, "#undef CUGRADE_EDITED\n");
    for (guint i = 0; i < build->submission->sources->len; i++)
        g_string_append_printf(unit, "#undef CUGRADE_ONCE%u\n", i);
}

void stage_append_entry(GString *unit, int variant, const Signature *entry, const char *head)
{
    g_autoptr(GString) types = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < entry->count; i++) {
        const Parameter *parameter = &entry->parameters[i];
        const char *separator = i ? ", " : "", *type = element_type_name(parameter->type);
        const char *constant = parameter->role == PARAMETER_INPUT ? "const " : "";
        bool is_scalar = parameter->role == PARAMETER_SCALAR;
        g_string_append_printf(types, "%s%s%s%s", separator, constant, type, is_scalar ? "" : " *");
        g_string_append_printf(values, "%s%s(%s *)cugrade_arguments[%d]", separator, is_scalar ? "*" : "", type, i);
    }
    append_line_directive(unit, variant, ENTRY_FILE);
    g_string_append_printf(unit,
                           "extern \"C\" int %svoid **cugrade_arguments) { cudaError_t (*cugrade_function)(%s) = %s; "
                           "return cugrade_function(%s); }\n",
                           head, types->str, entry->name, values->str);
}
