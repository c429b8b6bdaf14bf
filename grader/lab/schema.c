// One function reads each section, after those that it refers to: signature, shapes, cases, requirements.
#include "lab/schema.h"

#include "lab/counters.h"
#include "lab/document.h"

#include <float.h>
#include <math.h>

enum { PARAMETER_LIMIT = 16, CASE_LIMIT = 100, REQUIREMENT_LIMIT = 20 };
// In one array.
enum { ELEMENT_LIMIT = 1 << 22, GPU_ELEMENT_LIMIT = 1 << 26 };
// Of one simulated case: some seconds of the engine's time.
enum { WORK_LIMIT = 1 << 30 };

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

static char *required_text(Node node)
{
    char *text = node_text(node_require(node), "");
    if (!*text) node_complain(node, "this is empty");
    return text;
}

static int bounded_length(Node list, int limit)
{
    int length = node_length(list);
    if (length > limit) node_complain(list, "there are %d, and there can be at most %d", length, limit);
    return length > limit ? 0 : length;
}

static Expression *read_expression(const Lab *lab, Node node, const char *fallback)
{
    g_autofree char *text = node_text(node, fallback);
    if (!text) return NULL;
    g_autoptr(GError) error = NULL;
    Expression *expression = expression_parse(text, &lab->signature, &error);
    if (!expression) node_complain(node, "%s", error->message);
    return expression;
}

