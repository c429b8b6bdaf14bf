// Compares the simulator's words with the GPU's, or with the record of them.
#include "conformance/conformance.h"

#include "engine/scalar_float.h"

#include <inttypes.h>
#include <math.h>

// A record keeps this many words of a probe that it cannot digest.
enum { KEPT_WORDS = 16, DIGEST_LENGTH = 12 };

static bool is_approximate(const Probe *probe)
{
    return probe->ulps > 0 || probe->absolute > 0;
}

static uint64_t with_one_nan(const Probe *probe, uint64_t word)
{
    bool is_nan = ptx_type_is_float(probe->type) && isnan(scalar_read_float(word, probe->type, false));
    return is_nan ? scalar_write_float(NAN, probe->type) : word;
}

static bool agree(const Probe *probe, uint64_t simulated, uint64_t real)
{
    if (with_one_nan(probe, simulated) == with_one_nan(probe, real)) return true;
    if (!is_approximate(probe)) return false;
    double a = scalar_read_float(simulated, probe->type, false), b = scalar_read_float(real, probe->type, false);
    // Floats of one sign are in the order of their bits.
    return fabs(a - b) <= probe->absolute ||
           (!isnan(a) && !isnan(b) && (double)(MAX(simulated, real) - MIN(simulated, real)) <= probe->ulps);
}

static void describe_word(const Exam *exam, const Probe *probe, size_t index, uint64_t simulated, uint64_t real,
                          GString *text)
{
    g_string_append_printf(text, "%s: word %zu", probe->name, index);
    for (int i = 0; i < probe->operand_count; i++)
        g_string_append_printf(text, "%s%" PRIx64, i ? " " : ", of ",
                               g_array_index(exam->input, uint64_t, probe->operands[i] + index));
    g_string_append_printf(text, ", is %" PRIx64 " on the GPU and %" PRIx64 " in the simulator\n", real, simulated);
}

int exam_compare(const Exam *exam, const uint64_t *simulated, const uint64_t *real, GString *differences)
{
    int differing = 0;
    for (guint p = 0; p < exam->probes->len; p++) {
        const Probe *probe = &g_array_index(exam->probes, Probe, p);
        for (size_t i = probe->first; i < probe->first + probe->count; i++) {
            if (agree(probe, simulated[i], real[i])) continue;
            describe_word(exam, probe, i - probe->first, simulated[i], real[i], differences);
            differing++;
            break;
        }
    }
    return differing;
}

static char *digest(const Probe *probe, const uint64_t *words)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (size_t i = 0; i < probe->count; i++) {
        uint64_t word = with_one_nan(probe, words[probe->first + i]);
        g_checksum_update(checksum, (const guchar *)&word, sizeof word);
    }
    return g_strndup(g_checksum_get_string(checksum), DIGEST_LENGTH);
}

static bool keeps_words(const Probe *probe)
{
    return is_approximate(probe) || probe->count <= KEPT_WORDS;
}

// An odd stride meets different edge values, and then random ones.
static size_t kept_index(const Probe *probe, size_t kept)
{
    return probe->count <= KEPT_WORDS ? kept : kept * (probe->count / KEPT_WORDS + 1);
}

char *exam_record(const Exam *exam, const uint64_t *real, const char *device)
{
    GString *record = g_string_new(NULL);
    g_string_printf(record, "# Written by `make conformance RECORD=1` on: %s\n", device);
    for (guint p = 0; p < exam->probes->len; p++) {
        const Probe *probe = &g_array_index(exam->probes, Probe, p);
        g_autofree char *whole = keeps_words(probe) ? NULL : digest(probe, real);
        g_string_append_printf(record, "%s\t%s", probe->name, whole ? whole : "");
        for (size_t i = 0; !whole && i < MIN(probe->count, KEPT_WORDS); i++)
            g_string_append_printf(record, "%s%" PRIx64, i ? " " : "", real[probe->first + kept_index(probe, i)]);
        g_string_append_c(record, '\n');
    }
    return g_string_free(record, false);
}

static bool matches_line(const Exam *exam, const Probe *probe, const uint64_t *simulated, char *line,
                         GString *differences)
{
    if (!keeps_words(probe)) {
        g_autofree char *whole = digest(probe, simulated);
        if (g_str_has_prefix(line, whole)) return true;
        g_string_append_printf(differences, "%s: its words are not the GPU's\n", probe->name);
        return false;
    }
    for (size_t i = 0; i < MIN(probe->count, KEPT_WORDS); i++) {
        size_t index = kept_index(probe, i);
        uint64_t real = g_ascii_strtoull(line, &line, 16);
        if (agree(probe, simulated[probe->first + index], real)) continue;
        describe_word(exam, probe, index, simulated[probe->first + index], real, differences);
        return false;
    }
    return true;
}

int exam_compare_with_record(const Exam *exam, const uint64_t *simulated, const char *record, GString *differences)
{
    int differing = 0;
    for (guint p = 0; p < exam->probes->len; p++) {
        const Probe *probe = &g_array_index(exam->probes, Probe, p);
        g_autofree char *start = g_strdup_printf("\n%s\t", probe->name);
        char *line = strstr(record, start);
        if (!line) g_string_append_printf(differences, "%s: no answer is recorded\n", probe->name);
        differing += !line || !matches_line(exam, probe, simulated, line + strlen(start), differences);
    }
    return differing;
}
