// Each LMS writes the student into the first part of a path in its own way, and has one pattern here.
#include "batch/names.h"

#include "base/text.h"

// A pattern reads the path's first part alone, so that no folder of a student's making takes part in the match.
static const char *const lms_patterns[LMS_NONE] = {
    [LMS_MOODLE] = "^(?<name>.*?)(?:_(?<id>\\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?<file>.*))?$",
    [LMS_BLACKBOARD] = "^(?<name>.+?)_attempt_(?<attempt>\\d{4}(?:-\\d\\d){5})(?:_(?<file>.*)|\\.txt)?$",
    // Some sites put a username and " - " before the name, and no space between the name and the next hyphen.
    [LMS_BRIGHTSPACE] = "^(?<id>\\d+)-\\d+ - (?<name>.+?) ?- (?<attempt>(?:(?!- ).)*(?<!\\d)\\d{4}(?!\\d)(?:(?! - ).)*)"
                        "(?: - (?<file>.*))?$",
    [LMS_GRADESCOPE] = "^(?<name>submission_\\d+)$",
    // A group's name may end in a small number, as "team_4" does.
    [LMS_CANVAS] =
        "^(?:(?<late>LATE_)?anon_(?<anonymous>[A-Za-z0-9]{5})|(?<name>\\w*?(?:_\\d\\d?(?=(?:_\\d{3,}){2}_))?)_"
        "(?<also_late>(?i)LATE_)?(?<id>\\d+))_(?:(?<upload>\\d+)_|(?=(?:text|link)\\.html$))(?<file>.+)$",
};

static GRegex *compiled(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex)) g_once_init_leave(regex, g_regex_new(pattern, 0, 0, NULL));
    return *regex;
}

static char *matched(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text ? text : g_strdup("");
}

static bool has_matched(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = matched(match, group);
    return *text;
}

static gint64 matched_number(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = matched(match, group);
    return g_ascii_strtoll(text, NULL, 10);
}

// A zip's names are in code page 437 unless they are UTF-8, and macOS writes an accent as a character of its own.
static char *printable_name(const char *raw)
{
    g_autofree char *converted = g_utf8_validate(raw, -1, NULL) ? NULL : g_convert(raw, -1, "UTF-8", "CP437", 0, 0, 0);
    g_autofree char *printable = text_printable(converted ? converted : raw);
    char *name = g_utf8_normalize(g_strdelimit(printable, "\n\t", '?'), -1, G_NORMALIZE_NFC);
    if (strlen(name) >= ENTRY_PATH_LIMIT) *g_utf8_find_prev_char(name, name + ENTRY_PATH_LIMIT) = '\0';
    return name;
}

char *entry_path_clean(const char *raw)
{
    g_autofree char *name = printable_name(raw);
    g_auto(GStrv) parts = g_strsplit_set(name, "/\\", -1);
    GString *path = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        if (!**part || g_str_equal(*part, ".")) continue;
        if (path->len) g_string_append_c(path, '/');
        g_string_append(path, g_str_equal(*part, "..") ? "__" : *part);
    }
    return g_string_free(path, FALSE);
}

bool entry_is_clutter(const char *path)
{
    static GRegex *clutter;
    return g_regex_match(compiled(&clutter,
                                  "(^|/)(__MACOSX|CMakeFiles|node_modules|Thumbs\\.db|desktop\\.ini|\\._[^/]*"
                                  "|\\.(DS_Store|git\\w*|svn|hg|vs|vscode|idea|cache|history|ipynb_checkpoints))"
                                  "(/|$)"),
                         path, 0, NULL);
}

// A longer extension comes before any that it ends with.
static const struct {
    const char *extension;
    FileKind kind;
} extensions[] = {
    {".cu.txt", FILE_SOURCE},  {".cu", FILE_SOURCE},   {".cuda", FILE_TEXT},   {".cpp", FILE_TEXT},
    {".cc", FILE_TEXT},        {".cxx", FILE_TEXT},    {".c", FILE_TEXT},      {".txt", FILE_TEXT},
    {".cuh", FILE_HEADER},     {".h", FILE_HEADER},    {".hpp", FILE_HEADER},  {".hh", FILE_HEADER},
    {".hxx", FILE_HEADER},     {".inl", FILE_HEADER},  {".inc", FILE_HEADER},  {".def", FILE_HEADER},
    {".tar.gz", FILE_ARCHIVE}, {".tgz", FILE_ARCHIVE}, {".tar", FILE_ARCHIVE}, {".zip", FILE_ARCHIVE},
    {".gz", FILE_ARCHIVE},
};

static FileKind split_extension(const char *path, size_t *stem_length)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path, *end = name + strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        size_t length = strlen(extensions[i].extension);
        if (strlen(name) <= length || g_ascii_strcasecmp(end - length, extensions[i].extension) != 0) continue;
        *stem_length = end - length - path;
        return extensions[i].kind;
    }
    const char *dot = strrchr(name, '.');
    *stem_length = (dot && dot != name ? dot : end) - path;
    return dot ? FILE_OTHER : FILE_TEXT;
}

