/* Large permutes, in which each rank carries its own stream.
 *
 *     a lane's bulk, in shares:  leaving (3) | arriving (2) */
#include "hierarchy/rounds.h"

static char *leaving(const mfl_crossing *crossing, size_t chunk, int member) {
    return mfl_bulk(crossing, crossing->placement->place_of[member]) +
           chunk % 3 * mfl_share_bytes(crossing->link);
}

static char *arriving(const mfl_crossing *crossing, size_t chunk) {
    return mfl_bulk(crossing, crossing->placement->place) +
           (3 + chunk % 2) * mfl_share_bytes(crossing->link);
}

static bool is_remote(const mfl_crossing *crossing, int member) {
    return member != MFL_NOBODY &&
           crossing->placement->node_of[member] != crossing->placement->node;
}

static void stage(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    mfl_stage(crossing, leaving(crossing, chunk, crossing->rank),
              mfl_chunk_span(crossing, rounds, chunk), 0);
}

static void carry(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const mfl_call *call = crossing->call;
    const size_t bytes = mfl_chunk_span(crossing, rounds, chunk).bytes;
    if (is_remote(crossing, call->source))
        crossing->engine->receive(crossing->link, call->source, arriving(crossing, chunk), bytes);
    if (is_remote(crossing, call->target))
        crossing->engine->send(crossing->link, call->target,
                               leaving(crossing, chunk, crossing->rank), bytes);
}

static void deliver(mfl_crossing *crossing, const mfl_rounds *rounds, size_t chunk) {
    const int source = crossing->call->source;
    const char *from = source == MFL_NOBODY          ? NULL
                       : is_remote(crossing, source) ? arriving(crossing, chunk)
                                                     : leaving(crossing, chunk, source);
    mfl_unstage(crossing, from, mfl_chunk_span(crossing, rounds, chunk), 0);
}

mfl_status mfl_cross_permute(mfl_crossing *crossing) {
    mfl_rounds rounds = {.stage = crossing->call->target == MFL_NOBODY ? NULL : stage,
                         .carry = carry,
                         .deliver = deliver};
    mfl_cut(crossing, 1, true, &rounds);
    return mfl_run_rounds(crossing, &rounds);
}
