/* All-to-alls that are not small. Senders write their *cells* side by side, so that those for one
 * receiver cross as one *bundle*, in the receiver's lane. While blocks are short, all cells for a
 * node are one bundle, and the pair of nodes chooses the lane.
 *
 *     a lane's bulk, in a bundle for each node:  leaving (3) | arriving (2) */
#include "hierarchy/rounds.h"

enum { LEAVING_SLOTS = 3, ARRIVING_SLOTS = 2 };

/* A bundle is a piece, and a cell a chunk. */
static bool is_joint(const mfl_crossing *crossing, const mfl_rounds *rounds) {
    const size_t widest = crossing->placement->widest;
    const size_t bytes = crossing->call->bytes * widest * widest;
    return bytes <= mfl_min(rounds->piece_bytes, MFL_MOST_JOINT_BYTES);
}

static char *bundle(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int lane,
                    int node, bool arriving) {
    const size_t slot = arriving ? LEAVING_SLOTS + chunk % ARRIVING_SLOTS : chunk % LEAVING_SLOTS;
    return mfl_bulk(crossing, lane) + (slot * rounds->pieces + node) * rounds->piece_bytes;
}

/* One of the two members is on this node. A cell that stays here is read where it was written. */
static char *cell(const mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk, int sender,
                  int receiver) {
    const mfl_placement *placement = crossing->placement;
    const int from = placement->node_of[sender];
    const bool arriving = from != placement->node;
    const int node = arriving ? from : placement->node_of[receiver];
    const int row = placement->place_of[receiver];
    const bool joint = is_joint(crossing, rounds);
    const size_t index =
        (joint ? row * mfl_members_on(placement, from) : 0) + placement->place_of[sender];
    return bundle(crossing, rounds, chunk, joint ? mfl_joint_lane(crossing, node) : row, node,
                  arriving) +
           index * mfl_chunk_span(crossing, rounds, chunk).bytes;
}

static void stage(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    for (int i = 1; i < crossing->size; i++) {
        const int peer = (crossing->rank + i) % crossing->size;
        mfl_stage(crossing, cell(crossing, rounds, chunk, crossing->rank, peer),
                  mfl_chunk_span(crossing, rounds, chunk), peer * crossing->call->bytes);
    }
}

/* The receivers on node `to` that this lane serves, between this node and `other`. */
static int receivers_in(const mfl_crossing *crossing, const mfl_rounds *rounds, int lane, int other,
                        int to) {
    const int members = mfl_members_on(crossing->placement, to);
    if (is_joint(crossing, rounds))
        return lane == mfl_joint_lane(crossing, other) ? members : 0;
    return lane < members;
}

static void carry(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_placement *placement = crossing->placement;
    const size_t bytes = mfl_chunk_span(crossing, rounds, chunk).bytes;
    const int here = crossing->link->local.size;
    for (int lane = placement->place; lane < placement->widest; lane += here) {
        for (int i = 1; i < placement->nodes; i++) {
            const int node = (placement->node + i) % placement->nodes;
            const int peer = mfl_carrier(crossing, node, lane);
            const size_t arriving = mfl_members_on(placement, node) *
                                    receivers_in(crossing, rounds, lane, node, placement->node);
            const size_t leaving = here * receivers_in(crossing, rounds, lane, node, node);
            if (arriving)
                crossing->engine->receive(crossing->link, peer,
                                          bundle(crossing, rounds, chunk, lane, node, true),
                                          arriving * bytes);
            if (leaving)
                crossing->engine->send(crossing->link, peer,
                                       bundle(crossing, rounds, chunk, lane, node, false),
                                       leaving * bytes);
        }
    }
}

static void deliver(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_call *call = crossing->call;
    const mfl_span span = mfl_chunk_span(crossing, rounds, chunk);
    const size_t own_block = crossing->rank * call->bytes;
    if (!call->swaps_in_place)
        mfl_unstage(crossing, (const char *)call->operands->src + own_block + span.offset, span,
                    own_block);
    for (int i = 1; i < crossing->size; i++) {
        const int peer = (crossing->rank + i) % crossing->size;
        mfl_unstage(crossing, cell(crossing, rounds, chunk, peer, crossing->rank), span,
                    peer * call->bytes);
    }
}

mfl_status mfl_cross_all_to_all(mfl_crossing *crossing) {
    const mfl_placement *placement = crossing->placement;
    const size_t cells =
        (size_t)(LEAVING_SLOTS + ARRIVING_SLOTS) * placement->nodes * placement->widest;
    const size_t cell_bytes =
        mfl_round_down(mfl_bulk_bytes(crossing->link) / cells, MFL_CACHE_LINE);
    const mfl_rounds rounds = {.stage = stage,
                               .carry = carry,
                               .deliver = deliver,
                               .chunk_bytes = cell_bytes,
                               .pieces = placement->nodes,
                               .piece_bytes = cell_bytes * placement->widest};
    return mfl_run_rounds(crossing, &rounds);
}
