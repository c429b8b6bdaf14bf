// What each name means at this point of the text. A name holds its innermost meaning, and a stack holds those that it
// hides, to be put back at the closing brace.
#include "ptx/parser.h"

enum { MAX_DEPTH = 64, BODY_DEPTH = 2 };

typedef struct {
    Binding *slot, hidden;
} Shadowed;

typedef struct {
    Name *name;
    PtxOperand *operand;
} PendingLabel;

// The numbered registers that a function's body declared.
typedef struct {
    const Name *stem;
    int function, first, count;
} EndedRange;

static guint hash_range(const void *key)
{
    const EndedRange *range = key;
    return range->stem->hash + range->function;
}

static gboolean same_range(const void *first, const void *second)
{
    const EndedRange *a = first, *b = second;
    return a->stem == b->stem && a->function == b->function;
}

static void bind_special(Parser *parser, const char *text, PtxSpecial special)
{
    lexer_intern(parser, text, strlen(text))->binding = (Binding){.kind = BOUND_TO_SPECIAL, .index = special};
}

void scope_start(Parser *parser)
{
    // In the order of PtxSpecial.
    static const char *const specials[PTX_SPECIAL_COUNT] = {
        "%tid.x",
        "%tid.y",
        "%tid.z",
        "%ntid.x",
        "%ntid.y",
        "%ntid.z",
        "%ctaid.x",
        "%ctaid.y",
        "%ctaid.z",
        "%nctaid.x",
        "%nctaid.y",
        "%nctaid.z",
        "%laneid",
        "%warpid",
        "%nwarpid",
        "%smid",
        "%nsmid",
        "%lanemask_eq",
        "%lanemask_lt",
        "%lanemask_le",
        "%lanemask_gt",
        "%lanemask_ge",
        "%dynamic_smem_size",
        "%clock",
    };
    for (int i = 0; i < PTX_SPECIAL_COUNT; i++) bind_special(parser, specials[i], i);
    bind_special(parser, "%clock64", PTX_CLOCK);
    bind_special(parser, "%globaltimer", PTX_CLOCK);
    parser->ended_ranges = g_hash_table_new(hash_range, same_range);
    parser->shadowed = g_array_new(false, false, sizeof(Shadowed));
    parser->pending_labels = g_array_new(false, false, sizeof(PendingLabel));
}

Scope scope_open(Parser *parser)
{
    if (++parser->depth > MAX_DEPTH) parser_fail(parser, "braces are nested more than %d deep", MAX_DEPTH);
    return (Scope){parser->shadowed->len, parser->pending_labels->len};
}

static void resolve_labels(Parser *parser, guint first)
{
    guint kept = first;
    for (guint i = first; i < parser->pending_labels->len; i++) {
        PendingLabel pending = g_array_index(parser->pending_labels, PendingLabel, i);
        Binding binding = pending.name->binding;
        if (binding.kind == BOUND_TO_LABEL && binding.depth == parser->depth)
            pending.operand->index = binding.index;
        else if (parser->depth == 1)
            parser_fail(parser, "there is no label `%s`", pending.name->text);
        else
            g_array_index(parser->pending_labels, PendingLabel, kept++) = pending;
    }
    g_array_set_size(parser->pending_labels, kept);
}

void scope_close(Parser *parser, Scope scope)
{
    resolve_labels(parser, scope.pending_labels);
    for (guint i = parser->shadowed->len; i > scope.shadowed; i--) {
        const Shadowed *shadowed = &g_array_index(parser->shadowed, Shadowed, i - 1);
        *shadowed->slot = shadowed->hidden;
    }
    g_array_set_size(parser->shadowed, scope.shadowed);
    parser->depth--;
}

static void bind(Parser *parser, const Name *name, Binding *slot, Binding binding)
{
    if (slot->kind != BOUND_TO_NOTHING && slot->depth == parser->depth)
        parser_fail(parser, "`%s` is declared twice", name->text);
    Shadowed shadowed = {slot, *slot};
    g_array_append_val(parser->shadowed, shadowed);
    *slot = binding;
}

void scope_bind(Parser *parser, Name *name, BindingKind kind, int index)
{
    bind(parser, name, &name->binding, (Binding){kind, index, 1, parser->depth});
    name->latest = name->binding;
    name->latest_function = parser->function;
}

void scope_bind_range(Parser *parser, Name *stem, int first, int count)
{
    bind(parser, stem, &stem->range, (Binding){BOUND_TO_REGISTER, first, count, parser->depth});
    EndedRange range = {stem, parser->function, first, count};
    if (parser->depth == BODY_DEPTH)
        g_hash_table_add(parser->ended_ranges, arena_copy(parser->scratch, &range, sizeof range));
}

int scope_find_ended_register(const Parser *parser, int function, const Name *name)
{
    EndedRange key = {.stem = name->stem, .function = function};
    const EndedRange *range = name->stem ? g_hash_table_lookup(parser->ended_ranges, &key) : NULL;
    return range && name->number < range->count ? range->first + name->number : -1;
}

Binding scope_find(const Name *name)
{
    if (!name->stem) return name->binding;
    Binding range = name->stem->range;
    if (name->number >= range.count || name->binding.depth > range.depth) return name->binding;
    range.index += name->number;
    return range;
}

void scope_refer_to_label(Parser *parser, Name *name, PtxOperand *operand)
{
    *operand = (PtxOperand){.kind = PTX_LABEL};
    PendingLabel pending = {name, operand};
    g_array_append_val(parser->pending_labels, pending);
}
