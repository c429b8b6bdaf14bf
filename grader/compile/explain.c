// Turns the errors of a compiler or the linker into findings. The mistakes that beginners make are told in our own
// words, the same for both compilers; any other error keeps the compiler's.
#include "compile/explain.h"

#include "base/code.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/stage.h"

enum { ERROR_LIMIT = 5, NOTE_LIMIT = 2 };

// `pattern` is matched against a message and its notes. Its first group, if it has one, fills the %s.
typedef struct {
    const char *pattern, *message, *help;
} Rule;

static const char BUILT_IN_ON_HOST[] = "`threadIdx`, `blockIdx`, `blockDim` and `gridDim` exist only in device code";
static const char BUILT_IN_ON_HOST_HELP[] =
    "mark this function `__global__` or `__device__`; on the host, keep the sizes in `dim3` variables of your own";

static const Rule RULES[] = {
    {"(?|call to global function `?(\\w+)`? not configured|a __global__ function call must be configured())",
     "a kernel is called like an ordinary function",
     "launch it with a grid and a block: `kernel<<<grid, block>>>(...)`"},
    {"kernel call to non-global function|a (host|device|__device__) function call cannot be configured",
     "this launches a function that is not a kernel",
     "only a function marked `__global__` can be launched with `<<<...>>>`"},
    {"must have (a )?void return type", "a kernel cannot return a value",
     "declare it `__global__ void`, and store its results through a pointer to device memory"},
    {"^void function .* should not return a value|^return value type does not match the function type",
     "this returns a value from a `void` function",
     "remove the value; a kernel gives its results through a pointer to device memory"},
    {"__device__ function `cugrade_read_", BUILT_IN_ON_HOST, BUILT_IN_ON_HOST_HELP},
    {"^no setter defined for property", "`threadIdx`, `blockIdx`, `blockDim` and `gridDim` cannot be changed",
     "the launch sets them; copy the value into a variable of your own"},
    {"(?|no member named `(\\w+)` in `cugrade_|class `(?:uint3|dim3)` has no member `(\\w+)`)",
     "there is no member `%s` here", "the members of an index or a size are `x`, `y` and `z`, in lower case"},
    {"(?s)^(?=.*`cudaDeviceSynchronize)(?=.*__host__ function)", "a kernel cannot call `cudaDeviceSynchronize`",
     "that makes the host wait for the GPU; the threads of a block wait for each other with `__syncthreads()`"},
    {"(?s)(?|function for call to `(\\w+)`.*call to __host__ function from __|reference to __host__ function `(\\w+)|"
     "calling a __host__ function ?\\(`(?:[^`(]*[ :])?(\\w+)[^`]*`\\) from a __(?:global|device))",
     "`%s` is a host function, which device code cannot call",
     "a function of your own becomes callable when you mark it `__device__`"},
    {"(?s)(?|function for call to `(\\w+)`.*call to __device__ function from __host|reference to __device__ function "
     "`(\\w+)|"
     "calling a __device__ function ?\\(`(?:[^`(]*[ :])?(\\w+)[^`]*`\\) from a __host)",
     "`%s` is a device function, which host code cannot call",
     "call it from a kernel, or mark a function of your own `__host__ __device__`"},
    {"(?|reference to __host__ variable `(\\w+)`|identifier `(\\w+)` is undefined in device code)",
     "`%s` lives on the host, where device code cannot see it", "pass it to the kernel as an argument"},
    {"variable.length arrays? |expression must have a constant value",
     "this needs a value that is known when the program is compiled",
     "size the array with a constant; for shared memory sized at launch, use `extern __shared__`"},
    {"initialization is not supported for __shared__|initializer not allowed for __shared__",
     "a `__shared__` variable cannot have an initialiser",
     "let one thread store the value, then make the block wait with `__syncthreads()`"},
    {"type `void \\*` cannot be used to init|with an rvalue of type `void \\*`|from incompatible type `void \\*`|type "
     "`void \\*` cannot be assigned",
     "C++ does not turn a `void *` into another pointer by itself", "cast it, as in `(float *)malloc(size)`"},
    {"(?|call to `(min|max|abs)` is ambiguous|more than one instance of overloaded function `(min|max|abs)`)",
     "`%s` has no form for arguments of these types",
     "give them one signed or floating-point type, with a cast or a literal such as `0.0f`"},
    {"main` must return `int`", "`main` must return `int`", "declare it `int main`"},
    {"^expected (?:a )?`;`", "a `;` is missing", "end the statement with a semicolon"},

};