FileKind entry_kind(const char *path)
{
    size_t stem_length;
    return split_extension(path, &stem_length);
}

size_t entry_stem_length(const char *path)
{
    size_t stem_length;
    split_extension(path, &stem_length);
    return stem_length;
}

// "Mar 4, 2030 905 PM" or "4 March 2030 21:05". Other languages and all-number dates stay unknown.
static char *brightspace_time(const char *text)
{
    static GRegex *date;
    static const char months[] = "jan feb mar apr may jun jul aug sep oct nov dec";
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compiled(&date,
                                "(?J)^(?:(?<month>[a-z]{3})[a-z.]* (?<day>\\d\\d?)|(?<day>\\d\\d?) (?<month>[a-z]{3})"
                                "[a-z.]*),? (?<year>\\d{4}),? (?<hour>\\d\\d?)[:_.]?(?<minute>\\d\\d)"
                                "(?:\\h?(?<half>[ap])\\.?m\\.?)?$"),
                       lower, 0, &match))
        return g_strdup("");
    g_autofree char *month = matched(match, "month"), *half = matched(match, "half");
    if (!strstr(months, month)) return g_strdup("");
    int hour = (int)matched_number(match, "hour");
    if (*half) hour = hour % 12 + (*half == 'p' ? 12 : 0);
    return g_strdup_printf("%04d-%02d-%02d %02d:%02d:00", (int)matched_number(match, "year"),
                           (int)(strstr(months, month) - months) / 4 + 1, (int)matched_number(match, "day"), hour,
                           (int)matched_number(match, "minute"));
}

static char *attempt_time(Lms lms, const char *attempt)
{
    if (lms == LMS_BRIGHTSPACE) return brightspace_time(attempt);
    if (lms != LMS_BLACKBOARD || !g_str_is_ascii(attempt)) return g_strdup("");
    return g_strdup_printf("%.10s %.2s:%.2s:%.2s", attempt, attempt + 11, attempt + 14, attempt + 17);
}

static bool match_lms(const char *first_part, Lms lms, GMatchInfo **match)
{
    static GRegex *regexes[LMS_NONE];
    return lms != LMS_NONE && g_regex_match(compiled(&regexes[lms], lms_patterns[lms]), first_part, 0, match);
}

bool entry_name_fits(const char *path, Lms lms)
{
    g_autofree char *first_part = g_strndup(path, strcspn(path, "/"));
    return match_lms(first_part, lms, NULL);
}

static EntryName read_lms_name(const char *path, Lms lms)
{
    size_t length = strcspn(path, "/");
    g_autofree char *first_part = g_strndup(path, length);
    g_autoptr(GMatchInfo) match = NULL;
    match_lms(first_part, lms, &match);
    g_autofree char *file = matched(match, "file"), *whole_file = g_strconcat(file, path + length, NULL);
    EntryName entry = {
        .lms = lms,
        .name = matched(match, "name"),
        .id = matched(match, has_matched(match, "anonymous") ? "anonymous" : "id"),
        .attempt = matched(match, "attempt"),
        .file = entry_path_clean(whole_file),
        .upload = matched_number(match, "upload"),
        .late = has_matched(match, "late") || has_matched(match, "also_late"),
    };
    entry.time = attempt_time(lms, entry.attempt);
    return entry;
}

EntryName entry_name_read(const char *path, bool is_folder, Lms usual)
{
    if (entry_name_fits(path, usual)) return read_lms_name(path, usual);
    const char *slash = strchr(path, '/');
    for (Lms lms = 0; lms < LMS_NONE; lms++) {
        bool canvas_folder = lms == LMS_CANVAS && (slash || is_folder); // Canvas makes none
        if (!canvas_folder && entry_name_fits(path, lms)) return read_lms_name(path, lms);
    }
    size_t length = slash || is_folder ? strcspn(path, "/") : entry_stem_length(path);
    return (EntryName){
        .lms = LMS_NONE,
        .name = g_strndup(path, length),
        .id = g_strdup(""),
        .attempt = g_strdup(""),
        .time = g_strdup(""),
        .file = g_strdup(slash ? slash + 1 : (is_folder ? "" : path)),
    };
}

void entry_name_clear(EntryName *entry)
{
    g_free(entry->name);
    g_free(entry->id);
    g_free(entry->attempt);
    g_free(entry->time);
    g_free(entry->file);
}

char *entry_before_renaming(const char *path)
{
    static GRegex *suffix;
    return g_regex_replace_literal(
        compiled(&suffix, "(?<=[^/])-(\\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\\.[^./]+$)"), path, -1, 0,
        "", 0, NULL);
}
