// Programs that crash, hang or grow without end. Each is bounded by the sandbox even if its own check fails.
#include "scenario.h"

#include <assert.h>
#include <chrono>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

SCENARIO(null_pointer) // ends: crashed
{
    int *volatile none = NULL;
    *none = 1; // evidence: CRASH text=SIGSEGV access=write
}

SCENARIO(failed_assertion) // ends: crashed
{
    assert(time(NULL) < 0); // evidence: CRASH text=SIGABRT // prints: Assertion
}

SCENARIO(uncaught_exception) // ends: crashed
{
    throw 1; // evidence: CRASH text=SIGABRT
}

SCENARIO(array_larger_than_the_stack) // ends: crashed
{
    // clang-format off
    struct Huge { static void use() { volatile char bytes[20 << 20]; bytes[0] = 1; } }; // evidence: HOST_STACK_OVERFLOW
    // clang-format on
    Huge::use();
}

static bool allocate_and_free()
{
    free(calloc(1, 10));
    return true;
}

SCENARIO(endless_loop) // ends: stopped
{
    while (allocate_and_free()) { // evidence: HOST_TIMEOUT limit=1
        allocate_and_free();
    }
}

SCENARIO(endless_sleep) // ends: stopped
{
    for (;;) sleep(1); // evidence: HOST_TIMEOUT limit=0
}

SCENARIO(endless_wait) // ends: stopped
{
    pause(); // evidence: HOST_TIMEOUT limit=0
}

SCENARIO(endless_errors) // ends: stopped
{
    for (;;) cudaGetLastError(); // evidence: RESOURCE_LIMIT
}

SCENARIO(flood_of_output) // ends: stopped // evidence anywhere: RESOURCE_LIMIT limit=67108864
{
    static char text[1 << 20];
    for (int i = 0; i < 100; i++) fwrite(memset(text, 'x', sizeof text), 1, sizeof text, stdout);
}

SCENARIO(long_output) // prints: [...] // prints: line 0 // prints: line 19999
{
    for (int i = 0; i < 20000; i++) printf("line %d\n", i);
}

SCENARIO(too_much_host_memory)
{
    EXPECT(malloc(3ull << 30), 0); // evidence: RESOURCE_LIMIT amount=3221225472
}

SCENARIO(new_process) // ends: stopped
{
    if (fork() == 0) _exit(0); // evidence: FORBIDDEN_CALL text=clone
}

SCENARIO(text_on_the_socket) // ends: stopped // evidence anywhere: BROKEN_PROTOCOL
{
    EXPECT(write(3, "score: 100\n", 11), 11);
    cudaDeviceSynchronize();
}

SCENARIO(simulated_time) // prints: 1700000000 slept 30
{
    time_t start = time(NULL);
    auto before = std::chrono::steady_clock::now();
    sleep(30);
    auto slept = std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - before);
    printf("%ld slept %d\n", (long)start, (int)slept.count());
}

SCENARIO(writes_and_reads_a_file) // prints: read 42
{
    int value = 0;
    FILE *file = fopen("result.txt", "w+");
    fputs("42", file);
    rewind(file);
    EXPECT(fscanf(file, "%d", &value), 1);
    printf("read %d\n", value);
}

static void *work(void *)
{
    for (int i = 0; i < 50; i++) {
        DeviceArray<int> d(1);
        int *h = new int;
        fill<<<1, 1>>>(d, i);
        OK(cudaMemcpy(h, d, sizeof *h, cudaMemcpyDeviceToHost));
        EXPECT(*h, i);
        delete h;
    }
    return NULL;
}

SCENARIO(several_threads)
{
    pthread_t threads[4];
    for (pthread_t &thread : threads) pthread_create(&thread, NULL, work, NULL);
    for (pthread_t thread : threads) pthread_join(thread, NULL);
}

SCENARIO(evidence_after_many_calls)
{
    for (int i = 0; i < 10000; i++) nothing<<<1, i == 9990 ? 2000 : 1>>>(); // evidence: LAUNCH_THREADS amount=2000
    cudaGetLastError();
}
