// The main() of a lab's program: fetches the arguments, calls the student's function, and sends back its outputs.
#include "guest/harness.h"

#include <stdlib.h>
#include <string.h>

int cugrade_call(int variant, void **arguments);

static ArgumentHeader headers[ARGUMENT_LIMIT];

static void send_outputs(void)
{
    for (int i = 0; i < cugrade_greeting.argument_count; i++)
        if (headers[i].is_output) cugrade_send((const void *)headers[i].address, headers[i].size);
}

int main(void)
{
    uint64_t scalars[ARGUMENT_LIMIT];
    void *arguments[ARGUMENT_LIMIT];
    for (int i = 0; i < cugrade_greeting.argument_count; i++) {
        ArgumentHeader *header = &headers[i];
        cugrade_receive(header, sizeof *header);
        if (header->address && header->size && !cugrade_map(header->address, header->size)) abort();
        arguments[i] = header->address ? (void *)header->address : &scalars[i];
        if (header->is_output)
            memset(arguments[i], HOST_UNTOUCHED_BYTE, header->size);
        else
            cugrade_receive(arguments[i], header->size);
    }
    cugrade_finish(OP_RETURNED, cugrade_call(cugrade_greeting.variant, arguments), send_outputs);
}
