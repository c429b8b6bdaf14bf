# make batch LAB=3 DIR=submissions.zip [OUT=graded] [GRADEBOOK=sheet.csv] [GPU=1] [SLURM=1]

$(BUILD)/grader/batch/class_page.o: grader/batch/class_page.css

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
