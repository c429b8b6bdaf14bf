#include "device/link.h"

static void write_all(Link *link, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; link->process && !link->deaf && done < size;) {
        size_t written = process_write(link->process, bytes + done, size - done);
        link->deaf = written == 0;
        done += written;
    }
}

void link_flush(Link *link)
{
    write_all(link, link->sending, link->sending_size);
    link->sending_size = 0;
}

void link_send(Link *link, const void *bytes, size_t size)
{
    if (size > LINK_BUFFER_SIZE - link->sending_size) link_flush(link);
    if (size > LINK_BUFFER_SIZE) {
        write_all(link, bytes, size);
    } else if (size) {
        memcpy(link->sending + link->sending_size, bytes, size);
        link->sending_size += size;
    }
}

static size_t read_some(Link *link, uint8_t *bytes, size_t size)
{
    link_flush(link);
    size_t got = link->process ? process_read(link->process, bytes, size) : 0;
    link->closed = got == 0;
    return got;
}

bool link_receive(Link *link, void *bytes, size_t size)
{
    uint8_t *into = bytes;
    while (size && !link->closed) {
        size_t got = MIN(size, (size_t)(link->end - link->next));
        if (got) {
            memcpy(into, link->next, got);
            link->next += got;
        } else if (size >= LINK_BUFFER_SIZE) {
            got = read_some(link, into, size);
        } else {
            link->next = link->received;
            link->end = link->received + read_some(link, link->received, LINK_BUFFER_SIZE);
        }
        into += got;
        size -= got;
    }
    if (size) memset(into, 0, size);
    return !link->closed;
}
