# Files that EMBED_TEXT puts into the program, which the compiler's own dependency lists miss.

$(BUILD)/grader/report/page.o: grader/report/page.css
$(BUILD)/grader/report/html.o: grader/report/html.css grader/report/html_picture.js
$(BUILD)/grader/learn/workspace.o: grader/learn/workspace.mk

.PHONY: learn walkthroughs
learn: export LEARN_LAB = $(call given,LAB)
learn: setup
	@$(BUILD)/cugrade learn -- $${LEARN_LAB:+"$$LEARN_LAB"}

# Rewrites the output that the walkthroughs show. Each example's own mark is still checked.
walkthroughs: all
	@REWRITE_SHOWN_OUTPUT=1 $(MAKE) test-walkthroughs
