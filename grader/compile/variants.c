// Compiles many edited copies of a submission at the price of a few: starting the compiler and reading the headers
// cost far more than a lab's own code. Each copy stands in a namespace of its own, with its macros undone after it,
// and the system's headers are read once, ahead of them all. Variants that change one function (see excerpt.h) share
// one copy of the rest, the base.
//
// Copies are compiled in groups. When a group fails, the copies that the errors name are dropped and the rest are
// compiled again; if the errors name none, the group is halved.
#include "compile/compile.h"

#include "base/code.h"
#include "compile/excerpt.h"
#include "compile/explain.h"
#include "compile/refusals.h"
#include "compile/stage.h"

enum { LARGEST_GROUP = 160, SMALLEST_GROUP = 24, ROUND_LIMIT = 6, CPU_TIME_FACTOR = 3 };

typedef struct {
    Build build;
    const GPtrArray *texts;
    GString *save_macros, *restore_macros;
    int entry_file;
    GPtrArray *compiled; // Unit *
    GPtrArray *excerpts; // Excerpt * for each variant, NULL if it is copied whole
    Refusals *learned;   // unless NULL, gathers what to respell; the batch is then given up, to be compiled again
} Batch;

// The variants [first, end) that are still marked as compiled.
typedef struct {
    int first, end;
} Group;

static int base_variant(const Batch *batch)
{
    return (int)batch->texts->len;
}

