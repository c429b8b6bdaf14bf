# `make conformance` compares the simulator with this machine's GPU. With RECORD=1 it also rewrites the GPU's recorded
# answers, to which `make test` holds the simulator everywhere.

CONFORMANCE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/main.c,$(wildcard tests/conformance/*.c)))

$(BUILD)/conformance: $(BUILD)/tests/conformance/main.o $(CONFORMANCE_OBJECTS) $(BUILD)/libcugrade.a
	@$(LINK)

$(BUILD)/tests/unit/conformance_test: $(CONFORMANCE_OBJECTS)

.PHONY: conformance
.SECONDEXPANSION:
conformance: $(BUILD)/conformance $$(SHARE)
	@$< $(if $(RECORD),tests/conformance/answers)
