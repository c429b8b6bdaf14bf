# `make lint` checks the formatting, the shell and Python scripts and, with clang-tidy, all C. `make format` reformats.

# Test inputs and students' files are as their writers typed them.
LINT_FOLDERS = $(wildcard grader tests bench tools reference packaging)
NOT_INPUTS := -not -path 'tests/cases/*' -not -path 'tests/breadth/*'
LINT_SOURCES = $(sort $(shell find $(LINT_FOLDERS) -name '*.c' $(NOT_INPUTS)))
LINT_HEADERS = $(sort $(shell find $(LINT_FOLDERS) -name '*.h' $(NOT_INPUTS)))
LINT_SCRIPTS = $(shell grep -rlsIP '^\x23!.*\b(ba)?sh$$' .ci scripts $(LINT_FOLDERS))

.PHONY: lint lint-format lint-shell lint-python format
lint: lint-format lint-shell lint-python $(addprefix $(BUILD)/generated/,commands.def code_pages.def)
	@$(MAKE) $(IN_PARALLEL) --keep-going --output-sync $(LINT_SOURCES:%=tidy/%)

lint-format:
	@clang-format --dry-run --Werror $(LINT_SOURCES) $(LINT_HEADERS)

lint-shell:
	@shellcheck $(LINT_SCRIPTS)

# Debian 12 has no ruff, so both tools come from PyPI.
PYTHON_TOOLS := $(BUILD)/python-tools
$(PYTHON_TOOLS)/bin/ruff: scripts/lint-requirements.txt
	@python3 -m venv $(PYTHON_TOOLS) && $(PYTHON_TOOLS)/bin/pip install --quiet --disable-pip-version-check -r $< && touch $@

lint-python: $(PYTHON_TOOLS)/bin/ruff
	@$< check --quiet --no-cache --line-length 120 --extend-select E501 bench
	@$(PYTHON_TOOLS)/bin/mypy --strict --no-error-summary --cache-dir $(PYTHON_TOOLS)/cache bench

# `make tidy/FILE.c` checks one file. Its count of the warnings that it hid, in system headers, is dropped.
tidy/%.c: force
	@report=$$(clang-tidy --quiet $*.c -- $(SOURCE_FLAGS) $(TEST_FLAGS) $(CLANG_EXEMPTIONS) $(TIDY_FLAGS) 2>&1) || \
		{ echo "$$report" | grep -v ' generated\.$$'; false; }

# A reference's prototype is generated from its lab's signature.
tidy/reference/%: TIDY_FLAGS := -Wno-missing-prototypes

format:
	@clang-format -i $(LINT_SOURCES) $(LINT_HEADERS)

# gcc checks for unused variables: older clang counts a g_autoptr that only holds a lock as one.
# And under a sanitizer, clang cannot vectorise the loops that ask for it.
CLANG_EXEMPTIONS := -Wno-unused-variable -Wno-pass-failed
WARNINGS += $(if $(findstring clang,$(CC)),$(CLANG_EXEMPTIONS))
