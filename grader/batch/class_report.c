#include "batch/class_report.h"

#include "batch/sheet.h"
#include "report/wording.h"

static int compare_scores(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

ClassFigures class_figures(const GPtrArray *students)
{
    ClassFigures figures = {0};
    g_autofree double *scores = g_new(double, students->len);
    double total = 0;
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        figures.review += student->status == ROW_REVIEW;
        figures.missing += student->status == ROW_MISSING;
        if (!student_has_score(student)) continue;
        figures.full_marks += student->score == LAB_MAX_SCORE;
        total += scores[figures.scored++] = student->score;
    }
    if (figures.scored == 0) return figures;
    qsort(scores, figures.scored, sizeof *scores, compare_scores);
    figures.mean = total / figures.scored;
    figures.median = (scores[(figures.scored - 1) / 2] + scores[figures.scored / 2]) / 2;
    return figures;
}

char *class_report_csv(const ClassReport *report)
{
    static const char *const lateness[] = {[LATE_UNKNOWN] = "", [LATE_NO] = "no", [LATE_YES] = "yes"};
    GString *csv = g_string_new("student,score,max_score,status,late,findings,note,name,id,submitted,file,sha256\n");
    g_autofree char *maximum = wording_points(LAB_MAX_SCORE);
    for (guint i = 0; i < report->students->len; i++) {
        const Student *student = report->students->pdata[i];
        g_autofree char *score = student_has_score(student) ? wording_points(student->score) : NULL;
        const char *cells[] = {student->label,
                               score,
                               maximum,
                               row_status_name(student->status),
                               lateness[student->late],
                               student->findings,
                               student->note,
                               student->name,
                               student->id ? student->id : student->email,
                               student->submitted,
                               student->file,
                               student->sha256};
        for (size_t j = 0; j < G_N_ELEMENTS(cells); j++)
            csv_append(csv, cells[j], j + 1 < G_N_ELEMENTS(cells) ? ',' : '\n');
    }
    return g_string_free(csv, FALSE);
}

void summary_add_list(GString *summary, const char *heading, const GPtrArray *lines)
{
    if (lines->len) g_string_append_printf(summary, "\n%s (%u):\n", heading, lines->len);
    for (guint i = 0; i < lines->len; i++) g_string_append_printf(summary, "  %s\n", (const char *)lines->pdata[i]);
}

char *class_report_summary(const ClassReport *report)
{
    ClassFigures figures = class_figures(report->students);
    GString *summary = g_string_new(NULL);
    g_string_printf(summary, "%s: %d of %u students have a score.", report->lab->title, figures.scored,
                    report->students->len);
    if (figures.scored)
        g_string_append_printf(summary, " Median %g, mean %.1f, %d with full marks.", figures.median, figures.mean,
                               figures.full_marks);
    g_string_append_c(summary, '\n');

    g_autoptr(GPtrArray) review = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) missing = g_ptr_array_new(), zeros = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < report->students->len; i++) {
        const Student *student = report->students->pdata[i];
        if (student->status == ROW_REVIEW)
            g_ptr_array_add(review, g_strjoin(": ", student->label, student->note, NULL));
        if (student->status == ROW_MISSING) g_ptr_array_add(missing, student->label);
        if (student->status == ROW_FAILED && student->score == 0)
            g_ptr_array_add(zeros, g_strjoin(": ", student->label, student->findings, NULL));
    }
    summary_add_list(summary, "To review, and then score in overrides.csv", review);
    summary_add_list(summary, "Scored 0", zeros);
    summary_add_list(summary, "Did not submit", missing);
    return g_string_free(summary, FALSE);
}

// An override must not hide that the student has since handed in better work.
static char *standing_of(const Student *student)
{
    if (!student_has_score(student)) return g_strdup(row_status_name(student->status));
    g_autofree char *score = wording_points(student->score);
    return student->overruled ? g_strdup_printf("%s (%s)", score, student->overruled) : g_strdup(score);
}

json_t *class_standings(const GPtrArray *students)
{
    json_t *standings = json_object();
    for (guint i = 0; i < students->len; i++) {
        const Student *student = students->pdata[i];
        g_autofree char *standing = standing_of(student);
        json_object_set_new(standings, student->label, json_string(standing));
    }
    return standings;
}

GPtrArray *class_moves(const json_t *before, const json_t *now)
{
    GPtrArray *moves = g_ptr_array_new_with_free_func(g_free);
    const char *label;
    json_t *standing;
    json_object_foreach ((json_t *)before, label, standing) {
        const char *was = json_string_value(standing), *is = json_string_value(json_object_get(now, label));
        if (!was || g_strcmp0(was, is) == 0 || (!is && g_str_equal(was, row_status_name(ROW_MISSING)))) continue;
        g_ptr_array_add(moves, g_strdup_printf("%s: %s -> %s", label, was, is ? is : "no longer in the class"));
    }
    return moves;
}
