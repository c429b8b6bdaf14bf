// Debug entries → the student's names and types for functions, symbols, parameters, frame slots and registers.
//
// clang keeps every variable in the frame. nvcc keeps arrays and structs there, and scalars in a series of registers.
#include "ptx/dwarf.h"

#include <dwarf.h>

enum { MAX_TYPE_STEPS = 32, MAX_NESTING = 256, MAX_NAME_LENGTH = 200, POINTER_SIZE = 8 };

typedef struct {
    Parser *parser;
    Dwarf *dwarf;
    GArray *frame_variables; // of all functions
} Reader;

// An entry whose children are being read.
typedef struct {
    int function;       // the one that they are in, or -1
    GArray *parameters; // PtxVariable, if the entry is that function itself
} Parent;

// The last plain name in an Itanium-mangled one: "_ZN2ns4tileILi16EEEvPf" → "tile".
const char *variables_unmangle(Parser *parser, const char *name)
{
    if (strncmp(name, "_Z", 2) != 0) return name;
    const char *last = NULL, *c = name + 2, *end = name + strlen(name);
    size_t last_length = 0;
    bool is_nested = *c == 'N';
    do {
        c += strspn(c, last_length ? "L" : "NKVL");
        if (!g_ascii_isdigit(*c)) break;
        char *after;
        size_t length = g_ascii_strtoull(c, &after, 10);
        if (length > (size_t)(end - after)) break;
        last = after;
        last_length = length;
        c = after + length;
    } while (is_nested);
    return last ? arena_string(parser->storage, last, last_length) : name;
}

// Names reach reports, so they are kept short and printable. nvcc gives some of them mangled.
static const char *keep_name(Reader *reader, const char *name)
{
    size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > MAX_NAME_LENGTH || !g_utf8_validate(name, (gssize)length, NULL)) return NULL;
    for (size_t i = 0; i < length; i++)
        if (g_ascii_iscntrl(name[i])) return NULL;
    name = variables_unmangle(reader->parser, lexer_intern(reader->parser, name, length)->text);
    return g_str_has_prefix(name, "_Z") ? NULL : name;
}

// An inlined variable or a method's definition leaves its name and type to its declaration.
static void inherit(Reader *reader, Entry *entry)
{
    Entry origin = *entry;
    for (int i = 0; i < MAX_TYPE_STEPS && !entry->name && dwarf_read(reader->dwarf, origin.origin, &origin); i++) {
        entry->name = origin.name;
        if (!entry->type) entry->type = origin.type;
        if (!entry->at.line) entry->at = origin.at;
    }
}

// Returns the number of elements, and adds the extents to `variable` unless that is NULL.
static uint64_t read_extents(Reader *reader, const Entry *array, PtxVariable *variable)
{
    uint64_t elements = 1;
    Entry range = *array;
    while (array->has_children && dwarf_read(reader->dwarf, range.end, &range) && range.tag == DW_TAG_subrange_type) {
        uint32_t extent = MIN(range.count, G_MAXUINT32);
        elements = MIN(elements * extent, G_MAXUINT32);
        if (!variable) continue;
        if (variable->rank < (int)G_N_ELEMENTS(variable->extents))
            variable->extents[variable->rank++] = extent;
        else
            variable->extents[variable->rank - 1] *= extent;
    }
    return elements;
}

// Follows a type down to its innermost element or pointee. Returns the variable's own size, or 0 if it is unknown.
static uint64_t describe_type(Reader *reader, uint64_t offset, PtxVariable *variable)
{
    uint64_t elements = 1;
    const char *name = NULL;
    Entry type;
    for (int i = 0; i < MAX_TYPE_STEPS && dwarf_read(reader->dwarf, offset, &type); i++, offset = type.type) {
        if (type.tag == DW_TAG_pointer_type || type.tag == DW_TAG_reference_type ||
            type.tag == DW_TAG_rvalue_reference_type) {
            name = NULL;
            if (variable->is_pointer || variable->rank > 0) {
                variable->element_size = POINTER_SIZE;
                break;
            }
            variable->is_pointer = true;
        } else if (type.tag == DW_TAG_array_type) {
            elements *= read_extents(reader, &type, variable->is_pointer ? NULL : variable);
            elements = MIN(elements, G_MAXUINT32);
        } else {
            if (type.name) name = type.name;
            variable->element_size = MIN(type.byte_size, G_MAXUINT32);
            if (type.byte_size) break;
        }
    }
    variable->type_name = keep_name(reader, name);
    return variable->is_pointer ? POINTER_SIZE : elements * variable->element_size;
}

