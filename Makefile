# Builds build/cugrade and its data folder, build/share. Each job beyond that has a file in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
VERSION := 0.1.0

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

LIBRARIES := glib-2.0 yaml-0.1 jansson libseccomp libdw libarchive libcmark
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBRARY_LIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lcsv -lm -pthread

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla
# Ubuntu 22.04 has GLib 2.72. Fused multiply-adds would make the engine's results depend on the processor.
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCUGRADE_VERSION='"$(VERSION)"' -Igrader -I$(BUILD)/generated \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72 \
	-ffp-contract=off $(LIBRARY_CFLAGS) $(WARNINGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(OBJECT_FLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) -o $@ $(LIBRARY_LIBS)

# guest/ is compiled into submissions, not into the grader.
SOURCES := $(filter-out grader/guest/% grader/cli/main.c,$(sort $(wildcard grader/*/*.c grader/*/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
COMMANDS := $(sort $(patsubst grader/cli/%.c,%,$(wildcard grader/cli/*_command.c)))

# What the program reads at run time. Files in mk/ add to it.
SHARE := $(addprefix $(BUILD)/share/,$(wildcard labs lessons reference student_template))

include $(sort $(wildcard mk/*.mk))

.PHONY: all clean force
all: $(BUILD)/cugrade $(SHARE)

$(BUILD)/cugrade: $(BUILD)/grader/cli/main.o $(BUILD)/libcugrade.a
	@$(LINK)

$(BUILD)/libcugrade.a: $(OBJECTS) $(BUILD)/generated/objects.list
	@rm -f $@ && $(AR) rcs $@ $(OBJECTS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<" >&2
	@$(COMPILE)

# These two are rewritten only when a file comes or goes.
write_if_changed = mkdir -p $(@D) && printf $1 | cmp -s - $@ || printf $1 >$@
$(BUILD)/generated/objects.list: force
	@$(call write_if_changed,'%s\n' $(OBJECTS))
$(BUILD)/generated/commands.def: force
	@$(call write_if_changed,'COMMAND(%s)\n' $(COMMANDS))
$(BUILD)/grader/cli/main.o: $(BUILD)/generated/commands.def

$(addprefix $(BUILD)/share/,labs lessons reference student_template):
	@mkdir -p $(@D) && ln -sfnr $(@F) $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
