# Before any goal, make installs the packages that it lacks. A goal that runs cugrade depends on `setup`.

# Beyond `build`, goal NAME needs the purposes in NEEDS_NAME, from the table in scripts/setup.
NEEDS_lint := test lint
NEEDS_test-slurm := slurm
GOALS := $(or $(MAKECMDGOALS),all)
PURPOSES = $(sort $(if $(filter test test-%,$(GOALS)),test) $(foreach goal,$(GOALS),$(NEEDS_$(goal))))
IS_DRY_RUN := $(findstring n,$(filter-out --%,$(firstword -$(MAKEFLAGS))))
# Empty when a job count was given.
IN_PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))

# Remaking an included file restarts make, which then reads the new libraries' flags.
ifeq ($(MAKE_RESTARTS)$(IS_DRY_RUN)$(filter clean uninstall,$(GOALS)),)
ifneq ($(shell sh scripts/setup --missing $(PURPOSES)),)
$(shell mkdir -p $(BUILD) && touch -t 200001010000 $(BUILD)/installed.mk)
include $(BUILD)/installed.mk
$(BUILD)/installed.mk: force
	@sh scripts/setup $(PURPOSES) && touch $@
endif
endif

# Trying make's built-in rules on every file would be most of what `make grade` adds to a grade.
MAKEFLAGS += -r
.SUFFIXES:

.PHONY: setup
ifneq ($(wildcard $(BUILD)/cugrade),)
setup: all
else
setup:
	@echo "Building cugrade. This happens only once." >&2
	@mkdir -p $(BUILD)
	@$(MAKE) $(IN_PARALLEL) all >$(BUILD)/build.log 2>&1 || { grep -v '^  [A-Z]* ' $(BUILD)/build.log >&2; false; }
endif
