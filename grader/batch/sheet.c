// libcsv is fed one byte at a time, which tells where each cell lies in the file, so that a change can be spliced in.
#include "batch/sheet.h"

#include "base/error.h"
#include "base/text.h"
#include "report/wording.h"

#include <csv.h>
#include <sys/stat.h>

enum { ROWS_BEFORE_HEADER = 30 };

#define UTF8_MARK "\xEF\xBB\xBF"

typedef struct {
    const char *text;
    guint start, end;
} SheetCell;

typedef struct {
    guint first, count; // in Sheet.cells
    int line;
    int changed_column;
    const char *changed_text; // NULL if no cell was set
} SheetRow;

struct Sheet {
    const char *encoding;
    GBytes *bytes; // as saved, but UTF-8 in place of UTF-16
    char separator;
    int header;
    bool decimal_comma;
    GArray *cells, *rows;
    GStringChunk *texts;
};

typedef struct {
    Sheet *sheet;
    guint start, at; // of the current cell, and of the byte being fed
    SheetRow row;
    int line;
} Parse;

static bool is_utf16(const Sheet *sheet)
{
    return g_str_has_prefix(sheet->encoding, "UTF-16");
}

static GBytes *converted(GBytes *bytes, const char *to, const char *from)
{
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    char *text = g_convert(data, (gssize)size, to, from, NULL, &size, NULL);
    return text ? g_bytes_new_take(text, size) : NULL;
}

// Compatibility normalisation turns a no-break space into a plain one.
static void end_cell(void *bytes, size_t size, void *data)
{
    Parse *parse = data;
    g_autoptr(GBytes) saved = g_bytes_new_static(bytes, size);
    g_autofree char *decoded = text_decode(saved), *printable = text_printable(decoded);
    g_autofree char *text = g_utf8_normalize(g_strdelimit(printable, "\n\t", ' '), -1, G_NORMALIZE_NFKC);
    SheetCell cell = {g_string_chunk_insert_const(parse->sheet->texts, g_strstrip(text)), parse->start, parse->at};
    g_array_append_val(parse->sheet->cells, cell);
    parse->row.count++;
    parse->start = parse->at + 1;
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    Parse *parse = data;
    if (parse->row.count) g_array_append_val(parse->sheet->rows, parse->row);
    parse->row = (SheetRow){.first = parse->sheet->cells->len, .line = parse->line};
    parse->start = parse->at + 1;
}

// Returns the line of the row in which a quote is never closed, or 0.
static int parse_rows(Sheet *sheet, char separator, guint most_rows)
{
    sheet->separator = separator;
    g_array_set_size(sheet->cells, 0);
    g_array_set_size(sheet->rows, 0);
    gsize size;
    const char *bytes = g_bytes_get_data(sheet->bytes, &size);
    guint start = g_str_has_prefix(bytes, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    Parse parse = {.sheet = sheet, .start = start, .row.line = 1, .line = 1};

    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    for (parse.at = start; parse.at < size && sheet->rows->len < most_rows; parse.at++) {
        const char *byte = bytes + parse.at;
        parse.line += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
        csv_parse(&parser, byte, 1, end_cell, end_row, &parse);
    }
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool closed = csv_fini(&parser, end_cell, end_row, &parse) == 0;
    csv_free(&parser);
    return closed ? 0 : parse.row.line;
}

// Of the separators that give a header, the one that gives it the most cells.
static char find_header(Sheet *sheet, SheetHeaderTest *is_header, const void *data)
{
    char best = '\0';
    int most = 0;
    for (const char *separator = ",;\t"; *separator; separator++) {
        parse_rows(sheet, *separator, ROWS_BEFORE_HEADER);
        int row = 0;
        while (row < sheet_rows(sheet) && !is_header(sheet, row, data)) row++;
        if (sheet_columns(sheet, row) <= most) continue;
        most = sheet_columns(sheet, row);
        best = *separator;
        sheet->header = row;
    }
    return best;
}

static bool uses_decimal_comma(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *text = g_array_index(sheet->cells, SheetCell, i).text;
        double number;
        if (strpbrk(text, ",.") && sheet_number(text, &number)) return strchr(text, ',');
    }
    return false;
}

