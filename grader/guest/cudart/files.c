// A system call that meets a protected page of managed or pinned memory just fails. These touch the buffer first, so
// that the device sees the access, judges it on its line, and opens the pages.
#include "guest/cudart/cudart.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static void touch(uintptr_t start, size_t size, bool is_written)
{
    uintptr_t page = getpagesize();
    if (!size || !(cugrade_is_device_address(start) || cugrade_is_managed_shadow(start))) return;
    // A read may well end before a buffer that is too short does.
    if (!cugrade_is_mapped(start, size)) size = 1;
    volatile char no_bits = 0; // clang turns an atomic that plainly changes nothing into a load
    for (uintptr_t next = start; next < start + size; next += page - next % page) {
        volatile char *byte = (volatile char *)next;
        if (is_written)
            __atomic_fetch_or(byte, no_bits, __ATOMIC_RELAXED);
        else
            (void)*byte;
    }
}

REPLACEABLE ssize_t read(int file, void *buffer, size_t size)
{
    touch((uintptr_t)buffer, size, true);
    return syscall(SYS_read, file, buffer, size);
}

REPLACEABLE ssize_t pread(int file, void *buffer, size_t size, off_t offset)
{
    touch((uintptr_t)buffer, size, true);
    return syscall(SYS_pread64, file, buffer, size, offset);
}

REPLACEABLE ssize_t write(int file, const void *buffer, size_t size)
{
    touch((uintptr_t)buffer, size, false);
    return syscall(SYS_write, file, buffer, size);
}

// C++'s file streams use this.
REPLACEABLE ssize_t writev(int file, const struct iovec *parts, int count)
{
    for (int i = 0; i < count; i++) touch((uintptr_t)parts[i].iov_base, parts[i].iov_len, false);
    return syscall(SYS_writev, file, parts, count);
}

REPLACEABLE size_t fread(void *buffer, size_t size, size_t count, FILE *file)
{
    touch((uintptr_t)buffer, size * count, true);
    flockfile(file);
    size_t done = (fread_unlocked)(buffer, size, count, file);
    funlockfile(file);
    return done;
}

REPLACEABLE size_t fwrite(const void *buffer, size_t size, size_t count, FILE *file)
{
    touch((uintptr_t)buffer, size * count, false);
    flockfile(file);
    size_t done = (fwrite_unlocked)(buffer, size, count, file);
    funlockfile(file);
    return done;
}
