/* Large reductions. A lane's carrier folds its node's part of the lane into partials. Each node
 * *owns* one piece of every lane: it is sent the partials of that, folds them in node order and
 * sends the result round. Two nodes instead both own all of a lane, which saves a hop.
 *
 *     a lane's bulk, in shares:  inputs (2 for each place) | leaving | partials (2) | results (3)
 */
#include "hierarchy/rounds.h"

static bool scatters(const mfl_crossing *crossing) {
    return crossing->call->signature.kind == MFL_CALL_REDUCE_SCATTER;
}

static bool wants_results(const mfl_crossing *crossing, int node) {
    const mfl_signature *signature = &crossing->call->signature;
    return signature->kind != MFL_CALL_REDUCE ||
           crossing->placement->node_of[signature->root] == node;
}

static bool owns(const mfl_crossing *crossing, const mfl_rounds *rounds, int node, int piece) {
    return rounds->pieces == 1 ? wants_results(crossing, node) : node == piece;
}

/* ---- Where things are ---- */

typedef struct part {
    mfl_span span;
    size_t shift;
} part;

/* In a reduce-scatter, a lane's piece for a node is the block of the member in that place there. */
static part part_of(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int lane,
                    int piece) {
    if (!scatters(crossing))
        return (part){mfl_piece_span(crossing, rounds, chunk, lane, piece), 0};
    const int member = mfl_member_at(crossing->placement, piece, lane);
    return member == MFL_NOBODY
               ? (part){0}
               : (part){mfl_chunk_span(crossing, rounds, chunk), member * crossing->call->bytes};
}

static size_t inputs(const mfl_crossing *crossing, size_t chunk) {
    return chunk % 2 * crossing->placement->widest;
}

static size_t leaving(const mfl_crossing *crossing) {
    return 2 * crossing->placement->widest;
}

static size_t partials(const mfl_crossing *crossing) {
    return leaving(crossing) + 1;
}

static size_t results(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    return partials(crossing) + 2 + chunk % (rounds->forward ? 3 : 2);
}

/* ---- The phases ---- */

static void stage(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const size_t ours = inputs(crossing, chunk) + placement->place;
    for (int lane = 0; lane < placement->widest; lane++) {
        for (int piece = 0; piece < rounds->pieces && !mfl_carries(crossing, lane); piece++) {
            const part each = part_of(crossing, rounds, chunk, lane, piece);
            mfl_stage(crossing, mfl_piece_in(crossing, rounds, lane, ours, piece), each.span,
                      each.shift);
        }
    }
}

static void carry_piece(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int lane,
                        int piece) {
    const mfl_placement *placement = crossing->placement;
    const part each = part_of(crossing, rounds, chunk, lane, piece);
    const size_t bytes = each.span.bytes * crossing->widening;
    if (bytes == 0)
        return;
    const bool is_ours = owns(crossing, rounds, placement->node, piece);
    char *partial = is_ours
                        ? mfl_piece_in(crossing, rounds, lane, partials(crossing), placement->node)
                        : mfl_piece_in(crossing, rounds, lane, leaving(crossing), piece);
    mfl_fold_node(crossing, partial,
                  mfl_piece_in(crossing, rounds, lane, inputs(crossing, chunk), piece),
                  mfl_share_bytes(crossing->link), each.span, each.shift);
    for (int node = 0; node < placement->nodes; node++) {
        const int peer = mfl_carrier(crossing, node, lane);
        if (node != placement->node && is_ours)
            crossing->engine->receive(
                crossing->link, peer,
                mfl_piece_in(crossing, rounds, lane, partials(crossing), node), bytes);
        if (node != placement->node && owns(crossing, rounds, node, piece))
            crossing->engine->send(crossing->link, peer, partial, bytes);
    }
}

static void carry(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    for (int lane = placement->place; lane < placement->widest; lane += crossing->link->local.size)
        for (int i = 1; i <= rounds->pieces; i++) /* our own last, since nobody waits for it */
            carry_piece(crossing, rounds, chunk, lane, (placement->node + i) % rounds->pieces);
}

static void land(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const int piece = placement->node % rounds->pieces;
    if (!owns(crossing, rounds, placement->node, piece))
        return;
    for (int lane = placement->place; lane < placement->widest;
         lane += crossing->link->local.size) {
        const char *arrived[MFL_MAX_RANKS];
        for (int node = 0; node < placement->nodes; node++)
            arrived[node] = mfl_piece_in(crossing, rounds, lane, partials(crossing), node);
        char *result =
            mfl_piece_in(crossing, rounds, lane, results(crossing, rounds, chunk), piece);
        mfl_fold_nodes(crossing, scatters(crossing) ? NULL : result, arrived,
                       part_of(crossing, rounds, chunk, lane, piece).span);
    }
}

static void forward(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const size_t share = results(crossing, rounds, chunk);
    for (int lane = placement->place; lane < placement->widest;
         lane += crossing->link->local.size) {
        const size_t ours = mfl_piece_span(crossing, rounds, chunk, lane, placement->node).bytes;
        for (int i = 1; i < placement->nodes; i++) {
            const int node = (placement->node + i) % placement->nodes;
            const int peer = mfl_carrier(crossing, node, lane);
            const size_t theirs = mfl_piece_span(crossing, rounds, chunk, lane, node).bytes;
            if (theirs && wants_results(crossing, placement->node))
                crossing->engine->receive(crossing->link, peer,
                                          mfl_piece_in(crossing, rounds, lane, share, node),
                                          theirs);
            if (ours && wants_results(crossing, node))
                crossing->engine->send(crossing->link, peer,
                                       mfl_piece_in(crossing, rounds, lane, share, placement->node),
                                       ours);
        }
    }
}

static void deliver(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    mfl_unstage_pieces(crossing, rounds, chunk, results(crossing, rounds, chunk));
}

mfl_status mfl_cross_reduce(mfl_crossing *crossing) {
    const mfl_signature *signature = &crossing->call->signature;
    const int nodes = crossing->placement->nodes;
    const bool gets_all = signature->kind == MFL_CALL_ALL_REDUCE ||
                          (signature->kind == MFL_CALL_REDUCE && signature->root == crossing->rank);
    mfl_rounds rounds = {
        .stage = stage,
        .carry = carry,
        .land = land,
        .forward = nodes > 2 && !scatters(crossing) ? forward : NULL,
        .deliver = gets_all ? deliver : NULL,
    };
    mfl_cut(crossing, nodes == 2 && !scatters(crossing) ? 1 : nodes, scatters(crossing), &rounds);
    return mfl_run_rounds(crossing, &rounds);
}