// Code that nvcc accepts and clang does not.
static const Rule STRICTER_RULES[] = {
    {"^variable-sized object may not be initialized", "an initialiser on an array whose size is a variable",
     "remove the initialiser, and clear the array with `memset`"},
    {"^(?!.*`(min|max)`).*__host__ __device__ function.* cannot overload|cannot overload __host__ __device__ function "
     "`(?!min`|max`)|^out-of-line definition.*\nmember declaration nearly matches",
     "a function whose declaration and definition differ",
     "give both the same parameters, and the same `__host__` and `__device__` marks"},
    {"^reference to __host__ function .* in __host__ __device__",
     "a `__host__ __device__` function that calls a host function",
     "mark the function that it calls in the same way, or remove `__device__`"},
    {"type `([^`]*\\[[^`]*)` with an rvalue of type `\\1`", "a cast to a pointer to an array whose size is a variable",
     "declare the pointer with `auto`"},
    {"^__float128 is not supported", "`__float128`", "use `long double`"},
    {"parameter of `main`", "these parameters of `main`", "declare it `int main(int argc, char **argv)`"},
};

static const char UNDECLARED[] = "^(?|(?:use of undeclared identifier|unknown type name|no template named) "
                                 "`(\\w+)`|identifier `(\\w+)` is undefined$|"
                                 "`(\\w+)` was not declared|no (?:member|type) named `(\\w+)` in namespace|namespace "
                                 "`\\w+` has no member `(\\w+)`|(\\w+) is not a template)";
static const char MISSING_HEADER[] = "^(?|`(.+)` file not found|cannot open (?:source )?file `(.+?)`|(.+): (?:No such "
                                     "file or directory|Permission denied))";
static const char DEVICE_LAUNCH[] =
    "(?s)(reference to|call to) __global__ function .*(in|from) __(global|device)__|requires separate compilation|"
    "calling a __global__ function.* from a __(global|device)__";

Finding *explain_add(const Build *build, FindingId id, Severity severity, Location at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Finding *finding = finding_new(id, severity, at, "%s", message);
    g_ptr_array_add(build->program->findings, finding);
    return finding;
}

#define add_error(build, at, ...) explain_add(build, FINDING_COMPILE_ERROR, SEVERITY_ERROR, at, __VA_ARGS__)

static void add_unsupported(const Build *build, Location at, const char *feature, const char *name)
{
    Finding *finding = explain_add(build, FINDING_UNSUPPORTED, SEVERITY_WARNING, at,
                                   "cugrade does not support %s (`%s`)", feature, name);
    finding_note(finding, "this is a limit of cugrade, not a mistake in the program");
}

static char *missing_header(const Message *message)
{
    g_autofree char *header = message_capture(MISSING_HEADER, message->text);
    return header ? g_strdup(header + (g_str_has_prefix(header, OUTSIDE_FOLDER) ? strlen(OUTSIDE_FOLDER) : 0)) : NULL;
}

static char *undeclared_name(const Build *build, const Message *message)
{
    if (!strstr(message->text, "no storage class or type specifier")) return message_capture(UNDECLARED, message->text);
    g_autofree char *code = message_code_at(build, message->at);
    return message_capture("^(\\w+)\\s+\\w", code);
}

static const Rule *find_rule(const Rule *rules, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (message_matches(rules[i].pattern, text)) return &rules[i];
    return NULL;
}

static bool explain_strictness(const Build *build, const Message *message)
{
    g_autofree char *whole = message_with_notes(message);
    g_autofree char *code = message_code_at(build, message->at);
    static const Rule constructed = {NULL, "a `__shared__` variable of a type with a constructor",
                                     "give the type an empty default constructor"};
    const Rule *rule = find_rule(STRICTER_RULES, G_N_ELEMENTS(STRICTER_RULES), whole);
    if (strstr(message->text, "not supported for __shared__") && message_matches("^[^=({;]+;", code))
        rule = &constructed;
    if (!rule) return false;
    finding_help(explain_add(build, FINDING_UNSUPPORTED, SEVERITY_WARNING, message->at,
                             "clang cannot compile %s, which nvcc may accept", rule->message),
                 "%s", rule->help);
    return true;
}

