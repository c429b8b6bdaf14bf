# make mutants [LAB=345] [KIND=guard] [STYLE=model] [SAMPLE=40] [EACH=0] [SEED=2] [FIXES=0]
# Measures the diagnosis on single-mistake variants of the correct solutions; `build/mutants --help` says more.

$(BUILD)/mutants: $(BUILD)/tests/mutants/mutants.o $(BUILD)/libcugrade.a
	@$(LINK)

mutants_option = $(if $(call given,$1),--$2 '$(call given,$1)')

.PHONY: mutants
mutants: setup
	@$(MAKE) -s $(BUILD)/mutants
	@$(BUILD)/mutants $(call mutants_option,LAB,lab) $(call mutants_option,KIND,kind) \
		$(call mutants_option,STYLE,style) $(call mutants_option,SAMPLE,sample) $(call mutants_option,EACH,each) \
		$(call mutants_option,SEED,seed) $(if $(filter 0,$(call given,FIXES)),--no-fixes)
