// Repairs a whole program, whose own check is the only word on its answer. Edits go to the code that works with the
// device, and correct the findings only when they leave nothing wrong.
//
// Where the device's run was clean, that check may be what is wrong, so edits to the host's arithmetic are tried as
// rivals. Where one edit cures a finding but not the program, the edited program is diagnosed and repaired in turn.
#include "repair/repair.h"

#include "diagnose/diagnose.h"
#include "repair/admission.h"
#include "repair/patch.h"
#include "repair/reconcile.h"
#include "repair/trial.h"

enum { ALTERNATIVE_LIMIT = 3, BRIEF_TRIALS = 24, HOST_TRIALS = 60, STEPPING_STONE_LIMIT = 2 };

// Beside the likeliest cure, how likely another must be to be shown, and to put the first one's meaning in doubt.
static const float ALTERNATIVE_SHARE = 0.3f, RIVAL_SHARE = 0.7f;

// Edits that do equally well, the likeliest first.
typedef struct {
    const Edit *edits[ALTERNATIVE_LIMIT];
    int count;
    double progress;
} Cures;

typedef struct Repair Repair;
struct Repair {
    const Program *program;
    const RunOptions *options;
    const Run *run;
    int jobs;
    Result *result;
    const Repair *outer; // the repair whose edit, `stone`, made this program; or NULL
    const Edit *stone;

    GPtrArray *errors;
    Proposals *proposals;
    Baseline baseline;
    Cures cures, rivals, *sought;
    Plan pair; // it may be a roundabout cure for one mistake, so it is a last resort and overrules no finding
    bool has_enough;
    int stones_tried;
    char *fixed; // the original file with two mistakes put right
};

static bool run_repair(Repair *repair, GError **error);

// Which cures are kept

static bool judge(const Program *variants, Runner *runner, int variant, Verdict *verdict, void *data, GError **error)
{
    return baseline_judge(&((Repair *)data)->baseline, variants, runner, variant, verdict, error);
}

static bool fits_an_error(const Repair *repair, const Edit *edit, double progress)
{
    for (guint i = 0; i < repair->errors->len; i++)
        if (edit_fits(repair->errors->pdata[i], edit, baseline_is_settled(&repair->baseline, progress))) return true;
    return false;
}

// The same thing written a little further on is no other way to put it right.
static bool is_alternative(const Cures *cures, const Edit *edit)
{
    for (int i = 0; i < cures->count; i++) {
        const Edit *kept = cures->edits[i];
        bool is_alike =
            edit_is_at(kept, edit->marks[0].at) && g_str_equal(kept->changes[0].text, edit->changes[0].text);
        if (kept->slip == edit->slip && (is_alike || !edit->changes[0].length)) return false;
    }
    return cures->count < ALTERNATIVE_LIMIT && edit->change_count <= cures->edits[0]->change_count &&
           edit->weight >= ALTERNATIVE_SHARE * cures->edits[0]->weight;
}

// Many senseless edits remove a fault, so unless the program's own check approves, an edit must also fit a finding.
// While the program still fails, a cure is kept only in case no better one turns up.
static bool accept(const Plan *plan, const Verdict *verdict, G_GNUC_UNUSED bool *enough, void *data,
                   G_GNUC_UNUSED GError **error)
{
    Repair *repair = data;
    Cures *cures = repair->sought;
    const Edit *edit = plan->edits[0];
    bool is_fitting = (verdict->progress >= NOW_SUCCEEDS && repair->baseline.has_check) ||
                      (fits_an_error(repair, edit, verdict->progress) &&
                       fits_an_error(repair, plan->edits[plan->count - 1], verdict->progress));
    if (plan->count > 1) {
        if (is_fitting && !repair->has_enough && baseline_is_settled(&repair->baseline, verdict->progress) &&
            !repair->pair.count)
            repair->pair = *plan;
        return true;
    }
    if (!is_fitting && !baseline_approves(&repair->baseline, verdict->progress)) return true;
    double progress = is_fitting ? verdict->progress : REMOVES_FAULT;
    if (progress > cures->progress) *cures = (Cures){.progress = progress};
    if (progress == cures->progress && (!cures->count || is_alternative(cures, edit)))
        cures->edits[cures->count++] = edit;
    repair->has_enough |= baseline_is_settled(&repair->baseline, progress);
    return true;
}

// A second mistake

static bool is_worth_searching(const Finding *finding)
{
    FindingId id = finding->id;
    return finding->severity == SEVERITY_ERROR && id != FINDING_COMPILE_ERROR && id != FINDING_FORBIDDEN_CALL &&
           id != FINDING_RESOURCE_LIMIT && id != FINDING_CRASH;
}

static bool has_like(const GPtrArray *findings, const Finding *finding)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        if (other->id == finding->id && location_same_line(other->at, finding->at)) return true;
    }
    return false;
}