static bool explain_unsupported(const Build *build, const Message *message)
{
    g_autofree char *whole = message_with_notes(message);
    g_autofree char *header = missing_header(message);
    g_autofree char *name = undeclared_name(build, message);
    g_autofree char *member =
        message_capture("^(?=.*cooperative_groups).*no member (?:named )?`(\\w+)`", message->text);
    if (header && names_library_of(header))
        add_unsupported(build, message->at, names_library_of(header), header);
    else if (name && names_lacking_feature(name))
        add_unsupported(build, message->at, names_lacking_feature(name), name);
    else if (member && names_lacking_feature(member))
        add_unsupported(build, message->at, names_lacking_feature(member), member);
    else if (strstr(whole, "cugrade lacks tiles"))
        add_unsupported(build, message->at, "tiles of more than a warp", "thread_block_tile");
    else if (message_matches(DEVICE_LAUNCH, whole))
        add_unsupported(build, message->at, "dynamic parallelism", "<<<...>>> in device code");
    else
        return false;
    return true;
}

static void explain_missing_header(const Build *build, Location at, const char *header)
{

    Finding *finding =
        add_error(build, at, "the header `%s` is not part of the submission or of the C++ library", header);
    if (build->options->entry)
        finding_help(finding,
                     "check its spelling; a header of your own must be in the folder of the file that includes it");
    else
        finding_help(finding, "check its spelling, or name the folder that holds it with `-I`");
}

// Whether the name at `at` follows a type or another declared name.
static bool looks_declared(const Build *build, Location at)
{
    g_autofree char *line = submission_line(build->submission, at);
    line[at.column - 1] = '\0';
    return message_matches("(?<!return)(?<!else)(\\w\\s|[*&,])\\s*$", line) && !message_matches("^\\s*#|=[^,]*$", line);
}

static void explain_undeclared(const Build *build, const Message *message, const char *name)
{
    Finding *finding = add_error(build, message->at, "`%s` is not declared", name);
    const char *header = names_header_for(name);
    g_autofree char *offered = message_capture("did you mean `([\\w:]+)`", message->text);
    g_autofree char *closest = names_suggest(build, name);
    Location first = names_find(build->submission, name);
    if (offered && g_str_has_prefix(offered, "std::"))
        finding_help(finding, "write `%s`", offered);
    else if (header)
        finding_help(finding, "it needs `#include <%s>`%s", header,
                     strchr(header, '.') ? "" : ", and `std::` before it");
    else if (first.file == message->at.file && first.line && first.line < message->at.line &&
             looks_declared(build, first))
        finding_help(finding, "the `%s` on line %d is out of reach here: a name lasts only until the `}` of its block",
                     name, first.line);
    else if (closest || offered)
        finding_help(finding, "the closest known name is `%s`", closest ? closest : offered);
    else
        finding_help(finding, "check its spelling; a variable or a function must be declared above its first use");
}

// nvcc points at the token after a missing `;`, which is often on the next line.
static Location end_of_previous_token(const Build *build, Location at)
{
    g_autofree char *mask = code_mask(submission_source(build->submission, at.file)->text);
    const char *line = code_line_start(mask, at.line);
    if (!line || at.column < 1 || (size_t)at.column > strcspn(line, "\n") + 1) return at;
    return code_location(mask, code_skip_space_back(mask, line + at.column - 1), at.file);
}

bool explain_by_rule(const Build *build, const Message *message)
{
    g_autofree char *whole = message_with_notes(message);
    const Rule *rule = find_rule(RULES, G_N_ELEMENTS(RULES), whole);
    if (!rule) return false;

    g_autofree char *name = message_capture(rule->pattern, whole);
    Location at = message->at;
    if (strstr(rule->pattern, "`;`") && at.line) at = end_of_previous_token(build, at);

    finding_help(add_error(build, at, rule->message, name), "%s", rule->help);
    return true;
}

