# make grade LAB=3 [FILE=x.cu] [GPU=1] [FIX=1] [HTML=report.html]

# The values reach the shell through its environment, so a path with spaces or quotes stays one word. Only those on
# make's command line count, since FILE and GPU are common names in an environment.
given = $(if $(filter command line,$(origin $1)),$(value $1))
switched_on = $(filter-out 0 no false,$(call given,$1))

.PHONY: grade
grade: export GRADE_LAB := $(call given,LAB)
grade: export GRADE_FILE := $(call given,FILE)
grade: export GRADE_HTML := $(call given,HTML)
grade: setup
	@test -n "$$GRADE_LAB" || { echo "Say which lab to grade, as in: make grade LAB=1" >&2; exit 2; }
	@$(BUILD)/cugrade grade $(if $(call switched_on,GPU),--gpu) $(if $(call switched_on,FIX),--show-fix) \
		$${GRADE_HTML:+--html "$$GRADE_HTML"} -- "$$GRADE_LAB" $${GRADE_FILE:+"$$GRADE_FILE"}

# The stock references are compiled now, so that grading needs no C compiler. Where that cannot be done (a cross
# build, or no static C library), each is compiled on its first use instead.
all: $(BUILD)/prebuilt.log
$(BUILD)/prebuilt.log: $(wildcard labs/*/lab.yaml reference/*.c) grader/lab/reference.c | $(BUILD)/cugrade $(SHARE)
	@rm -rf $(BUILD)/share/prebuilt
	@$(BUILD)/cugrade lab prebuild >$@ 2>&1 || true
