// Every place where a traced kernel touches memory, with its index read as a row and a column, the comparisons that
// guard it, and the shape of what it indexes.
#pragma once

#include "diagnose/excerpt.h"
#include "diagnose/formula.h"
#include "diagnose/layout.h"

// One varying term of a coordinate: `atom` times `step`.
typedef struct {
    Atom atom;
    int64_t step;
    Atom scale; // the factor that makes the step, or ATOM_NONE
} Part;

typedef struct {
    Part parts[FORMULA_MAX_TERMS]; // by rising step
    int count;
    int64_t offset, value;
    uint64_t signature;
    TraceId variable; // the assignment that names it, or 0
    unsigned depends;
    bool is_regular; // it has only positive steps, and nothing opaque
} Coordinate;

// A comparison, as `subject` (without its offset) < `limit`.
typedef struct {
    Coordinate subject;
    int64_t limit;
    bool holds, is_loop;
    Atom bound; // what the subject is compared with, if that is one thing
    TraceId comparison;
} Guard;

enum { ROW, COLUMN };

typedef struct {
    TraceId node;
    Coordinate at[2]; // in elements; an index that is not split is all in the column
    bool is_split;
    Atom stride;
    int64_t row_step;
    Atom base;     // the pointer parameter, if it is one
    int64_t start; // where that points, in bytes from the start of the object
    GArray *guards;
} Index;

typedef struct {
    const LaunchRecord *launch;
    const ObjectInfo *object;
    Location at;
    bool writes, is_atomic;
    int64_t element_size;
    Index index;
    Index refused; // of an access that was out of bounds; its node is 0 if none was

    TraceId last;     // its latest access
    bool is_changing; // a helper that is called with other formulas at other times

    bool has_layout; // in a lab
    Layout layout;
    bool has_shape;           // from the layout, the declaration, or else the object's size and the guards
    int64_t extent[2], pitch; // in elements
    bool is_explained;
} AccessSite;

typedef struct {
    const Subject *subject;
    const Trace *trace;
    FormulaReader *reader;
    GPtrArray *sites; // AccessSite *, stores first
} Survey;

Survey *survey_new(const Subject *subject, const Trace *trace);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

#define FOR_EACH_SITE(site, survey)                                                                   \
    for (AccessSite **site##_slot = (AccessSite **)(survey)->sites->pdata, *site;                     \
         site##_slot && site##_slot < (AccessSite **)(survey)->sites->pdata + (survey)->sites->len && \
         (site = *site##_slot);                                                                       \
         site##_slot++)

AccessSite *survey_site_of(const Survey *survey, TraceId access);
// Whether a kernel reaches the site's object, in the site's direction, by no other formula.
bool survey_is_only_formula(const Survey *survey, const AccessSite *site);

// The latest outcome of each comparison that a thread has branched on, newest first.
GArray *survey_guards(const Survey *survey, TraceId last_branch);

// The dividend of a quotient or a remainder.
void coordinate_of_dividend(const Survey *survey, const Atom *atom, Coordinate *dividend);
const Part *coordinate_part(const Coordinate *coordinate, AtomKind kind);
// The tightest guard that holds on a coordinate, with the bound that it sets; or NULL.
const Guard *index_guard(const Survey *survey, const Index *index, const Coordinate *coordinate, int64_t *bound);
// The condition of a counter's loop, or NULL.
const Guard *index_loop_of(const Index *index, const Part *counter);
// How often the first thread goes round.
int64_t loop_rounds(const Guard *loop);
// How many values a part takes, and one more than the most that a coordinate can be. Each is 0 if it is not known.
int64_t part_extent(const Survey *survey, const AccessSite *site, const Part *part);
int64_t coordinate_reach(const Survey *survey, const AccessSite *site, const Coordinate *coordinate);
// The bound that a guard sets on one side of a site's index, or else its reach.
int64_t coordinate_bound(const Survey *survey, const AccessSite *site, int side);
// Whether some other access is right to use this coordinate with this bound.
bool survey_vouches_for(const Survey *survey, const AccessSite *site, const Coordinate *coordinate, int64_t bound);
