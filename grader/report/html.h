// The parts of the HTML report.
#pragma once

#include "base/result.h"
#include "report/page.h"

void html_findings(GString *page, const Result *result, bool show_fix);
// Every file in full, with the findings on their lines.
void html_sources(GString *page, const Result *result);
void html_picture(GString *page, const Picture *picture);
