// Finds clang and nvcc, and asks them which commands they would run. Running those ourselves spares starting the
// compiler's driver, and lets independent steps run at once. The answers are kept in the user's cache folder.
#include "compile/toolchain.h"

#include "base/error.h"
#include "base/paths.h"

#include <sys/stat.h>

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 30, CACHE_KEY_LENGTH = 16 };

// The path in PATH with its folder resolved. A compiler cache's link would write outside the sandbox.
static char *find_program(const char *name)
{
    if (g_path_is_absolute(name)) return g_file_test(name, G_FILE_TEST_IS_EXECUTABLE) ? g_strdup(name) : NULL;
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        g_autofree char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
        if (real && g_file_test(real, G_FILE_TEST_IS_EXECUTABLE) && !g_str_has_suffix(real, "cache"))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *find_clang(void)
{
    if (g_getenv("CUGRADE_CLANG")) return find_program(g_getenv("CUGRADE_CLANG"));
    char *path = find_program("clang");
    for (int version = OLDEST_CLANG; !path && version <= NEWEST_CLANG; version++) {
        g_autofree char *name = g_strdup_printf("clang-%d", version);
        path = find_program(name);
    }
    return path;
}

static char *find_nvcc(void)
{
    if (g_getenv("CUGRADE_NVCC")) return find_program(g_getenv("CUGRADE_NVCC"));
    char *path = find_program("nvcc");
    return path ? path : find_program("/usr/local/cuda/bin/nvcc");
}

const char *compiler_path(Compiler compiler)
{
    static char *paths[COMPILER_NVCC + 1];
    static gsize searched;
    if (g_once_init_enter(&searched)) {
        paths[COMPILER_CLANG] = find_clang();
        paths[COMPILER_NVCC] = find_nvcc();
        paths[COMPILER_AUTO] = paths[COMPILER_CLANG] ? paths[COMPILER_CLANG] : paths[COMPILER_NVCC];
        g_once_init_leave(&searched, 1);
    }
    return paths[compiler];
}

// A short name for `text` together with the present state of the program at `path`.
static char *cache_key(const char *prefix, const char *path, const char *text)
{
    struct stat status = {0};
    stat(path, &status);
    g_autofree char *all =
        g_strdup_printf("%s %jd %jd %s", path, (intmax_t)status.st_mtime, (intmax_t)status.st_size, text);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return g_strdup_printf("%s-%.*s", prefix, CACHE_KEY_LENGTH, digest);
}

// What a compiler's driver prints on standard error, from the cache unless `afresh`. No submission has a part in it.
static char *ask(const Toolchain *toolchain, const char *const *argv, bool afresh, GError **error)
{
    g_autofree char *command = g_strjoinv(" ", (char **)argv);
    g_autofree char *key = cache_key("commands", argv[0], command);
    g_autofree char *path = g_build_filename(toolchain->cache, key, NULL);
    g_autofree char *answer = NULL;
    if (!afresh && g_file_get_contents(path, &answer, NULL, NULL)) return g_steal_pointer(&answer);

    // The user's own options and search paths would change what every submission means.
    static const char *const ignored[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "LIBRARY_PATH",
                                          "LD_RUN_PATH",        "COMPILER_PATH",      "CPATH",
                                          "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++) environment = g_environ_unsetenv(environment, ignored[i]);
    int status;
    if (!g_spawn_sync("/", (char **)argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &answer, &status,
                      error))
        return NULL;
    if (status != 0) {
        fail(error, "%s does not work:\n%s", argv[0], answer);
        return NULL;
    }
    g_file_set_contents(path, answer, -1, NULL);
    return g_steal_pointer(&answer);
}

static void replace_program(char **argv, char *program)
{
    g_free(argv[0]);
    argv[0] = program;
}

// gold starts and links in two thirds of the time of the others.
static char *find_linker(void)
{
    char *gold = find_program("ld.gold");
    return gold ? gold : find_program("ld");
}

static char **ask_link_command(const Toolchain *toolchain, const char *const *argv, bool afresh, GError **error)
{
    g_autofree char *answer = ask(toolchain, argv, afresh, error);
    if (!answer) return NULL;
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    g_autofree char *linker = find_linker();
    for (char **line = lines; linker && *line; line++) {
        char **command;
        if (**line != ' ' || !strstr(*line, LINK_INPUTS) || !g_shell_parse_argv(*line, NULL, &command, NULL)) continue;
        replace_program(command, g_steal_pointer(&linker));
        return command;
    }
    fail(error, "%s has no linker; install binutils", argv[0]);
    return NULL;
}

// An upgrade of gcc moves the start-up files that a cached command names.
static bool files_exist(char **command)
{
    for (; *command; command++)
        if (g_str_has_suffix(*command, ".o") && !g_file_test(*command, G_FILE_TEST_EXISTS)) return false;
    return true;
}

static bool learn_link_command(Toolchain *toolchain, const char *driver, const char *option, GError **error)
{
    const char *argv[] = {driver,      option,     "-###", "-no-pie",    "-Wl,--as-needed",
                          LINK_INPUTS, "-pthread", "-o",   PROGRAM_FILE, NULL};
    toolchain->link = ask_link_command(toolchain, argv, false, error);
    if (toolchain->link && !files_exist(toolchain->link)) {
        g_strfreev(toolchain->link);
        toolchain->link = ask_link_command(toolchain, argv, true, error);
    }
    return toolchain->link != NULL;
}

// The parts of the installation that `program` belongs to. Never all of it, which may be /usr and hold our solutions.
static void add_parts(GStrvBuilder *readable, const char *program)
{
    static const char *const parts[] = {"bin",
                                        "include",
                                        "lib",
                                        "lib64",
                                        "libexec/gcc",
                                        "nvvm",
                                        "targets",
                                        "x86_64-conda-linux-gnu/sysroot",
                                        "aarch64-conda-linux-gnu/sysroot"};
    g_autofree char *root = g_canonicalize_filename("../..", program);
    if (strcmp(root, "/usr") == 0 || strcmp(root, "/") == 0) return;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *folder = g_build_filename(root, parts[i], NULL);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR)) g_strv_builder_add(readable, folder);
    }
}

