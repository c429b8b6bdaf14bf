// Replays the inputs that fuzzing has kept: seeds, and each that once showed a fault.
#include "fuzz/targets.h"
#include "support/suite.h"

#include <stdio.h>

static const struct {
    const char *name;
    FuzzTarget *run;
} targets[] = {{"ptx", fuzz_ptx}, {"messages", fuzz_messages}, {"lab", fuzz_lab}, {"names", fuzz_names}};

START_TEST(kept_inputs_do_no_harm)
{
    g_autofree char *folder = g_build_filename(SOURCE_ROOT, "tests/fuzz/corpus", targets[_i].name, NULL);
    g_autoptr(GDir) corpus = g_dir_open(folder, 0, NULL);
    int replayed = 0;
    for (const char *name; (name = g_dir_read_name(corpus)); replayed++) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        gsize size;
        ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
        puts(path); // the last one shown is the one that failed
        fflush(stdout);
        targets[_i].run((const uint8_t *)bytes, size);
    }
    ck_assert_int_gt(replayed, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, kept_inputs_do_no_harm, 0, G_N_ELEMENTS(targets));
}