static GBytes *read_text_file(const char *path, GError **error)
{
    struct stat status;
    char *bytes;
    gsize size;
    if (stat(path, &status) == 0 && status.st_size > SHEET_SIZE_LIMIT) {
        fail(error, "%s is larger than the limit of 64 MiB for a sheet", path);
        return NULL;
    }
    if (!g_file_get_contents(path, &bytes, &size, error)) return NULL;
    g_autoptr(GBytes) saved = g_bytes_new_take(bytes, size);
    if (!g_str_has_prefix(text_encoding(saved), "UTF-16") && memchr(bytes, '\0', size)) {
        fail(error, "%s is a workbook, or UTF-16 with no byte-order mark; save it as \"CSV UTF-8\"", path);
        return NULL;
    }
    return g_steal_pointer(&saved);
}

static bool parse_sheet(Sheet *sheet, const char *path, SheetHeaderTest *is_header, const void *data,
                        const char *expected, GError **error)
{
    if (!sheet->bytes) return fail(error, "%s is not valid %s; save it as \"CSV UTF-8\"", path, sheet->encoding);
    char separator = find_header(sheet, is_header, data);
    if (!separator) return sheet->cells->len == 0 || fail(error, "%s: no row has %s", path, expected);
    int open_line = parse_rows(sheet, separator, G_MAXUINT);
    if (open_line) return fail(error, "%s:%d: a quotation mark is never closed", path, open_line);
    sheet->decimal_comma = uses_decimal_comma(sheet);
    return true;
}

Sheet *sheet_read(const char *path, SheetHeaderTest *is_header, const void *data, const char *expected, GError **error)
{
    g_autoptr(GBytes) saved = read_text_file(path, error);
    if (!saved) return NULL;
    g_autoptr(Sheet) sheet = g_new0(Sheet, 1);
    sheet->cells = g_array_new(FALSE, FALSE, sizeof(SheetCell));
    sheet->rows = g_array_new(FALSE, FALSE, sizeof(SheetRow));
    sheet->texts = g_string_chunk_new(BUFSIZ);
    sheet->encoding = text_encoding(saved);
    sheet->bytes = is_utf16(sheet) ? converted(saved, "UTF-8", sheet->encoding) : g_bytes_ref(saved);
    return parse_sheet(sheet, path, is_header, data, expected, error) ? g_steal_pointer(&sheet) : NULL;
}

void sheet_free(Sheet *sheet)
{
    if (sheet->bytes) g_bytes_unref(sheet->bytes);
    g_array_unref(sheet->cells);
    g_array_unref(sheet->rows);
    g_string_chunk_free(sheet->texts);
    g_free(sheet);
}

int sheet_header(const Sheet *sheet)
{
    return sheet->header;
}

int sheet_rows(const Sheet *sheet)
{
    return (int)sheet->rows->len;
}

static SheetRow *row_at(const Sheet *sheet, int row)
{
    return &g_array_index(sheet->rows, SheetRow, row);
}

static const SheetCell *cell_at(const Sheet *sheet, int row, int column)
{
    return &g_array_index(sheet->cells, SheetCell, row_at(sheet, row)->first + column);
}

int sheet_columns(const Sheet *sheet, int row)
{
    return row >= 0 && row < sheet_rows(sheet) ? (int)row_at(sheet, row)->count : 0;
}

int sheet_line(const Sheet *sheet, int row)
{
    return row_at(sheet, row)->line;
}

const char *sheet_cell(const Sheet *sheet, int row, int column)
{
    return column >= 0 && column < sheet_columns(sheet, row) ? cell_at(sheet, row, column)->text : "";
}