// Commands name /usr/local/cuda, which is a link, so both ways to the files must be open.
static void add_installation(GStrvBuilder *readable, const char *program)
{
    g_autofree char *real = realpath(program, NULL);
    if (real) add_parts(readable, real);
    add_parts(readable, program);
}

static char **ask_nvcc(const Toolchain *nvcc, const char *const *options, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, nvcc->path, "--dryrun", "--keep", "-c", UNIT_STEM ".cu", NULL);
    g_strv_builder_addv(builder, (const char **)options);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *answer = ask(nvcc, (const char *const *)argv, false, error);
    g_autofree char *text = answer ? g_strconcat("\n", answer, NULL) : NULL;
    return text ? g_strsplit(text, "\n#$ ", -1) : NULL;
}

// The value of a setting among the lines of --dryrun, or "".
static const char *nvcc_setting(char **lines, const char *name)
{
    for (; *lines; lines++)
        if (g_str_has_prefix(*lines, name) && (*lines)[strlen(name)] == '=') return *lines + strlen(name) + 1;
    return "";
}

static char *find_nvcc_program(char **lines, const char *name)
{
    static const char *const folders[] = {"CICC_PATH", "_HERE_"};
    g_autofree char *base = g_path_get_basename(name);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename("/", nvcc_setting(lines, folders[i]), base, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) return g_canonicalize_filename(path, NULL);
    }
    g_autofree char *beside_libdevice =
        g_build_filename("/", nvcc_setting(lines, "NVVMIR_LIBRARY_DIR"), "../bin", base, NULL);
    char *path = find_program(beside_libdevice);
    return path ? path : find_program(name);
}

GPtrArray *toolchain_nvcc_steps(const Toolchain *nvcc, const char *const *options, GError **error)
{
    g_auto(GStrv) lines = ask_nvcc(nvcc, options, error);
    if (!lines) return NULL;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (char **line = lines + 1; *line; line++) {
        char **argv;
        if ((*line)[strcspn(*line, "= ")] == '=' || g_str_has_prefix(*line, "rm ")) continue;
        if (!g_shell_parse_argv(*line, NULL, &argv, error)) return NULL;
        g_ptr_array_add(steps, argv);
        char *program = find_nvcc_program(lines, argv[0]);
        if (!program) {
            fail(error, "nvcc needs %s, which is not installed", argv[0]);
            return NULL;
        }
        replace_program(argv, program);
    }
    return g_steal_pointer(&steps);
}

