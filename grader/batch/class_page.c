// The page that an instructor reads: what needs a decision first, then what to teach next, then everyone.
#include "base/embed.h"
#include "batch/class_report.h"
#include "learn/reading.h"
#include "report/page.h"
#include "report/wording.h"

enum { BAND_WIDTH = 10, BAND_COUNT = LAB_MAX_SCORE / BAND_WIDTH + 1, LONGEST_BAR_PERCENT = 90, NAMES_IN_SIGHT = 12 };

EMBED_TEXT(class_style, "grader/batch/class_page.css");

static void print_student(GString *page, const Student *student)
{
    g_autofree char *address = g_uri_escape_string(student->label, NULL, FALSE);
    if (student->has_feedback)
        page_print(page, "<a href=\"feedback/%s.html\">%s</a>", address, student->label);
    else
        page_print(page, "%s", student->label);
}

static void print_students(GString *page, const GPtrArray *students)
{
    bool folded = students->len > NAMES_IN_SIGHT;
    if (folded) page_print(page, "<details><summary>%u students</summary>", students->len);
    for (guint i = 0; i < students->len; i++) {
        if (i > 0) page_print(page, "; ");
        print_student(page, students->pdata[i]);
    }
    if (folded) page_print(page, "</details>");
}

static void begin_table(GString *page, const char *title, const char *headings)
{
    page_print(page, "<h2>%s</h2>\n<div class=\"card scroll\"><table class=\"list\">\n", title);
    g_string_append_printf(page, "<thead><tr>%s</tr></thead>\n<tbody>\n", headings);
}

static void end_table(GString *page)
{
    page_print(page, "</tbody></table></div>\n");
}

static void print_figures(GString *page, const ClassFigures *figures)
{
    static const char figure[] = "<div class=\"card\"><b>%.3g</b>%s</div>\n";
    static const char count[] = "<div class=\"card\"><b>%d</b>%s</div>\n";
    page_print(page, "<div class=\"figures\">\n");
    page_print(page, count, figures->scored, "scored");
    if (figures->scored) {
        page_print(page, figure, figures->median, "median");
        page_print(page, figure, figures->mean, "mean");
        page_print(page, count, figures->full_marks, "full marks");
    }
    page_print(page, count, figures->review, "to review");
    if (figures->missing) page_print(page, count, figures->missing, "did not submit");
    page_print(page, "</div>\n");
}

static void print_reviews(GString *page, const GPtrArray *students)
{
    begin_table(page, "To review", "<th>Student</th><th>Why there is no score</th>");
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        if (student->status != ROW_REVIEW) continue;
        page_print(page, "<tr><td>");
        print_student(page, student);
        page_print(page, "</td><td>");
        page_prose(page, student->note);
        page_print(page, "</td></tr>\n");
    }
    end_table(page);
    page_print(page, "<p class=\"faint\">Their files are in <code>sources/</code>. Give each a score in "
                     "<code>overrides.csv</code>, and run the batch again.</p>\n");
}

static void print_distribution(GString *page, const GPtrArray *students)
{
    int counts[BAND_COUNT] = {0}, most = 1;
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        if (!student_has_score(student)) continue;
        int count = ++counts[CLAMP((int)student->score / BAND_WIDTH, 0, BAND_COUNT - 1)];
        most = MAX(most, count);
    }
    page_print(page, "<h2>Scores</h2>\n<div class=\"card\"><table class=\"scores\">\n");
    for (int band = BAND_COUNT - 1; band >= 0; band--) {
        page_print(page, "<tr><th scope=\"row\">%d", band * BAND_WIDTH);
        if (band < BAND_COUNT - 1) page_print(page, "–%d", (band + 1) * BAND_WIDTH - 1);
        page_print(page, "</th><td><span class=\"bar\" style=\"width: %.1f%%\"></span>%d</td></tr>\n",
                   (double)LONGEST_BAR_PERCENT * counts[band] / most, counts[band]);
    }
    page_print(page, "</table></div>\n");
}

// Students who have something in common.
typedef struct {
    char *name;
    GPtrArray *students;
} Group;

typedef struct {
    GHashTable *by_name;
    GPtrArray *list; // Group *
} Groups;

static void group_free(void *data)
{
    Group *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->students);
    g_free(group);
}

static Groups groups_new(void)
{
    return (Groups){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new_with_free_func(group_free)};
}

static void groups_add(Groups *groups, const char *name, Student *student)
{
    Group *group = g_hash_table_lookup(groups->by_name, name);
    if (!group) {
        group = g_memdup2(&(Group){g_strdup(name), g_ptr_array_new()}, sizeof *group);
        g_hash_table_insert(groups->by_name, group->name, group);
        g_ptr_array_add(groups->list, group);
    }
    g_ptr_array_add(group->students, student);
}

