// The main() of a lab's program: calls the student's function, and sends back its outputs.
#include "guest/harness.h"

int cugrade_call(int variant, void **arguments);

static void send_outputs(void)
{
    for (int i = 0; i < cugrade_greeting.argument_count; i++) {
        const ArgumentHeader *header = &cugrade_argument_headers[i];
        if (header->is_output) cugrade_send(cugrade_arguments[i], header->size);
    }
}

int main(void)
{
    cugrade_finish(OP_RETURNED, cugrade_call(cugrade_greeting.variant, cugrade_arguments), send_outputs);
}
