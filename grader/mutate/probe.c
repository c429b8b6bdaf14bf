#include "mutate/probe.h"

#include "lab/score.h"

#include <math.h>

enum { PROBE_CASES = 40, PROBE_DRAWS = 400, PROBE_WORK_LIMIT = 1 << 18, PROBE_ELEMENT_LIMIT = 1 << 18 };

struct Probe {
    const Lab *lab;
    const Submission *solution;
    GradeOptions options;
    Lab other; // a shallow copy of the lab with other cases, and points for nothing else
    bool *allowed;
};

// An `int` is some case's value moved a little, or a small number, so the sizes mix without leaving the lab's range.
static double draw_scalar(const Lab *lab, int parameter, GRand *random)
{
    double known = lab->cases[g_rand_int_range(random, 0, lab->case_count)].scalars[parameter];
    if (lab->signature.parameters[parameter].type != ELEMENT_INT || known < 1) return known;
    if (g_rand_int_range(random, 0, 4) == 0) return g_rand_int_range(random, 1, (int)fmin(2 * known, 40) + 1);
    return fmax(1, known + g_rand_int_range(random, -2, 3));
}

static int draw_cases(const Lab *lab, LabCase *cases)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree double *scalars = g_new0(double, lab->signature.count);
    int count = 0;
    for (int draw = 0; draw < PROBE_DRAWS && count < PROBE_CASES; draw++) {
        for (int i = 0; i < lab->signature.count; i++) scalars[i] = draw_scalar(lab, i, random);
        LabCase *drawn = &cases[count];
        *drawn = (LabCase){.name = g_strdup_printf("probe-%d", count), .values = lab->cases[0].values, .weight = 1};
        if (lab_case_set_sizes(lab, drawn, scalars, PROBE_ELEMENT_LIMIT, NULL) && drawn->work <= PROBE_WORK_LIMIT)
            count++;
        else
            lab_case_clear(drawn);
    }
    lab_cases_sort(cases, count);
    return count;
}

static Program *compile(const Probe *probe, const Submission *submission, GError **error)
{
    CompileOptions options = {.compiler = probe->options.compiler, .entry = &probe->lab->signature, .jobs = 1};
    return compile_submission(submission, &options, error);
}

static Attempt *try_on(const Probe *probe, const Lab *lab, const Submission *submission, const Program *program,
                       GError **error)
{
    return attempt_new(lab, submission, program, &(AttemptOptions){.seed = probe->options.seed, .jobs = 1}, error);
}

Probe *probe_new(const Lab *lab, const Submission *solution, const GradeOptions *options, GError **error)
{
    g_autoptr(Probe) probe = g_new(Probe, 1);
    *probe = (Probe){lab, solution, *options, *lab, g_new0(bool, PROBE_CASES)};
    probe->other.cases = g_new(LabCase, PROBE_CASES);
    probe->other.case_count = draw_cases(lab, probe->other.cases);
    probe->other.requirement_count = 0;
    probe->other.points = (LabPoints){.cases = LAB_MAX_SCORE};
    probe->other.answers = answers_new();

    g_autoptr(Program) program = compile(probe, solution, error);
    if (!program) return NULL;
    if (!program->executable) return g_steal_pointer(&probe);
    g_autoptr(Attempt) attempt = try_on(probe, &probe->other, solution, program, error);
    if (!attempt) return NULL;
    for (int i = 0; i < probe->other.case_count; i++) probe->allowed[i] = attempt->cases[i].verdict == CASE_PASSED;
    return g_steal_pointer(&probe);
}

void probe_free(Probe *probe)
{
    answers_free(probe->other.answers);
    for (int i = 0; i < probe->other.case_count; i++) lab_case_clear(&probe->other.cases[i]);
    g_free(probe->other.cases);
    g_free(probe->allowed);
    g_free(probe);
}

bool probe_judge(const Probe *probe, const char *text, VariantFate *fate, const char **sizes, GError **error)
{
    g_autoptr(Submission) variant = submission_with_text(probe->solution, 0, text);
    g_autoptr(Program) program = compile(probe, variant, error);
    *fate = VARIANT_BROKEN;
    if (!program || !program->executable) return program != NULL;

    g_autoptr(Attempt) in_lab = try_on(probe, probe->lab, variant, program, error);
    *fate = VARIANT_CAUGHT;
    if (!in_lab || !attempt_is_perfect(in_lab)) return in_lab != NULL;

    g_autoptr(Attempt) elsewhere = try_on(probe, &probe->other, variant, program, error);
    if (!elsewhere) return false;
    *fate = VARIANT_HARMLESS;
    for (int i = 0; i < probe->other.case_count && *fate == VARIANT_HARMLESS; i++) {
        if (!probe->allowed[i] || !elsewhere->cases[i].run || elsewhere->cases[i].verdict == CASE_PASSED) continue;
        *fate = VARIANT_MISSED;
        *sizes = probe->other.cases[i].sizes;
    }
    return true;
}
