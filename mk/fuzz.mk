# `make fuzz [FUZZ_SECONDS=600]` runs each libFuzzer target in turn, and `make fuzz-NAME` runs one.
# An input that shows a fault is saved in tests/fuzz/corpus/NAME, where `make test` replays it. Commit it with the fix.

FUZZ_SECONDS ?= 600
FUZZ_BUILD ?= build-fuzz
FUZZ_NAMES := $(sort $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c)))
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
$(foreach goal,fuzz $(FUZZ_NAMES:%=fuzz-%),$(eval NEEDS_$(goal) := test sanitize))

$(BUILD)/tests/unit/fuzz_test: $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/%.o)

# Beside share/, like cugrade itself.
$(FUZZ_NAMES:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/%.o $(BUILD)/libcugrade.a
	@$(LINK) -fsanitize=fuzzer -Wl,--defsym=LLVMFuzzerTestOneInput=fuzz_$*

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

.SECONDEXPANSION:
fuzzers: $(FUZZ_NAMES:%=$(BUILD)/%-fuzzer) $$(filter $(BUILD)/share/guest/%,$$(SHARE))

$(FUZZ_BUILD)/fuzzers: force
	@$(MAKE) $(IN_PARALLEL) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' fuzzers

# What it explores stays in the build folder, for the next run. GLib's own allocator would hide faults from ASan.
$(FUZZ_NAMES:%=fuzz-%): fuzz-%: $(FUZZ_BUILD)/fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	G_SLICE=always-malloc $(FUZZ_BUILD)/$*-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -rss_limit_mb=4096 \
		-verbosity=0 -print_final_stats=1 -artifact_prefix=tests/fuzz/corpus/$*/ \
		$(FUZZ_BUILD)/corpus/$* tests/fuzz/corpus/$*
