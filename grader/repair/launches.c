// Mistakes in a launch's shape: its grid, its block and its dynamic shared memory.
#include "repair/host.h"

#include <math.h>

// Every side that is too long becomes 16 or 32, or a single one 256.
static void propose_smaller_block(Proposals *proposals, Span sides)
{
    const Code *code = proposals->code;
    static const char *const lengths[] = {"16", "32", "256"};
    for (size_t length = 0; length < G_N_ELEMENTS(lengths); length++) {
        Edit edit = host_edit(proposals, &SLIP_BLOCK_TOO_LARGE, FINDING_LAUNCH_INVALID, sides, 1);
        for (int i = sides.first; i < sides.end; i++)
            if (code_token(code, i)->kind == TOKEN_NUMBER &&
                g_ascii_strtod(code_token(code, i)->text, NULL) > g_ascii_strtod(lengths[length], NULL))
                edit_rewrite(proposals, &edit, token_span(i), lengths[length]);
        if (edit.change_count) proposal_add(proposals, &edit);
    }
}

// Dynamic shared memory that the launch never asks for: an element for each thread, or a tile or two.
static void propose_shared_size(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Span block = syntax_argument(code, open, LAUNCH_PART_BLOCK);
    const Name *shape = listing_name_at(proposals->listing, block.first);
    FOR_EACH_NAME(array, proposals->listing)
    {
        if (syntax_argument_count(code, open) != 2 ||
            !token_is(code, syntax_statement(code, array->token).first, "extern"))
            continue;
        const char *threads = shape && shape->kind == NAME_DIM3
                                  ? proposal_text(proposals, "%s.x * %s.y", shape->text, shape->text)
                                  : proposal_factor(proposals, block);
        for (int copies = 1; copies <= 2 && !token_is(code, block.first, "dim3"); copies++) {
            Edit edit = host_edit(proposals, &SLIP_SHORT_SIZE, FINDING_OUT_OF_BOUNDS, block, 4.0f / copies);
            edit_insert_after(
                proposals, &edit, block.end - 1,
                proposal_text(proposals, ", %s%s * sizeof(%s)", copies == 2 ? "2 * " : "", threads, array->type));
            proposal_add(proposals, &edit);
        }
    }
}

// `side` or `side * side` where the kernel wants a square; or a `dim3` that was made for this and then left out.
static void propose_two_directions(Proposals *proposals, Span part)
{
    const Code *code = proposals->code;
    const Name *name = listing_name_at(proposals->listing, part.first);
    if (span_is_empty(part) || token_is(code, part.first, "dim3") || (name && name->kind == NAME_DIM3) ||
        !proposal_is_written(proposals, "Idx.y"))
        return;
    Span first = operand_from(code, part.first), second = {first.end + 1, part.end};
    if (!token_is(code, first.end, "*") || operand_from(code, second.first).end != part.end) first = second = part;
    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    int threads = part.end == part.first + 1 ? (int)g_ascii_strtoll(code_token(code, part.first)->text, NULL, 0) : 0,
        side = threads > 0 ? (int)sqrt(threads) : 0;
    bool is_in_launch = token_is(code, code_token(code, part.first)->parent, "<<<");
    g_ptr_array_add(shapes, (void *)proposal_text(proposals, is_in_launch ? "dim3(%s, %s)" : "%s, %s",
                                                  proposal_quote(proposals, first), proposal_quote(proposals, second)));
    if (side > 1 && side * side == threads)
        g_ptr_array_insert(shapes, 0,
                           (void *)proposal_text(proposals, is_in_launch ? "dim3(%d, %d)" : "%d, %d", side, side));
    FOR_EACH_NAME(other, proposals->listing)
    if (is_in_launch && other->kind == NAME_DIM3 && listing_sees(proposals->listing, other, part.first))
        g_ptr_array_add(shapes, (void *)other->text);
    for (guint i = 0; i < shapes->len; i++) {
        Edit edit = host_edit(proposals, &SLIP_FLAT_SHAPE, FINDING_GRID_TOO_SMALL, part, 0.8f);
        edit_rewrite(proposals, &edit, part, shapes->pdata[i]);
        proposal_add(proposals, &edit);
    }
}

// A single block where the data needs more: their number may be worked out already, or follow from an argument.
static void propose_block_count(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Span grid = syntax_argument(code, open, LAUNCH_PART_GRID),
         arguments = {token_skip(code, open), token_skip(code, token_skip(code, open))};
    if (!token_is(code, grid.first, "1") || !proposal_has_error(proposals, FINDING_GRID_TOO_SMALL)) return;
    const char *block = proposal_factor(proposals, syntax_argument(code, open, LAUNCH_PART_BLOCK));
    FOR_EACH_NAME(name, proposals->listing)
    {
        if (name->kind != NAME_INTEGER || name->is_bytes || !listing_sees(proposals->listing, name, open)) continue;
        if (span_find(code, name->value, "/") >= 0)
            proposal_replace(proposals, &SLIP_WRONG_SIZE, grid, name->text, 2);
        else
            proposal_replace(proposals, &SLIP_WRONG_SIZE, grid,
                             proposal_text(proposals, "(%s + %s - 1) / %s", name->text, block, block),
                             span_find(code, arguments, name->text) >= 0 ? 1 : 0.3f);
    }
}

