// Waking a process on another core takes ten times as long as a call does, so both ends of the socket look for a
// message for some microseconds before they sleep. Where that fails, as when they share a core, they look ever less.
#pragma once

#include <errno.h>
#include <sys/socket.h>

typedef struct {
    int rest, rest_left; // receives that go straight to sleep
} Eagerness;

// Like recv().
static inline ssize_t receive_eagerly(Eagerness *eagerness, int socket, void *bytes, size_t size)
{
    enum { LOOKS = 100, LONGEST_REST = 256 };
    if (eagerness->rest_left > 0) {
        eagerness->rest_left--;
        return recv(socket, bytes, size, 0);
    }
    for (int i = 0; i < LOOKS; i++) {
        ssize_t received = recv(socket, bytes, size, MSG_DONTWAIT);
        if (received < 0 && errno == EAGAIN) continue;
        if (i > 0) eagerness->rest = 0;
        return received;
    }
    if (eagerness->rest < LONGEST_REST) eagerness->rest = 2 * eagerness->rest + 1;
    eagerness->rest_left = eagerness->rest;
    return recv(socket, bytes, size, 0);
}
