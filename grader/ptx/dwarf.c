// .section text → bytes → entries. A label or symbol in a section becomes a marked index into a table of names.
#include "ptx/dwarf.h"

#include <dwarf.h>

enum { MAX_ATTRIBUTES = 32, MAX_ABBREVIATIONS = 4096, WORK_PER_BYTE = 256 };
#define NAME_MARK (UINT64_C(1) << 63)

typedef struct {
    int tag, count;
    bool has_children;
    struct {
        uint16_t name, form;
    } attributes[MAX_ATTRIBUTES];
} Abbreviation;

struct Dwarf {
    const DebugSections *sections;
    GArray *abbreviations; // by code
    uint64_t allowance;
};

static const char *end_of_line(const char *c, const char *end)
{
    const char *newline = memchr(c, '\n', end - c);
    return newline ? newline : end;
}

// value = number | name ("+" number)?, where a section's name stands for its start
static const char *read_value(Parser *parser, const char *c, uint64_t *value)
{
    const char *start = c, *end = parser->end;
    *value = 0;
    if (*c != '-' && !g_ascii_isdigit(*c)) {
        while (c < end && !g_ascii_isspace(*c) && *c != '+' && *c != ',' && *c != '}') c++;
        if (*start != '.') {
            *value = NAME_MARK | parser->debug.names->len;
            g_ptr_array_add(parser->debug.names, lexer_intern(parser, start, c - start));
        }
        if (c == end || *c != '+') return c;
        c++;
    }
    bool is_negative = c < end && *c == '-';
    uint64_t number = 0;
    for (c += is_negative; c < end && g_ascii_isdigit(*c); c++) number = 10 * number + (*c - '0');
    *value += is_negative ? -number : number;
    return c;
}

static GByteArray *section_named(const DebugSections *sections, const char *name)
{
    if (strcmp(name, ".debug_info") == 0) return sections->info;
    if (strcmp(name, ".debug_abbrev") == 0) return sections->abbreviations;
    return strcmp(name, ".debug_loc") == 0 ? sections->locations : NULL;
}

// Sections are most of a module's text, at about a byte a line, so they bypass the lexer.
static const char *read_contents(Parser *parser, const char *c, GByteArray *section)
{
    const char *end = parser->end;
    uint8_t pending[4096];
    size_t count = 0, width = 1;
    while (c < end && *c != '}' && !parser->error) {
        if (*c == '/') {
            c = end_of_line(c, end);
        } else if (!section || *c <= ' ' || *c == ',') {
            c++;
        } else if (end - c > 3 && c[0] == '.' && c[1] == 'b') {
            width = c[2] == '8' ? 1 : c[2] == '1' ? 2 : c[2] == '3' ? 4 : 8;
            c += width == 1 ? 3 : 4;
        } else {
            uint64_t value;
            c = read_value(parser, c, &value);
            memcpy(pending + count, &value, sizeof value);
            count += width;
            if (count <= sizeof pending - sizeof value) continue;
            g_byte_array_append(section, pending, count);
            count = 0;
        }
    }
    if (section) g_byte_array_append(section, pending, count);
    return c;
}

// section = name "{" contents "}"
void dwarf_parse_section(Parser *parser)
{
    GByteArray *section =
        parser->token.kind == TOKEN_DIRECTIVE ? section_named(&parser->debug, parser->token.name->text) : NULL;
    while (lexer_accept(parser, TOKEN_DIRECTIVE)) continue;
    if (parser->token.kind != '{') {
        parser_fail(parser, "expected `{`");
        return;
    }
    const char *close = read_contents(parser, parser->next, section);
    parser->next = close + (close < parser->end);
    lexer_advance(parser);
}

Cursor cursor_at(const GByteArray *section, uint64_t offset)
{
    return offset < section->len ? (Cursor){section->data + offset, section->data + section->len} : (Cursor){0};
}

Cursor cursor_block(Cursor *cursor, uint64_t size)
{
    if (!cursor->next || size > (uint64_t)(cursor->end - cursor->next)) return *cursor = (Cursor){0};
    cursor->next += size;
    return (Cursor){cursor->next - size, cursor->next};
}

uint64_t cursor_fixed(Cursor *cursor, size_t size)
{
    Cursor bytes = cursor_block(cursor, size);
    uint64_t value = 0;
    while (bytes.next && size > 0) value = value << 8 | bytes.next[--size];
    return value;
}