static void explain_verbatim(const Build *build, const Message *message)
{
    Finding *finding = add_error(build, message->at, "%s", message->text);
    g_auto(GStrv) notes = g_strsplit(message->more->str, "\n", NOTE_LIMIT + 1);
    for (int i = 0; i < NOTE_LIMIT && notes[i] && *notes[i]; i++) finding_note(finding, "%s", notes[i]);
}

// Returns whether the error is one that no compiler would let pass.
static bool explain_error(const Build *build, const Message *message)
{
    g_autofree char *header = missing_header(message);
    g_autofree char *name = undeclared_name(build, message);
    if (header) {
        explain_missing_header(build, message->at, header);
        return false;
    }
    if (name) {
        explain_undeclared(build, message, name);
        return !message_matches("^(__|cu|CU)", name) && !names_header_for(name);
    }
    if (explain_by_rule(build, message)) return g_str_has_prefix(message->text, "expected");
    explain_verbatim(build, message);
    return false;
}

static bool explain_limit(const Build *build, const Log *log)
{
    if (log->end != STEP_OUT_OF_TIME && log->end != STEP_OUT_OF_ROOM) return false;
    Finding *finding = log->end == STEP_OUT_OF_TIME
                           ? explain_add(build, FINDING_TIMEOUT, SEVERITY_ERROR, (Location){0},
                                         "compiling was stopped at the limit of %d seconds", build->cpu_seconds)
                           : explain_add(build, FINDING_RESOURCE_LIMIT, SEVERITY_ERROR, (Location){0},
                                         "compiling needs more memory or disk space than its limit");
    finding_help(finding,
                 "look for a macro, a template or an `#include` that repeats without end, or a huge initialised array");
    return true;
}

// A compiler that fails and names no error has crashed.
static void explain_silent_failure(const Build *build, const Log *log)
{
    g_autofree char *start = g_strndup(log->text->str, MIN(strcspn(log->text->str, "\n"), 300));
    g_autofree char *printable = text_printable(start);
    Finding *finding =
        explain_add(build, FINDING_UNSUPPORTED, SEVERITY_WARNING, (Location){0},
                    "%s could not build this program, and names no mistake in it", build->toolchain->name);
    if (*printable) finding_note(finding, "it printed: %s", printable);
}

static bool repeats_finding(const GPtrArray *findings)
{
    const Finding *last = findings->pdata[findings->len - 1];
    for (guint i = 0; i + 1 < findings->len; i++) {
        const Finding *other = findings->pdata[i];
        bool same_name =
            g_str_has_suffix(last->message, "is not declared") && strcmp(last->message, other->message) == 0;
        if (same_name || location_same_line(other->at, last->at)) return true;
    }
    return false;
}

static bool is_mistake(const Message *message)
{
    return message->is_error &&
           !message_matches(
               "^(too many errors|error in backend|clang frontend command failed|unable to execute|Cannot select)",
               message->text);
}

bool explain_errors(const Build *build, const GPtrArray *units, const GPtrArray *messages)
{
    const Log *failed = NULL;
    for (guint i = 0; i < units->len * SIDE_COUNT; i++) {
        const Log *log = &((Unit *)units->pdata[i / SIDE_COUNT])->logs[i % SIDE_COUNT];
        if (explain_limit(build, log)) return true;
        if (!failed && !log_ok(log)) failed = log;
    }
    if (check_pasted_characters(build)) return true;
    // A feature that we lack sets off other errors, so none of them is the student's for certain.
    for (guint i = 0; i < messages->len; i++)
        if (is_mistake(messages->pdata[i]) && explain_unsupported(build, messages->pdata[i])) return false;

    GPtrArray *findings = build->program->findings;
    bool certain = false;
    for (guint i = 0; i < messages->len && findings->len < ERROR_LIMIT; i++) {
        const Message *message = messages->pdata[i];
        bool is_first = findings->len == 0;
        if (!is_mistake(message) || message->in_entry || (!is_first && !message->at.line)) continue;
        Location at = strstr(message->text, "`}`") ? (Location){.file = message->at.file} : message->at;
        if (is_first && check_braces(build, at)) return true;
        if (is_first && explain_strictness(build, message)) return false;
        g_autofree char *whole = message_with_notes(message);
        if (is_first && check_slips(build, message->at, whole)) return false;
        certain |= explain_error(build, message) && is_first;
        if (repeats_finding(findings)) g_ptr_array_remove_index(findings, findings->len - 1);
        // After a slip in the syntax, the compiler is guessing.
        if (message_matches("^(expected|extraneous|function definition is not allowed)", message->text)) break;
        // Once it has refused a kernel, it reads that kernel's body as host code.
        if (message_matches("void return type|kernel call to non-global", message->text)) break;
    }
    if (findings->len == 0 && failed) explain_silent_failure(build, failed);
    return certain;
}

