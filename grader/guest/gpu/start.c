// Is in every program that is built for a real GPU.
//
// NVIDIA's driver refuses to start unless it can name its threads through /proc and listen on a socket, through which
// other processes could share its memory. The sandbox allows neither, so these stand in front of the C library's
// functions and let both seem to work. A student's own definitions take their place.
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/eventfd.h>

// As on a terminal: what was printed survives a crash, and stays in order with standard error.
__attribute__((constructor(101))) static void start(void)
{
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library has reserved names.
__attribute__((weak)) FILE *fopen(const char *restrict path, const char *restrict mode)
{
    return fnmatch("/proc/self/task/*/comm", path, 0) == 0 ? fopen64("/dev/null", "r+") : fopen64(path, mode);
}

enum { LOCAL_DOMAIN = 1 };

// Only their results matter, so they are declared here and not as <sys/socket.h> does.
__attribute__((weak)) int socket(int domain), bind(void), listen(void), setsockopt(void);

// An event that nothing signals is a socket that nobody calls.
int socket(int domain)
{
    if (domain == LOCAL_DOMAIN) return eventfd(0, EFD_CLOEXEC);
    errno = EPERM;
    return -1;
}

int bind(void)
{
    return 0;
}

int listen(void)
{
    return 0;
}

int setsockopt(void)
{
    return 0;
}
