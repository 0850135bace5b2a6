/* Small calls, which are no more than a greeting: every node learns what all contribute, and each
 * rank takes what it needs. */
#include "hierarchy/crossing.h"

/* The blocks in a rank's src. */
static size_t blocks_of(const mfl_crossing *crossing) {
    const mfl_kind kind = crossing->call->signature.kind;
    return kind == MFL_CALL_REDUCE_SCATTER || kind == MFL_CALL_ALL_TO_ALL ? crossing->size : 1;
}

static size_t source_bytes(const mfl_crossing *crossing) {
    return blocks_of(crossing) * crossing->call->bytes;
}

static mfl_contribution one_for_each_node(const mfl_crossing *crossing) {
    return (mfl_contribution){.per_node =
                                  mfl_round_up(source_bytes(crossing), MFL_OPERAND_ALIGNMENT) *
                                  crossing->widening};
}

bool mfl_is_small(const mfl_crossing *crossing) {
    const mfl_kind kind = crossing->call->signature.kind;
    const size_t contributors = mfl_kind_reduces(kind) || kind == MFL_CALL_BROADCAST
                                    ? crossing->placement->nodes
                                    : crossing->size;
    return one_for_each_node(crossing).per_node <= MFL_SMALL_BYTES / contributors;
}

static mfl_span whole_stream(const mfl_crossing *crossing) {
    return (mfl_span){0, crossing->call->bytes};
}

static void put_on_desk(mfl_crossing *crossing) {
    char *desk = mfl_desk(crossing, crossing->placement->place);
    if (blocks_of(crossing) > 1)
        crossing->engine->copy(crossing->link, desk, crossing->call->operands->src,
                               source_bytes(crossing));
    else
        mfl_stage(crossing, desk, whole_stream(crossing), 0);
}

static mfl_status reduce(mfl_crossing *crossing) {
    const mfl_placement *placement = crossing->placement;
    const mfl_signature *signature = &crossing->call->signature;
    const mfl_contribution each = one_for_each_node(crossing);
    const size_t block = crossing->call->bytes;
    if (placement->place != 0)
        put_on_desk(crossing);
    MFL_TRY(mfl_arrive(crossing));
    if (placement->place == 0) {
        char *ours = mfl_contribution_of(crossing, each, placement->node);
        for (size_t shift = 0; shift < source_bytes(crossing); shift += block)
            mfl_fold_node(crossing, ours + shift * crossing->widening,
                          mfl_desk(crossing, 0) + shift, crossing->link->lane_stride,
                          whole_stream(crossing), shift);
        MFL_TRY(mfl_gather_contributions(crossing, each));
    }
    MFL_TRY(crossing->engine->meet(crossing->link));
    if (signature->kind == MFL_CALL_REDUCE && signature->root != crossing->rank)
        return MFL_OK;
    const size_t own_block =
        signature->kind == MFL_CALL_REDUCE_SCATTER ? crossing->rank * block : 0;
    const char *partials[MFL_MAX_RANKS];
    for (int node = 0; node < placement->nodes; node++)
        partials[node] = mfl_contribution_of(crossing, each, node) + own_block * crossing->widening;
    mfl_fold_nodes(crossing, NULL, partials, whole_stream(crossing));
    return MFL_OK;
}

static mfl_status broadcast(mfl_crossing *crossing) {
    const mfl_placement *placement = crossing->placement;
    const int root = crossing->call->signature.root;
    const mfl_contribution each = one_for_each_node(crossing);
    char *message = mfl_contribution_of(crossing, each, placement->node_of[root]);
    if (crossing->rank == root)
        put_on_desk(crossing);
    MFL_TRY(mfl_arrive(crossing));
    if (placement->place == 0) {
        if (placement->node == placement->node_of[root])
            crossing->engine->copy(crossing->link, message,
                                   mfl_desk(crossing, placement->place_of[root]),
                                   crossing->call->bytes);
        MFL_TRY(mfl_gather_contributions(crossing, each));
    }
    MFL_TRY(crossing->engine->meet(crossing->link));
    mfl_unstage(crossing, message, whole_stream(crossing), 0);
    return MFL_OK;
}

/* All-gather, all-to-all and permute. */
static mfl_status show_sources(mfl_crossing *crossing) {
    const mfl_call *call = crossing->call;
    const bool permutes = call->signature.kind == MFL_CALL_PERMUTE;
    const size_t bytes = source_bytes(crossing);
    if (!permutes || call->target != MFL_NOBODY)
        put_on_desk(crossing);
    MFL_TRY(mfl_gather_desks(crossing, bytes));
    MFL_TRY(crossing->engine->meet(crossing->link));
    if (permutes) {
        mfl_unstage(crossing,
                    call->source == MFL_NOBODY ? NULL
                                               : mfl_gathered_desk(crossing, bytes, call->source),
                    whole_stream(crossing), 0);
        return MFL_OK;
    }
    const size_t own_block = blocks_of(crossing) > 1 ? crossing->rank * call->bytes : 0;
    for (int peer = 0; peer < crossing->size; peer++)
        mfl_unstage(crossing, mfl_gathered_desk(crossing, bytes, peer) + own_block,
                    whole_stream(crossing), peer * call->bytes);
    return MFL_OK;
}

mfl_status mfl_cross_small(mfl_crossing *crossing) {
    const mfl_kind kind = crossing->call->signature.kind;
    return mfl_kind_reduces(kind)       ? reduce(crossing)
           : kind == MFL_CALL_BROADCAST ? broadcast(crossing)
                                        : show_sources(crossing);
}
