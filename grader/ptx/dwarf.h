// Reads the DWARF 2 that compilers put in PTX. The sections are untrusted: a reader that meets anything wrong stops.
#pragma once

#include "ptx/parser.h"

typedef struct {
    const uint8_t *next, *end; // `next` is NULL once a read has failed
} Cursor;

uint64_t cursor_fixed(Cursor *cursor, size_t size);
uint64_t cursor_leb(Cursor *cursor);
Cursor cursor_block(Cursor *cursor, uint64_t size);
Cursor cursor_at(const GByteArray *section, uint64_t offset);

// An entry, with the attributes that we use. Offsets are into .debug_info, and 0 stands for none.
typedef struct {
    int tag; // 0 ends a list of children
    bool has_children;
    uint64_t end;
    const char *name;
    uint64_t type, origin; // `origin` is the declaration that this entry completes
    uint64_t byte_size, count, low_pc;
    Location at;     // with a .file's number
    Cursor location; // an expression, or a list in .debug_loc
    bool location_is_list;
} Entry;

typedef struct Dwarf Dwarf;

// Returns NULL if there is nothing to read. `first` gets the offset of the first entry.
Dwarf *dwarf_new(const DebugSections *sections, uint64_t *first);
void dwarf_free(Dwarf *dwarf);
bool dwarf_read(Dwarf *dwarf, uint64_t offset, Entry *entry);
// The label or symbol that an 8-byte address stands for, or NULL.
const Name *dwarf_address(const Dwarf *dwarf, uint64_t address);
// Takes from the allowance of work, which keeps entries that point at each other from costing more than their size.
bool dwarf_spend(Dwarf *dwarf, uint64_t bytes);
