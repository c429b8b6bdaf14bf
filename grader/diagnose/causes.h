// The mistakes in a kernel that lie behind an overrun, a collision or a wrong output. Each function adds a finding
// only for what the survey establishes, and marks the sites that it accounts for.
#pragma once

#include "diagnose/survey_text.h"

// coordinate_causes.c: a row or a column that is put together wrongly.
void explain_coordinates(const Survey *survey);

// stride_causes.c: a row and a column that are joined wrongly.
void explain_strides(const Survey *survey);

// extent_causes.c: guards, loops and grids that do not end where the array does.
void explain_extents(const Survey *survey);
void explain_idle_kernel(const Survey *survey);
// A loop that does not go round the right number of times. `effect` ends the sentence.
Finding *blame_loop(const Survey *survey, FindingId id, const Guard *guard, const char *effect);

// provenance.c: in a lab, the inputs that a wrong element used beside those that it needs.
// With a `known_cause`, that only gains a note.
void explain_provenance(const Survey *survey, Finding *known_cause);
// The store behind the wrong element that is best to follow, or 0.
TraceId find_wrong_store(const Subject *subject, const Trace *trace);

// Whether two threads wrote one place in an object, and whether some of it was copied back without being written.
bool object_has_collision(const Run *run, int object);
bool object_has_gaps(const Run *run, int object);
bool object_has_race(const Run *run, int object);
bool object_has_unread_bytes(const Run *run, int object);
// Whether anything went wrong that a site could be the cause of.
bool site_is_suspect(const Survey *survey, const AccessSite *site);
// Other accesses that use a flawed coordinate, or a name in it, have no mistake of their own.
void excuse_users(const Survey *survey, const Coordinate *flawed);
// Adds the access and its formula to a finding, and marks the site as explained. `flawed` may be NULL.
void complete_index_finding(const Survey *survey, Finding *finding, AccessSite *site, const Coordinate *flawed);
