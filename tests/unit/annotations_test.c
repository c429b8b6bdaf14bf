// Pools, regions and permissions that a program declares with NVTX, whose header comes with nvcc.
#include "compile/compile.h"
#include "support/cli.h"
#include "support/suite.h"

static const struct {
    const char *scenario, *id, *message; // with no id, it must pass
} scenarios[] = {
    {"within", NULL, NULL},
    {"grown", NULL, NULL},
    {"dissolved", NULL, NULL},
    {"allowed-again", NULL, NULL},
    {"shrunk", "out-of-bounds", "reads byte 92 of `pool`, outside every region"},
    {"returned", "use-after-free", "reads byte 64 of `pool`, in a region"},
    {"reset", "use-after-free", "reads byte 64 of `pool`, in a region"},
    {"read-only", "out-of-bounds", "writes byte 64 of `pool`, which the program's NVTX permissions forbid"},
    {"own-permissions", "unsupported", "NVTX"},
};

START_TEST(declarations_are_enforced)
{
    SKIP_UNLESS(compiler_path(COMPILER_NVCC), "no nvcc");
    g_autoptr(CliRun) run = CUGRADE("check", SOURCE_ROOT "/tests/runtime/annotations.cu", "--format", "json",
                                    "--compiler", "nvcc", "--", scenarios[_i].scenario);
    SKIP_UNLESS(!strstr(run->out, "nvToolsExtMem.h"), "this toolkit's NVTX has no memory annotations");
    if (!scenarios[_i].id) {
        assert_status(run, 0);
        return;
    }
    const json_t *finding = cli_finding(run, scenarios[_i].id);
    ck_assert_msg(finding && strstr(member_text(finding, "message"), scenarios[_i].message), "%.3000s", run->out);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, declarations_are_enforced, 0, G_N_ELEMENTS(scenarios));
}
