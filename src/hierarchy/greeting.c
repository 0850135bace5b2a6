/* The opening of every call; see crossing.h. */
#include "hierarchy/crossing.h"

/* A signature heads each desk and each record. */
enum { HEADING_BYTES = 32 };

_Static_assert(sizeof(mfl_signature) <= HEADING_BYTES, "a signature fits in a heading");

/* The records of all nodes have about this much room, in which the smallest calls travel. */
#define RECORDS_ROOM (4 * MFL_KIB)
#define LEAST_RECORD_ROOM ((size_t)64)
#define MOST_RECORD_ROOM MFL_KIB

#define DESK_BYTES (MFL_PAGE + MFL_SMALL_BYTES)

static size_t record_room(const mfl_placement *placement) {
    const size_t share = mfl_round_down(RECORDS_ROOM / placement->nodes, MFL_OPERAND_ALIGNMENT);
    return mfl_min(mfl_max(share, LEAST_RECORD_ROOM), MOST_RECORD_ROOM);
}

static mfl_contribution one_record(const mfl_placement *placement) {
    return (mfl_contribution){.per_node = HEADING_BYTES + record_room(placement)};
}

static size_t records_bytes(const mfl_placement *placement) {
    return placement->nodes * one_record(placement).per_node;
}

size_t mfl_greeting_bytes(const mfl_placement *placement) {
    const size_t size = placement->first[placement->nodes];
    const size_t all_counts = 2 * size * size * sizeof(uint64_t); /* of an all-to-all-v */
    return mfl_round_up(
        DESK_BYTES + records_bytes(placement) + mfl_max(MFL_SMALL_BYTES, all_counts), MFL_PAGE);
}

static char *records_of(const mfl_crossing *crossing) {
    return mfl_lane(crossing, 0) + DESK_BYTES;
}

char *mfl_desk(const mfl_crossing *crossing, int place) {
    return mfl_lane(crossing, place) + HEADING_BYTES;
}

/* ---- Bruck's all-gather ----
 *
 * A node keeps the contributions in rotation, its own first. In each step it sends those that it
 * has to a node before it and gets as many from one after it, which doubles them. */

static int node_after(const mfl_placement *placement, int steps) {
    return (placement->node + steps) % placement->nodes;
}

/* The bytes of the first `count` contributions in this node's rotation. */
static size_t bytes_of_first(const mfl_placement *placement, mfl_contribution each, int count) {
    const bool wraps = placement->node + count >= placement->nodes;
    const int members = placement->first[node_after(placement, count)] -
                        placement->first[placement->node] +
                        (wraps ? placement->first[placement->nodes] : 0);
    return count * each.per_node + members * each.per_member;
}

static size_t offset_of(const mfl_placement *placement, mfl_contribution each, int node) {
    return bytes_of_first(placement, each,
                          (node - placement->node + placement->nodes) % placement->nodes);
}

static mfl_status gather(mfl_crossing *crossing, char *all, mfl_contribution each) {
    const mfl_placement *placement = crossing->placement;
    const mfl_engine *engine = crossing->engine;
    const int nodes = placement->nodes;
    for (int held = 1; held < nodes; held *= 2) {
        const int count = (int)mfl_min(held, nodes - held);
        const size_t start = bytes_of_first(placement, each, held);
        engine->send(crossing->link,
                     mfl_member_at(placement, node_after(placement, nodes - held), 0), all,
                     bytes_of_first(placement, each, count));
        engine->receive(crossing->link, mfl_member_at(placement, node_after(placement, held), 0),
                        all + start, bytes_of_first(placement, each, held + count) - start);
        MFL_TRY(engine->start(crossing->link));
        MFL_TRY(engine->finish(crossing->link));
    }
    return MFL_OK;
}

/* ---- The steps ---- */

mfl_status mfl_arrive(mfl_crossing *crossing) {
    const mfl_placement *placement = crossing->placement;
    const mfl_signature *ours = &crossing->call->signature;
    const bool leads = placement->place == 0;
    if (!leads)
        crossing->engine->write(crossing->link, mfl_lane(crossing, placement->place), ours,
                                sizeof *ours);
    MFL_TRY(crossing->engine->meet(crossing->link));
    if (!leads || crossing->link->local.size == 1)
        return MFL_OK;
    mfl_statements signatures;
    signatures.count = crossing->link->local.size - 1;
    for (int i = 0; i < signatures.count; i++) {
        signatures.ranks[i] = (uint8_t)mfl_member_at(placement, placement->node, i + 1);
        signatures.places[i] = mfl_lane(crossing, i + 1);
    }
    return crossing->engine->compare_signatures(crossing->link, &signatures);
}

static bool fits_in_records(const mfl_placement *placement, mfl_contribution each) {
    return each.per_node + placement->widest * each.per_member <= record_room(placement);
}

static char *record_of(const mfl_crossing *crossing, int node) {
    const mfl_placement *placement = crossing->placement;
    return records_of(crossing) + offset_of(placement, one_record(placement), node);
}

char *mfl_contribution_of(const mfl_crossing *crossing, mfl_contribution each, int node) {
    const mfl_placement *placement = crossing->placement;
    return fits_in_records(placement, each)
               ? record_of(crossing, node) + HEADING_BYTES
               : records_of(crossing) + records_bytes(placement) + offset_of(placement, each, node);
}

mfl_status mfl_gather_contributions(mfl_crossing *crossing, mfl_contribution each) {
    const mfl_placement *placement = crossing->placement;
    const mfl_signature *ours = &crossing->call->signature;
    crossing->engine->write(crossing->link, records_of(crossing), ours, sizeof *ours);
    MFL_TRY(gather(crossing, records_of(crossing), one_record(placement)));
    mfl_statements signatures;
    signatures.count = placement->nodes - 1;
    for (int i = 0; i < signatures.count; i++) {
        const int node = node_after(placement, i + 1);
        signatures.ranks[i] = (uint8_t)mfl_member_at(placement, node, 0);
        signatures.places[i] = record_of(crossing, node);
    }
    MFL_TRY(crossing->engine->compare_signatures(crossing->link, &signatures));
    return fits_in_records(placement, each)
               ? MFL_OK
               : gather(crossing, mfl_contribution_of(crossing, each, placement->node), each);
}

mfl_status mfl_agree(mfl_crossing *crossing) {
    if (crossing->placement->place == 0)
        MFL_TRY(mfl_gather_contributions(crossing, (mfl_contribution){0}));
    return crossing->engine->meet(crossing->link);
}

static mfl_contribution desks_of(size_t bytes) {
    return (mfl_contribution){.per_member = mfl_round_up(bytes, MFL_OPERAND_ALIGNMENT)};
}

mfl_status mfl_gather_desks(mfl_crossing *crossing, size_t bytes) {
    MFL_TRY(mfl_arrive(crossing));
    if (crossing->placement->place != 0)
        return MFL_OK;
    const mfl_contribution each = desks_of(bytes);
    char *ours = mfl_contribution_of(crossing, each, crossing->placement->node);
    for (int place = 0; place < crossing->link->local.size; place++)
        crossing->engine->copy(crossing->link, ours + place * each.per_member,
                               mfl_desk(crossing, place), bytes);
    return mfl_gather_contributions(crossing, each);
}

const char *mfl_gathered_desk(const mfl_crossing *crossing, size_t bytes, int member) {
    const mfl_placement *placement = crossing->placement;
    const mfl_contribution each = desks_of(bytes);
    return mfl_contribution_of(crossing, each, placement->node_of[member]) +
           placement->place_of[member] * each.per_member;
}
