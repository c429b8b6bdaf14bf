// A graded class as a table, a page and a summary for the terminal. The caller frees each text.
#pragma once

#include "batch/student.h"
#include "lab/lab.h"

typedef struct {
    const Lab *lab;
    const GPtrArray *students; // Student *
    bool unconfined;
} ClassReport;

typedef struct {
    int scored, full_marks, review, missing;
    double mean, median;
} ClassFigures;

ClassFigures class_figures(const GPtrArray *students);

char *class_report_csv(const ClassReport *report);
char *class_report_html(const ClassReport *report);
char *class_report_summary(const ClassReport *report);

// Each student's score, or why they have none, by label.
json_t *class_standings(const GPtrArray *students);
// Sentences (char *) such as "alice: 35 -> 100", for those in `before` whose standing is no longer the same.
GPtrArray *class_moves(const json_t *before, const json_t *now);
// Appends the heading, with a count, and then the lines (char *). An empty list adds nothing.
void summary_add_list(GString *summary, const char *heading, const GPtrArray *lines);