// nvcc numbers a register by the letters of its name: "%r1" is 0x257231.
static void name_register(Reader *reader, int function, uint64_t number, const char *variable)
{
    char text[sizeof number];
    size_t start = sizeof text;
    for (; number; number >>= 8) text[--start] = (char)number;
    int index = scope_find_ended_register(reader->parser, function,
                                          lexer_intern(reader->parser, text + start, sizeof text - start));
    PtxRegister *registers = parser_function(reader->parser, function)->registers;
    if (index >= 0 && !registers[index].variable) registers[index].variable = variable;
}

static void place_in_symbol(Reader *reader, Cursor *expression, const PtxVariable *variable, uint64_t size)
{
    const Name *name = dwarf_address(reader->dwarf, cursor_fixed(expression, 8));
    uint64_t offset = 0;
    if (expression->next != expression->end) {
        if (cursor_fixed(expression, 1) != DW_OP_plus_uconst) return;
        offset = cursor_leb(expression);
    }
    if (!name || name->latest.kind != BOUND_TO_SYMBOL || !expression->next || expression->next != expression->end)
        return;

    PtxSymbol *symbol = parser_symbol(reader->parser, name->latest.index);
    if (symbol->space != PTX_LOCAL && offset == 0) symbol->variable = *variable;
    bool fits = size > 0 && size <= symbol->size && offset <= symbol->size - size && offset + size <= G_MAXUINT32;
    if (!fits || (symbol->space != PTX_LOCAL && symbol->space != PTX_PARAM)) return;
    PtxFrameVariable slot = {name->latest.index, offset, size, *variable};
    g_array_append_val(reader->frame_variables, slot);
}

static void place(Reader *reader, int function, Cursor expression, const PtxVariable *variable, uint64_t size)
{
    uint64_t operation = cursor_fixed(&expression, 1);
    if (operation == DW_OP_addr) place_in_symbol(reader, &expression, variable, size);
    if (operation == DW_OP_regx && function >= 0)
        name_register(reader, function, cursor_leb(&expression), variable->name);
}

// list = (start end length expression)* 0 0
static void place_by_list(Reader *reader, int function, Cursor list, const PtxVariable *variable, uint64_t size)
{
    while (cursor_fixed(&list, 8) && dwarf_spend(reader->dwarf, 16)) {
        cursor_fixed(&list, 8);
        place(reader, function, cursor_block(&list, cursor_fixed(&list, 2)), variable, size);
    }
}

static void read_variable(Reader *reader, Entry *entry, const Parent *parent)
{
    bool is_parameter = entry->tag == DW_TAG_formal_parameter && parent->parameters;
    if (!entry->location.next && !is_parameter) return;
    inherit(reader, entry);
    PtxVariable variable = {.name = keep_name(reader, entry->name), .at = lines_translate(reader->parser, entry->at)};
    uint64_t size = describe_type(reader, entry->type, &variable);
    if (is_parameter) g_array_append_val(parent->parameters, variable);
    if (entry->location_is_list)
        place_by_list(reader, parent->function, entry->location, &variable, size);
    else
        place(reader, parent->function, entry->location, &variable, size);
}