static void note_macros(Batch *batch, const char *text, GHashTable *seen)
{
    g_autofree char *mask = code_mask(text);
    for (Directive directive = {0}; code_next_directive(mask, &directive);) {
        if (strcmp(directive.name, "define") != 0 && strcmp(directive.name, "undef") != 0) continue;
        const char *start = mask + directive.argument;
        char *name = g_strndup(start, strspn(start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"));
        if (!g_hash_table_add(seen, name)) continue;
        g_string_append_printf(batch->save_macros, "#pragma push_macro(\"%s\")\n", name);
        g_string_append_printf(batch->restore_macros, "#pragma pop_macro(\"%s\")\n", name);
    }
}

// One copy with an unclosed bracket, comment or #if would take the copies after it down too.
static int imbalance(const char *text)
{
    g_autofree char *closed = g_strconcat(text, "\n;", NULL);
    g_autofree char *mask = code_mask(closed);
    int sum = g_str_has_suffix(mask, ";") ? 0 : 1 << 24;
    for (const char *at = mask; *at; at++)
        sum +=
            (*at == '(') - (*at == ')') + 256 * ((*at == '[') - (*at == ']')) + 65536 * ((*at == '{') - (*at == '}'));
    return sum;
}

static bool stage_copies(Batch *batch, GError **error)
{
    const Submission *submission = batch->build.submission;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < (int)submission->sources->len; i++)
        note_macros(batch, submission_source(submission, i)->text, seen);
    int file = batch->build.edited_file;
    const Signature *entry = batch->build.options->entry;
    bool is_header = submission_source(submission, file)->is_header;
    g_autoptr(GString) base = g_string_new(submission_source(submission, file)->text);
    int expected = imbalance(base->str);
    for (int variant = 0; variant < (int)batch->texts->len; variant++) {
        const char *text = batch->texts->pdata[variant];
        if (imbalance(text) != expected) continue;
        batch->build.program->variant_compiled[variant] = true;
        Excerpt *excerpt = is_header ? NULL : excerpt_find(submission, file, text, entry ? entry->name : "main");
        batch->excerpts->pdata[variant] = excerpt;
        if (!excerpt) note_macros(batch, text, seen);
        if (excerpt && excerpt->declaration) excerpt_redirect_launches(base, excerpt->name);
        if (!stage_file(&batch->build, variant, file, excerpt ? excerpt->text : text, error)) return false;
    }
    if (!stage_file(&batch->build, base_variant(batch), file, base->str, error)) return false;
    return stage_sources(&batch->build, EVERY_VARIANT, error) &&
           stage_sources(&batch->build, DIRECTIVES_VARIANT, error) && stage_sources(&batch->build, NO_VARIANT, error);
}

// The lab's function is in the first file; main() is in whichever defines it.
static int find_entry_file(const Submission *submission, const CompileOptions *options)
{
    for (int file = 0; !options->entry && file < (int)submission->sources->len; file++) {
        const Source *source = submission_source(submission, file);
        g_autofree char *mask = code_mask(source->text);
        if (!source->is_header && code_find_word(mask, mask, "main")) return file;
    }
    return 0;
}

static const char HELPERS[] =
    "static inline int cugrade_start(int (*start)(), int, char **) { return start(); }\n"
    "template <class T> int cugrade_start(int (*start)(int, T), int count, char **words) { return start(count, "
    "(T)words); }\n"
    "static void *cugrade_replaced, *cugrade_replacement;\n"
    "template <class K> static K " PICK_KERNEL
    "(K kernel) { return (void *)kernel == cugrade_replaced ? (K)cugrade_replacement : kernel; }\n";

// `number` names the entry; `variant` is blamed if it does not compile.
static void append_entry(const Batch *batch, GString *text, int number, int variant)
{
    g_autofree char *head = g_strdup_printf("cugrade_entry%d(int cugrade_count, ", number);
    if (batch->build.options->entry)
        stage_append_entry(text, variant, batch->build.options->entry, head);
    else
        g_string_append_printf(text,
                               "#line 1 \"copy-%d/" ENTRY_FILE "\"\nextern \"C\" int %svoid **cugrade_words) "
                               "{ return cugrade_start(main, cugrade_count, (char **)cugrade_words); }\n",
                               variant, head);
}

// An edited kernel takes the place of the base's at each launch. The host needs only its declaration.
static void append_kernel(const Excerpt *kernel, GString *text, int variant, int file, int base)
{
    g_string_append(text, "#ifdef __CUDA_ARCH__\n");
    stage_append_include(text, variant, file);
    g_string_append_printf(text, "#else\n%s {}\n#endif\n", kernel->declaration);
    g_string_append_printf(text,
                           "extern \"C\" int cugrade_entry%d(int cugrade_count, void **cugrade_words) { "
                           "cugrade_replaced = (void *)" COPY_NAMESPACE "%d::%s; cugrade_replacement = (void *)%s; "
                           "return cugrade_entry%d(cugrade_count, cugrade_words); }\n",
                           variant, base, kernel->name, kernel->name, base);
}

static void append_excerpts(const Batch *batch, GString *text, const Group *group, int base)
{
    int file = batch->build.edited_file;
    // Host code matters to the device only where it makes a kernel from a template.
    bool on_device = names_find(batch->build.submission, "template").line != 0;
    g_string_append_printf(text, "extern \"C\" int cugrade_entry%d(int, void **);\n", base);
    for (int variant = group->first; variant < group->end; variant++) {
        const Excerpt *excerpt = batch->excerpts->pdata[variant];
        if (!excerpt || !batch->build.program->variant_compiled[variant]) continue;
        batch->build.program->files->bases[variant] = base;
        g_string_append_printf(text, "#line 1 \"" ENTRY_FILE "\"\nnamespace " COPY_NAMESPACE "%d {\n", variant);
        if (excerpt->declaration) {
            append_kernel(excerpt, text, variant, file, base);
        } else {
            g_string_append(text, on_device ? "#if 1\n" : "#ifndef __CUDA_ARCH__\n");
            stage_append_include(text, variant, file);
            append_entry(batch, text, variant, variant);
            g_string_append(text, "#endif\n");
        }
        g_string_append(text, "}\n");
    }
}

static void append_copy(const Batch *batch, GString *text, const Group *group, int variant, int file)
{
    bool is_base = variant == base_variant(batch);
    int number = is_base ? variant + group->first : variant; // each group has its own base
    g_string_append_printf(text, "%snamespace " COPY_NAMESPACE "%d {\n", batch->save_macros->str, number);
    stage_append_variant(&batch->build, text, variant, file);
    if (file == refusals_unit_of(&batch->build, batch->entry_file)) append_entry(batch, text, number, variant);
    if (is_base && file == refusals_unit_of(&batch->build, batch->build.edited_file))
        append_excerpts(batch, text, group, number);
    g_string_append_printf(text, "#line 1 \"" ENTRY_FILE "\"\n}\n%s", batch->restore_macros->str);
}

// Any group may turn out to be the only one, so each carries a weak dispatcher over weak entries.
static void append_dispatcher(const Batch *batch, GString *text)
{
    g_string_append(text, "#line 1 \"" ENTRY_FILE "\"\n#ifndef __CUDA_ARCH__\n");
    for (guint i = 0; i < batch->texts->len; i++)
        g_string_append_printf(text, "extern \"C\" __attribute__((weak)) int cugrade_entry%u(int, void **);\n", i);
    g_string_append(text, "static int (*const cugrade_entries[])(int, void **) = {");
    for (guint i = 0; i < batch->texts->len; i++) g_string_append_printf(text, "cugrade_entry%u, ", i);
    g_string_append(text, "};\nextern \"C\" __attribute__((weak)) int ");
    g_string_append(
        text,
        batch->build.options->entry
            ? "cugrade_call(int variant, void **arguments) { return cugrade_entries[variant](0, arguments); }\n#endif\n"
            : "cugrade_main(int variant, int count, char **words) { return cugrade_entries[variant](count, (void "
              "**)words); }\n#endif\n");
}

static bool add_group_unit(Batch *batch, GPtrArray *units, const Group *group, int file, GError **error)
{

    g_autoptr(GString) text = g_string_new("#define " NO_C_LINKAGE " extern \"C++\"\n");
    if (file == refusals_unit_of(&batch->build, batch->entry_file)) append_dispatcher(batch, text);
    g_string_append_printf(text, "%s%s", HELPERS, batch->save_macros->str);
    stage_append_unit(&batch->build, text, DIRECTIVES_VARIANT, file);
    g_string_append(text, batch->restore_macros->str);
    bool needs_base = false;
    for (int variant = group->first; variant < group->end; variant++) {
        if (!batch->build.program->variant_compiled[variant]) continue;
        needs_base |= batch->excerpts->pdata[variant] != NULL;
        if (!batch->excerpts->pdata[variant]) append_copy(batch, text, group, variant, file);
    }
    if (needs_base) append_copy(batch, text, group, base_variant(batch), file);
    return build_add_unit(&batch->build, units, source_language(batch->build.submission, file), text->str, error);
}

static int count_left(const Batch *batch, const Group *group)
{
    int count = 0;
    for (int variant = group->first; variant < group->end; variant++)
        count += batch->build.program->variant_compiled[variant];
    return count;
}

static void add_group(const Batch *batch, GArray *groups, int first, int end)
{
    Group group = {.first = first, .end = end};
    if (count_left(batch, &group)) g_array_append_val(groups, group);
}

static void drop_group(const Batch *batch, const Group *group)
{
    for (int variant = group->first; variant < group->end; variant++)
        batch->build.program->variant_compiled[variant] = false;
}

static void retry_group(const Batch *batch, const Group *group, const GPtrArray *units, GArray *next)
{
    bool *compiled = batch->build.program->variant_compiled;
    int before = count_left(batch, group), middle = (group->first + group->end) / 2;
    g_autoptr(GPtrArray) messages = messages_read(&batch->build, units);
    if (batch->learned && refusals_learn(batch->learned, &batch->build, messages)) {
        drop_group(batch, group);
        return;
    }
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        if (message->is_error && message->variant >= group->first && message->variant < group->end)
            compiled[message->variant] = false;
    }
    if (count_left(batch, group) < before) {
        add_group(batch, next, group->first, group->end);
    } else if (before > 1) {
        add_group(batch, next, group->first, middle);
        add_group(batch, next, middle, group->end);
    } else {
        drop_group(batch, group);
    }
}

