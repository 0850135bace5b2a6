/* The all-to-all-v. Its greeting gathers all counts, so that no block moves unless every pair
 * agrees. Short blocks then cross in bundles, those within a node go through that node's transport,
 * and each rank carries its other blocks itself.
 *
 *     a lane's bulk, in a cell for each member:  leaving (2) | arriving (2) */
#include "hierarchy/uneven.h"

/* ---- The counts ---- */

static void state_counts(mfl_crossing *crossing) {
    const mfl_call *call = crossing->call;
    const bool packs = call->uneven->packed_counts;
    uint64_t counts[2 * MFL_MAX_RANKS];
    for (int peer = 0; peer < crossing->size; peer++) {
        counts[peer] = mfl_call_sent(call, peer).bytes;
        counts[crossing->size + peer] =
            packs ? call->uneven->dst_capacity : mfl_call_received(call, peer).bytes;
    }
    crossing->engine->write(crossing->link, mfl_desk(crossing, crossing->placement->place), counts,
                            mfl_statement_bytes(crossing));
}

static mfl_status compare_counts(mfl_crossing *crossing) {
    mfl_statements counts;
    counts.count = crossing->size;
    for (int member = 0; member < crossing->size; member++) {
        counts.ranks[member] = (uint8_t)member;
        counts.places[member] = mfl_counts_of(crossing, member);
    }
    return crossing->engine->compare_counts(crossing->link, &counts);
}

/* ---- The packed form, which reads the staging and so is only for the CPU ---- */

static size_t rows_between(const mfl_crossing *crossing, int sender, int receiver) {
    const mfl_uneven *uneven = crossing->call->uneven;
    return mfl_counts_of(crossing, sender)[receiver] /
           (uneven->row_length * mfl_element_bytes(uneven->dtype));
}

static mfl_status check_capacities(const mfl_crossing *crossing) {
    const mfl_members *members = crossing->link->members;
    for (int receiver = 0; receiver < crossing->size; receiver++) {
        const size_t capacity = mfl_counts_of(crossing, receiver)[crossing->size];
        size_t rows = 0;
        for (int sender = 0; sender < crossing->size; sender++)
            rows += rows_between(crossing, sender, receiver);
        if (rows > capacity)
            return mfl_job_fail(members->job,
                                mfl_fail_capacity(members->ranks[receiver], capacity, rows,
                                                  &crossing->call->signature, crossing->link->calls,
                                                  members->name));
    }
    return MFL_OK;
}

static void pack_blocks(const mfl_crossing *crossing) {
    const mfl_uneven *uneven = crossing->call->uneven;
    size_t rows = 0;
    for (int sender = 0; sender < crossing->size; sender++) {
        uneven->packed_offsets[sender] = rows;
        rows += uneven->packed_counts[sender] = rows_between(crossing, sender, crossing->rank);
    }
}

/* ---- The blocks ---- */

static mfl_status exchange_within_node(const mfl_crossing *crossing) {
    const mfl_uneven *all = crossing->call->uneven;
    size_t counts[2][MFL_MAX_RANKS];
    size_t offsets[2][MFL_MAX_RANKS];
    for (int place = 0; place < crossing->link->local.size; place++) {
        const int peer = mfl_member_at(crossing->placement, crossing->placement->node, place);
        counts[MFL_SEND][place] = all->send_counts[peer];
        offsets[MFL_SEND][place] = all->send_offsets[peer];
        counts[MFL_RECV][place] = all->recv_counts[peer];
        offsets[MFL_RECV][place] = all->recv_offsets[peer];
    }
    mfl_uneven local = *all;
    local.send_counts = counts[MFL_SEND];
    local.send_offsets = offsets[MFL_SEND];
    local.recv_counts = counts[MFL_RECV];
    local.recv_offsets = offsets[MFL_RECV];
    local.packed_counts = local.packed_offsets = NULL;
    mfl_call call = *crossing->call;
    call.uneven = &local;
    call.signature.count = 0;
    return crossing->engine->node->collective(crossing->link->node_link, &call, crossing->stream);
}

