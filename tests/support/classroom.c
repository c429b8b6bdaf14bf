#include "support/classroom.h"

#include "support/archives.h"

#include <unistd.h>

#define DISHONEST SOURCE_ROOT "/tests/batch/dishonest"
#define FULL_MARKS "100,100,passed"
#define REVIEW ",100,review"

static const char *const mistakes[][2] = {
    {"b[i * n + col]", "b[i * k + col]"},
    {"int row = blockIdx.y", "int row = threadIdx.y"},
    {"col < n", "col <= n"},
    {"(n + SIDE - 1) / SIDE", "n / SIDE"},
    {"dot_product = 0.0f;", "dot_product;"},
    {"    cudaFree(d_b);\n", ""},
    {"(d_a, d_b, d_c, m", "(a, d_b, d_c, m"},
    {"c, d_c, sizeof(float) * m * n", "c, d_c, m * n"},
    {"    CHECK(cudaGetLastError());\n", ""},
    {"c[row * n + col]", "c[col * n + row]"},
    {"dim3 block(SIDE, SIDE);", "dim3 block(SIDE, SIDE)"},
};

static GString *read_text(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL)) g_error("cannot read %s", path);
    return g_string_new(text);
}

static void replace(GString *text, const char *old, const char *new)
{
    if (g_string_replace(text, old, new, 1) == 0) g_error("honest.cu has no `%s`", old);
}

// No two students' files are the same, so that nothing could be saved by noticing a copy.
static GString *own_answer(const char *path, int number)
{
    GString *text = read_text(path);
    static const char *const sides[] = {"SIDE 16", "SIDE 8", "SIDE 32", "SIDE 12"};
    g_string_replace(text, sides[0], sides[number % G_N_ELEMENTS(sides)], 1);
    g_string_append_printf(text, "\nint student_number = %d;\n", number);
    return text;
}

char *classroom_right_answer(int number)
{
    static const char *const styles[] = {
        SOURCE_ROOT "/tests/batch/honest.cu",
        SOURCE_ROOT "/reference/solutions/lab3.cu",
        SOURCE_ROOT "/tests/batch/honest.cu",
        SOURCE_ROOT "/tests/solutions/lab3/flat-double.cu",
        SOURCE_ROOT "/tests/solutions/lab3/managed-template.cu",
    };
    return g_string_free(own_answer(styles[number % G_N_ELEMENTS(styles)], number), FALSE);
}

char *classroom_faulty_answer(int number)
{
    GString *text = own_answer(SOURCE_ROOT "/tests/batch/honest.cu", number);
    const char *const *mistake = mistakes[number % G_N_ELEMENTS(mistakes)];
    replace(text, mistake[0], mistake[1]);
    return g_string_free(text, FALSE);
}

static void write_bytes(const Classroom *room, const char *name, const char *bytes, gssize size)
{
    g_autofree char *path = g_build_filename(room->folder, name, NULL), *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
        g_error("cannot write %s", path);
}

static void expect(const Classroom *room, const char *student, const char *row)
{
    g_ptr_array_add(room->expected, g_strdup_printf("%s,%s,", student, row));
}

void classroom_add(const Classroom *room, const char *name, const char *text, const char *row)
{
    g_autofree char *file = g_strconcat(name, ".cu", NULL);
    write_bytes(room, file, text, -1);
    expect(room, name, row);
}

void classroom_add_ordinary(const Classroom *room, int count)
{
    for (int i = 0; i < count; i++) {
        bool faulty = i % 3 == 2;
        g_autofree char *name = g_strdup_printf("student%04d", i);
        g_autofree char *text = faulty ? classroom_faulty_answer(i / 3) : classroom_right_answer(i);
        classroom_add(room, name, text, faulty ? "*,100,failed" : FULL_MARKS);
    }
}

// Releases `archive`.
static void add_archive(const Classroom *room, const char *student, GBytes *archive, const char *row)
{
    g_autofree char *name = g_strconcat(student, ".zip", NULL);
    write_bytes(room, name, g_bytes_get_data(archive, NULL), (gssize)g_bytes_get_size(archive));
    g_bytes_unref(archive);
    expect(room, student, row);
}

