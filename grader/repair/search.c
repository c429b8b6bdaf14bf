#include "repair/search.h"

#include "base/parallel.h"

// Most mistakes fall to the first round, so it is small: compiling a round costs a fixed time plus a little a copy.
static const struct {
    int singles, pairs;
} rounds[] = {{12, 0}, {48, 0}, {64, 48}, {48, 64}};

// A search this short is not worth compiling in two rounds.
enum { BRIEF_SEARCH = 24 };
enum { SINGLE_ROUNDS = 2, PAIR_BASES = 3, NOT_COMPILED = -99 };

typedef struct {
    Plan plan;
    Verdict verdict;
    GError *error;
} Trial;

typedef struct {
    const Search *search;
    Proposals *proposals;
    guint next_single;
    GArray *helpful;   // Trial: single edits that made progress
    GHashTable *tried; // texts
    GArray *trials;    // of this round
    GPtrArray *texts;
    Program *program;
    Runner *runner;
} Searcher;

static bool add_trial(Searcher *searcher, const Plan *plan)
{
    const Search *search = searcher->search;
    if (search->trial_limit && (int)g_hash_table_size(searcher->tried) > search->trial_limit) return false;
    for (int i = 0; i < plan->count; i++)
        if ((search->only_slip && plan->edits[i]->slip != search->only_slip) ||
            (search->admits && !search->admits(plan->edits[i], searcher->proposals)))
            return false;
    char *text = plan_apply(plan, searcher->proposals->code->text, LAYOUT_TRIAL);
    if (g_hash_table_contains(searcher->tried, text)) {
        g_free(text);
        return false;
    }
    g_hash_table_add(searcher->tried, text);
    g_ptr_array_add(searcher->texts, text);
    g_array_append_val(searcher->trials, ((Trial){.plan = *plan}));
    return true;
}

static void add_singles(Searcher *searcher, int count)
{
    const GArray *edits = searcher->proposals->edits;
    while (count && searcher->next_single < edits->len)
        count -= add_trial(searcher, &(Plan){{&g_array_index(edits, Edit, searcher->next_single++)}, 1});
}

static int compare_progress(const void *left, const void *right)
{
    double a = ((const Trial *)left)->verdict.progress, b = ((const Trial *)right)->verdict.progress;
    return (a < b) - (a > b);
}

typedef struct {
    Plan plan;
    double weight;
} Pair;

static int compare_pairs(const void *left, const void *right)
{
    double a = ((const Pair *)left)->weight, b = ((const Pair *)right)->weight;
    return (a < b) - (a > b);
}

// A second edit is likely if it helped alone, repeats the first one's slip, or is where the first leaves a fault.
static double second_weight(const Searcher *searcher, const Trial *first, const Edit *second)
{
    double weight = second->weight;
    for (guint i = 0; i < searcher->helpful->len; i++)
        if (g_array_index(searcher->helpful, Trial, i).plan.edits[0] == second) weight += 1;
    if (location_same_line(second->marks[0].at, first->verdict.remaining)) weight *= 3;
    return second->slip == first->plan.edits[0]->slip ? 2 * weight : weight;
}

// With no edit that helps alone, the two likeliest still may together.
static void add_pairs(Searcher *searcher, int count)
{
    const GArray *edits = searcher->proposals->edits;
    g_array_sort(searcher->helpful, compare_progress);
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint base = 0; base < MIN(PAIR_BASES, searcher->helpful->len ?: edits->len); base++) {
        Trial first = searcher->helpful->len ? g_array_index(searcher->helpful, Trial, base)
                                             : (Trial){.plan = {{&g_array_index(edits, Edit, base)}, 1}};
        for (guint i = 0; i < edits->len; i++) {
            Pair pair = {first.plan, second_weight(searcher, &first, &g_array_index(edits, Edit, i)) / (1 + base)};
            if (plan_add(&pair.plan, &g_array_index(edits, Edit, i))) g_array_append_val(pairs, pair);
        }
    }
    g_array_sort(pairs, compare_pairs);
    if (!searcher->helpful->len) count /= 3;
    for (guint i = 0; count && i < pairs->len; i++) count -= add_trial(searcher, &g_array_index(pairs, Pair, i).plan);
}