// The groups of `pattern` in `text`, from the whole match on, or NULL.
static GStrv match_groups(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static void read_parameter(Signature *signature, Node node, char *text)
{
    g_auto(GStrv) parts = match_groups("^(const\\s+)?(int|float|double)\\b\\s*(\\*?)\\s*([A-Za-z_]\\w*)$", text);
    if (!parts) {
        node_complain(node, "`%s` is not a parameter such as `const float *a`, `double *out` or `int n`", text);
        return;
    }
    for (int i = 0; i < signature->count; i++)
        if (g_str_equal(signature->parameters[i].name, parts[4])) node_complain(node, "`%s` is there twice", parts[4]);
    Parameter parameter = {.name = g_strdup(parts[4]), .role = *parts[1] ? PARAMETER_INPUT : PARAMETER_OUTPUT};
    if (!*parts[3]) parameter.role = PARAMETER_SCALAR;
    while (!g_str_equal(element_type_name(parameter.type), parts[2])) parameter.type++;
    signature->parameters[signature->count++] = parameter;
}

static void read_signature(Signature *signature, Node node)
{
    g_autofree char *text = required_text(node);
    g_auto(GStrv) parts = match_groups("^cudaError_t\\s+([A-Za-z_]\\w*)\\s*\\((.+)\\)\\s*;?$", text);
    if (!parts) {
        node_complain(node, "it must have the form `cudaError_t name(const float *in, float *out, int n)`");
        return;
    }
    g_auto(GStrv) parameters = g_strsplit(parts[2], ",", -1);
    if (g_strv_length(parameters) > PARAMETER_LIMIT) {
        node_complain(node, "there can be at most %d parameters", PARAMETER_LIMIT);
        return;
    }
    *signature = (Signature){.name = g_strdup(parts[1]), .parameters = g_new0(Parameter, PARAMETER_LIMIT)};
    for (char **parameter = parameters; *parameter; parameter++)
        read_parameter(signature, node, g_strstrip(*parameter));
    bool has_output = false;
    for (int i = 0; i < signature->count; i++) has_output |= signature->parameters[i].role == PARAMETER_OUTPUT;
    if (!has_output) node_complain(node, "it needs an output, which is a pointer without `const`");
}

// Checks that a mapping's keys are the names of the scalars, or of the arrays.
static void check_parameter_keys(const Signature *signature, Node mapping, bool scalars)
{
    const char *keys[PARAMETER_LIMIT + 1] = {NULL};
    for (int i = 0, count = 0; i < signature->count; i++)
        if ((signature->parameters[i].role == PARAMETER_SCALAR) == scalars)
            keys[count++] = signature->parameters[i].name;
    node_check_keys(mapping, keys);
}

static void read_shapes(Lab *lab, Node shapes)
{
    check_parameter_keys(&lab->signature, shapes, false);
    lab->shapes = g_new0(LabShape, lab->signature.count);
    for (int i = 0; i < lab->signature.count; i++) {
        if (lab->signature.parameters[i].role == PARAMETER_SCALAR) continue;
        Node shape = node_require(node_get(shapes, lab->signature.parameters[i].name));
        if (node_length(shape) != 2) {
            node_complain(shape, "a shape is [rows, columns]; a vector is [1, n]");
            return;
        }
        lab->shapes[i].rows = read_expression(lab, node_require(node_item(shape, 0)), NULL);
        lab->shapes[i].cols = read_expression(lab, node_require(node_item(shape, 1)), NULL);
    }
}

static void read_sizes(const Lab *lab, LabCase *lab_case, Node sizes, int element_limit)
{
    check_parameter_keys(&lab->signature, sizes, true);
    double scalars[PARAMETER_LIMIT] = {0};
    for (int i = 0; i < lab->signature.count; i++) {
        const Parameter *parameter = &lab->signature.parameters[i];
        if (parameter->role != PARAMETER_SCALAR) continue;
        Node size = node_require(node_get(sizes, parameter->name));
        scalars[i] = parameter->type == ELEMENT_INT ? node_integer(size, -G_MAXINT, G_MAXINT, 1)
                                                    : node_number(size, -FLT_MAX, FLT_MAX, 1);
    }
    g_autoptr(GError) error = NULL;
    if (!lab_case_set_sizes(lab, lab_case, scalars, element_limit, &error)) node_complain(sizes, "%s", error->message);
}

// The value of an expression that counts something.
static double evaluate_count(const Expression *expression, const LabCase *lab_case, Node node, const char *what)
{
    double value = expression ? expression_value(expression, lab_case->scalars) : 0;
    if (!isfinite(value) || value < 0) node_complain(node, "%s comes to %g for %s", what, value, lab_case->sizes);
    return value;
}

static void read_case(const Lab *lab, LabCase *lab_case, Node node, bool on_gpu)
{
    node_check_keys(node,
                    on_gpu ? KEYS("name", "sizes", "values") : KEYS("name", "sizes", "values", "weight", "hidden"));
    lab_case->name = required_text(node_get(node, "name"));
    lab_case->values = node_choice(node_get(node, "values"), KEYS("exact", "real"), VALUES_EXACT);
    lab_case->weight = node_number(node_get(node, "weight"), 0.01, 100, 1);
    lab_case->hidden = node_flag(node_get(node, "hidden"));

    Node sizes = node_get(node, "sizes");
    read_sizes(lab, lab_case, sizes, on_gpu ? GPU_ELEMENT_LIMIT : ELEMENT_LIMIT);
    evaluate_count(lab->terms, lab_case, sizes, "`terms`");
    evaluate_count(lab->work, lab_case, sizes, "`work`");
    if (!on_gpu && lab_case->work > WORK_LIMIT)
        node_complain(sizes, "`work` comes to %.10g, past the limit of %d; larger sizes belong under `gpu`",
                      lab_case->work, WORK_LIMIT);
}

static LabCase *read_cases(const Lab *lab, Node list, bool on_gpu, int *count)
{
    *count = bounded_length(list, CASE_LIMIT);
    LabCase *cases = g_new0(LabCase, *count);
    for (int i = 0; i < *count; i++) {
        LabCase *lab_case = &cases[i];
        read_case(lab, lab_case, node_item(list, i), on_gpu);
        for (const LabCase *earlier = cases; earlier < lab_case; earlier++)
            if (g_str_equal(earlier->name, lab_case->name))
                node_complain(node_get(node_item(list, i), "name"), "another case is called `%s`", earlier->name);
    }
    lab_cases_sort(cases, *count);
    return cases;
}

static void read_gpu(Lab *lab, Node gpu)
{
    node_check_keys(gpu, KEYS("flops", "bytes", "blas", "cases"));
    static const char *const routines[] = {"sgemm", "sgemv", "sgeam", "sdot", NULL};
    int routine = node_choice(node_get(gpu, "blas"), routines, -1);
    lab->blas = routine < 0 ? NULL : g_strdup(routines[routine]);
    lab->gpu_cases = read_cases(lab, node_get(gpu, "cases"), true, &lab->gpu_case_count);
    Node flops_node = node_get(gpu, "flops"), bytes_node = node_get(gpu, "bytes");
    g_autoptr(Expression) flops = read_expression(lab, flops_node, NULL);
    g_autoptr(Expression) bytes = read_expression(lab, bytes_node, NULL);
    for (int i = 0; i < lab->gpu_case_count; i++) {
        lab->gpu_cases[i].flops = evaluate_count(flops, &lab->gpu_cases[i], flops_node, "it");
        lab->gpu_cases[i].bytes = evaluate_count(bytes, &lab->gpu_cases[i], bytes_node, "it");
    }
}

static const Counter *read_counter(Node node)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Counter *counter = counters; counter->name; counter++) g_ptr_array_add(names, (char *)counter->name);
    g_ptr_array_add(names, NULL);
    return &counters[node_choice(node_require(node), (const char *const *)names->pdata, 0)];
}