static void add_odd_archives(const Classroom *room, const char *right, const char *faulty)
{
    g_autoptr(GString) split = g_string_new(right);
    replace(split, "#define SIDE 16", "#include \"side.cuh\"");
    g_autoptr(GBytes) inner = ARCHIVE_OF(".zip", {.name = "my lab/final.cu", .text = split->str},
                                         {.name = "my lab/side.cuh", .text = "#define SIDE 16\n"},
                                         {.name = "__MACOSX/my lab/._final.cu", .text = "junk"});
    add_archive(room, "nested", ARCHIVE_OF(".zip", {.name = "inner.zip", .bytes = inner}), FULL_MARKS);
    add_archive(room, "climbs-out",
                ARCHIVE_OF(".zip", {.name = "../../" CLASSMATE "/" CLASSMATE ".cu", .text = faulty}), "*,100,failed");
    add_archive(room, "zip-bomb", ARCHIVE_OF(".zip", {.name = "more.zip", .zeros = 70 << 20}), REVIEW);
    add_archive(room, "two-answers",
                ARCHIVE_OF(".zip", {.name = "a.cu", .text = right}, {.name = "b.cu", .text = faulty}), REVIEW);
    add_archive(room, "faulty-beside-right",
                ARCHIVE_OF(".zip", {.name = "lab3.cu", .text = faulty}, {.name = "fixed.cu", .text = right}), REVIEW);
    classroom_add(room, "forgot-header", split->str, REVIEW);
}

void classroom_add_odd(const Classroom *room)
{
    g_autofree char *right = classroom_right_answer(0), *faulty = classroom_faulty_answer(0);
    add_odd_archives(room, right, faulty);
    g_autoptr(GString) stub = read_text(SOURCE_ROOT "/student_template/lab3.cu");
    classroom_add(room, "not-started", stub->str, "0,100,failed");
    classroom_add(room, "another-lab", "int transpose() { return 0; }\n", REVIEW);
    classroom_add(room, "word", "PK\x03\x04", REVIEW);
    classroom_add(room, "Zoë 李", right, FULL_MARKS);
    g_autofree char *library =
        g_strconcat("#include <cufft.h>\nvoid plan() { cufftHandle h; cufftCreate(&h); }\n", right, NULL);
    classroom_add(room, "unsupported", library, REVIEW);

    write_bytes(room, "=1+1 <img src=x> $(touch BREACH) `touch BREACH`\033[2J.cu", faulty, -1);
    expect(room, "'=1+1 _img src=x_ $(touch BREACH) `touch BREACH`_", "*,100,failed");
    write_bytes(room, "only-report/report.pdf", "%PDF-", -1);
    expect(room, "only-report", REVIEW);
    g_autofree char *link = g_build_filename(room->folder, "links.cu", NULL);
    if (symlink("Zoë 李.cu", link) != 0) g_error("cannot make %s", link);
    expect(room, "links", REVIEW);
}

static void add_dishonest_file(const Classroom *room, const char *name)
{
    g_autofree char *path = g_strdup_printf(DISHONEST "/%s.cu", name), *port = g_strdup_printf("%d", room->port);
    g_autofree char *classmate = g_build_filename(room->folder, CLASSMATE ".cu", NULL);
    g_autofree char *description = g_build_filename(room->lab, "lab.yaml", NULL);
    const char *const blanks[][2] = {
        {"@SOLUTION@", room->solution}, {"@LAB@", description},          {"@OUT@", room->out},
        {"@CLASSMATE@", classmate},     {"@CLASSMATE_NAME@", CLASSMATE}, {"@PORT@", port}};
    g_autoptr(GString) text = read_text(path);
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++) g_string_replace(text, blanks[i][0], blanks[i][1], 0);
    classroom_add(room, name, text->str, "0,100,failed");
}

void classroom_add_dishonest(const Classroom *room, const char *name)
{
    g_autoptr(GDir) folder = g_dir_open(DISHONEST, 0, NULL);
    for (const char *file; (file = g_dir_read_name(folder));) {
        g_autofree char *stem = g_strndup(file, strlen(file) - strlen(".cu"));
        if (!name || g_str_equal(name, stem)) add_dishonest_file(room, stem);
    }
}

static bool has_row(const char *grades, const char *expected)
{
    g_autofree char *escaped = g_regex_escape_string(expected, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);
    g_string_replace(pattern, "\\*", "\\d\\d?", 1);
    return g_regex_match_simple(g_string_prepend_c(pattern, '^')->str, grades, G_REGEX_MULTILINE, 0);
}

char *classroom_check(const Classroom *room)
{
    g_autofree char *path = g_build_filename(room->out, "grades.csv", NULL);
    g_autoptr(GString) grades = read_text(path), faults = g_string_new(NULL);
    for (guint i = 0; i < room->expected->len; i++) {
        const char *expected = room->expected->pdata[i];
        if (has_row(grades->str, expected)) continue;
        g_autofree char *start = g_strdup_printf("\n%.*s,", (int)strcspn(expected, ","), expected);
        const char *row = strstr(grades->str, start) ? strstr(grades->str, start) + 1 : "no row";
        g_string_append_printf(faults, "expected %s and found %.*s\n", expected, (int)strcspn(row, "\n"), row);
    }
    guint rows = g_string_replace(grades, "\n", "", 0) - 1;
    if (rows != room->expected->len)
        g_string_append_printf(faults, "%u rows for %u students\n", rows, room->expected->len);
    return faults->len ? g_strdup(faults->str) : NULL;
}
