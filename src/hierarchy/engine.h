/* What the algorithms across nodes are written in: a node's transport, a wire between nodes, and a
 * few operations on memory. One engine runs them on the host, and one queues them on a stream.
 *
 * So an algorithm never looks at what it has received, and what it does depends only on the call
 * and the placement, not even on earlier calls: a captured call can be replayed as it is. The one
 * exception is the all-to-all-v, which on the CPU reads the counts that it has gathered.
 *
 * Operations take effect in order. Those that return nothing may be put off until the next of
 * another kind, since copies in a row never depend on each other, nor do folds in a row. If one
 * fails, the next operation that returns a status says so. A status other than MFL_OK has failed
 * the mesh. Where a failure shows only later, on a stream, copies and folds after it do nothing.
 *
 * Peers are group ranks. Memory is the call's buffers or the link's staging, in any lane. */
#ifndef MFL_HIERARCHY_ENGINE_H
#define MFL_HIERARCHY_ENGINE_H

#include "hierarchy/link.h"
#include "reduce/fold.h"

/* What some ranks have stated, in the staging: entry i is ranks[i]'s and lies at `places[i]`. */
typedef struct mfl_statements {
    int count;
    uint8_t ranks[MFL_MAX_RANKS];
    const void *places[MFL_MAX_RANKS];
} mfl_statements;

typedef struct mfl_engine {
    const mfl_transport *node;
    size_t round_bytes; /* about how much of a message a node takes on in one round */

    /* ---- Setting up. Each is collective, and `close` follows if it has left a state. ---- */

    /* After the node's port is open. Letters (transport/members.h) reach all nodes. */
    mfl_status (*open)(mfl_hierarchy_port *port);
    void (*close)(mfl_hierarchy_port *port);
    mfl_status (*check)(mfl_hierarchy_port *port);

    /* For a group that spans nodes, after its node link is open. Sets state, staging and a
     * lane_stride of at least `lane_bytes`, a multiple of MFL_PAGE. Queued calls keep their order
     * in the node link's, so draining that waits for them. */
    mfl_status (*open_link)(mfl_hierarchy_link *link, size_t lane_bytes);
    void (*close_link)(mfl_hierarchy_link *link);

    /* ---- A collective ---- */

    /* Around its operations; `end` is called if `begin` has succeeded, and gives the outcome. In
     * between, an all-to-all-v also calls the node's transport, on the same stream. */
    mfl_status (*begin)(mfl_hierarchy_link *link, const mfl_call *call, void *stream);
    mfl_status (*end)(mfl_hierarchy_link *link, mfl_status status);

    /* Up to 2 KiB from the host, a multiple of 8 bytes, read before this returns. */
    void (*write)(mfl_hierarchy_link *link, void *dst, const void *data, size_t bytes);
    /* Zeros for a NULL src. The two do not overlap, and `bytes` is not 0. */
    void (*copy)(mfl_hierarchy_link *link, void *dst, const void *src, size_t bytes);
    /* MFL_FOLD_TO_PARTIALS or MFL_FOLD_FROM_PARTIALS. dst overlaps no source. */
    void (*fold)(mfl_hierarchy_link *link, const mfl_folding *folding);

    /* A barrier among this node's members, after which each sees what the others did before it. */
    mfl_status (*meet)(mfl_hierarchy_link *link);

    /* The wire, for staging only. Sends and receives collect in a batch, which `start` sets off
     * and `finish` awaits; copies and folds may come between those two. There is one batch at a
     * time, which may be empty, and a `meet` comes only after its `finish`. Transfers between two
     * ranks match in order, and `bytes` is not 0. */
    void (*send)(mfl_hierarchy_link *link, int peer, const void *data, size_t bytes);
    void (*receive)(mfl_hierarchy_link *link, int peer, void *data, size_t bytes);
    mfl_status (*start)(mfl_hierarchy_link *link);
    mfl_status (*finish)(mfl_hierarchy_link *link);

    /* Fails the mesh, in the words of mfl_fail_signatures, unless each is the call's signature. */
    mfl_status (*compare_signatures)(mfl_hierarchy_link *link, const mfl_statements *signatures);
    /* Entry r is group rank r's, with a uint64_t for each member: the bytes that it sends to them,
     * and then again for the bytes that it expects. Fails the mesh, in the words of
     * mfl_fail_counts, unless all pairs agree. */
    mfl_status (*compare_counts)(mfl_hierarchy_link *link, const mfl_statements *counts);

    /* ---- Sends and receives, as in mfl_transport ----
     *
     * A message's link is an mfl_hierarchy_link, of a group that may or may not span nodes, and its
     * peer may be on this node. Neither may wait for the other kind. */
    mfl_status (*messages)(void *port, const mfl_message *messages, size_t count, void *stream);
    mfl_status (*advance)(mfl_transit *transit, bool *moved);
    mfl_status (*judge)(const mfl_transit *transit, const mfl_wait *wait);
} mfl_engine;

extern const mfl_engine mfl_engine_cpu;
extern const mfl_engine mfl_engine_cuda;

static inline bool mfl_message_leaves_node(const mfl_message *message) {
    const mfl_placement *placement = &((const mfl_hierarchy_link *)message->link)->placement;
    return placement->node_of[message->peer] != placement->node;
}

/* A message that stays on this node, as the node's transport takes it. */
static inline mfl_message mfl_message_within_node(mfl_message message) {
    const mfl_hierarchy_link *link = message.link;
    message.link = link->node_link;
    message.peer = link->placement.place_of[message.peer];
    return message;
}

#endif
