// clang and gcc print `file:line:column: error: text`. nvcc's front end prints `file(line): error: text`, then the
// line as preprocessed and a caret. Messages quote the student, so they are untrusted text.
#include "compile/messages.h"

#include "base/code.h"
#include "base/text.h"

enum { TEXT_LIMIT = 400, MESSAGE_LIMIT = 5000 };

typedef struct {
    const Build *build;
    GPtrArray *messages;
    GRegex *heading, *mention, *quotation;
    Message *latest;
    Message context; // from "In file included from" and the like, which come first
    bool awaits_caret;
} Reader;

static void message_free(void *data)
{
    Message *message = data;
    g_free(message->text);
    g_string_free(message->more, TRUE);
    g_free(message);
}

char *message_capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *message_code_at(const Build *build, Location at)
{
    g_autofree char *line = submission_line(build->submission, at);
    return g_strdup(line && at.column > 0 && (size_t)at.column <= strlen(line) ? line + at.column - 1 : "");
}

static char *shortened(const char *text)
{
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), TEXT_LIMIT));
}

static int number_named(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static void locate(const Reader *reader, Message *message, const GMatchInfo *match)
{
    g_autofree char *path = g_match_info_fetch_named(match, "file");
    if (!path || message->at.line || message->in_entry) return;
    int file = build_source_index(reader->build->program, path, &message->variant);
    message->in_entry = g_str_has_suffix(path, ENTRY_FILE);
    if (file >= 0) message->at = (Location){file, number_named(match, "line"), number_named(match, "column")};
}

static char *tidy(const Reader *reader, const GMatchInfo *match)
{
    g_autofree char *text = g_match_info_fetch_named(match, "text");
    g_autofree char *cut = shortened(text);
    return g_regex_replace(reader->quotation, cut, -1, 0, "`\\2`", 0, NULL);
}

static void read_note(Reader *reader, const GMatchInfo *match)
{
    Message *message = reader->latest;
    if (!message) return;
    g_autofree char *text = tidy(reader, match);

    // These say nothing without the line that they point at.
    if (!message_matches("^(candidate function$|expanded from macro|in instantiation of)", text))
        g_string_append_printf(message->more, "%s\n", text);
    locate(reader, message, match);
}

static void finish_message(Reader *reader)
{
    Message *message = g_steal_pointer(&reader->latest);
    if (!message) return;
    if (!message->at.line && !message->in_entry && reader->context.at.line) {
        message->at = reader->context.at;
        message->variant = reader->context.variant;
    }
    for (guint i = 0; i < reader->messages->len; i++) {
        const Message *other = reader->messages->pdata[i];
        if (other->variant != message->variant || !location_equal(other->at, message->at) ||
            strcmp(other->text, message->text) != 0)
            continue;
        message_free(message);
        return;
    }
    g_ptr_array_add(reader->messages, message);
}

static void read_heading(Reader *reader, const GMatchInfo *match)
{
    g_autofree char *kind = g_match_info_fetch_named(match, "kind");
    if (strcmp(kind, "note") == 0) {
        read_note(reader, match);
        return;
    }
    finish_message(reader);
    Message *message = reader->latest = g_new0(Message, 1);
    *message = (Message){.is_error = strcmp(kind, "warning") != 0,
                         .text = tidy(reader, match),
                         .more = g_string_new(NULL),
                         .variant = NO_VARIANT};
    locate(reader, message, match);
    reader->awaits_caret = message->at.line && !message->at.column;
}

// The echoed line has other spacing than the student's, so the column is that of the same occurrence of the token.
static void read_caret(Reader *reader, const char *echo, size_t offset)
{
    Message *message = reader->latest;
    g_autofree char *line = submission_line(reader->build->submission, message->at);
    reader->awaits_caret = false;
    if (!line || offset >= strlen(echo)) return;
    size_t length = 1;
    while (code_is_word_byte(echo[offset]) && code_is_word_byte(echo[offset + length])) length++;
    g_autofree char *token = g_strndup(echo + offset, length);

    const char *found = strstr(line, token);
    for (const char *at = strstr(echo, token); found && at < echo + offset; at = strstr(at + 1, token)) {
        if (strstr(found + 1, token)) found = strstr(found + 1, token);
    }
    if (found) message->at.column = (int)(found - line) + 1;
}

static void read_line(Reader *reader, const char *line, const char *previous)
{
    g_autoptr(GMatchInfo) heading = NULL;
    g_autoptr(GMatchInfo) mention = NULL;
    if (g_regex_match(reader->heading, line, 0, &heading)) {
        read_heading(reader, heading);
    } else if (reader->awaits_caret && strcmp(code_skip_space(line), "^") == 0) {
        read_caret(reader, previous, strlen(line) - 1);
    } else if (g_regex_match(reader->mention, line, 0, &mention)) {
        bool follows = strstr(line, " at line ") != NULL;
        if (!follows) finish_message(reader);
        if (!follows) reader->context = (Message){0};
        if (!follows || reader->latest) locate(reader, follows ? reader->latest : &reader->context, mention);
    } else if (reader->latest && g_str_has_prefix(line, "      ") && strstr(line, "argument types are")) {
        g_autofree char *note = shortened(code_skip_space(line));
        g_string_append_printf(reader->latest->more, "%s\n", note);
    }
}

static void read_log(Reader *reader, const Log *log)
{
    g_autofree char *text = text_printable(log->text->str);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    reader->context = (Message){0};
    for (int i = 0; lines[i] && reader->messages->len < MESSAGE_LIMIT; i++)
        read_line(reader, lines[i], i ? lines[i - 1] : "");
    finish_message(reader);
}

GPtrArray *messages_read(const Build *build, const GPtrArray *units)
{
    g_autoptr(GRegex) heading =
        g_regex_new("^(?:(?<file>[^\\s:(][^:(]*)(?:[:(](?<line>\\d{1,9})(?::(?<column>\\d{1,9})|\\))?)?: )?(?:fatal "
                    "|catastrophic )?"
                    "(?<kind>[Ee]rror|warning|note)(?: #\\d+(?:-D)?)? *: (?<text>.*?)(?: \\[-[Wf][^\\]]*\\])?$",
                    0, 0, NULL);
    g_autoptr(GRegex) mention =
        g_regex_new("(?J)(?:included from |^ +from |^(?=.*required from here))(?<file>[^\\s:]+):(?<line>\\d{1,9})"
                    "| at line (?<line>\\d{1,9}) of (?<file>\\S+)",
                    0, 0, NULL);
    g_autoptr(GRegex) quotation = g_regex_new("(?<!\\w)(['\"])(.+?)\\1(?!\\w)", 0, 0, NULL);
    Reader reader = {build, g_ptr_array_new_with_free_func(message_free), heading, mention, quotation, .latest = NULL};
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (unit->logs[side].text && unit->logs[side].text->len) read_log(&reader, &unit->logs[side]);
    }
    return reader.messages;
}

char *message_with_notes(const Message *message)
{
    return g_strconcat(message->text, message->more->len ? "\n" : "", message->more->str, NULL);
}
