# Files that EMBED_TEXT puts into the program, which the compiler's own dependency lists miss.

$(BUILD)/grader/report/page.o: grader/report/page.css
$(BUILD)/grader/report/html.o: grader/report/html.css grader/report/html_picture.js
$(BUILD)/grader/learn/workspace.o: grader/learn/workspace.mk
