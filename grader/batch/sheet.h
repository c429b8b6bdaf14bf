// A CSV file as an LMS or a spreadsheet saved it. Changing a cell leaves every other byte as it was.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SHEET_SIZE_LIMIT = 64 << 20 };

typedef struct Sheet Sheet;

typedef bool SheetHeaderTest(const Sheet *sheet, int row, const void *data);

// The header is the first row that passes `is_header`, with commas, semicolons or tabs between its cells.
// `expected` completes the message "no row has ...". A file with no text has no rows.
Sheet *sheet_read(const char *path, SheetHeaderTest *is_header, const void *data, const char *expected, GError **error);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

int sheet_header(const Sheet *sheet);
int sheet_rows(const Sheet *sheet);
int sheet_columns(const Sheet *sheet, int row);
int sheet_line(const Sheet *sheet, int row);
// As read: printable UTF-8 without spaces around it. Empty outside the sheet.
const char *sheet_cell(const Sheet *sheet, int row, int column);
// Whether a cell is one of `names`, such as "id|studentid", ignoring case, spaces and punctuation.
bool sheet_cell_is(const Sheet *sheet, int row, int column, const char *names);
// The first column whose cell in `row` is one of `names`, or -1.
int sheet_find(const Sheet *sheet, int row, const char *names);

// Reads "87.5" or "87,5", but not "1,000", which is one number in English and another in German.
bool sheet_number(const char *text, double *number);
// Rounds to two places, and writes the decimal mark that the sheet uses. At most one cell in a row may be set.
void sheet_set_number(Sheet *sheet, int row, int column, double number);
GBytes *sheet_bytes(const Sheet *sheet);

// Appends a cell and then `end`. A spreadsheet will show the text, and never run it as a formula.
void csv_append(GString *csv, const char *text, char end);
