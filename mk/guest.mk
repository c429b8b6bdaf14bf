# What is compiled and linked into submissions: build/share/guest. It runs outside the grader, so it takes none of
# CFLAGS, such as a sanitizer's. It has no debug information, which would only slow every link.

GUEST := $(BUILD)/share/guest
GUEST_FLAGS = -std=gnu11 -D_GNU_SOURCE -Igrader -O2 -fPIE -fno-omit-frame-pointer -fno-stack-protector \
	-U_FORTIFY_SOURCE $(WARNINGS) $(filter -Werror,$(CFLAGS) $(CPPFLAGS))
guest_objects = $(patsubst grader/guest/%.c,$(BUILD)/guest/%.o,$1)

SHARE += $(addprefix $(GUEST)/,include toolkit_version.h harness.o cudart.o lab_main.o variant_main.o)

$(BUILD)/guest/%.o: grader/guest/%.c
	@mkdir -p $(@D)
	@echo "  CC $<" >&2
	@$(CC) $(GUEST_FLAGS) -MMD -MP -c $< -o $@

# The compiler would turn calloc() into a call of itself.
$(BUILD)/guest/cudart/heap.o: GUEST_FLAGS += -fno-builtin

$(GUEST)/harness.o: $(call guest_objects,grader/guest/channel.c grader/guest/lifetime.c)
$(GUEST)/cudart.o: $(call guest_objects,$(sort $(wildcard grader/guest/cudart/*.c)))
$(GUEST)/lab_main.o: $(BUILD)/guest/lab_main.o
$(GUEST)/variant_main.o: $(BUILD)/guest/variant_main.o
$(addprefix $(GUEST)/,harness.o cudart.o lab_main.o variant_main.o):
	@mkdir -p $(@D) && $(CC) -r -nostdlib $^ -o $@

$(GUEST)/include $(GUEST)/toolkit_version.h:
	@mkdir -p $(@D) && ln -sfnr grader/guest/$(@F) $@
