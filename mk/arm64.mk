# `make test-arm64`, on x86-64 Debian: builds cugrade for arm64, and runs the engine's suites under qemu-user.
# They use this machine's compilers and share/, and no sandbox, since qemu-user has neither seccomp nor Landlock.

ARM64 ?= build-arm64
ARM64_ROOT = $(abspath $(ARM64))/sysroot
ARM64_TESTS = $(patsubst %,$(ARM64)/build/tests/unit/%_test,$(filter engine% checks race% lanes ptx conformance,$(TEST_NAMES)))
NEEDS_test-arm64 := arm64

$(ARM64)/sysroot/usr/include/check.h: scripts/arm64-sysroot
	@sh $< $(ARM64_ROOT) && touch $@

.PHONY: test-arm64
test-arm64: setup $(ARM64)/sysroot/usr/include/check.h
	@PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		$(MAKE) $(IN_PARALLEL) BUILD=$(ARM64)/build TESTED_BUILD=$(BUILD) CC='aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT)' \
		AR=aarch64-linux-gnu-ar all $(ARM64_TESTS)
	@CUGRADE_SANDBOX=none CUGRADE_NVCC=/nonexistent EMULATOR='qemu-aarch64-static -L $(ARM64_ROOT)' \
		sh scripts/run-tests $(ARM64_TESTS)