static GArray *read_case_names(const Lab *lab, Node list)
{
    const char *names[CASE_LIMIT + 1] = {NULL};
    bool named[CASE_LIMIT] = {false};
    for (int i = 0; i < lab->case_count; i++) names[i] = lab->cases[i].name;
    if (!node_length(node_require(list))) node_complain(list, "name at least one case");
    for (int i = 0; i < node_length(list); i++) named[node_choice(node_require(node_item(list, i)), names, 0)] = true;

    GArray *indexes = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < lab->case_count; i++) {
        if (!named[i]) continue;
        if (lab->cases[i].hidden) node_complain(list, "`%s` is hidden, so students could not measure it", names[i]);
        g_array_append_val(indexes, i);
    }
    return indexes;
}

static void read_requirement(const Lab *lab, Requirement *requirement, Node node)
{
    node_check_keys(node, KEYS("name", "counter", "at_least", "at_most", "cases", "cap", "explanation"));
    requirement->name = required_text(node_get(node, "name"));
    requirement->explanation = required_text(node_get(node, "explanation"));
    requirement->counter = read_counter(node_get(node, "counter"));
    requirement->cap = node_integer(node_get(node, "cap"), 0, LAB_MAX_SCORE, LAB_MAX_SCORE);
    requirement->cases = read_case_names(lab, node_get(node, "cases"));

    Node least = node_get(node, "at_least"), most = node_get(node, "at_most");
    if (!least.value == !most.value) node_complain(node, "give either `at_least` or `at_most`");
    requirement->is_minimum = least.value != NULL;
    Node bound = least.value ? least : most;
    requirement->bound = read_expression(lab, bound, NULL);
    for (guint i = 0; i < requirement->cases->len; i++)
        evaluate_count(requirement->bound, &lab->cases[g_array_index(requirement->cases, int, i)], bound, "it");
}

static void read_requirements(Lab *lab, Node list)
{
    lab->requirement_count = bounded_length(list, REQUIREMENT_LIMIT);
    lab->requirements = g_new0(Requirement, lab->requirement_count);
    for (int i = 0; i < lab->requirement_count; i++) read_requirement(lab, &lab->requirements[i], node_item(list, i));
}

static void read_points(Lab *lab, Node node)
{
    if (!node.value) {
        lab->points = lab->requirement_count ? (LabPoints){75, 10, 10, 5} : (LabPoints){85, 0, 10, 5};
        return;
    }
    node_check_keys(node, KEYS("cases", "requirements", "error_handling", "frees"));
    LabPoints *points = &lab->points;
    points->cases = node_integer(node_require(node_get(node, "cases")), 1, LAB_MAX_SCORE, 1);
    points->requirements = node_integer(node_get(node, "requirements"), 0, LAB_MAX_SCORE, 0);
    points->error_handling = node_integer(node_get(node, "error_handling"), 0, LAB_MAX_SCORE, 0);
    points->frees = node_integer(node_get(node, "frees"), 0, LAB_MAX_SCORE, 0);
    int total = points->cases + points->requirements + points->error_handling + points->frees;
    if (total != LAB_MAX_SCORE) node_complain(node, "they add up to %d, not %d", total, LAB_MAX_SCORE);
    if (!points->requirements != !lab->requirement_count)
        node_complain(node_get(node, "requirements"), "the lab has %d requirements, and %d points for them",
                      lab->requirement_count, points->requirements);
}

