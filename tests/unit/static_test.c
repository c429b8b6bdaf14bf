// The static build's character conversion and user look-up give what the system's do.
#include "support/suite.h"

#include <pwd.h>

__typeof__(g_convert) __wrap_g_convert;
__typeof__(getpwuid_r) __wrap_getpwuid_r;

static const char *const encodings[] = {"UTF-16LE", "UTF-16BE", "WINDOWS-1252", "CP437"};

// Returns the converted bytes, or NULL if both refuse.
static GBytes *convert_both_ways(const char *text, gsize size, const char *to, const char *from)
{
    gsize expected_size, actual_size;
    g_autofree char *expected = g_convert(text, size, to, from, NULL, &expected_size, NULL);
    g_autofree char *actual = __wrap_g_convert(text, size, to, from, NULL, &actual_size, NULL);
    ck_assert_int_eq(actual != NULL, expected != NULL);
    if (!expected || !actual) return NULL;
    ck_assert_uint_eq(actual_size, expected_size);
    ck_assert_mem_eq(actual, expected, actual_size);
    return g_bytes_new(actual, actual_size);
}

START_TEST(random_bytes_convert_alike)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    int converted = 0;
    for (int round = 0; round < 3000; round++) {
        char bytes[8];
        int size = g_rand_int_range(random, 0, sizeof bytes + 1);
        // Often the first byte of a surrogate.
        for (int i = 0; i < size; i++)
            bytes[i] = g_rand_boolean(random) ? g_rand_int_range(random, 0, 256) : g_rand_int_range(random, 0xD8, 0xE0);
        g_autoptr(GBytes) text = convert_both_ways(bytes, size, "UTF-8", encodings[_i]);
        if (!text || g_bytes_get_size(text) == 0) continue;
        converted++;
        for (size_t i = 0; i < 3; i++)
            g_bytes_unref(
                convert_both_ways(g_bytes_get_data(text, NULL), g_bytes_get_size(text), encodings[i], "UTF-8"));
    }
    ck_assert_int_gt(converted, 100);
}
END_TEST

START_TEST(local_accounts_are_found)
{
    struct passwd entry, *found;
    char buffer[4096];
    ck_assert_int_eq(__wrap_getpwuid_r(0, &entry, buffer, sizeof buffer, &found), 0);
    ck_assert_str_eq(found->pw_dir, getpwuid(0)->pw_dir);
    ck_assert_int_eq(__wrap_getpwuid_r(123456789, &entry, buffer, sizeof buffer, &found), 0);
    ck_assert_ptr_null(found);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, local_accounts_are_found);
    tcase_add_loop_test(tests, random_bytes_convert_alike, 0, G_N_ELEMENTS(encodings));
}
