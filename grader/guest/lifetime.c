// Starts before the student's code, and tells the grader where that code was at each call, crash and exit.
#include "guest/harness.h"

#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

extern const char __executable_start[], __etext[];
extern void *__libc_stack_end;

enum { WALK_LIMIT = 64, SIGNAL_STACK_SIZE = 1 << 17, SAMPLE_MICROSECONDS = 100 };

Greeting cugrade_greeting;
ArgumentHeader cugrade_argument_headers[ARGUMENT_LIMIT];
void *cugrade_arguments[ARGUMENT_LIMIT];

__thread volatile bool cugrade_is_allocating;
static __thread bool is_main_thread;
// A page that is open for one instruction.
static __thread struct {
    uintptr_t address;
    int access;
} stepped;

uint64_t cugrade_code_offset(uintptr_t address)
{
    uintptr_t start = (uintptr_t)__executable_start;
    return address > start && address < (uintptr_t)__etext ? address - start : 0;
}

// glibc keeps a thread's descriptor just above its stack.
uintptr_t cugrade_stack_top(void)
{
    return is_main_thread ? (uintptr_t)__libc_stack_end : (uintptr_t)pthread_self();
}

static int add_frame(Request *request, int count, uintptr_t address, uintptr_t base)
{
    uint64_t code = cugrade_code_offset(address);
    if (code && count < FRAME_LIMIT) request->frames[count++] = (Frame){code, base};
    return count;
}

// Follows frame pointers for as long as they lead up the stack.
static void add_callers(Request *request, int count, uintptr_t base, uintptr_t lowest)
{
    uintptr_t top = cugrade_stack_top();
    for (int i = 0; i < WALK_LIMIT && count < FRAME_LIMIT; i++) {
        if (base < lowest || base > top - 2 * sizeof base || base % sizeof base) return;
        const uintptr_t *link = (const uintptr_t *)base;
        count = add_frame(request, count, link[1] - 1, link[0]);
        lowest = base + 1;
        base = link[0];
    }
}

__attribute__((noinline)) Request cugrade_request(Operation operation, const char *name)
{
    Request request;
    memset(&request, 0, sizeof request);
    request.operation = operation;
    request.has_threads = !__libc_single_threaded;
    request.image = (uintptr_t)__executable_start;
    memcpy(request.name, name, strnlen(name, NAME_LIMIT - 1));
    uintptr_t base = (uintptr_t)__builtin_frame_address(0);
    add_callers(&request, 0, base, base);
    return request;
}

typedef struct {
    uintptr_t code, base, stack_pointer;
    bool is_write;
} Interrupted;

#if defined(__x86_64__)
static Interrupted interrupted(const ucontext_t *context)
{
    enum { FAULT_IS_WRITE = 2 };
    const greg_t *registers = context->uc_mcontext.gregs;
    return (Interrupted){registers[REG_RIP], registers[REG_RBP], registers[REG_RSP],
                         registers[REG_ERR] & FAULT_IS_WRITE};
}
#elif defined(__aarch64__)
static Interrupted interrupted(const ucontext_t *context)
{
    enum { FAULT_IS_WRITE = 1 << 6 };
    const mcontext_t *machine = &context->uc_mcontext;
    Interrupted state = {machine->pc, machine->regs[29], machine->sp, false};
    const struct _aarch64_ctx *record = (const void *)machine->__reserved;
    for (; record->magic; record = (const void *)((const char *)record + record->size))
        if (record->magic == ESR_MAGIC) state.is_write = ((const struct esr_context *)record)->esr & FAULT_IS_WRITE;
    return state;
}
#else
static Interrupted interrupted(__attribute__((unused)) const ucontext_t *context)
{
    return (Interrupted){0};
}
#endif