uint64_t cursor_leb(Cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

static void read_abbreviations(Dwarf *dwarf, Cursor cursor)
{
    for (uint64_t code; (code = cursor_leb(&cursor)) && code < MAX_ABBREVIATIONS;) {
        Abbreviation abbreviation = {.tag = (uint16_t)cursor_leb(&cursor)};
        abbreviation.has_children = cursor_fixed(&cursor, 1);
        for (;;) {
            uint16_t name = cursor_leb(&cursor), form = cursor_leb(&cursor);
            if (!name) break;
            if (abbreviation.count == MAX_ATTRIBUTES) return;
            abbreviation.attributes[abbreviation.count].name = name;
            abbreviation.attributes[abbreviation.count++].form = form;
        }
        if (code >= dwarf->abbreviations->len) g_array_set_size(dwarf->abbreviations, code + 1);
        g_array_index(dwarf->abbreviations, Abbreviation, code) = abbreviation;
    }
}

// A module is one compilation unit, so an offset in the unit is also one in the section.
Dwarf *dwarf_new(const DebugSections *sections, uint64_t *first)
{
    Cursor header = cursor_at(sections->info, 0);
    cursor_fixed(&header, 4);
    uint64_t version = cursor_fixed(&header, 2), abbreviations = cursor_fixed(&header, 4);
    if (version < 2 || version > 4 || cursor_fixed(&header, 1) != 8) return NULL;
    *first = header.next - sections->info->data;

    Dwarf *dwarf = g_new(Dwarf, 1);
    *dwarf = (Dwarf){sections, g_array_new(false, true, sizeof(Abbreviation)),
                     WORK_PER_BYTE * ((uint64_t)sections->info->len + sections->locations->len)};
    read_abbreviations(dwarf, cursor_at(sections->abbreviations, abbreviations));
    return dwarf;
}

void dwarf_free(Dwarf *dwarf)
{
    g_array_unref(dwarf->abbreviations);
    g_free(dwarf);
}

const Name *dwarf_address(const Dwarf *dwarf, uint64_t address)
{
    uint64_t index = address ^ NAME_MARK;
    return index < dwarf->sections->names->len ? g_ptr_array_index(dwarf->sections->names, index) : NULL;
}

bool dwarf_spend(Dwarf *dwarf, uint64_t bytes)
{
    dwarf->allowance -= MIN(bytes, dwarf->allowance);
    return dwarf->allowance > 0;
}

// An attribute's value is a number or, for a string or a block, some bytes.
static uint64_t read_form(Cursor *cursor, int form, Cursor *bytes)
{
    switch (form) {
    case DW_FORM_flag_present: return 1;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1: return cursor_fixed(cursor, 1);
    case DW_FORM_data2:
    case DW_FORM_ref2: return cursor_fixed(cursor, 2);
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_strp:
    case DW_FORM_sec_offset: return cursor_fixed(cursor, 4);
    case DW_FORM_addr:
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_addr: return cursor_fixed(cursor, 8);
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_ref_udata: return cursor_leb(cursor);
    case DW_FORM_string:
        *bytes = cursor_block(cursor, strnlen((const char *)cursor->next, cursor->end - cursor->next) + 1);
        break;
    case DW_FORM_block1: *bytes = cursor_block(cursor, cursor_fixed(cursor, 1)); break;
    case DW_FORM_block2: *bytes = cursor_block(cursor, cursor_fixed(cursor, 2)); break;
    case DW_FORM_block4: *bytes = cursor_block(cursor, cursor_fixed(cursor, 4)); break;
    case DW_FORM_block:
    case DW_FORM_exprloc: *bytes = cursor_block(cursor, cursor_leb(cursor)); break;
    default: *cursor = (Cursor){0};
    }
    return 0;
}

static void read_attribute(const Dwarf *dwarf, Cursor *cursor, int name, int form, Entry *entry)
{
    Cursor bytes = {0};
    uint64_t value = read_form(cursor, form, &bytes);
    switch (name) {
    case DW_AT_name: entry->name = form == DW_FORM_string ? (const char *)bytes.next : NULL; break;
    case DW_AT_type: entry->type = value; break;
    case DW_AT_abstract_origin:
    case DW_AT_specification: entry->origin = value; break;
    case DW_AT_byte_size: entry->byte_size = value; break;
    case DW_AT_count: entry->count = value; break;
    case DW_AT_upper_bound: entry->count = value + 1; break;
    case DW_AT_low_pc: entry->low_pc = value; break;
    case DW_AT_decl_file: entry->at.file = (int)(value & G_MAXINT); break;
    case DW_AT_decl_line: entry->at.line = (int)(value & G_MAXINT); break;
    case DW_AT_location:
        entry->location_is_list = !bytes.next;
        entry->location = bytes.next ? bytes : cursor_at(dwarf->sections->locations, value);
        break;
    default: break;
    }
}

bool dwarf_read(Dwarf *dwarf, uint64_t offset, Entry *entry)
{
    if (offset == 0 || dwarf->allowance == 0) return false;
    Cursor cursor = cursor_at(dwarf->sections->info, offset);
    uint64_t code = cursor_leb(&cursor);
    if (code >= dwarf->abbreviations->len) return false;
    const Abbreviation *abbreviation = &g_array_index(dwarf->abbreviations, Abbreviation, code);
    if (code && !abbreviation->tag) return false;

    *entry = (Entry){.tag = abbreviation->tag, .has_children = abbreviation->has_children};
    for (int i = 0; i < abbreviation->count && cursor.next; i++)
        read_attribute(dwarf, &cursor, abbreviation->attributes[i].name, abbreviation->attributes[i].form, entry);
    entry->end = cursor.next ? (uint64_t)(cursor.next - dwarf->sections->info->data) : dwarf->sections->info->len;
    return dwarf_spend(dwarf, entry->end > offset ? entry->end - offset : 1) && cursor.next;
}
