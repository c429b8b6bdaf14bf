#pragma once

#include "report/terminal.h"

// Renders CommonMark as wrapped text. Code blocks are never wrapped, and raw HTML is left out.
void markdown_render(Terminal *terminal, const char *markdown);
