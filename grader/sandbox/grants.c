// The files of each profile. /usr is never granted whole, because the model solutions are installed there.
#include "sandbox/files.h"

#include <glob.h>
#include <stdlib.h>

static const char *const library_paths[] = {
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64", "/etc/ld.so.cache", NULL,
};
static const char *const device_paths[] = {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", NULL};
static const char *const toolchain_paths[] = {
    "/bin",    "/usr/bin",          "/usr/include", "/usr/local/include", "/usr/libexec/gcc",
    "/opt/rh", "/etc/alternatives", "/etc/clang",   "/etc/ld.so.conf",    "/etc/ld.so.conf.d",
    NULL,
};
static const char *const gpu_paths[] = {"/sys", "/etc/alternatives", "/usr/local/nvidia", NULL};

static void grant(GArray *grants, const char *path, Access access)
{
    Grant entry = {g_canonicalize_filename(path, NULL), access};
    g_array_append_val(grants, entry);
}

static void grant_all(GArray *grants, const char *const *paths, Access access)
{
    for (; paths && *paths; paths++) grant(grants, *paths, access);
}

static void grant_gpu(GArray *grants)
{
    glob_t devices = {0};
    if (glob("/dev/{nvidia*,dxg}", GLOB_BRACE, NULL, &devices) == 0)
        grant_all(grants, (const char *const *)devices.gl_pathv, ACCESS_DEVICE);
    globfree(&devices);
    grant_all(grants, gpu_paths, ACCESS_READ);
    grant(grants, "/proc", ACCESS_PROC);
}

static void clear_grant(void *entry)
{
    g_free(((Grant *)entry)->path);
}

GArray *grants_for(const SandboxRequest *request)
{
    GArray *grants = g_array_new(false, false, sizeof(Grant));
    g_array_set_clear_func(grants, clear_grant);
    grant_all(grants, library_paths, ACCESS_READ);
    grant_all(grants, device_paths, ACCESS_DEVICE);
    if (request->profile == SANDBOX_COMPILER) grant_all(grants, toolchain_paths, ACCESS_READ);
    if (request->profile == SANDBOX_GPU_PROGRAM) grant_gpu(grants);

    g_autofree char *executable = realpath(request->argv[0], NULL);
    if (executable) grant(grants, executable, ACCESS_READ);
    grant_all(grants, request->readable, ACCESS_READ);
    grant_all(grants, request->writable, ACCESS_WRITE);
    return grants;
}
