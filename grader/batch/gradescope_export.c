// The file also holds every earlier result of every student, so it is read as a stream of events and never loaded.
//
//     submission_123:
//       :submitters:
//       - :name: ...
//         :sid: ...
//         :email: ...
//       :created_at: 2030-03-04 21:05:09.123456000 Z
#include "batch/gradescope_export.h"

#include "base/error.h"
#include "base/text.h"

#include <yaml.h>

// How many collections are open around a scalar.
enum { IN_FILE = 1, IN_SUBMISSION = 2, IN_SUBMITTER = 4 };

typedef struct {
    GHashTable *submissions;
    GradescopeSubmission *current;
    int depth;
    char *keys[IN_SUBMITTER + 1]; // by depth, the key whose value is being read; NULL between entries
} Reader;

static void clear_submitter(void *data)
{
    Submitter *submitter = data;
    g_free(submitter->name);
    g_free(submitter->id);
    g_free(submitter->email);
}

static void submission_free(void *data)
{
    GradescopeSubmission *submission = data;
    g_array_unref(submission->submitters);
    g_free(submission->time);
    g_free(submission);
}

static char *local_time(const char *written)
{
    g_auto(GStrv) parts = g_strsplit(written, " ", 3);
    g_autofree char *iso = g_strv_length(parts) == 3 ? g_strconcat(parts[0], " ", parts[1], parts[2], NULL) : NULL;
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso ? iso : written, NULL);
    g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
    return local ? g_date_time_format(local, "%F %T") : NULL;
}

static bool is_under(const Reader *reader, int depth, const char *key)
{
    return reader->current && g_strcmp0(reader->keys[depth], key) == 0;
}

static void read_value(Reader *reader, const char *value)
{
    GradescopeSubmission *submission = reader->current;
    if (reader->depth == IN_SUBMISSION && is_under(reader, IN_SUBMISSION, ":created_at") && !submission->time)
        submission->time = local_time(value);
    if (reader->depth != IN_SUBMITTER || !is_under(reader, IN_SUBMISSION, ":submitters") || !*value) return;

    Submitter *submitter = &g_array_index(submission->submitters, Submitter, submission->submitters->len - 1);
    if (is_under(reader, IN_SUBMITTER, ":name") && !submitter->name) submitter->name = text_printable(value);
    if (is_under(reader, IN_SUBMITTER, ":sid") && !submitter->id) submitter->id = text_printable(value);
    if (is_under(reader, IN_SUBMITTER, ":email") && !submitter->email) submitter->email = text_printable(value);
}

static void end_value(Reader *reader)
{
    if (reader->depth <= IN_SUBMITTER) g_clear_pointer(&reader->keys[reader->depth], g_free);
}

static void begin_collection(Reader *reader)
{
    reader->depth++;
    end_value(reader);
    if (reader->depth == IN_SUBMISSION && reader->keys[IN_FILE]) {
        reader->current = g_new0(GradescopeSubmission, 1);
        reader->current->submitters = g_array_new(FALSE, TRUE, sizeof(Submitter));
        g_array_set_clear_func(reader->current->submitters, clear_submitter);
        g_hash_table_replace(reader->submissions, g_strdup(reader->keys[IN_FILE]), reader->current);
    }
    if (reader->depth == IN_SUBMITTER && is_under(reader, IN_SUBMISSION, ":submitters"))
        g_array_set_size(reader->current->submitters, reader->current->submitters->len + 1);
}

static void read_event(Reader *reader, const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
        begin_collection(reader);
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        reader->depth--;
        end_value(reader);
    } else if (event->type == YAML_ALIAS_EVENT) {
        end_value(reader);
    } else if (event->type == YAML_SCALAR_EVENT && reader->depth <= IN_SUBMITTER) {
        const char *text = (const char *)event->data.scalar.value;
        if (!reader->keys[reader->depth]) {
            reader->keys[reader->depth] = g_strdup(text);
            return;
        }
        read_value(reader, text);
        end_value(reader);
    }
}

GHashTable *gradescope_export_read(GBytes *metadata, GError **error)
{
    Reader reader = {.submissions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, submission_free)};
    gsize size;
    const unsigned char *bytes = g_bytes_get_data(metadata, &size);
    if (size == 0) return reader.submissions;

    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, bytes, size);
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail(error, "line %zu: %s", parser.problem_mark.line + 1, parser.problem);
            g_clear_pointer(&reader.submissions, g_hash_table_unref);
            break;
        }
        read_event(&reader, &event);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    for (size_t i = 0; i < G_N_ELEMENTS(reader.keys); i++) g_free(reader.keys[i]);
    return reader.submissions;
}
