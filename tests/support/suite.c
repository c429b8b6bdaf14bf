#include "support/suite.h"

#include "base/paths.h"

#include <stdio.h>
#include <sys/mman.h>

enum { TEST_TIMEOUT_SECONDS = 300 };

// Shared, because Check runs each test in a child process.
static int *skipped;

void suite_note_skip(const char *reason)
{
    printf("skipped %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    ++*skipped;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    skipped = mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    paths_set_program(BUILD_ROOT "/cugrade");

    const char *name = strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : argv[0];
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    printf("%s: %d passed, %d failed, %d skipped\n", name, srunner_ntests_run(runner) - failed - *skipped, failed,
           *skipped);
    srunner_free(runner);
    return failed != 0;
}