// Whether a trap follows each instruction. Only x86 lets a program ask for that; returns whether it could.
static bool set_stepping(__attribute__((unused)) ucontext_t *context, __attribute__((unused)) bool is_on)
{
#ifdef __x86_64__
    enum { TRAP_FLAG = 1 << 8 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    return true;
#else
    return false;
#endif
}

// Libraries keep no frame pointers, nor does a function's first instruction. The unwinder copes, but is slow to load.
static void add_unwound_callers(Request *request, uintptr_t running)
{
    void *addresses[WALK_LIMIT];
    int depth = backtrace(addresses, WALK_LIMIT), count = 0;
    for (int i = 0; i < depth; i++) {
        uintptr_t address = (uintptr_t)addresses[i];
        count = add_frame(request, count, address == running ? address : address - 1, 0);
    }
}

static void on_signal(int number, siginfo_t *info, void *context);

static void catch_signal(int number)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaddset(&action.sa_mask, SIGXCPU);
    sigaddset(&action.sa_mask, SIGALRM);
    sigaction(number, &action, NULL);
}

static void interrupt_soon(void)
{
    catch_signal(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = SAMPLE_MICROSECONDS}, NULL);
}

// If the device answers a fault, it was on a page that the device had protected, and the access is tried again.
// If it answers a timeout, it wants another look at where the program is.
static void on_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGTRAP && stepped.address) {
        mprotect((void *)stepped.address, 1, stepped.access);
        stepped.address = 0;
        set_stepping(context, false);
        return;
    }
    bool is_timeout = number == SIGXCPU || number == SIGALRM;
    if (is_timeout && (cugrade_channel_is_held() || cugrade_is_allocating)) {
        interrupt_soon();
        return;
    }
    if (cugrade_channel_is_held()) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    Interrupted state = interrupted(context);
    Request request = {.operation = OP_SIGNAL, .image = (uintptr_t)__executable_start};
    // A fault on device memory may be in our own file functions, under the C++ library's.
    bool is_plain = !is_timeout && !cugrade_is_device_address((uintptr_t)info->si_addr);
    if (is_plain && add_frame(&request, 0, state.code, state.base))
        add_callers(&request, 1, state.base, state.stack_pointer);
    else
        add_unwound_callers(&request, state.code);
    request.as.signal.number = is_timeout ? SIGXCPU : number;
    request.as.signal.address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
    request.as.signal.is_write = state.is_write;
    request.as.signal.stack_used = cugrade_stack_top() - state.stack_pointer;
    request.as.signal.system_call = number == SIGSYS ? info->si_syscall : -1;
    if (number == SIGSEGV && set_stepping(context, false))
        request.as.signal.steppable_code = cugrade_code_offset(state.code);
    Command answer = cugrade_ask(&request, NULL);
    if (number == SIGSEGV) {
        stepped.address = answer.values[0];
        stepped.access = (int)answer.values[1];
        set_stepping(context, stepped.address);
    }
    if (is_timeout) interrupt_soon();
}

static void catch_signals(void)
{
    static char stack[SIGNAL_STACK_SIZE];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGXCPU};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) catch_signal(numbers[i]);
}

static void on_program_exit(int status, __attribute__((unused)) void *unused)
{
    cugrade_finish(OP_EXITED, status & 0xFF, NULL);
}

// All of it must be read before the first call, which a global's constructor may make.
static void receive_greeting(void)
{
    static uint64_t scalars[ARGUMENT_LIMIT];
    cugrade_receive(&cugrade_greeting, sizeof cugrade_greeting);
    for (int i = 0; i < cugrade_greeting.argument_count; i++) {
        ArgumentHeader *header = &cugrade_argument_headers[i];
        cugrade_receive(header, sizeof *header);
        if (header->address && header->size && !cugrade_map(header->address, header->size)) abort();
        cugrade_arguments[i] = header->address ? (void *)header->address : &scalars[i];
        if (header->is_output)
            memset(cugrade_arguments[i], HOST_UNTOUCHED_BYTE, header->size);
        else
            cugrade_receive(cugrade_arguments[i], header->size);
    }
}

// Running first, it also registers the exit handler that runs last.
__attribute__((constructor(101))) static void start(void)
{
    // As on a terminal: what was printed survives a crash, and stays in order with standard error.
    static char output_buffer[BUFSIZ];
    setvbuf(stdout, output_buffer, _IOLBF, sizeof output_buffer);
    is_main_thread = true;
    catch_signals();
    on_exit(on_program_exit, NULL);
    cugrade_note(&(Request){.operation = OP_READY}, NULL);
    receive_greeting();
}
