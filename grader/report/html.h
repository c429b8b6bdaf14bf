// The parts of the HTML report.
#pragma once

#include "report/page.h"
#include "report/report.h"

void html_findings(GString *page, const Result *result, const ReportOptions *options);
// Every file in full, with the findings on their lines.
void html_sources(GString *page, const Result *result);
void html_picture(GString *page, const Picture *picture);
