// A GPU moves a float4, and any other type that is aligned to 16 bytes, in one access, which must be aligned too.
// clang's back end splits such a copy into halves, and the PTX then shows neither a misaligned vector nor its true
// cost. The alignment is still there in LLVM's IR, so these copies are respelled there as vector loads and stores.
#include "compile/build.h"

enum { VECTOR_SIZE = 16, LARGEST_COPY = 256 };
enum { GROUP_TO = 1, GROUP_FROM, GROUP_SIZE, GROUP_VOLATILE, GROUP_PLACE };

// Pointers are `i8*` in clang 14 and `ptr` later; every release reads the first spelling.
#define ALIGNED_POINTER "(?:i8\\*|ptr) align (?:16|32|64|128|256) (.+)"
static const char ALIGNED_COPY[] = "^  call void @llvm\\.memcpy\\.p0(?:i8)?\\.p0(?:i8)?\\.i64\\(" ALIGNED_POINTER
                                   ", " ALIGNED_POINTER ", i64 (\\d+), i1 (?:false|(true))\\)(?: #\\d+)?(.*)$";

bool whole_vectors_matter(const Submission *submission)
{
    return submission_matches(submission, "\\b(float|u?int)4\\b|\\b(double|u?long|u?longlong)[24]|DoubleComplex|"
                                          "__align__|\\balignas\\b|\\b_*aligned");
}

static void append_accesses(GString *code, const GMatchInfo *copy, int number, int count, bool stores)
{
    g_autofree char *pointer = g_match_info_fetch(copy, stores ? GROUP_TO : GROUP_FROM);
    g_autofree char *is_volatile = g_match_info_fetch(copy, GROUP_VOLATILE);
    g_autofree char *place = g_match_info_fetch(copy, GROUP_PLACE);
    g_autofree char *base = g_strdup_printf("%%cugrade.%s%d", stores ? "to" : "from", number);
    const char *manner = *is_volatile ? "volatile " : "";
    g_string_append_printf(code, "  %s = bitcast i8* %s to <4 x i32>*%s\n", base, pointer, place);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(code, "  %s.%d = getelementptr <4 x i32>, <4 x i32>* %s, i64 %d%s\n", base, i, base, i,
                               place);
        if (stores)
            g_string_append_printf(code, "  store %s<4 x i32> %%cugrade.value%d.%d", manner, number, i);
        else
            g_string_append_printf(code, "  %%cugrade.value%d.%d = load %s<4 x i32>", number, i, manner);
        g_string_append_printf(code, ", <4 x i32>* %s.%d, align %d%s\n", base, i, VECTOR_SIZE, place);
    }
}

static gboolean respell_copy(const GMatchInfo *copy, GString *code, void *copies)
{
    g_autofree char *digits = g_match_info_fetch(copy, GROUP_SIZE);
    uint64_t size = g_ascii_strtoull(digits, NULL, 10);
    if (size > LARGEST_COPY || size % VECTOR_SIZE) {
        g_autofree char *unchanged = g_match_info_fetch(copy, 0);
        g_string_append(code, unchanged);
        return FALSE;
    }
    int number = ++*(int *)copies;
    append_accesses(code, copy, number, (int)(size / VECTOR_SIZE), false);
    append_accesses(code, copy, number, (int)(size / VECTOR_SIZE), true);
    return FALSE;
}

bool whole_vectors_respell(const Build *build, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(build->program->folder, name, NULL);
    g_autofree char *code = NULL;
    if (!g_file_get_contents(path, &code, NULL, error)) return false;
    g_autoptr(GRegex) copy = g_regex_new(ALIGNED_COPY, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *respelled = g_regex_replace_eval(copy, code, -1, 0, 0, respell_copy, &(int){0}, error);
    return respelled && build_write(build, name, respelled, error);
}