static void run_trial(int index, void *data)
{
    Searcher *searcher = data;
    Trial *trial = &g_array_index(searcher->trials, Trial, index);
    if (searcher->program->variant_compiled[index])
        searcher->search->judge(searcher->program, searcher->runner, index, &trial->verdict, searcher->search->data,
                                &trial->error);
    else
        trial->verdict.progress = NOT_COMPILED;
}

static bool run_trials(Searcher *searcher, GError **error)
{
    const Search *search = searcher->search;
    g_autoptr(Program) program = searcher->program =
        compile_variants(search->submission, searcher->proposals->code->file, searcher->texts, &search->compile, error);
    if (!program) return false;
    if (!program->executable) return true;
    g_autoptr(Runner) runner = searcher->runner = runner_new(program);
    parallel_for(searcher->trials->len, search->compile.jobs, run_trial, searcher);
    bool failed = false;
    for (guint i = 0; i < searcher->trials->len; i++) {
        GError *own = g_array_index(searcher->trials, Trial, i).error;
        if (own) g_propagate_error(failed ? NULL : error, own);
        failed |= own != NULL;
    }
    return !failed;
}

// G_MESSAGES_DEBUG=all shows what was tried.
static void log_trial(const Searcher *searcher, int index)
{
    const Trial *trial = &g_array_index(searcher->trials, Trial, index);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < trial->plan.count; i++) {
        const Edit *edit = trial->plan.edits[i];
        g_string_append_printf(text, " line %d, weight %.2f:", edit->marks[0].at.line, edit->weight);
        for (const Change *change = edit->changes; change < edit->changes + edit->change_count; change++)
            g_string_append_printf(text, " `%.*s` to `%s`", change->length,
                                   searcher->proposals->code->text + change->offset, change->text);
    }
    g_debug("progress %.2f%s", trial->verdict.progress, g_strdelimit(text->str, "\n", ' '));
}

static bool review_trials(Searcher *searcher, GError **error)
{
    const Search *search = searcher->search;
    for (guint i = 0; i < searcher->trials->len; i++) log_trial(searcher, i);
    g_array_sort(searcher->trials, compare_progress);
    bool enough = false;
    for (guint i = 0; i < searcher->trials->len && !enough; i++) {
        const Trial *trial = &g_array_index(searcher->trials, Trial, i);
        if (trial->verdict.cured) {
            if (!search->accept(&trial->plan, &trial->verdict, &enough, search->data, error)) return false;
        }
        if (trial->verdict.progress > 0 && trial->plan.count == 1) g_array_append_val(searcher->helpful, *trial);
    }
    return true;
}

static bool offer_helpful(Searcher *searcher, GError **error)
{
    const Search *search = searcher->search;
    g_array_sort(searcher->helpful, compare_progress);
    bool enough = !search->build_on;
    for (guint i = 0; i < searcher->helpful->len && !enough; i++) {
        const Trial *trial = &g_array_index(searcher->helpful, Trial, i);
        if (!search->build_on(&trial->plan, &trial->verdict, &enough, search->data, error)) return false;
    }
    return true;
}

bool search_run(const Search *search, Proposals *proposals, const bool *kept, GError **error)
{
    g_autoptr(GArray) helpful = g_array_new(FALSE, FALSE, sizeof(Trial));
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(tried, g_strdup(proposals->code->text));
    Searcher searcher = {.search = search, .proposals = proposals, .helpful = helpful, .tried = tried};
    for (int round = 0; round < (int)G_N_ELEMENTS(rounds) && !*kept; round++) {
        g_autoptr(GArray) trials = searcher.trials = g_array_new(FALSE, FALSE, sizeof(Trial));
        g_autoptr(GPtrArray) texts = searcher.texts = g_ptr_array_new();
        bool is_brief = search->trial_limit && search->trial_limit <= BRIEF_SEARCH;
        add_singles(&searcher, is_brief ? search->trial_limit : rounds[round].singles);
        if (rounds[round].pairs && !search->has_no_pairs) add_pairs(&searcher, rounds[round].pairs);
        if (trials->len && (!run_trials(&searcher, error) || !review_trials(&searcher, error))) return false;
        if (round == SINGLE_ROUNDS - 1 && !*kept && !offer_helpful(&searcher, error)) return false;
    }
    return true;
}