static bool is_copied(const Batch *batch, int file)
{
    return !submission_source(batch->build.submission, file)->is_header &&
           source_language(batch->build.submission, file) != LANGUAGE_C;
}

// Compiles `groups` at once, and returns those to try next.
static GArray *compile_round(Batch *batch, GArray *groups, GError **error)
{
    g_autoptr(GPtrArray) units = units_new();
    for (guint i = 0; i < groups->len; i++) {
        Group *group = &g_array_index(groups, Group, i);
        for (int file = 0; file < (int)batch->build.submission->sources->len; file++)
            if (is_copied(batch, file) && refusals_unit_of(&batch->build, file) == file &&
                !add_group_unit(batch, units, group, file, error))
                return NULL;
    }
    if (!build_compile(&batch->build, units, error)) return NULL;

    GArray *next = g_array_new(FALSE, FALSE, sizeof(Group));
    for (guint i = 0; i < groups->len; i++) {
        guint units_each = units->len / (groups->len - i);
        g_autoptr(GPtrArray) own = units_new();
        while (own->len < units_each) g_ptr_array_add(own, g_ptr_array_steal_index(units, 0));
        if (units_compiled(own))
            g_ptr_array_extend_and_steal(batch->compiled, g_steal_pointer(&own));
        else
            retry_group(batch, &g_array_index(groups, Group, i), own, next);
    }
    return next;
}