// On the edited lines, the edited program's columns mean nothing.
static void adopt_findings(Repair *repair, const Edit *stone, GPtrArray *later)
{
    GPtrArray *findings = repair->result->findings;
    while (later->len && ((Finding *)later->pdata[0])->severity == SEVERITY_ERROR) {
        g_autoptr(Finding) finding = g_ptr_array_steal_index(later, 0);
        if (edit_is_at(stone, finding->at) || has_like(findings, finding)) continue;
        for (guint i = 0; i < finding->labels->len; i++) {
            Label *label = &g_array_index(finding->labels, Label, i);
            if (edit_is_at(stone, label->at)) label->length = label->at.column = 0;
        }
        finding_note(finding, "this shows once the mistake on line %d is put right",
                     ((Finding *)repair->errors->pdata[0])->at.line);
        g_ptr_array_add(findings, g_steal_pointer(&finding));
    }
    findings_sort(findings);
}

static bool repair_edited(Repair *repair, const Edit *stone, const Program *program, Result *result, GError **error)
{
    g_autoptr(Runner) runner = runner_new(program);
    g_autoptr(Run) run = runner_run(runner, &repair->baseline.options, error);
    if (!run || !diagnose_program(runner, &repair->baseline.options, run, result, error)) return false;
    if (has_like(result->findings, repair->errors->pdata[0])) return true;
    // An edit that makes a program fail its own check has uncovered nothing.
    if (repair->run->end == RUN_EXITED && !repair->run->code && findings_find(result->findings, FINDING_WRONG_RESULT))
        return true;
    Repair inner = {.program = program,
                    .options = repair->options,
                    .run = run,
                    .jobs = repair->jobs,
                    .result = result,
                    .outer = repair,
                    .stone = stone};
    if (!run_repair(&inner, error)) return false;
    // With no fault to show for it, a second mistake is believed only after a first that was in no kernel.
    g_autofree char *fixed = inner.fixed;
    if (fixed && findings_find(result->findings, FINDING_WRONG_RESULT) && edits_kernel(stone, repair->proposals))
        return true;
    repair->fixed = g_steal_pointer(&fixed);
    if (repair->fixed) adopt_findings(repair, stone, result->findings);
    return true;
}

// An edit that does just what the first finding asks for. Clearing a buffer may only hide what should have filled it.
static bool is_remedy(const Repair *repair, const Edit *edit)
{
    const Finding *finding = repair->errors->pdata[0];
    if (edit->is_evident) return true;
    if (edit->slip == &SLIP_NOT_CLEARED && baseline_wastes_bytes(&repair->baseline)) return false;
    if (edit->id == FINDING_ANY)
        return !fault_is_race(finding->id) && edit_is_at(edit, finding->at) && !edits_kernel(edit, repair->proposals);
    return finding->id != FINDING_MISSING_RETURN && edit_fits(finding, edit, false);
}

// What is left after an edit may be that edit's own doing, so it counts only if a second edit then settles everything.
static bool build_on(const Plan *plan, G_GNUC_UNUSED const Verdict *verdict, bool *enough, void *data, GError **error)
{
    Repair *repair = data;
    if (!is_remedy(repair, plan->edits[0])) return true;
    const Code *code = repair->proposals->code;
    g_autofree char *text = plan_apply(plan, code->text, LAYOUT_TRIAL);
    g_autoptr(Result) result = result_new(submission_with_text(repair->result->submission, code->file, text));
    CompileOptions options = {.compiler = repair->program->used, .jobs = repair->jobs};
    g_autoptr(Program) program = compile_submission(result->submission, &options, error);
    if (!program || (program->executable && !repair_edited(repair, plan->edits[0], program, result, error)))
        return false;
    repair->has_enough = repair->fixed != NULL;
    *enough = repair->has_enough || ++repair->stones_tried == STEPPING_STONE_LIMIT;
    return true;
}

// The outer repair's file with both its edit and this one's, or NULL if they overlap.
static char *apply_both(const Repair *repair, const Edit *edit)
{
    const Code *original = repair->outer->proposals->code;
    Plan both = {{repair->stone}, 1};
    Edit moved = *edit;
    bool fit_together = original->file == repair->proposals->code->file &&
                        edit_move_before(&moved, repair->stone, original->text) && plan_add(&both, &moved);
    return fit_together ? plan_apply(&both, original->text, LAYOUT_PATCH) : NULL;
}

// What the cures show

static bool is_about_indices(const Edit *edit)
{
    return edit->id == FINDING_INDEX_FORMULA || edit->id == FINDING_GRID_TOO_SMALL ||
           edit->id == FINDING_BOUNDS_GUARD || edit->id == FINDING_COPY_SIZE;
}

