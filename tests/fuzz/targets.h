// Each takes any bytes, aborts if the code under test breaks a promise, and returns 0, as libFuzzer requires.
// `make fuzz` searches for such bytes. `make test` replays those that are kept in corpus/.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int FuzzTarget(const uint8_t *bytes, size_t size);

FuzzTarget fuzz_ptx, fuzz_messages, fuzz_lab, fuzz_names;
