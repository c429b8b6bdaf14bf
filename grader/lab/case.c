// What follows from a case's scalars.
#include "base/error.h"
#include "lab/lab.h"

#include <math.h>

static char *describe_sizes(const Signature *signature, const double *scalars)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < signature->count; i++)
        if (signature->parameters[i].role == PARAMETER_SCALAR)
            g_string_append_printf(text, "%s%s=%.10g", text->len ? " " : "", signature->parameters[i].name, scalars[i]);
    return g_string_free(text, FALSE);
}

bool lab_case_set_sizes(const Lab *lab, LabCase *lab_case, const double *scalars, int element_limit, GError **error)
{
    lab_case->scalars = g_memdup2(scalars, lab->signature.count * sizeof *scalars);
    lab_case->sizes = describe_sizes(&lab->signature, scalars);
    lab_case->work = expression_value(lab->work, scalars);
    lab_case->shapes = g_new0(MatrixShape, lab->signature.count);
    for (int i = 0; i < lab->signature.count; i++) {
        char *name = lab_case->shapes[i].name = lab->signature.parameters[i].name;
        if (!lab->shapes[i].rows) continue;
        double rows = expression_value(lab->shapes[i].rows, scalars);
        double cols = expression_value(lab->shapes[i].cols, scalars);
        if (!(rows >= 1 && cols >= 1) || rows != floor(rows) || cols != floor(cols))
            return fail(error, "`%s` would be %g x %g; each side must be a whole number from 1", name, rows, cols);
        if (rows * cols > element_limit)
            return fail(error, "`%s` would have %.10g elements; the limit is %d", name, rows * cols, element_limit);
        lab_case->shapes[i] = (MatrixShape){name, (int)rows, (int)cols};
    }
    return true;
}

void lab_case_clear(LabCase *lab_case)
{
    g_free(lab_case->name);
    g_free(lab_case->sizes);
    g_free(lab_case->scalars);
    g_free(lab_case->shapes);
}

static int compare_work(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double a = ((const LabCase *)left)->work, b = ((const LabCase *)right)->work;
    return (a > b) - (a < b);
}

void lab_cases_sort(LabCase *cases, int count)
{
    g_qsort_with_data(cases, count, sizeof *cases, compare_work, NULL);
}