static bool shows_cause(const Repair *repair, const Finding *first)
{
    const Cures *cures = &repair->cures;
    const Edit *edit = cures->edits[0];
    if (!baseline_is_settled(&repair->baseline, cures->progress)) return false;
    if (edit->is_evident) return true;
    if (!baseline_approves(&repair->baseline, cures->progress))
        return first->id == edit->id && edit_is_at(edit, first->at) && cures->progress >= NOW_SUCCEEDS;
    // A check that passed in spite of the fault is weak, and counts only against a finding that names no cause.
    if (cures->progress < NOW_SUCCEEDS && first->id != FINDING_OUT_OF_BOUNDS) return false;
    for (int i = 1; i < cures->count; i++)
        if (cures->edits[i]->id != edit->id && cures->edits[i]->weight > RIVAL_SHARE * edit->weight) return false;
    // A program's check may be weak, so a far-fetched edit that passes it does not overrule a race.
    if (fault_is_race(first->id) && edit->id != first->id && (edit->id == FINDING_ANY || edit->prior < LIKELY_PRIOR))
        return false;
    // If the host could as well be wrong, the kernel needs more against it: bytes that it wastes, or an odd index.
    if (first->id == FINDING_WRONG_RESULT)
        return edit->id != FINDING_WRONG_RESULT && edit->id != FINDING_ANY &&
               (!repair->rivals.count || edit->oddity > repair->rivals.edits[0]->oddity ||
                (is_about_indices(edit) && baseline_wastes_bytes(&repair->baseline)));
    // A new guard can hide any overrun, so it does not show why there was one.
    return edit->slip != &SLIP_NO_GUARD || fault_is_race(first->id);
}

// Beginners make most of their mistakes in the kernel, so it takes more than a tie to put the host first.
static const Cures *likelier_side(const Repair *repair)
{
    if (!repair->rivals.count || !repair->cures.count) return repair->rivals.count ? &repair->rivals : &repair->cures;
    const Edit *cure = repair->cures.edits[0], *rival = repair->rivals.edits[0];
    bool is_host =
        cure->oddity != rival->oddity
            ? rival->oddity > cure->oddity
            : (cure->slip == &SLIP_WRONG_OPERATOR || cure->slip == &SLIP_WRONG_BOUND) && rival->prior > cure->prior;
    return is_host ? &repair->rivals : &repair->cures;
}

static void label_cures(Finding *finding, const Cures *cures, int first, const char *text)
{
    for (int i = first; i < cures->count; i++) {
        const Label *mark = &cures->edits[i]->marks[0];
        if (!i || !edit_is_at(cures->edits[0], mark->at)) finding_label(finding, mark->at, mark->length, "%s", text);
    }
}

// A failure with no known cause has only suspects in its notes, and no fault to be a result of the cause.
static void forget_suspects(Finding *failure)
{
    g_ptr_array_set_size(failure->notes, 0);
    g_array_set_size(failure->labels, 0);
    g_free(failure->message);
    failure->message = g_strdup("the program fails its own check");
}

static void name_suspect(Finding *failure, const Edit *edit)
{
    g_autofree char *fact = failure->message;
    failure->message = g_strdup_printf("%s; it may be that %s %s", fact, edit->subject, edit->slip->claim);
    failure->at = edit->marks[0].at;
}

static Finding *correct_findings(const Repair *repair)
{
    const Cures *cures = &repair->cures, *rivals = &repair->rivals;
    Finding *finding = repair->errors->pdata[0];
    if (cures->count && shows_cause(repair, finding)) {
        if (finding->id == FINDING_WRONG_RESULT) forget_suspects(finding);
        finding = reconcile_findings(repair->result->findings, repair->errors, &(Plan){{cures->edits[0]}, 1});
        if (!cures->edits[0]->is_evident) label_cures(finding, cures, 1, "or else here");
        label_cures(finding, rivals, 0, "or else here, on the CPU's side");
    } else if (finding->id == FINDING_WRONG_RESULT) {
        label_cures(finding, cures, 0, "a small change here satisfies the program's own check");
        label_cures(finding, rivals, 0,
                    cures->count ? "and so does one here, on the CPU's side"
                                 : "a small change here, on the CPU's side, makes the two agree");
        if (cures->count || rivals->count) name_suspect(finding, likelier_side(repair)->edits[0]);
    }
    return finding;
}

static void add_fix(const Repair *repair, Finding *finding, const char *text, const char *summary)
{
    g_autofree char *patch =
        patch_between(submission_source(repair->result->submission, repair->proposals->code->file), text);
    finding_add_fix(finding, patch, summary);
}

