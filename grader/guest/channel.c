// The program's end of the socket. Both directions are buffered, so a call costs one write and one read.
#include "guest/harness.h"

#include "guest/eager.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BUFFER_SIZE = 65536, STATUS_GRADER_GONE = 125 };

static struct {
    size_t sending_size, received_start, received_end;
    char sending[BUFFER_SIZE], received[BUFFER_SIZE];
} buffers;

static bool is_calm;
static Eagerness eagerness;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread volatile bool held;

bool cugrade_channel_is_held(void)
{
    return held;
}

bool cugrade_device_is_calm(void)
{
    return is_calm;
}

static void take_channel(void)
{
    held = true;
    pthread_mutex_lock(&lock);
}

static void release_channel(void)
{
    pthread_mutex_unlock(&lock);
    held = false;
}

// How many bytes a read or a write moved. A bad buffer ends the program as it would inside the real runtime.
static size_t moved(ssize_t result)
{
    if (result > 0) return result;
    if (result < 0 && errno == EINTR) return 0;
    if (result < 0 && errno == EFAULT) raise(SIGSEGV);
    _exit(STATUS_GRADER_GONE);
}

static void write_all(const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) done += moved(send(CHANNEL_FD, bytes + done, size - done, MSG_NOSIGNAL));
}

static void flush(void)
{
    write_all(buffers.sending, buffers.sending_size);
    buffers.sending_size = 0;
}

void cugrade_send(const void *bytes, size_t size)
{
    if (size > BUFFER_SIZE - buffers.sending_size) flush();
    if (size > BUFFER_SIZE) {
        write_all(bytes, size);
    } else if (size) {
        memcpy(buffers.sending + buffers.sending_size, bytes, size);
        buffers.sending_size += size;
    }
}

void cugrade_receive(void *bytes, size_t size)
{
    for (char *next = bytes, *end = next + size; next < end;) {
        size_t wanted = end - next, ready = buffers.received_end - buffers.received_start;
        if (ready) {
            size_t taken = ready < wanted ? ready : wanted;
            memcpy(next, buffers.received + buffers.received_start, taken);
            buffers.received_start += taken;
            next += taken;
            continue;
        }
        flush();
        if (wanted >= BUFFER_SIZE) {
            next += moved(receive_eagerly(&eagerness, CHANNEL_FD, next, wanted));
        } else {
            buffers.received_start = 0;
            buffers.received_end = moved(receive_eagerly(&eagerness, CHANNEL_FD, buffers.received, BUFFER_SIZE));
        }
    }
}

bool cugrade_map(uintptr_t address, size_t size)
{
    uintptr_t start = address & -(uintptr_t)getpagesize();
    void *pages = mmap((void *)start, address + size - start, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | MAP_POPULATE, -1, 0);
    return pages == (void *)start;
}

static void print_received(size_t size)
{
    char text[4096];
    while (size) {
        size_t part = size < sizeof text ? size : sizeof text;
        cugrade_receive(text, part);
        fwrite(text, 1, part, stdout);
        size -= part;
    }
}

static void obey(const Command *command)
{
    char *address = (char *)command->values[0];
    size_t size = command->values[1];
    switch ((CommandKind)command->kind) {
    case COMMAND_READ:
        for (uint64_t row = 0; row < command->values[2]; row++) cugrade_send(address + row * command->values[3], size);
        break;
    case COMMAND_WRITE: cugrade_receive(address, size); break;
    case COMMAND_MOVE: memmove(address, (const void *)command->values[2], size); break;
    case COMMAND_MAP: {
        uint8_t mapped = cugrade_map((uintptr_t)address, size);
        if (mapped) fill_with_poison(address, size, 0);
        cugrade_send(&mapped, 1);
        break;
    }
    case COMMAND_UNMAP: munmap(address, size); break;
    case COMMAND_PROTECT: mprotect(address, size, (int)command->values[2]); break;
    case COMMAND_PRINT: print_received(size); break;
    case COMMAND_DONE: break;
    }
}

Command cugrade_ask(const Request *request, const void *payload)
{
    int saved_errno = errno;
    take_channel();
    cugrade_send(request, sizeof *request);
    cugrade_send(payload, request->payload_size);
    Command command;
    do {
        cugrade_receive(&command, sizeof command);
        obey(&command);
    } while (command.kind != COMMAND_DONE);
    is_calm = command.is_calm;
    release_channel();
    errno = saved_errno;
    return command;
}

// The program never runs on while the device is at work, or what it had printed when it was stopped would vary.
void cugrade_note(const Request *request, const void *payload)
{
    if (held) return;
    take_channel();
    cugrade_send(request, sizeof *request);
    cugrade_send(payload, request->payload_size);
    bool is_full = buffers.sending_size > BUFFER_SIZE - 2 * NOTE_LIMIT;
    release_channel();
    if (is_full) cugrade_ask(&(Request){.operation = OP_CATCH_UP, .has_threads = request->has_threads}, NULL);
}

void cugrade_finish(Operation operation, int code, void (*send_rest)(void))
{
    fflush(NULL);
    Request request = cugrade_request(operation, "");
    request.as.values[0] = code;
    take_channel();
    cugrade_send(&request, sizeof request);
    if (send_rest) send_rest();
    flush();
    _exit(code);
}