static size_t cell_bytes(const mfl_crossing *crossing) {
    return mfl_round_down(mfl_bulk_bytes(crossing->link) / (4 * (size_t)crossing->size),
                          MFL_CACHE_LINE);
}

/* One chunk of one block: where it is in the call's buffer, and its cell. Empty for a block that
 * goes another way. */
typedef struct piece {
    mfl_span span;
    char *cell;
} piece;

static piece piece_of(const mfl_crossing *crossing, size_t chunk, int peer, mfl_direction way) {
    const mfl_placement *placement = crossing->placement;
    if (placement->node_of[peer] == placement->node)
        return (piece){0};
    const mfl_span block = way == MFL_SEND ? mfl_call_sent(crossing->call, peer)
                                           : mfl_call_received(crossing->call, peer);
    if (block.bytes <= mfl_most_bundled(crossing))
        return (piece){0};
    const size_t cell = cell_bytes(crossing);
    const size_t slot = 2 * (size_t)way + chunk % 2;
    return (piece){{block.offset + chunk * cell, mfl_clip(block.bytes, chunk * cell, cell)},
                   mfl_bulk(crossing, placement->place) + (slot * crossing->size + peer) * cell};
}

static void copy_pieces(mfl_crossing *crossing, size_t chunk, mfl_direction way) {
    const mfl_uneven *uneven = crossing->call->uneven;
    for (int peer = 0; peer < crossing->size; peer++) {
        const piece each = piece_of(crossing, chunk, peer, way);
        if (each.span.bytes && way == MFL_SEND)
            crossing->engine->copy(crossing->link, each.cell,
                                   (const char *)uneven->src + each.span.offset, each.span.bytes);
        else if (each.span.bytes)
            crossing->engine->copy(crossing->link, (char *)uneven->dst + each.span.offset,
                                   each.cell, each.span.bytes);
    }
}

/* Tells whether any block reaches to this chunk. */
static bool carry(mfl_crossing *crossing, size_t chunk) {
    bool any = false;
    for (int i = 1; i < crossing->size; i++) {
        const int peer = (crossing->rank + i) % crossing->size;
        const piece arriving = piece_of(crossing, chunk, peer, MFL_RECV);
        const piece leaving = piece_of(crossing, chunk, peer, MFL_SEND);
        if (arriving.span.bytes)
            crossing->engine->receive(crossing->link, peer, arriving.cell, arriving.span.bytes);
        if (leaving.span.bytes)
            crossing->engine->send(crossing->link, peer, leaving.cell, leaving.span.bytes);
        any |= arriving.span.bytes || leaving.span.bytes;
    }
    return any;
}

/* The rounds of rounds.h, without meetings: each rank has as many as its longest block needs. */
static mfl_status exchange_across_nodes(mfl_crossing *crossing) {
    bool under_way = false;
    for (size_t round = 0; round == 0 || under_way; round++) {
        copy_pieces(crossing, round, MFL_SEND);
        if (under_way)
            MFL_TRY(crossing->engine->finish(crossing->link));
        under_way = carry(crossing, round);
        if (under_way)
            MFL_TRY(crossing->engine->start(crossing->link));
        if (round > 0)
            copy_pieces(crossing, round - 1, MFL_RECV);
    }
    return MFL_OK;
}

mfl_status mfl_cross_all_to_all_v(mfl_crossing *crossing) {
    const bool packs = crossing->call->uneven->packed_counts;
    state_counts(crossing);
    MFL_TRY(mfl_gather_desks(crossing, mfl_statement_bytes(crossing)));
    if (crossing->placement->place == 0)
        MFL_TRY(packs ? check_capacities(crossing) : compare_counts(crossing));
    MFL_TRY(crossing->engine->meet(crossing->link));
    if (packs)
        pack_blocks(crossing);
    MFL_TRY(mfl_exchange_bundles(crossing));
    /* Like every collective of a node's transport, this is a meeting too, and so frees the bulk. */
    MFL_TRY(exchange_within_node(crossing));
    return exchange_across_nodes(crossing);
}