static Parent enter_function(Reader *reader, Entry *entry)
{
    const Name *label = dwarf_address(reader->dwarf, entry->low_pc);
    if (!label || label->latest.kind != BOUND_TO_LABEL) return (Parent){.function = -1};
    inherit(reader, entry);

    // The compilers space a template's arguments differently, and the student wrote neither.
    const char *name = keep_name(reader, entry->name);
    if (name && !g_str_has_prefix(name, "operator"))
        name = lexer_intern(reader->parser, name, strcspn(name, "<"))->text;
    if (name) parser_function(reader->parser, label->latest_function)->source_name = name;
    return (Parent){label->latest_function, g_array_new(false, false, sizeof(PtxVariable))};
}

// Parameters are matched by position, since most are located where they were copied to.
static void leave(Reader *reader, const Parent *parent)
{
    if (!parent->parameters) return;
    const PtxFunction *function = parser_function(reader->parser, parent->function);
    if ((int)parent->parameters->len == function->parameter_count)
        for (int i = 0; i < function->parameter_count; i++)
            parser_symbol(reader->parser, function->parameters[i])->variable =
                g_array_index(parent->parameters, PtxVariable, i);
    g_array_unref(parent->parameters);
}

static void read_entries(Reader *reader, uint64_t offset)
{
    Parent parents[MAX_NESTING] = {{.function = -1}};
    int depth = 0;
    for (Entry entry; depth + 1 < MAX_NESTING && dwarf_read(reader->dwarf, offset, &entry); offset = entry.end) {
        if (entry.tag == 0 && depth == 0) break;
        if (entry.tag == DW_TAG_variable || entry.tag == DW_TAG_formal_parameter)
            read_variable(reader, &entry, &parents[depth]);
        if (entry.tag != 0) {
            Parent parent = {.function = parents[depth].function};
            parents[++depth] = entry.tag == DW_TAG_subprogram ? enter_function(reader, &entry) : parent;
        }
        if (!entry.has_children) leave(reader, &parents[depth--]);
    }
    while (depth > 0) leave(reader, &parents[depth--]);
}

static int by_function_then_place(const void *first, const void *second, void *parser)
{
    const PtxFrameVariable *a = first, *b = second;
    int functions = parser_symbol(parser, a->symbol)->function - parser_symbol(parser, b->symbol)->function;
    if (functions || a->symbol != b->symbol) return functions ? functions : a->symbol - b->symbol;
    if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
    return a->size == b->size ? 0 : a->size > b->size ? -1 : 1;
}

// Bounds come from these, so where two variables share bytes, the one that is kept covers both.
static void hand_out_frame_variables(Reader *reader)
{
    GArray *all = reader->frame_variables;
    g_array_sort_with_data(all, by_function_then_place, reader->parser);
    PtxFrameVariable *next = arena_allocate(reader->parser->storage, all->len * sizeof *next);
    for (guint i = 0; i < all->len; i++) {
        PtxFrameVariable slot = g_array_index(all, PtxFrameVariable, i);
        PtxFunction *function = parser_function(reader->parser, parser_symbol(reader->parser, slot.symbol)->function);
        if (function->frame_variable_count == 0) {
            function->frame_variables = next;
        } else if (next[-1].symbol == slot.symbol && slot.offset < next[-1].offset + next[-1].size) {
            next[-1].size = MAX(next[-1].size, slot.offset + slot.size - next[-1].offset);
            continue;
        }
        *next++ = slot;
        function->frame_variable_count++;
    }
}

// clang has no debug entry for an extern __shared__ array.
static void name_dynamic_shared(Parser *parser)
{
    for (guint i = 0; i < parser->symbols->len; i++) {
        PtxSymbol *symbol = parser_symbol(parser, (int)i);
        if (symbol->is_extern && symbol->space == PTX_SHARED)
            symbol->variable.name = variables_unmangle(parser, symbol->name);
    }
}

void variables_apply(Parser *parser)
{
    name_dynamic_shared(parser);
    uint64_t first;
    Reader reader = {parser, dwarf_new(&parser->debug, &first), NULL};
    if (!reader.dwarf) return;
    reader.frame_variables = g_array_new(false, false, sizeof(PtxFrameVariable));
    read_entries(&reader, first);
    hand_out_frame_variables(&reader);
    g_array_unref(reader.frame_variables);
    dwarf_free(reader.dwarf);
}
