// What autograders read when there is no Result: a submission with nothing to grade, or a failure of the grader.
#pragma once

// Each gives no score, and says why. The caller frees the text.
typedef char *UngradedRenderer(const char *reason);

UngradedRenderer report_gradescope_ungraded, report_prairielearn_ungraded, report_junit_ungraded;