bool sheet_cell_is(const Sheet *sheet, int row, int column, const char *names)
{
    g_autoptr(GString) word = g_string_new("|");
    for (const char *at = sheet_cell(sheet, row, column); *at; at++)
        if (!g_ascii_ispunct(*at) && *at != ' ') g_string_append_c(word, g_ascii_tolower(*at));
    g_autofree char *list = g_strconcat("|", names, "|", NULL);
    return strstr(list, g_string_append_c(word, '|')->str);
}

int sheet_find(const Sheet *sheet, int row, const char *names)
{
    for (int column = 0; column < sheet_columns(sheet, row); column++)
        if (sheet_cell_is(sheet, row, column, names)) return column;
    return -1;
}

bool sheet_number(const char *text, double *number)
{
    if (!*text || !strchr(G_CSET_DIGITS ".,", *text)) return false;
    if (!g_regex_match_simple("^(\\d+|\\d*(?!,\\d{3}$)[.,]\\d+)([eE][-+]?\\d\\d?)?$", text, G_REGEX_RAW, 0))
        return false;
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    *number = g_ascii_strtod(pointed, NULL);
    return true;
}

void sheet_set_number(Sheet *sheet, int row, int column, double number)
{
    g_autofree char *digits = wording_points(number);
    if (sheet->decimal_comma) g_strdelimit(digits, ".", ',');
    const char *quote = strchr(digits, sheet->separator) ? "\"" : "";
    g_autofree char *text = g_strconcat(quote, digits, quote, NULL);
    row_at(sheet, row)->changed_column = column;
    row_at(sheet, row)->changed_text = g_string_chunk_insert_const(sheet->texts, text);
}

GBytes *sheet_bytes(const Sheet *sheet)
{
    gsize size, copied = 0;
    const char *bytes = g_bytes_get_data(sheet->bytes, &size);
    GString *changed = g_string_sized_new(size);
    for (int index = 0; index < sheet_rows(sheet); index++) {
        const SheetRow *row = row_at(sheet, index);
        if (!row->changed_text) continue;
        // A spreadsheet may leave out the empty cells at the end of a row.
        int lacking = MAX(row->changed_column + 1 - (int)row->count, 0);
        const SheetCell *cell = cell_at(sheet, index, row->changed_column - lacking);
        g_string_append_len(changed, bytes + copied, (gssize)((lacking ? cell->end : cell->start) - copied));
        while (lacking-- > 0) g_string_append_c(changed, sheet->separator);
        g_string_append(changed, row->changed_text);
        copied = cell->end;
    }
    g_string_append_len(changed, bytes + copied, (gssize)(size - copied));
    g_autoptr(GBytes) whole = g_string_free_to_bytes(changed);
    return is_utf16(sheet) ? converted(whole, sheet->encoding, "UTF-8") : g_steal_pointer(&whole);
}

// A spreadsheet that splits at semicolons ignores our quotes, so a formula could start after one too.
static char *without_formulas(const char *text)
{
    GString *safe = g_string_new(NULL);
    bool starts_cell = true;
    for (const char *at = text; *at; at++) {
        if (starts_cell && strchr("=+-@", *at)) g_string_append_c(safe, '\'');
        starts_cell = strchr(";\t\n\r", *at) || (starts_cell && strchr(" \"", *at));
        g_string_append_c(safe, *at);
    }
    return g_string_free(safe, FALSE);
}

void csv_append(GString *csv, const char *text, char end)
{
    g_autofree char *safe = without_formulas(text ? text : "");
    if (strpbrk(safe, ",;\"\t\n\r")) {
        size_t length = csv->len, size = csv_write(NULL, 0, safe, strlen(safe));
        csv_write(g_string_set_size(csv, length + size)->str + length, size, safe, strlen(safe));
    } else {
        g_string_append(csv, safe);
    }
    g_string_append_c(csv, end);
}
