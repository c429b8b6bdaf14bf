# Each tests/unit/NAME_test.c is one Check program. `make test` runs them all, and `make test-NAME` one.

TEST_NAMES := $(sort $(patsubst tests/unit/%_test.c,%,$(wildcard tests/unit/*_test.c)))
TEST_PROGRAMS := $(TEST_NAMES:%=$(BUILD)/tests/unit/%_test)
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TESTED_BUILD ?= $(BUILD)
TEST_FLAGS = -Itests -DSOURCE_ROOT='"$(CURDIR)"' -DBUILD_ROOT='"$(abspath $(TESTED_BUILD))"'

$(BUILD)/tests/%.o: OBJECT_FLAGS = $(TEST_FLAGS)

$(BUILD)/tests/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/tests/libsupport.a $(BUILD)/libcugrade.a
	@$(LINK) $(shell pkg-config --libs check)

.PHONY: $(TEST_NAMES:%=test-%)
.SECONDEXPANSION:
$(TEST_NAMES:%=test-%): test-%: $(BUILD)/tests/unit/%_test $$(SHARE)
	@$<

.PHONY: test test-programs
test-programs: all $(TEST_PROGRAMS)

test:
	@$(MAKE) $(IN_PARALLEL) test-programs
	@sh scripts/run-tests $(TEST_PROGRAMS)

# A suite that runs the command needs it built.
ifneq ($(filter test-%,$(MAKECMDGOALS)),)
$(patsubst tests/unit/%_test.c,test-%,$(shell grep -rlsE 'CUGRADE\b|/cugrade"' tests/unit)): $(BUILD)/cugrade
endif

# Without CFLAGS, because a sanitizer cannot run in the sandbox.
$(BUILD)/tests/unit/sandbox_test: | $(BUILD)/tests/sandbox/subject
$(BUILD)/tests/sandbox/subject: tests/sandbox/subject.c grader/sandbox/sandbox.h
	@mkdir -p $(@D) && $(CC) $(SOURCE_FLAGS) $< -o $@ -pthread
