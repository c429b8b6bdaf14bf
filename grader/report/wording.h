// Phrases that the text and HTML reports share. The caller frees each one that is not const.
#pragma once

#include "report/report.h"

// "Lab 3: Naive matrix multiply"
char *wording_lab_title(const char *id, const char *title);
// That, or "Program check".
char *wording_title(const Result *result);
// One sentence on the whole result, such as "1 error and 2 warnings."
char *wording_verdict(const Result *result);
// "Your program printed (exit status 1)", or NULL if there is nothing to say.
char *wording_output_heading(const Result *result);
// Where to learn more about a finding.
char *wording_more(const Finding *finding, const ReportOptions *options);
// How to see its fix, or NULL if there is none or it is shown.
const char *wording_fix_offer(const Result *result, const Finding *finding, const ReportOptions *options);
// "3", "2.5" or "4.17".
char *wording_points(double points);
// "(2, 1)", with z only where it is not 0.
char *wording_index(Dim3 index);
// "c[1][2]"
char *wording_element(const MatrixShape *matrix, int index);
// "`c[1][2]` is 7 and should be 9."
char *wording_cell(const Picture *picture, int index);
const char *wording_outcome(CellOutcome outcome);
const char *wording_outcome_glyph(CellOutcome outcome);
// "0.42 ms, 5120 GFLOP/s, 0.98× the model solution's speed", the reason for a failure, or "".
char *wording_gpu_case(const GpuCase *gpu_case);

// False for a file that was not run: it loses its points in one piece, and its cases have nothing to tell.
bool cases_are_itemised(const Result *result);
// True for a deduction that the table of cases shows already.
bool deduction_is_for_case(const Deduction *deduction);