static bool learn_nvcc(Toolchain *nvcc, GStrvBuilder *readable, GError **error)
{
    const char *const no_options[] = {NULL};
    g_auto(GStrv) lines = ask_nvcc(nvcc, no_options, error);
    g_autoptr(GPtrArray) steps = lines ? toolchain_nvcc_steps(nvcc, no_options, error) : NULL;
    if (!steps) return false;
    if (steps->len == 0) return fail(error, "%s --dryrun names no commands", nvcc->path);

    // nvcc itself is often a wrapper script, so its steps say where the toolkit and the host compiler are.
    for (guint i = 0; i < steps->len; i++) add_installation(readable, ((char **)steps->pdata[i])[0]);
    if (!g_shell_parse_argv(nvcc_setting(lines, "LIBRARIES"), NULL, &nvcc->libraries, NULL))
        nvcc->libraries = g_new0(char *, 1);
    return learn_link_command(nvcc, ((char **)steps->pdata[0])[0], "-fno-use-linker-plugin", error);
}

static void add_real_path(GStrvBuilder *readable, const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    if (real) g_strv_builder_add(readable, real);
}

static char **without_repeats(GStrvBuilder *builder)
{
    g_auto(GStrv) all = g_strv_builder_end(builder);
    char **kept = g_new0(char *, g_strv_length(all) + 1);
    for (int from = 0, to = 0; all[from]; from++)
        if (!g_strv_contains((const char *const *)kept, all[from])) kept[to++] = g_strdup(all[from]);
    return kept;
}

static bool learn(Toolchain *toolchain, GError **error)
{
    const char *guest = toolchain->guest = paths_share("guest");
    g_autofree char *include = g_build_filename(guest, "include", NULL);
    toolchain->include = realpath(include, NULL);
    g_autofree char *version_header = g_build_filename(guest, "toolkit_version.h", NULL);
    toolchain->version_header = realpath(version_header, NULL);
    if (!toolchain->include || !toolchain->version_header)
        return fail(error, "%s is incomplete; build or install cugrade again", guest);

    // clang finds its own headers from its real path.
    if (toolchain->kind == COMPILER_CLANG) toolchain->path = realpath(compiler_path(COMPILER_CLANG), NULL);
    if (!toolchain->path) toolchain->path = g_strdup(compiler_path(toolchain->kind));
    g_autofree char *key = cache_key(toolchain->name, toolchain->path, toolchain->include);
    toolchain->cache = paths_cache(key);
    g_mkdir_with_parents(toolchain->cache, 0755);

    g_autoptr(GStrvBuilder) readable = g_strv_builder_new();
    add_real_path(readable, guest);
    add_real_path(readable, toolchain->include);
    add_real_path(readable, toolchain->version_header);
    add_real_path(readable, toolchain->cache);
    add_installation(readable, toolchain->path);
    if (toolchain->kind == COMPILER_NVCC ? !learn_nvcc(toolchain, readable, error)
                                         : !learn_link_command(toolchain, toolchain->path, "--driver-mode=gcc", error))
        return false;
    add_installation(readable, toolchain->link[0]);
    // gold fails on a library folder that it cannot list.
    for (char **argument = toolchain->link; *argument; argument++)
        if (g_str_has_prefix(*argument, "-L/")) add_real_path(readable, *argument + strlen("-L"));
    toolchain->readable = without_repeats(readable);
    return true;
}

const Toolchain *toolchain_find(Compiler compiler, GError **error)
{
    static struct {
        Toolchain toolchain;
        GError *error;
        gsize learned;
    } known[] = {
        [COMPILER_CLANG] = {.toolchain = {.kind = COMPILER_CLANG, .name = "clang"}},
        [COMPILER_NVCC] = {.toolchain = {.kind = COMPILER_NVCC, .name = "nvcc"}},
    };
    static const char *const missing[] = {
        [COMPILER_AUTO] = "there is no CUDA compiler here; install clang (version 14 or later)",
        [COMPILER_CLANG] = "clang is not installed; install version 14 or later",
        [COMPILER_NVCC] = "nvcc is not installed or not in PATH; it comes with the CUDA Toolkit",
    };
    if (!compiler_path(compiler)) {
        fail(error, "%s", missing[compiler]);
        return NULL;
    }
    if (compiler == COMPILER_AUTO) compiler = compiler_path(COMPILER_CLANG) ? COMPILER_CLANG : COMPILER_NVCC;
    if (g_once_init_enter(&known[compiler].learned)) {
        learn(&known[compiler].toolchain, &known[compiler].error);
        g_once_init_leave(&known[compiler].learned, 1);
    }
    if (!known[compiler].error) return &known[compiler].toolchain;
    g_propagate_error(error, g_error_copy(known[compiler].error));
    return NULL;
}
