#include "repair/patch.h"

enum { CONTEXT_LINES = 2, RESYNC_REACH = 64 };

// Old lines [old_first, old_end) become new lines [new_first, new_end), counted from 0.
typedef struct {
    int old_first, old_end, new_first, new_end;
} Difference;

typedef struct {
    char **lines;
    int count;
} Lines;

static Lines split_lines(const char *text)
{
    char **lines = g_strsplit(text, "\n", -1);
    int count = g_strv_length(lines);
    return (Lines){lines, count - (count && !*lines[count - 1])};
}

static bool match(const Lines *old, int i, const Lines *new, int j)
{
    if (i >= old->count || j >= new->count) return i == old->count && j == new->count;
    return g_str_equal(old->lines[i], new->lines[j]);
}

// Edits are small, so the nearest pair of equal lines is where a difference ends.
static Difference difference_at(const Lines *old, int i, const Lines *new, int j)
{
    for (int distance = 1; distance < RESYNC_REACH; distance++)
        for (int removed = 0; removed <= distance; removed++)
            if (match(old, i + removed, new, j + distance - removed))
                return (Difference){i, i + removed, j, j + distance - removed};
    return (Difference){i, old->count, j, new->count};
}

static GArray *find_differences(const Lines *old, const Lines *new)
{
    GArray *differences = g_array_new(FALSE, FALSE, sizeof(Difference));
    for (int i = 0, j = 0; i < old->count || j < new->count; i++, j++) {
        if (match(old, i, new, j)) continue;
        Difference difference = difference_at(old, i, new, j);
        g_array_append_val(differences, difference);
        i = difference.old_end;
        j = difference.new_end;
    }
    return differences;
}

int patch_original_line(const char *original, const char *edited, int line)
{
    Lines old = split_lines(original), new = split_lines(edited);
    g_autoptr(GArray) differences = find_differences(&old, &new);
    int index = line - 1, found = index;
    for (guint i = 0; i < differences->len; i++) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        if (index >= difference->new_end)
            found = difference->old_end + index - difference->new_end;
        else if (index >= difference->new_first)
            found = MIN(difference->old_first + index - difference->new_first,
                        MAX(difference->old_end - 1, difference->old_first));
    }
    g_strfreev(old.lines);
    g_strfreev(new.lines);
    return MIN(found + 1, old.count);
}

typedef struct {
    GString *out;
    Lines saved, new;
    bool ends_in_newline;
    int context;
} Writer;

static void write_old(const Writer *writer, char sign, int first, int end)
{
    for (int i = first; i < end; i++) {
        g_string_append_printf(writer->out, "%c%s\n", sign, writer->saved.lines[i]);
        if (i == writer->saved.count - 1 && !writer->ends_in_newline)
            g_string_append(writer->out, "\\ No newline at end of file\n");
    }
}

static void write_hunk(const Writer *writer, const Difference *first, const Difference *last)
{
    int before = MIN(writer->context, first->old_first),
        after = MIN(writer->context, writer->saved.count - last->old_end);
    int old_count = last->old_end - first->old_first + before + after;
    int new_count = last->new_end - first->new_first + before + after;
    g_string_append_printf(writer->out, "@@ -%d,%d +%d,%d @@\n", first->old_first - before + (old_count > 0), old_count,
                           first->new_first - before + (new_count > 0), new_count);
    int next = first->old_first - before;
    for (const Difference *difference = first; difference <= last; next = difference++->old_end) {
        write_old(writer, ' ', next, difference->old_first);
        write_old(writer, '-', difference->old_first, difference->old_end);
        const char *model = writer->saved.lines[MAX(MIN(difference->old_first, writer->saved.count - 2), 0)];
        for (int j = difference->new_first; j < difference->new_end; j++)
            g_string_append_printf(writer->out, "+%s%s\n", writer->new.lines[j],
                                   g_str_has_suffix(model, "\r") ? "\r" : "");
    }
    write_old(writer, ' ', next, next + after);
}

// A patch is UTF-8 text. Where the file is not, it has no context, and so still fits wherever its own lines are ASCII.
static void read_saved(Writer *writer, const Source *source, const Lines *old)
{
    size_t size;
    const char *bytes = g_bytes_get_data(source->saved, &size);
    g_autofree char *saved = g_utf8_make_valid(bytes, size);
    writer->saved = split_lines(saved);
    writer->ends_in_newline = g_str_has_suffix(saved, "\n");
    writer->context = g_utf8_validate_len(bytes, size, NULL) ? CONTEXT_LINES : 0;
    if (writer->saved.count == old->count && !memchr(bytes, 0, size)) return;
    g_strfreev(writer->saved.lines);
    writer->saved = split_lines(source->text);
    writer->ends_in_newline = true;
    writer->context = CONTEXT_LINES;
}

char *patch_between(const Source *source, const char *edited)
{
    Lines old = split_lines(source->text);
    Writer writer = {.out = g_string_new(NULL), .new = split_lines(edited)};
    read_saved(&writer, source, &old);
    g_autofree char *name = g_strdelimit(g_utf8_make_valid(source->name, -1), "\n\r\t", '?');
    const char *name_end = strchr(name, ' ') ? "\t" : "";
    g_string_printf(writer.out, "--- %s%s\n+++ %s%s\n", name, name_end, name, name_end);

    g_autoptr(GArray) differences = find_differences(&old, &writer.new);
    const Difference *all = (const Difference *)differences->data;
    for (guint first = 0, last = 0; first < differences->len; first = ++last) {
        while (last + 1 < differences->len && all[last + 1].old_first - all[last].old_end <= 2 * writer.context) last++;
        write_hunk(&writer, &all[first], &all[last]);
    }
    g_strfreev(old.lines);
    g_strfreev(writer.saved.lines);
    g_strfreev(writer.new.lines);
    return g_string_free(writer.out, FALSE);
}
