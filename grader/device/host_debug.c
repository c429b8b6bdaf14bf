// The line table is read at once, into a sorted array that threads share. Variables take longer to list and few
// programs need them, so that waits for the first question.
#include "device/host_debug.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

// A submission can write debug information of its own, and one byte of a line table can make a row.
enum { SCOPE_DEPTH_LIMIT = 64, LINE_TABLE_LIMIT = 4 << 20 };

typedef struct {
    uint64_t code;
    Location at;
    bool ends_sequence;
} LineRow;

typedef struct {
    uint64_t start, end; // as Frame.code
    bool has_base;
    int64_t base_offset; // from the frame pointer to what DW_OP_fbreg counts from
} Scope;

typedef struct {
    HostVariable variable; // its address counts from the executable's start, or from the frame pointer
    bool is_local;
    Scope scope;
} VariableRow;

struct HostDebug {
    const Program *program;
    int file;
    Dwarf *dwarf;
    uint64_t image; // the address that the executable's start was linked for
    GArray *lines;
    GMutex lock;
    GArray *variables; // NULL until needed
};

static uint64_t linked_start(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD) return segment.p_vaddr - segment.p_offset;
    return 0;
}

static bool has_modest_line_table(Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0) return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && strstr(name, "debug_line") && header.sh_size > LINE_TABLE_LIMIT) return false;
    }
    return true;
}

// Returns how many rows it read.
static size_t add_lines(HostDebug *debug, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count) != 0) return 0;
    const char *known_path = NULL;
    int file = -1;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        LineRow row = {0};
        if (dwarf_lineaddr(line, &address) != 0 || address < debug->image) continue;
        const char *path = dwarf_linesrc(line, NULL, NULL);
        if (path != known_path) file = path ? program_source_index(debug->program, path) : -1;
        known_path = path;
        row.code = address - debug->image;
        dwarf_lineendsequence(line, &row.ends_sequence);
        if (file >= 0 && !row.ends_sequence) {
            row.at.file = file;
            dwarf_lineno(line, &row.at.line);
            dwarf_linecol(line, &row.at.column);
        }
        g_array_append_val(debug->lines, row);
    }
    return count;
}

// Where one function ends and the next begins, the beginning comes last and so counts.
static int compare_rows(const void *left, const void *right)
{
    const LineRow *a = left, *b = right;
    if (a->code != b->code) return a->code < b->code ? -1 : 1;
    return b->ends_sequence - a->ends_sequence;
}

HostDebug *host_debug_new(const Program *program)
{
    HostDebug *debug = g_new0(HostDebug, 1);
    debug->program = program;
    debug->lines = g_array_new(FALSE, FALSE, sizeof(LineRow));
    g_mutex_init(&debug->lock);
    debug->file = program->executable ? open(program->executable, O_RDONLY | O_CLOEXEC) : -1;
    debug->dwarf = debug->file >= 0 ? dwarf_begin(debug->file, DWARF_C_READ) : NULL;
    if (debug->dwarf && !has_modest_line_table(dwarf_getelf(debug->dwarf))) dwarf_end(g_steal_pointer(&debug->dwarf));
    if (!debug->dwarf) return debug;
    // Otherwise libdw would open any file that the program names as a supplement.
    dwarf_setalt(debug->dwarf, debug->dwarf);
    debug->image = linked_start(dwarf_getelf(debug->dwarf));
    Dwarf_Die root;
    Dwarf_CU *unit = NULL;
    size_t rows = 0;
    while (rows < LINE_TABLE_LIMIT && dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
        rows += add_lines(debug, &root);
    g_array_sort(debug->lines, compare_rows);
    return debug;
}

void host_debug_free(HostDebug *debug)
{
    if (debug->dwarf) dwarf_end(debug->dwarf);
    if (debug->file >= 0) close(debug->file);
    g_array_unref(debug->lines);
    if (debug->variables) g_array_unref(debug->variables);
    g_mutex_clear(&debug->lock);
    g_free(debug);
}

Location host_debug_line(const HostDebug *debug, uint64_t code)
{
    guint low = 0, high = debug->lines->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(debug->lines, LineRow, middle).code <= code)
            low = middle + 1;
        else
            high = middle;
    }
    Location at = low ? g_array_index(debug->lines, LineRow, low - 1).at : (Location){0};
    return at.line > 0 ? at : (Location){0};
}

