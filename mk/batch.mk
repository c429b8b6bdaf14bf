# make batch LAB=3 DIR=submissions.zip [OUT=graded] [GRADEBOOK=sheet.csv] [GPU=1] [SLURM=1]

$(BUILD)/grader/batch/class_page.o: grader/batch/class_page.css
$(BUILD)/grader/batch/export/export.o: $(addprefix grader/batch/export/,handout.md setup.sh run_autograder.sh)

# What `cugrade export` gives to students and to Gradescope. It has no lab, no solution and no test.
EXPORTED := $(shell find $(wildcard Makefile Dockerfile .devcontainer .dockerignore .gitignore LICENSE mk scripts \
	packaging grader lessons docs) -type f)
SHARE += $(BUILD)/share/source.tar.gz
$(BUILD)/share/source.tar.gz: $(EXPORTED) $(BUILD)/generated/objects.list
	@mkdir -p $(@D) && tar --owner=0 --group=0 -czf $@ $(sort $(EXPORTED))

# `given` and `switched_on` are in grade.mk, which make reads later, so these are expanded late.
.PHONY: batch
batch: export BATCH_LAB = $(call given,LAB)
batch: export BATCH_DIR = $(call given,DIR)
batch: export BATCH_OUT = $(or $(call given,OUT),graded)
batch: export BATCH_GRADEBOOK = $(call given,GRADEBOOK)
batch: setup
	@test -n "$$BATCH_LAB" && test -n "$$BATCH_DIR" || \
		{ echo "Say which lab and which class, as in: make batch LAB=3 DIR=submissions.zip" >&2; exit 2; }
	@$(BUILD)/cugrade batch $(if $(call switched_on,GPU),--gpu) $(if $(call switched_on,SLURM),--slurm) \
		--out "$$BATCH_OUT" $${BATCH_GRADEBOOK:+--gradebook "$$BATCH_GRADEBOOK"} -- "$$BATCH_LAB" "$$BATCH_DIR"

test-fairness test-fairness_compile: $(BUILD)/cugrade

# Each takes a minute or more, and needs root, so `make test` leaves them out.
.PHONY: test-slurm test-gradescope
test-slurm: setup $(BUILD)/tests/batch/make_class
	@bash tests/batch/slurm.sh $(BUILD)
test-gradescope: setup
	@bash tests/batch/gradescope.sh $(BUILD)

# Writes a mixed class and the rows that it should get; see tests/support/classroom.h.
$(BUILD)/tests/batch/make_class: $(BUILD)/tests/batch/make_class.o $(BUILD)/tests/libsupport.a $(BUILD)/libcugrade.a
	@$(LINK)
