// A submission can write anything to the simulated device's socket. Random bytes would rarely make a message that is
// served, so the input is a shorthand that expands into messages, and can still spell any stream:
//
//   options, then for each message: operation, payload size, count, `count` words, payload's words, size, raw bytes
//
// A word is one byte that picks a likely value, or an escape and the eight bytes of any other.
#include "device/run.h"
#include "fuzz/targets.h"
#include "guest/protocol.h"

#include <stdlib.h>

enum { SMALL_WORDS = 128, ESCAPE = 0xF0, OBJECT_COUNT = 4, ARRAY_SIZE = 64 };

static const char source[] =
    "__device__ int d[8];\n"
    "__managed__ int m[8];\n"
    "extern \"C\" __global__ void k(int *to, int *from) { to[threadIdx.x] = from[blockIdx.x] + d[0] + m[0]; }\n"
    "int main() { return 0; }\n";

static Submission *submission;
static Program *program;
static Runner *runner;
static uint64_t object_addresses[OBJECT_COUNT];

typedef struct {
    const uint8_t *next, *end;
} Input;

static void tear_down(void)
{
    runner_free(runner);
    program_free(program);
    submission_free(submission);
}

static void set_up(void)
{
    submission = submission_from_text("fuzz.cu", source);
    program = compile_submission(submission, &(CompileOptions){.jobs = 1}, NULL);
    g_assert_true(program && program->executable);
    runner = runner_new(program);
    atexit(tear_down);
    g_autoptr(Memory) memory = memory_new();
    for (int i = 0; i < OBJECT_COUNT; i++) object_addresses[i] = memory_allocate(memory, 1)->info.address;
}

static uint8_t take_byte(Input *input)
{
    return input->next < input->end ? *input->next++ : 0;
}

static uint64_t take_word(Input *input)
{
    const uint64_t likely[] = {object_addresses[0],
                               object_addresses[1],
                               object_addresses[2],
                               object_addresses[3],
                               ARGUMENT_WINDOWS,
                               ARGUMENT_WINDOWS + ARGUMENT_WINDOW_SIZE,
                               4096,
                               UINT64_C(1) << 32 | 1,
                               UINT32_MAX,
                               INT64_MAX,
                               UINT64_MAX - 8};
    uint64_t word = take_byte(input);
    if (word < SMALL_WORDS) return word;
    if (word < ESCAPE)
        return likely[(word - SMALL_WORDS) % G_N_ELEMENTS(likely)] + (word - SMALL_WORDS) / G_N_ELEMENTS(likely) * 4;
    for (size_t i = 0; i < sizeof word; i++) word = word << 8 | take_byte(input);
    return word;
}

static void expand_message(Input *input, GByteArray *stream)
{
    Request request = {.operation = take_byte(input), .name = "cudaCall"};
    request.payload_size = take_byte(input);
    request.frames[0].code = request.operation + 1;
    uint64_t words[sizeof request.as / sizeof(uint64_t)] = {0};
    for (size_t i = 0, count = take_byte(input) % (G_N_ELEMENTS(words) + 1); i < count; i++)
        words[i] = take_word(input);
    memcpy(&request.as, words, sizeof words);
    g_byte_array_append(stream, (const uint8_t *)&request, sizeof request);

    for (uint32_t sent = 0; sent < request.payload_size; sent += sizeof(uint64_t)) {
        uint64_t word = take_word(input);
        g_byte_array_append(stream, (const uint8_t *)&word, MIN(sizeof word, request.payload_size - sent));
    }
    for (int count = take_byte(input); count > 0; count--) g_byte_array_append(stream, &(uint8_t){take_byte(input)}, 1);
}

int fuzz_messages(const uint8_t *bytes, size_t size)
{
    if (!runner) set_up();
    Input input = {bytes, bytes + size};
    uint8_t choices = take_byte(&input);
    g_autoptr(GByteArray) stream = g_byte_array_new();
    while (input.next < input.end) expand_message(&input, stream);

    static const uint8_t zeros[ARRAY_SIZE];
    const RunArgument arguments[] = {{PARAMETER_INPUT, zeros, ARRAY_SIZE}, {PARAMETER_OUTPUT, NULL, ARRAY_SIZE}};
    RunOptions options = {.arguments = arguments,
                          .argument_count = G_N_ELEMENTS(arguments),
                          .budget = {200, 400},
                          .account_bytes = choices & 1,
                          .measure_costs = choices & 2,
                          .stop_at_fault = choices & 4,
                          .failing_site = choices >> 5};
    g_autoptr(Run) run = runner_replay(runner, &options, stream->data, stream->len);
    g_assert_nonnull(run);
    return 0;
}