// The one operation of a location, or NULL if it is more involved, as for an array of variable length.
static Dwarf_Op *simple_location(Dwarf_Die *entry, unsigned name, Dwarf_Attribute *attribute)
{
    Dwarf_Op *operations;
    size_t count;
    bool found = dwarf_attr(entry, name, attribute) && dwarf_getlocation(attribute, &operations, &count) == 0;
    return found && count == 1 ? operations : NULL;
}

static void find_frame_base(Dwarf_Die *function, Scope *scope)
{
    Dwarf_Attribute attribute;
    const Dwarf_Op *base = simple_location(function, DW_AT_frame_base, &attribute);
#ifdef __x86_64__
    // gcc counts from above the saved frame pointer and the return address.
    scope->base_offset = base && base->atom == DW_OP_call_frame_cfa ? 16 : 0;
    scope->has_base = base && (base->atom == DW_OP_reg6 || scope->base_offset);
#else
    scope->has_base = base && base->atom == DW_OP_reg29;
#endif
}

static bool locate_variable(const HostDebug *debug, Dwarf_Die *entry, VariableRow *row)
{
    Dwarf_Attribute attribute, indexed;
    Dwarf_Op *place = simple_location(entry, DW_AT_location, &attribute);
    if (!place) return false;
    row->is_local = place->atom == DW_OP_fbreg;
    if (row->is_local) {
        row->variable.address = place->number + row->scope.base_offset;
        return row->scope.has_base;
    }
    Dwarf_Addr address = place->atom == DW_OP_addr ? place->number : 0;
    if (place->atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, place, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    row->variable.address = address - debug->image;
    return address > debug->image;
}

static void add_variable(HostDebug *debug, Dwarf_Die *entry, Scope scope)
{
    VariableRow row = {.variable.name = dwarf_diename(entry), .scope = scope};
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size;
    if (!row.variable.name || !locate_variable(debug, entry, &row) ||
        !dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0)
        return;
    row.variable.size = size;
    const char *path = dwarf_decl_file(entry);
    int file = path ? program_source_index(debug->program, path) : -1;
    if (file >= 0 && dwarf_decl_line(entry, &row.variable.at.line) == 0) row.variable.at.file = file;
    g_array_append_val(debug->variables, row);
}

// gcc lets variables of different blocks share a place, so a block whose code is in pieces is left out.
static bool enter_scope(const HostDebug *debug, Dwarf_Die *entry, Scope *scope)
{
    Dwarf_Addr start, end;
    if (dwarf_lowpc(entry, &start) != 0 || dwarf_highpc(entry, &end) != 0) return false;
    scope->start = start - debug->image;
    scope->end = end - debug->image;
    if (dwarf_tag(entry) == DW_TAG_subprogram) find_frame_base(entry, scope);
    return true;
}

static void add_variables_in(HostDebug *debug, Dwarf_Die *parent, Scope scope, int depth)
{
    Dwarf_Die entry;
    if (depth > SCOPE_DEPTH_LIMIT || dwarf_child(parent, &entry) != 0) return;
    do {
        int tag = dwarf_tag(&entry);
        Scope inner = scope;
        bool has_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(debug, &entry, scope);
        else if (has_code ? enter_scope(debug, &entry, &inner)
                          : tag == DW_TAG_namespace && g_strcmp0(dwarf_diename(&entry), "std") != 0)
            add_variables_in(debug, &entry, inner, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static const GArray *listed_variables(HostDebug *debug)
{
    g_mutex_lock(&debug->lock);
    if (!debug->variables) {
        debug->variables = g_array_new(FALSE, FALSE, sizeof(VariableRow));
        Dwarf_Die root;
        Dwarf_CU *unit = NULL;
        while (debug->dwarf && dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
            add_variables_in(debug, &root, (Scope){0}, 0);
    }
    g_mutex_unlock(&debug->lock);
    return debug->variables;
}

static bool holds(const VariableRow *row, uint64_t base, uint64_t address, HostVariable *found)
{
    *found = row->variable;
    found->address += base;
    return address - found->address < found->size;
}

HostVariable host_debug_variable(HostDebug *debug, const Request *request, uint64_t address)
{
    const GArray *variables = listed_variables(debug);
    HostVariable found;
    for (guint i = 0; i < variables->len; i++) {
        const VariableRow *row = &g_array_index(variables, VariableRow, i);
        if (!row->is_local && holds(row, request->image, address, &found)) return found;
        for (const Frame *frame = request->frames; row->is_local && frame < request->frames + FRAME_LIMIT; frame++) {
            if (!frame->code) break;
            bool is_live = frame->code >= row->scope.start && frame->code < row->scope.end;
            if (is_live && holds(row, frame->base, address, &found)) return found;
        }
    }
    return (HostVariable){0};
}
