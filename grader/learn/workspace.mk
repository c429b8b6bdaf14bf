# make learn                  follow the labs, regrading on every save
# make grade LAB=3            grade student_template's file for lab 3
#      [FILE=other.cu] [FIX=1] [HTML=report.html] [GPU=1]

# The cugrade that made this folder or, if that has gone, the one on PATH.
CUGRADE ?= $(shell p=@PROGRAM@; test -x "$$p" && echo "$$p" || echo cugrade)
export CUGRADE LAB FILE HTML

.PHONY: help learn grade
help:
	@sed -n 's/^# \(make \|  \)/\1/p' Makefile

learn:
	@"$$CUGRADE" learn $${LAB:+"$$LAB"}

grade:
	@test -n "$$LAB" || { echo "Say which lab, as in: make grade LAB=1" >&2; exit 2; }
	@"$$CUGRADE" grade "$$LAB" $${FILE:+"$$FILE"} $${HTML:+--html "$$HTML"} \
		$(if $(filter-out 0,$(FIX)),--show-fix) $(if $(filter-out 0,$(GPU)),--gpu)