// One block as large as the data becomes as many as are needed.
static void propose_more_blocks(Proposals *proposals, Span grid, Span block)
{
    if (!token_is(proposals->code, grid.first, "1") || span_is_empty(block)) return;
    Span both = {grid.first, block.end};
    Edit edit = host_edit(proposals, &SLIP_BLOCK_TOO_LARGE, FINDING_LAUNCH_INVALID, both, 1);
    edit_rewrite(proposals, &edit, both,
                 proposal_text(proposals, "(%s + 255) / 256, 256", proposal_quote(proposals, block)));
    proposal_add(proposals, &edit);
}

static void propose_for_launch(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    bool overruns = proposal_has_error(proposals, FINDING_OUT_OF_BOUNDS);
    propose_shared_size(proposals, open);
    propose_block_count(proposals, open);
    // A grid that is worked out by a division stands where it was meant to.
    Span grid = syntax_argument(code, open, LAUNCH_PART_GRID);
    const Name *named = listing_name_at(proposals->listing, grid.first);
    if (span_find(code, named && grid.end == grid.first + 1 ? named->value : grid, "/") < 0)
        propose_swapped_arguments(proposals, &SLIP_GRID_FOR_BLOCK, FINDING_ANY, open, 0.5f);
    propose_larger_size(proposals, syntax_argument(code, open, LAUNCH_PART_SHARED), FINDING_ANY, overruns ? 2 : 0.2f);
    propose_two_directions(proposals, grid);
    propose_two_directions(proposals, syntax_argument(code, open, LAUNCH_PART_BLOCK));
    if (!proposal_has_error(proposals, FINDING_LAUNCH_INVALID)) return;
    propose_smaller_block(proposals, syntax_argument(code, open, LAUNCH_PART_BLOCK));
    propose_more_blocks(proposals, syntax_argument(code, open, LAUNCH_PART_GRID),
                        syntax_argument(code, open, LAUNCH_PART_BLOCK));
}

// A problem that is shrunk to fit a block has not been solved.
static bool is_size_of_data(const Code *code, const Name *name)
{
    for (int use = name->token + 1; use < name->scope.end; use++) {
        Span statement = token_is(code, use, name->text) ? syntax_statement(code, use) : (Span){0, 0};
        if ((span_find(code, statement, "sizeof") >= 0 && span_find(code, statement, "<<<") < 0) ||
            (!span_is_empty(statement) && token_is(code, code_token(code, use)->parent - 1, ">>>")))
            return true;
    }
    return false;
}

static void propose_for_declaration(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (proposals->listing->on_device[name->token] || !proposal_is_suspect(proposals, name->token) ||
        span_is_empty(name->value))
        return;
    if (name->kind == NAME_DIM3 && token_is(code, name->token + 1, "=") && token_is(code, name->value.first, "(")) {
        Edit edit = host_edit(proposals, &SLIP_COMMA, FINDING_GRID_TOO_SMALL, name->value, 3);
        edit_insert_before(proposals, &edit, name->value.first, "dim3");
        proposal_add(proposals, &edit);
    }
    if (name->kind == NAME_DIM3) {
        int open = token_is(code, name->value.first, "dim3") ? name->value.first + 1 : name->token + 1;
        if (syntax_argument_count(code, open) == 1) propose_two_directions(proposals, syntax_argument(code, open, 0));
        if (token_opens(code, open))
            propose_swapped_arguments(proposals, &SLIP_SWAPPED_SHAPE, FINDING_GRID_TOO_SMALL, open, 0.8f);
    }
    if ((name->kind == NAME_DIM3 || (name->kind == NAME_INTEGER && !is_size_of_data(code, name))) &&
        proposal_has_error(proposals, FINDING_LAUNCH_INVALID))
        propose_smaller_block(proposals, name->value);
}

void propose_launches(Proposals *proposals)
{
    const Code *code = proposals->code;
    for (int token = 0; token < code->count; token++) {
        if (proposals->listing->on_device[token] || !proposal_is_suspect(proposals, token)) continue;
        if (token_is(code, token, "<<<")) propose_for_launch(proposals, token);
        if (token_is(code, token, "dim3") && token_is(code, token + 1, "("))
            propose_swapped_arguments(proposals, &SLIP_SWAPPED_SHAPE, FINDING_GRID_TOO_SMALL, token + 1, 0.8f);
    }
    FOR_EACH_NAME(name, proposals->listing) propose_for_declaration(proposals, name);
}
