// What the searches for a cause share.
#include "diagnose/causes.h"

bool object_has_collision(const Run *run, int object)
{
    FOR_EACH_EVIDENCE (evidence, run)
        if ((evidence->kind == EVIDENCE_RACE || evidence->kind == EVIDENCE_SAME_VALUE_RACE) &&
            evidence->object.id == object && evidence->site.access != ACCESS_READ &&
            evidence->other.access != ACCESS_READ)
            return true;
    return false;
}

static bool has_evidence_on(const Run *run, EvidenceKind kind, int object)
{
    FOR_EACH_EVIDENCE (evidence, run)
        if (evidence->kind == kind && evidence->object.id == object) return true;
    return false;
}

bool object_has_race(const Run *run, int object)
{
    return has_evidence_on(run, EVIDENCE_RACE, object);
}

bool object_has_gaps(const Run *run, int object)
{
    return has_evidence_on(run, EVIDENCE_UNWRITTEN_COPY, object);
}

bool object_has_unread_bytes(const Run *run, int object)
{
    return has_evidence_on(run, EVIDENCE_UNREAD_UPLOAD, object);
}

bool site_is_suspect(const Survey *survey, const AccessSite *site)
{
    const Run *run = survey->subject->run;
    if (subject_failed(survey->subject) || site->refused.node) return true;
    if (object_has_gaps(run, site->object->id) && !object_has_collision(run, site->object->id)) return true;
    FOR_EACH_EVIDENCE (evidence, run)
        if (evidence_is_fault(evidence) &&
            (evidence->object.id == site->object->id || evidence->origin.object.id == site->object->id))
            return true;
    return false;
}

static bool share_a_name(const Coordinate *a, const Coordinate *b)
{
    for (const Part *left = a->parts; left < a->parts + a->count; left++)
        for (const Part *right = b->parts; right < b->parts + b->count; right++)
            if (left->atom.name && left->atom.kind != ATOM_COUNTER && g_strcmp0(left->atom.name, right->atom.name) == 0)
                return true;
    return false;
}

static bool is_cut_from(const Survey *survey, const Coordinate *coordinate, const Coordinate *whole)
{
    const Part *part = coordinate_part(coordinate, ATOM_QUOTIENT);
    if (!part) part = coordinate_part(coordinate, ATOM_REMAINDER);
    if (!part) return false;
    Coordinate dividend;
    coordinate_of_dividend(survey, &part->atom, &dividend);
    return dividend.signature == whole->signature;
}

void excuse_users(const Survey *survey, const Coordinate *flawed)
{
    FOR_EACH_SITE (site, survey)
        for (const Coordinate *at = site->index.at; at <= site->index.at + COLUMN; at++)
            site->is_explained |= (flawed->signature && at->signature == flawed->signature) ||
                                  share_a_name(flawed, at) || is_cut_from(survey, at, flawed);
}

void complete_index_finding(const Survey *survey, Finding *finding, AccessSite *site, const Coordinate *flawed)
{
    if (!location_same_line(finding->at, site->at))
        add_label(finding, excerpt_site(survey, site), "%s is %s with it here", say_array(survey, site),
                  site->writes ? "written" : "read");
    note_formula(survey, finding, site);
    site->is_explained = true;
    if (flawed) excuse_users(survey, flawed);
}