static void read_hints(Lab *lab, Node hints)
{
    const char *ids[FINDING_ID_COUNT + 1] = {NULL};
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) ids[id] = finding_id_name(id);
    node_check_keys(hints, ids);
    for (FindingId id = 0; id < FINDING_ID_COUNT; id++) lab->hints[id] = node_text(node_get(hints, ids[id]), NULL);
}

static char *read_path(const Lab *lab, Node node, const char *fallback)
{
    g_autofree char *name = node_text(node, fallback);
    return g_canonicalize_filename(name, lab->folder);
}

static void read_files(Lab *lab, Node files)
{
    node_check_keys(files, KEYS("stub", "solution", "reference", "walkthrough"));
    lab->stub = read_path(lab, node_get(files, "stub"), "stub.cu");
    lab->solution = read_path(lab, node_get(files, "solution"), "solution.cu");
    lab->reference = read_path(lab, node_get(files, "reference"), "reference.c");
    lab->walkthrough = read_path(lab, node_get(files, "walkthrough"), "README.md");
}

// The version comes first, since a later format may have keys that this release does not know.
static void read_heading(Lab *lab, Node root)
{
    Node version_node = node_get(root, "version");
    int version = node_integer(version_node, 1, G_MAXINT, LAB_FORMAT_VERSION);
    if (version > LAB_FORMAT_VERSION)
        node_complain(version_node, "format %d needs a newer cugrade; this one reads format %d", version,
                      LAB_FORMAT_VERSION);
    node_check_keys(root, KEYS("version", "title", "signature", "shapes", "work", "terms", "tolerance", "files",
                               "cases", "requirements", "points", "feedback", "hints", "gpu"));
    node_require(version_node);
    lab->title = required_text(node_get(root, "title"));
    lab->feedback =
        node_choice(node_get(root, "feedback"), KEYS("score", "findings", "hints", "fixes"), FEEDBACK_FIXES);
    read_files(lab, node_get(root, "files"));
    read_hints(lab, node_get(root, "hints"));
    read_signature(&lab->signature, node_get(root, "signature"));
}

static void read_arithmetic(Lab *lab, Node root)
{
    read_shapes(lab, node_require(node_get(root, "shapes")));
    lab->work = read_expression(lab, node_require(node_get(root, "work")), NULL);
    lab->terms = read_expression(lab, node_require(node_get(root, "terms")), NULL);
    lab->tolerance = node_number(node_get(root, "tolerance"), 0, 1e6, 0);
}

static void read_grading(Lab *lab, Node root)
{
    Node cases = node_require(node_get(root, "cases"));
    lab->cases = read_cases(lab, cases, false, &lab->case_count);
    bool any_shown = false;
    for (int i = 0; i < lab->case_count; i++) any_shown |= !lab->cases[i].hidden;
    if (!any_shown) node_complain(cases, "a lab needs at least one case that is not hidden");
    read_requirements(lab, node_get(root, "requirements"));
    read_points(lab, node_get(root, "points"));
    read_gpu(lab, node_get(root, "gpu"));
}

Lab *schema_read(const char *folder, const char *path, const char *text, GError **error)
{
    static void (*const stages[])(Lab *, Node) = {read_heading, read_arithmetic, read_grading};
    g_autoptr(Document) document = document_parse(path, text, error);
    if (!document) return NULL;
    g_autoptr(Lab) lab = g_new0(Lab, 1);
    lab->folder = g_canonicalize_filename(folder, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        stages[i](lab, document_root(document));
        if (!document_ok(document, error)) return NULL;
    }
    return g_steal_pointer(&lab);
}
