/* The short blocks of an all-to-all-v. All those from one node to another cross as one *bundle*,
 * back to back in the order of their senders and then their receivers. Its carrier has to read the
 * others' counts, so GPUs have none.
 *
 *     a lane's bulk, for each node that it serves:  leaving | arriving */
#include "hierarchy/uneven.h"

static size_t bundle_room(const mfl_crossing *crossing) {
    const size_t served = mfl_divide_up(crossing->placement->nodes, crossing->placement->widest);
    return mfl_min(mfl_round_down(mfl_bulk_bytes(crossing->link) / (2 * served), MFL_CACHE_LINE),
                   MFL_MOST_JOINT_BYTES);
}

size_t mfl_most_bundled(const mfl_crossing *crossing) {
    const size_t widest = crossing->placement->widest;
    return crossing->engine->node->takes_stream || widest == 1
               ? 0
               : bundle_room(crossing) / (widest * widest);
}

/* Between this node and that one. */
static char *bundle(const mfl_crossing *crossing, int node, mfl_direction way) {
    const size_t slot = 2 * (size_t)(node / crossing->placement->widest) + way;
    return mfl_bulk(crossing, mfl_joint_lane(crossing, node)) + slot * bundle_room(crossing);
}

/* Returns a bundle's length. With `copies`, also puts in or takes out this rank's blocks. */
static size_t walk(mfl_crossing *crossing, int node, mfl_direction way, bool copies) {
    const mfl_placement *placement = crossing->placement;
    const mfl_call *call = crossing->call;
    const int from = way == MFL_SEND ? placement->node : node;
    const int to = way == MFL_SEND ? node : placement->node;
    const size_t most = mfl_most_bundled(crossing);
    char *start = bundle(crossing, node, way);
    size_t length = 0;
    for (int i = placement->first[from]; i < placement->first[from + 1]; i++) {
        const int sender = placement->by_node[i];
        const uint64_t *counts = mfl_counts_of(crossing, sender);
        for (int j = placement->first[to]; j < placement->first[to + 1]; j++) {
            const int receiver = placement->by_node[j];
            const size_t bytes = counts[receiver];
            if (bytes == 0 || bytes > most)
                continue;
            if (copies && sender == crossing->rank) {
                const mfl_span block = mfl_call_sent(call, receiver);
                crossing->engine->copy(crossing->link, start + length,
                                       (const char *)call->uneven->src + block.offset, block.bytes);
            } else if (copies && receiver == crossing->rank) {
                const mfl_span block = mfl_call_received(call, sender);
                crossing->engine->copy(crossing->link, (char *)call->uneven->dst + block.offset,
                                       start + length, block.bytes);
            }
            length += bytes;
        }
    }
    return length;
}

/* Tells whether this node has any bundle that goes that way. */
static bool copy_blocks(mfl_crossing *crossing, mfl_direction way) {
    bool any = false;
    for (int node = 0; node < crossing->placement->nodes; node++)
        any |= node != crossing->placement->node && walk(crossing, node, way, true) > 0;
    return any;
}

static bool expects_bundles(mfl_crossing *crossing) {
    for (int node = 0; node < crossing->placement->nodes; node++)
        if (node != crossing->placement->node && walk(crossing, node, MFL_RECV, false) > 0)
            return true;
    return false;
}

static void carry(mfl_crossing *crossing) {
    const mfl_placement *placement = crossing->placement;
    for (int i = 1; i < placement->nodes; i++) {
        const int node = (placement->node + i) % placement->nodes;
        const int lane = mfl_joint_lane(crossing, node);
        if (!mfl_carries(crossing, lane))
            continue;
        const int peer = mfl_carrier(crossing, node, lane);
        const size_t arriving = walk(crossing, node, MFL_RECV, false);
        const size_t leaving = walk(crossing, node, MFL_SEND, false);
        if (arriving)
            crossing->engine->receive(crossing->link, peer, bundle(crossing, node, MFL_RECV),
                                      arriving);
        if (leaving)
            crossing->engine->send(crossing->link, peer, bundle(crossing, node, MFL_SEND), leaving);
    }
}

mfl_status mfl_exchange_bundles(mfl_crossing *crossing) {
    const mfl_engine *engine = crossing->engine;
    if (mfl_most_bundled(crossing) == 0)
        return MFL_OK;
    if (!copy_blocks(crossing, MFL_SEND) && !expects_bundles(crossing))
        return MFL_OK; /* as all of this node's members find */
    MFL_TRY(engine->meet(crossing->link));
    carry(crossing);
    MFL_TRY(engine->start(crossing->link));
    MFL_TRY(engine->finish(crossing->link));
    MFL_TRY(engine->meet(crossing->link));
    (void)copy_blocks(crossing, MFL_RECV);
    return MFL_OK;
}