static int compare_largest_first(const void *a, const void *b)
{
    return (int)(*(Group *const *)b)->students->len - (int)(*(Group *const *)a)->students->len;
}

static void print_mistake(GString *page, const char *name)
{
    page_print(page, "<code>%s</code> ", name);
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) {
        g_autofree char *lesson = g_str_equal(name, finding_id_name(id)) ? reading_lesson(id, NULL) : NULL;
        g_autofree char *summary = lesson ? lesson_summary(lesson) : NULL;
        if (summary) page_prose(page, summary);
    }
}

static void print_hash(GString *page, const char *sha256)
{
    page_print(page, "<code>%.20s</code>", sha256);
}

// Prints the groups with at least `fewest` students, and frees them all.
static void print_groups(GString *page, Groups groups, guint fewest, const char *title, const char *first_heading,
                         void (*print_name)(GString *, const char *))
{
    g_hash_table_unref(groups.by_name);
    g_autoptr(GPtrArray) list = groups.list;
    g_ptr_array_sort(list, compare_largest_first);
    while (list->len && ((Group *)list->pdata[list->len - 1])->students->len < fewest)
        g_ptr_array_remove_index(list, list->len - 1);
    if (list->len == 0) return;

    g_autofree char *headings =
        g_strdup_printf("<th>%s</th><th class=\"number\">Students</th><th>Who</th>", first_heading);
    begin_table(page, title, headings);
    for (guint i = 0; i < list->len; i++) {
        const Group *group = list->pdata[i];
        page_print(page, "<tr><td>");
        print_name(page, group->name);
        page_print(page, "</td><td class=\"number\">%u</td><td>", group->students->len);
        print_students(page, group->students);
        page_print(page, "</td></tr>\n");
    }
    end_table(page);
}

static void print_common(GString *page, const GPtrArray *students)
{
    Groups mistakes = groups_new(), copies = groups_new();
    for (guint i = 0; i < students->len; i++) {
        Student *student = students->pdata[i];
        if (!student->findings) continue;
        g_auto(GStrv) ids = g_strsplit(student->findings, " ", -1);
        for (char **id = ids; *id; id++) groups_add(&mistakes, *id, student);
        if (!strstr(student->findings, finding_id_name(FINDING_NOT_STARTED)))
            groups_add(&copies, student->sha256, student);
    }
    bool any_mistake = mistakes.list->len > 0;
    print_groups(page, mistakes, 1, "Commonest mistakes", "Mistake", print_mistake);
    if (any_mistake) page_print(page, "<p class=\"faint\"><code>cugrade explain ID</code> has a lesson on each.</p>\n");
    print_groups(page, copies, 2, "Identical files", "SHA-256 begins", print_hash);
}

static void print_everyone(GString *page, const GPtrArray *students)
{
    static const char *const tones[] = {[ROW_PASSED] = "good",
                                        [ROW_FAILED] = "error",
                                        [ROW_REVIEW] = "warning",
                                        [ROW_MISSING] = "warning",
                                        [ROW_OVERRIDDEN] = "note"};
    begin_table(page, "Everyone",
                "<th>Student</th><th class=\"number\">Score</th><th>Status</th><th>Mistakes and notes</th>");
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        g_autofree char *score = student_has_score(student) ? wording_points(student->score) : g_strdup("");
        page_print(page, "<tr><td>");
        print_student(page, student);
        page_print(page, "</td><td class=\"number\">%s</td><td><span class=\"tag %s\">%s</span>", score,
                   tones[student->status], row_status_name(student->status));
        if (student->late == LATE_YES) page_print(page, " <span class=\"tag warning\">late</span>");
        page_print(page, "</td><td>%s <span class=\"faint\">", student->findings ? student->findings : "");
        page_prose(page, student->note ? student->note : "");
        page_print(page, "</span></td></tr>\n");
    }
    end_table(page);
}

char *class_report_html(const ClassReport *report)
{
    ClassFigures figures = class_figures(report->students);
    GString *page = page_begin(report->lab->title, class_style, NULL);
    page_print(page, "<h1>%s</h1>\n<p class=\"faint\">Lab %s, scored out of %d.</p>\n", report->lab->title,
               report->lab->id, LAB_MAX_SCORE);
    if (report->unconfined)
        page_print(page,
                   "<p><span class=\"tag warning\">unconfined</span> These submissions may have been able to read "
                   "the solution and each other's files.</p>\n");
    print_figures(page, &figures);
    if (figures.review) print_reviews(page, report->students);
    if (figures.scored) print_distribution(page, report->students);
    print_common(page, report->students);
    print_everyone(page, report->students);
    return page_end(page);
}
