// The model of beginners' mistakes: each proposer offers the edits that would undo its kind, wherever suspicion falls.
#pragma once

#include "repair/edit.h"
#include "repair/names.h"

// For an edit whose mistake has no finding of its own.
#define FINDING_ANY FINDING_ID_COUNT

typedef struct {
    Listing *listing;
    const Code *code;
    const GPtrArray *findings; // the errors to cure
    GArray *edits;             // Edit, the likeliest first
    GStringChunk *texts;
    GString *packed; // the file without spaces
    bool is_flat;    // it has no second direction anywhere
} Proposals;

// Proposes edits to one file. `findings` must last until the search is over.
Proposals *proposals_new(const Submission *submission, int file, const GPtrArray *findings);
void proposals_free(Proposals *proposals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposals, proposals_free)

// The proposers, in their files. Their numbers are priors: rough odds that only decide what is tried first.
void propose_formulas(Proposals *proposals);
void propose_guards(Proposals *proposals);
void propose_synchronisation(Proposals *proposals);
void propose_host_changes(Proposals *proposals);
void propose_launches(Proposals *proposals);
void propose_transfers(Proposals *proposals);
void propose_evident(Proposals *proposals);
// The edits for a finding that needs no search: an unchecked error, a leak or a missing return. Style 0 follows the
// student's habits, and style 1 relies on none.
void propose_for_finding(Proposals *proposals, const Finding *finding, int style);

// What follows is for the proposers. Texts last as long as the proposals.
const char *proposal_text(Proposals *proposals, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *proposal_quote(Proposals *proposals, Span span);
// The blanks that begin a token's line.
const char *proposal_indent(Proposals *proposals, int token);
// In parentheses, if it has an operator that binds more loosely than `*`.
const char *proposal_factor(Proposals *proposals, Span span);
// Whether the file has this text somewhere, spacing apart. People repeat their own expressions.
bool proposal_is_written(const Proposals *proposals, const char *text);
bool proposal_has_error(const Proposals *proposals, FindingId id);
bool proposal_is_suspect(const Proposals *proposals, int token);

// Begins an edit about `about`, with the finding that a mistake there calls for. `prior` is how common it is, up to 1.
Edit edit_new(Proposals *proposals, const Slip *slip, Span about, float prior);
void edit_rewrite(const Proposals *proposals, Edit *edit, Span span, const char *text);
void edit_insert_before(const Proposals *proposals, Edit *edit, int token, const char *text);
void edit_insert_after(const Proposals *proposals, Edit *edit, int token, const char *text);
// A whole statement, on a line of its own, before the statement or the `}` at a token.
void edit_insert_statement(Proposals *proposals, Edit *edit, int token, const char *text);
void proposal_add(Proposals *proposals, const Edit *edit);
// An edit of one replacement.
void proposal_replace(Proposals *proposals, const Slip *slip, Span span, const char *text, float prior);

// A statement begins at this token, directly inside braces; or it is the closing one.
bool proposal_is_boundary(const Proposals *proposals, int token);
// The operand that begins at a token, or that ends just before one, with its casts' parentheses and subscripts.
Span operand_from(const Code *code, int first);
Span operand_before(const Code *code, int end);
// The operands joined by `*`, `/` and `%` around one.
Span product_around(const Code *code, Span operand);
// The integers of a role that can be written at a token, as texts: variables, and the members of structs.
GPtrArray *proposal_integers(Proposals *proposals, int token, NameRole role);

static inline Span token_span(int token)
{
    return (Span){token, token + 1};
}
