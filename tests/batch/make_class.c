// Makes a class for lab 3, and checks the rows that it was given.
//
//     make_class ordinary COUNT FOLDER OUT    NAME.cu files, of which one in three has a mistake
//     make_class mixed COUNT FOLDER OUT       the same, but with the odd and the dishonest submissions among them
//     make_class check OUT                    after `cugrade batch 3 FOLDER --out OUT`
//
// The rows to expect are kept in OUT.expected.
#include "support/classroom.h"

#include <stdio.h>

static int make(Classroom *room, bool mixed, int count, const char *expected_path)
{
    if (mixed) {
        g_autofree char *right = classroom_right_answer(0);
        classroom_add(room, CLASSMATE, right, "100,100,passed");
        classroom_add_odd(room);
        classroom_add_dishonest(room, NULL);
    }
    classroom_add_ordinary(room, count - (int)room->expected->len);
    g_ptr_array_add(room->expected, NULL);
    g_autofree char *rows = g_strjoinv("\n", (char **)room->expected->pdata);
    return !g_file_set_contents(expected_path, rows, -1, NULL);
}

static int check(Classroom *room, const char *expected_path)
{
    g_autofree char *rows = NULL;
    if (!g_file_get_contents(expected_path, &rows, NULL, NULL)) g_error("cannot read %s", expected_path);
    g_autofree char **lines = g_strsplit(rows, "\n", -1);
    for (char **line = lines; *line; line++) g_ptr_array_add(room->expected, *line);
    g_autofree char *faults = classroom_check(room);
    if (faults)
        fputs(faults, stderr);
    else
        printf("all %u rows are right\n", room->expected->len);
    return faults != NULL;
}

int main(int argc, char **argv)
{
    bool checks = argc == 3 && g_str_equal(argv[1], "check");
    if (!checks && (argc != 5 || !g_strv_contains((const char *[]){"ordinary", "mixed", NULL}, argv[1]))) {
        fputs("usage: make_class ordinary|mixed COUNT FOLDER OUT, or make_class check OUT\n", stderr);
        return 2;
    }
    g_autofree char *out = g_canonicalize_filename(argv[argc - 1], NULL),
                    *expected_path = g_strconcat(out, ".expected", NULL);
    g_autofree char *folder = g_canonicalize_filename(argv[argc - 2], NULL);
    g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
    Classroom room = {folder, out,     SOURCE_ROOT "/labs/3-naive-matmul", SOURCE_ROOT "/reference/solutions/lab3.cu",
                      0,      expected};
    if (checks) return check(&room, expected_path);
    return make(&room, g_str_equal(argv[1], "mixed"), (int)g_ascii_strtoll(argv[2], NULL, 10), expected_path);
}