void explain_entry(const Build *build)
{
    const Signature *entry = build->options->entry;
    g_autofree char *signature = signature_text(entry);
    Location at = names_find(build->submission, entry->name);
    Finding *finding;
    if (at.line) {
        finding = add_error(build, at, "`%s` does not have the signature that this lab calls", entry->name);
        g_autofree char *line = submission_line(build->submission, at);
        if (strstr(line, "__global__") || strstr(line, "__device__"))
            finding_note(finding,
                         "the lab calls a host function, which launches your kernel; the kernel needs another name");
    } else {
        g_autofree char *mask = code_mask(submission_source(build->submission, 0)->text);
        g_autofree char *closest = names_closest(entry->name, mask);
        if (closest) at = names_find(build->submission, closest);
        finding = add_error(build, at, "this lab calls a function named `%s`, and the file has none", entry->name);
        if (closest) finding_note(finding, "the closest name in the file is `%s`", closest);
    }
    finding_help(finding, "define it, outside any namespace, exactly as `%s`", signature);
}

static void explain_undefined(const Build *build, const char *name)
{
    Location at = names_find(build->submission, name);
    if (strcmp(name, "main") == 0) {
        finding_help(add_error(build, (Location){0}, "this program has no `main` function"),
                     "add one, or name the file that has it too; a lab's file is graded with `cugrade grade`");
    } else if (build->library && !(at.line && (names_lacking_feature(name) || looks_declared(build, at)))) {
        add_unsupported(build, at.line ? at : build->library_at, build->library, name);
    } else if (names_lacking_feature(name)) {
        add_unsupported(build, at, names_lacking_feature(name), name);
    } else if (g_str_has_prefix(name, "cuda") ? !at.line : g_str_has_prefix(name, "__cuda")) {
        add_unsupported(build, at, "this part of the runtime API", name);
    } else {
        finding_help(add_error(build, at, "`%s` is declared but never defined", name),
                     build->options->entry
                         ? "define it with exactly the parameter types of its declaration"
                         : "define it with exactly the parameter types of its declaration, or name the file that does");
    }
}

bool explain_link(const Build *build, const Log *link, GError **error)
{
    if (explain_limit(build, link)) return true;
    g_autofree char *text = text_printable(link->text->str);
    g_autofree char *undefined =
        message_capture("undefined reference to [`'](?:[^('\\n<]*[ :])?(?:__device_stub__)?(\\w+)", text);
    g_autofree char *repeated =
        message_capture("multiple definition of [`'](?:[^('\\n<]*[ :])?(?:__device_stub__)?(\\w+)", text);
    // cuBLAS's header adds this to the names that a program uses.
    if (undefined && g_str_has_suffix(undefined, "_v2")) *strrchr(undefined, '_') = '\0';
    if (undefined && g_str_has_prefix(undefined, "__device_builtin_variable_")) {
        Location at = names_find(build->submission, strrchr(undefined, '_') + 1);
        finding_help(add_error(build, at, "%s", BUILT_IN_ON_HOST), "%s", BUILT_IN_ON_HOST_HELP);
    } else if (undefined) {
        explain_undefined(build, undefined);
    } else if (repeated) {
        finding_help(add_error(build, names_find(build->submission, repeated), "`%s` is defined in more than one file",
                               repeated),
                     "keep one definition; in a header, mark it `inline` or `static`");
    } else if (message_matches("relocation (overflow|truncated)", text)) {
        finding_help(explain_add(build, FINDING_RESOURCE_LIMIT, SEVERITY_ERROR, (Location){0},
                                 "the program's global arrays take more than 2 GiB"),
                     "make them smaller, or allocate them with `malloc`");
    } else {
        return fail(error, "the linker failed:\n%.1000s", text);
    }
    return true;
}
