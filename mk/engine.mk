# Registers and device memory hold values of every type, so the engine is exempt from strict aliasing.
ENGINE_FLAGS := -fno-strict-aliasing
VECTOR_FLAGS := $(ENGINE_FLAGS) -O3 -fno-math-errno -fno-trapping-math

$(BUILD)/grader/engine/%.o: OBJECT_FLAGS = $(ENGINE_FLAGS)
$(BUILD)/grader/checks/%.o: OBJECT_FLAGS = $(ENGINE_FLAGS)
$(BUILD)/grader/engine/lanes.o: OBJECT_FLAGS = $(VECTOR_FLAGS)

ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),)
AVX2_FLAGS := $(VECTOR_FLAGS) -mavx2 -mfma -mbmi
$(BUILD)/grader/engine/lanes_avx2.o: OBJECT_FLAGS = $(AVX2_FLAGS)
$(BUILD)/grader/engine/lanes_avx512.o: OBJECT_FLAGS = $(AVX2_FLAGS) -mavx512f -mavx512dq -mavx512bw -mavx512vl \
	-mprefer-vector-width=512
endif
$(BUILD)/tests/unit/lanes_test.o: override CFLAGS += $(ENGINE_FLAGS)
