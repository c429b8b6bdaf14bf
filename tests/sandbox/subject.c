// The program that sandbox_test confines: `subject ACTION [ARGUMENT]` exits with 0 if the action worked.
// Every action is bounded, so that a broken sandbox fails a test and harms nothing.
#include "sandbox/sandbox.h"

#include <arpa/inet.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, PATIENCE_SECONDS = 60, SPIN_SECONDS = 5, STACK_SIZE = 256 << 10 };

static const char *argument;

static int number(void)
{
    return (int)strtol(argument, NULL, 10);
}

static bool linger(void)
{
    return sleep(PATIENCE_SECONDS) == 0;
}

static void *linger_in_thread(G_GNUC_UNUSED void *data)
{
    linger();
    return NULL;
}

static bool start_threads(int count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (pthread_t thread; count > 0; count--)
        if (pthread_create(&thread, &attributes, linger_in_thread, NULL) != 0) return false;
    return true;
}

static bool use_the_library(void)
{
    static char stack[STACK_SIZE];
    void *frames[4], *place = (void *)0x200000000;
    time_t now = time(NULL);
    return start_threads(4) && backtrace(frames, 4) > 1 && localtime(&now) && !isatty(STDOUT_FILENO) &&
           sysconf(_SC_NPROCESSORS_ONLN) > 0 && fopen("/dev/urandom", "r") &&
           sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0 &&
           mmap(place, MEGABYTE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == place &&
           mprotect(place, MEGABYTE, PROT_READ) == 0;
}

// Copies a byte from standard input to the channel, and prints what else it was given.
static bool describe(void)
{
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "PWD=", 4) != 0) printf("%s\n", *entry);
    for (int descriptor = SANDBOX_CHANNEL_FD + 1; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0) printf("descriptor %d\n", descriptor);
    char byte;
    return read(STDIN_FILENO, &byte, 1) == 1 && write(SANDBOX_CHANNEL_FD, &byte, 1) == 1;
}

static bool write_files(int count, int megabytes)
{
    static const char zeros[MEGABYTE];
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "file%d", i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        for (int written = 0; written < megabytes; written++)
            if (write(file, zeros, sizeof zeros) < 0) return false;
        if (close(file) != 0) return false;
    }
    return true;
}

static bool connect_to_loopback(void)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(number()), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    return client >= 0 && connect(client, (struct sockaddr *)&address, sizeof address) == 0;
}

static bool spin(void)
{
    while (clock() < (clock_t)SPIN_SECONDS * CLOCKS_PER_SEC) continue;
    return true;
}

static bool raise_memory_limit_and_allocate(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    size_t size = (size_t)number() * MEGABYTE;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

// The child tries to leave the process group, then both say that they are there.
static bool fork_and_linger(void)
{
    if (fork() == 0) setsid();
    return write(STDOUT_FILENO, "x", 1) == 1 && linger();
}

static void exit_with_signal(int signal_number)
{
    _exit(signal_number);
}

static bool act(const char *action)
{
#define IS(name) (strcmp(action, name) == 0)
    if (IS("library")) return use_the_library();
    if (IS("describe")) return describe();
    if (IS("exit")) exit(number());
    if (IS("abort")) abort();
    if (IS("linger")) return linger();
    if (IS("spin")) return spin();
    if (IS("spin-deaf")) return signal(SIGXCPU, SIG_IGN) != SIG_ERR && spin();
    if (IS("allocate")) return raise_memory_limit_and_allocate();
    if (IS("threads")) return start_threads(2 * SANDBOX_THREAD_LIMIT) && linger();
    if (IS("fork")) return fork() >= 0;
    if (IS("fork-caught")) return signal(SIGSYS, exit_with_signal) != SIG_ERR && fork() >= 0;
    if (IS("fork-and-linger")) return fork_and_linger();
    if (IS("signal")) return kill(number(), SIGUSR1) == 0;
    if (IS("connect")) return connect_to_loopback();
    if (IS("read")) return open(argument, O_RDONLY) >= 0;
    if (IS("write")) return open(argument, O_WRONLY | O_CREAT, 0600) >= 0;
    if (IS("open-truncating")) return open(argument, O_RDONLY | O_TRUNC) >= 0;
    if (IS("truncate")) return truncate(argument, 0) == 0;
    if (IS("chmod")) return chmod(argument, 0) == 0;
    if (IS("remove")) return unlink(argument) == 0;
    if (IS("symlink")) return symlink(argument, "link") == 0;
    if (IS("big-file")) return write_files(1, SANDBOX_FILE_LIMIT / MEGABYTE + 1);
    if (IS("big-files")) return write_files(SANDBOX_DISK_LIMIT / MEGABYTE / 16 + 1, 16) && linger();
    if (IS("many-files")) return write_files(2 * SANDBOX_ENTRY_LIMIT, 0) && linger();
    abort();
}

int main(int argc, char **argv)
{
    argument = argc > 2 ? argv[2] : "";
    return !act(argv[1]);
}