// C has no namespaces, so all the variants share one copy of a C file.
static bool compile_c_sources(Batch *batch, GError **error)
{
    for (int file = 0; file < (int)batch->build.submission->sources->len; file++) {
        if (submission_source(batch->build.submission, file)->is_header || is_copied(batch, file)) continue;
        g_autoptr(GString) text = g_string_new(NULL);
        stage_append_include(text, NO_VARIANT, file);
        if (!build_add_unit(&batch->build, batch->compiled, LANGUAGE_C, text->str, error)) return false;
    }
    return batch->compiled->len == 0 || build_compile(&batch->build, batch->compiled, error);
}

static bool compile_copies(Batch *batch, GError **error)
{
    if (!stage_copies(batch, error) || !compile_c_sources(batch, error)) return false;
    // Each group keeps two cores busy.
    int count = (int)batch->texts->len;
    int group_count =
        MAX((count + LARGEST_GROUP - 1) / LARGEST_GROUP, MIN(batch->build.options->jobs / 2, count / SMALLEST_GROUP));
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    for (int i = 0; i < group_count; i++)
        add_group(batch, groups, i * count / group_count, (i + 1) * count / group_count);
    for (int round = 0; groups->len && round < ROUND_LIMIT; round++) {
        g_autoptr(GArray) tried = g_steal_pointer(&groups);
        if (!(groups = compile_round(batch, tried, error))) return false;
    }

    for (guint i = 0; i < groups->len; i++) drop_group(batch, &g_array_index(groups, Group, i));

    Program *program = batch->build.program;
    g_auto(Log) link = {0};
    if (count_left(batch, &(Group){.end = count}) && !build_finish(&batch->build, batch->compiled, &link, error))
        return false;
    if (batch->learned && !check_one_file_each(&batch->build)) refusals_join_files(batch->learned);
    if (!program->executable) drop_group(batch, &(Group){.end = count});
    return true;
}

static Program *compile_batch(const Submission *submission, int file, const GPtrArray *texts,
                              const CompileOptions *options, Refusals *refusals, GError **error)
{
    g_autoptr(GString) save_macros = g_string_new(NULL);
    g_autoptr(GString) restore_macros = g_string_new(NULL);
    g_autoptr(GPtrArray) compiled = units_new();
    g_autoptr(GPtrArray) excerpts = g_ptr_array_new_with_free_func((GDestroyNotify)excerpt_free);
    g_ptr_array_set_size(excerpts, (int)texts->len);
    Batch batch = {
        .texts = texts, save_macros, restore_macros, find_entry_file(submission, options), compiled, excerpts};
    if (!build_start(&batch.build, submission, options, error)) return NULL;
    g_autoptr(Program) program = batch.build.program;
    program->variant_count = (int)texts->len;
    program->files->bases = g_new0(int, texts->len + 1);
    program->variant_compiled = g_new0(bool, texts->len + 1);
    batch.build.edited_file = file;
    *(g_hash_table_size(refusals) ? &batch.build.refusals : &batch.learned) = refusals;
    batch.build.cpu_seconds *= CPU_TIME_FACTOR;
    return compile_copies(&batch, error) ? g_steal_pointer(&program) : NULL;
}

Program *compile_variants(const Submission *submission, int file, const GPtrArray *texts, const CompileOptions *options,
                          GError **error)
{
    g_autoptr(Refusals) refusals = refusals_new();
    g_autoptr(Program) program = compile_batch(submission, file, texts, options, refusals, error);
    if (!program || !g_hash_table_size(refusals)) return g_steal_pointer(&program);
    return compile_batch(submission, file, texts, options, refusals, error);
}
