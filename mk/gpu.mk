# What is linked into submissions that are built for a real GPU. The rule for its objects is in guest.mk.

GPU_GUEST := $(addprefix $(BUILD)/share/guest/,gpu_main.o gpu_start.o)
SHARE += $(GPU_GUEST)

$(BUILD)/share/guest/gpu_main.o: $(addprefix $(BUILD)/guest/gpu/,main.o timer.o blas.o)
$(BUILD)/share/guest/gpu_start.o: $(BUILD)/guest/gpu/start.o
$(GPU_GUEST):
	@mkdir -p $(@D) && $(CC) -r -nostdlib $^ -o $@

$(BUILD)/tests/unit/gpu_test: | $(BUILD)/tests/gpu/subject
$(BUILD)/tests/gpu/subject: tests/gpu/subject.c $(addprefix $(BUILD)/guest/gpu/,main.o timer.o start.o)
	@mkdir -p $(@D) && $(CC) $(GUEST_FLAGS) -Itests $^ -o $@
