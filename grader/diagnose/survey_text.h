// A survey's atoms, coordinates and guards in the student's own words, and where the source has them.
#pragma once

#include "diagnose/survey.h"

// "`a`", as the kernel calls the array at this site.
const char *say_array(const Survey *survey, const AccessSite *site);
// "`threadIdx.x`", or "`tx` (`threadIdx.x`)"
const char *say_atom(const Survey *survey, const Atom *atom);
// "`k` (5)", or the number alone if the factor has no name.
const char *say_factor(const Survey *survey, const Atom *atom);
// The variable that holds a coordinate, or else its terms; in backticks.
const char *say_coordinate(const Survey *survey, const Coordinate *coordinate);
// "row", "column", or "element" for an index that is not split.
const char *side_name(const AccessSite *site, int side);
// Says what an index comes to in terms of the built-ins.
void note_formula(const Survey *survey, Finding *finding, const AccessSite *site);

Excerpt excerpt_site(const Survey *survey, const AccessSite *site);
// Where an atom is first used in arithmetic.
Excerpt excerpt_atom(const Survey *survey, const Atom *atom);
// The same for one of a coordinate's.
Excerpt excerpt_part(const Survey *survey, const Coordinate *coordinate, const Atom *atom);
// Where it gets a name of its own, as in `tx = threadIdx.x`.
Excerpt excerpt_alias(const Survey *survey, const Atom *atom);
// Where the row and the column are put together.
Excerpt excerpt_index(const Survey *survey, const AccessSite *site);
// The factor between rows, inside the access itself if it is written there.
Excerpt excerpt_stride(const Survey *survey, const AccessSite *site);
// The value given to a coordinate's variable; for a counter, its first. Without a variable it has no place.
Excerpt excerpt_variable(const Survey *survey, const Coordinate *coordinate);
// The same, or else the access.
Excerpt excerpt_coordinate(const Survey *survey, const AccessSite *site, const Coordinate *coordinate);
Excerpt excerpt_guard(const Survey *survey, const Guard *guard);
// `place`, unless it is in a helper that serves other arrays well: then the call that led to this site.
Excerpt excerpt_or_caller(const Survey *survey, const AccessSite *site, Excerpt place);
