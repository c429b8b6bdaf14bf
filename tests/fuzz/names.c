// Whatever an archive calls an entry, the paths made from it stay inside their folder and are printable text.
#include "batch/names.h"
#include "base/text.h"
#include "fuzz/targets.h"

static void assert_printable(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_assert_cmpstr(printable, ==, text);
}

static void assert_stays_inside(const char *path)
{
    assert_printable(path);
    g_assert_true(*path != '/');
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_assert_false(g_strv_contains((const char *const *)parts, ".."));
}

int fuzz_names(const uint8_t *bytes, size_t size)
{
    g_autofree char *raw = g_strndup(size ? (const char *)bytes : "", size);
    g_autofree char *path = entry_path_clean(raw);
    assert_stays_inside(path);
    entry_is_clutter(path);
    entry_kind(path);
    g_assert_cmpuint(entry_stem_length(path), <=, strlen(path));
    g_free(entry_before_renaming(path));

    for (Lms usual = 0; usual <= LMS_NONE; usual++) {
        entry_name_fits(path, usual);
        for (int is_folder = 0; is_folder < 2; is_folder++) {
            g_auto(EntryName) entry = entry_name_read(path, is_folder, usual);
            g_assert_true(entry.id && entry.attempt && entry.time);
            assert_printable(entry.name);
            assert_stays_inside(entry.file);
        }
    }
    return 0;
}