static void offer_cures(const Repair *repair, Finding *finding, const Cures *cures)
{
    bool is_settled = baseline_is_settled(&repair->baseline, cures->progress);
    const char *summary =
        cures->progress >= NOW_SUCCEEDS ? "this change removes this fault, and the program then exits with status 0"
        : repair->baseline.recording    ? "this change removes this fault from the launch's first, last and edge blocks"
        : cures->progress < REMOVES_FAULT ? "this change removes this fault; the kernel then runs, and shows more"
        : is_settled                      ? "this change removes this fault"
                                          : "this change removes this fault, but the program still fails";
    for (int i = 0; i < cures->count; i++) {
        g_autofree char *text = plan_apply(&(Plan){{cures->edits[i]}, 1}, repair->proposals->code->text, LAYOUT_PATCH);
        add_fix(repair, finding, text, summary);
    }
}

static void conclude(Repair *repair)
{
    if (repair->fixed) {
        add_fix(repair, repair->result->findings->pdata[0], repair->fixed,
                "these changes remove these faults, and the program then exits with status 0");
        return;
    }
    if (repair->pair.count &&
        !baseline_is_settled(&repair->baseline, MAX(repair->cures.progress, repair->rivals.progress))) {
        g_autofree char *text = plan_apply(&repair->pair, repair->proposals->code->text, LAYOUT_PATCH);
        add_fix(repair, repair->errors->pdata[0], text, "this change removes this fault");
        return;
    }
    Finding *finding = correct_findings(repair);
    const Cures *best = likelier_side(repair);
    if (!repair->outer) {
        offer_cures(repair, finding, best);
        offer_cures(repair, finding, best == &repair->cures ? &repair->rivals : &repair->cures);
    } else if (baseline_is_settled(&repair->baseline, best->progress)) {
        repair->fixed = apply_both(repair, best->edits[0]);
    }
}

static bool search_both_sides(Repair *repair, GError **error)
{
    const Baseline *baseline = &repair->baseline;
    FindingId id = ((Finding *)repair->errors->pdata[0])->id;
    bool is_clean = id == FINDING_WRONG_RESULT;
    int trials = repair->outer ? BRIEF_TRIALS : fault_is_hosts_own(id) ? HOST_TRIALS : baseline->trial_limit;
    Search search = {.submission = repair->result->submission,
                     .compile = {.compiler = repair->program->used, .jobs = repair->jobs},
                     .trial_limit = MIN(trials, baseline->trial_limit),
                     .admits = baseline->recording ? edits_kernel : edits_device_work,
                     .judge = judge,
                     .accept = accept,
                     .build_on = repair->outer || baseline->recording ? NULL : build_on,
                     .data = repair};
    repair->sought = &repair->cures;
    if (!search_run(&search, repair->proposals, &repair->has_enough, error)) return false;

    const Edit *cure = repair->cures.count ? repair->cures.edits[0] : NULL;
    if (!is_clean || repair->fixed || (cure && (cure->is_evident || !edits_kernel(cure, repair->proposals))))
        return true;
    // A rival is the cure's mirror image: what the kernel seems to have got wrong, the host may have.
    search.admits = edits_host_arithmetic;
    search.only_slip = cure && cure->slip != &SLIP_EXTRA_TERM ? cure->slip : NULL;
    search.trial_limit = MIN(search.trial_limit, BRIEF_TRIALS);
    search.build_on = NULL;
    search.has_no_pairs = true;
    repair->has_enough = false;
    repair->sought = &repair->rivals;
    return search_run(&search, repair->proposals, &repair->has_enough, error);
}

static bool run_repair(Repair *repair, GError **error)
{
    const GPtrArray *findings = repair->result->findings;
    g_autoptr(GPtrArray) errors = repair->errors = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++)
        if (is_worth_searching(findings->pdata[i])) g_ptr_array_add(errors, findings->pdata[i]);
    if (!errors->len || errors->pdata[0] != findings->pdata[0] ||
        (!repair->run->launch_count && findings_find(errors, FINDING_WRONG_RESULT)) ||
        evidence_find(repair->run->evidence, EVIDENCE_HOST_TIMEOUT))
        return true;
    if (!baseline_init(&repair->baseline, repair->program, repair->options, repair->run, error)) return false;
    if (!repair->baseline.trial_limit || (repair->outer && repair->baseline.recording)) {
        baseline_clear(&repair->baseline);
        return true;
    }
    g_autoptr(Proposals) proposals = repair->proposals =
        proposals_new(repair->result->submission, ((Finding *)errors->pdata[0])->at.file, errors);
    bool worked = search_both_sides(repair, error);
    if (worked) conclude(repair);
    baseline_clear(&repair->baseline);
    return worked;
}

bool repair_program(const Program *program, const RunOptions *options, const Run *run, int jobs, Result *result,
                    GError **error)
{
    Repair repair = {.program = program, .options = options, .run = run, .jobs = jobs, .result = result};
    bool worked = run_repair(&repair, error);
    g_free(repair.fixed);
    return worked;
}
