/* Large all-gathers and broadcasts, in which every byte enters each node once.
 *
 *     a lane's bulk, in shares:  pieces (4) */
#include "hierarchy/rounds.h"

enum { SLOTS = 4 };

static char *slot(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int lane,
                  int piece) {
    return mfl_piece_in(crossing, rounds, lane, chunk % SLOTS, piece);
}

/* ---- All-gather. A lane's piece from a node is the block of its member in that place. ---- */

static void stage_block(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    mfl_stage(crossing, slot(crossing, rounds, chunk, placement->place, placement->node),
              mfl_chunk_span(crossing, rounds, chunk), 0);
}

static void carry_blocks(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const size_t bytes = mfl_chunk_span(crossing, rounds, chunk).bytes;
    for (int lane = placement->place; lane < placement->widest;
         lane += crossing->link->local.size) {
        for (int i = 1; i < placement->nodes; i++) {
            const int node = (placement->node + i) % placement->nodes;
            const int peer = mfl_carrier(crossing, node, lane);
            if (lane < mfl_members_on(placement, node))
                crossing->engine->receive(crossing->link, peer,
                                          slot(crossing, rounds, chunk, lane, node), bytes);
            if (lane == placement->place)
                crossing->engine->send(crossing->link, peer,
                                       slot(crossing, rounds, chunk, lane, placement->node), bytes);
        }
    }
}

static void deliver_blocks(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const mfl_operand *operand = crossing->call->operands;
    const size_t block = crossing->call->bytes;
    const bool in_place = operand->src == (char *)operand->dst + crossing->rank * block;
    for (int i = in_place; i < crossing->size; i++) {
        const int peer = (crossing->rank + i) % crossing->size;
        mfl_unstage(
            crossing,
            slot(crossing, rounds, chunk, placement->place_of[peer], placement->node_of[peer]),
            mfl_chunk_span(crossing, rounds, chunk), peer * block);
    }
}

mfl_status mfl_cross_all_gather(mfl_crossing *crossing) {
    mfl_rounds rounds = {.stage = stage_block, .carry = carry_blocks, .deliver = deliver_blocks};
    mfl_cut(crossing, crossing->placement->nodes, true, &rounds);
    return mfl_run_rounds(crossing, &rounds);
}

/* ---- Broadcast. The root's node deals each other node a piece of every lane to pass on. ---- */

static int node_with(const mfl_crossing *crossing, int piece) {
    const mfl_placement *placement = crossing->placement;
    return (placement->node_of[crossing->call->signature.root] + 1 + piece) % placement->nodes;
}

static int root_node(const mfl_crossing *crossing) {
    return node_with(crossing, -1);
}

static void stage_pieces(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    for (int lane = 0; lane < crossing->placement->widest; lane++)
        for (int piece = 0; piece < rounds->pieces; piece++)
            mfl_stage(crossing, slot(crossing, rounds, chunk, lane, piece),
                      mfl_piece_span(crossing, rounds, chunk, lane, piece), 0);
}

/* This rank's part, if it has one, in moving a piece of every lane from one node to another. */
static void pass(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int piece,
                 int from, int to) {
    const mfl_placement *placement = crossing->placement;
    for (int lane = placement->place; lane < placement->widest;
         lane += crossing->link->local.size) {
        char *data = slot(crossing, rounds, chunk, lane, piece);
        const size_t bytes = mfl_piece_span(crossing, rounds, chunk, lane, piece).bytes;
        if (bytes && placement->node == from)
            crossing->engine->send(crossing->link, mfl_carrier(crossing, to, lane), data, bytes);
        if (bytes && placement->node == to)
            crossing->engine->receive(crossing->link, mfl_carrier(crossing, from, lane), data,
                                      bytes);
    }
}

static void deal(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    for (int piece = 0; piece < rounds->pieces; piece++)
        pass(crossing, rounds, chunk, piece, root_node(crossing), node_with(crossing, piece));
}

static void pass_on(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const int ours = (placement->node + rounds->pieces - root_node(crossing)) % placement->nodes;
    for (int i = 1; i < rounds->pieces && placement->node != root_node(crossing); i++) {
        const int theirs = (ours + i) % rounds->pieces;
        pass(crossing, rounds, chunk, theirs, node_with(crossing, theirs), placement->node);
        pass(crossing, rounds, chunk, ours, placement->node, node_with(crossing, theirs));
    }
}

static void deliver_pieces(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    mfl_unstage_pieces(crossing, rounds, chunk, chunk % SLOTS);
}

mfl_status mfl_cross_broadcast(mfl_crossing *crossing) {
    const mfl_operand *operand = crossing->call->operands;
    const bool is_root = crossing->call->signature.root == crossing->rank;
    const int others = crossing->placement->nodes - 1;
    mfl_rounds rounds = {
        .stage = is_root ? stage_pieces : NULL,
        .carry = deal,
        .forward = others > 1 ? pass_on : NULL,
        .deliver = is_root && operand->src == operand->dst ? NULL : deliver_pieces,
    };
    mfl_cut(crossing, others, false, &rounds);
    return mfl_run_rounds(crossing, &rounds);
}
