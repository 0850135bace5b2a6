/* Setting up and taking down, and handing a group within one node to that node's transport. */
#include <stdio.h>
#include <stdlib.h>

#include "base/setting.h"
#include "hierarchy/hierarchy.h"
#include "hierarchy/rounds.h"

static mfl_status open_port(const mfl_engine *engine, const mfl_members *everyone,
                            mfl_port_settings *settings, mfl_heap *heap, void **out) {
    uint64_t round_bytes = engine->round_bytes;
    MFL_TRY(mfl_setting_u64("MESHFOLD_DEBUG_ROUND_BYTES", 1, 256 * MFL_MIB, &round_bytes));
    mfl_hierarchy_port *port = malloc(sizeof *port);
    if (!port)
        return mfl_fail(MFL_NO_MEMORY, "allocating the transport across nodes");
    *port = (mfl_hierarchy_port){.engine = engine,
                                 .job = everyone->job,
                                 .everyone = everyone,
                                 .settings = settings,
                                 .round_bytes = round_bytes};
    *out = port;
    mfl_placement placement;
    mfl_place_members(everyone, &placement, &port->local);
    MFL_TRY(engine->node->open(&port->local, settings, heap, &port->node_port));
    MFL_TRY(engine->open(port));
    /* So that no rank has a mesh unless all nodes have come this far. */
    mfl_members all = *everyone;
    snprintf(all.name, sizeof all.name, "a mesh with rounds of %zu bytes", port->round_bytes);
    return mfl_members_agree(&all, round_bytes);
}

static void close_port(void *state) {
    mfl_hierarchy_port *port = state;
    if (port->state)
        port->engine->close(port);
    if (port->node_port)
        port->engine->node->close(port->node_port);
    free(port);
}

static mfl_status check(void *state) {
    mfl_hierarchy_port *port = state;
    return port->engine->check(port);
}

static void release(void *state, const mfl_region *region) {
    const mfl_hierarchy_port *port = state;
    port->engine->node->release(port->node_port, region);
}

static mfl_status agree_on_room(const mfl_members *everyone, bool has_room, size_t bytes) {
    bool all[MFL_MAX_RANKS];
    MFL_TRY(mfl_members_gather(everyone, &has_room, sizeof has_room, all));
    for (int rank = 0; rank < everyone->size; rank++)
        if (!all[rank])
            return mfl_fail(MFL_NO_MEMORY, "rank %d's node has no room for %zu bytes on each rank",
                            rank, bytes);
    return MFL_OK;
}

static mfl_status allocate(void *state, const mfl_members *everyone, mfl_region *region) {
    const mfl_hierarchy_port *port = state;
    mfl_placement placement;
    mfl_members local;
    mfl_place_members(everyone, &placement, &local);
    const mfl_status here = port->engine->node->allocate(port->node_port, &local, region);
    /* A request that is simply too large leaves the mesh usable, so all nodes must refuse it. */
    if (here != MFL_OK && (here != MFL_NO_MEMORY || atomic_load(&port->job->board->failed)))
        return here;
    const mfl_status status = agree_on_room(everyone, here == MFL_OK, region->bytes);
    if (status != MFL_OK && here == MFL_OK)
        release(state, region);
    return status;
}

static void drain_link(void *state) {
    const mfl_hierarchy_link *link = state;
    link->port->engine->node->drain_link(link->node_link);
}

static void close_link(void *state) {
    mfl_hierarchy_link *link = state;
    const mfl_engine *engine = link->port->engine;
    if (link->state)
        engine->close_link(link);
    if (link->node_link)
        engine->node->close_link(link->node_link);
    free(link);
}

static mfl_status connect_link(mfl_hierarchy_link *link) {
    const mfl_hierarchy_port *port = link->port;
    mfl_place_members(link->members, &link->placement, &link->local);
    MFL_TRY(port->engine->node->open_link(port->node_port, &link->local, &link->node_link));
    if (!mfl_link_spans_nodes(link))
        return MFL_OK;
    link->round_bytes = mfl_max(port->round_bytes, mfl_least_round_bytes(&link->placement));
    link->bulk_at = mfl_greeting_bytes(&link->placement);
    return port->engine->open_link(link,
                                   mfl_round_up(link->bulk_at + mfl_bulk_bytes(link), MFL_PAGE));
}

static mfl_status open_link(void *port, const mfl_members *members, void **out) {
    mfl_hierarchy_link *link = malloc(sizeof *link);
    if (!link)
        return mfl_fail(MFL_NO_MEMORY, "allocating a group");
    *link = (mfl_hierarchy_link){.port = port, .members = members};
    *out = link; /* the group closes it, once the peers have been told */
    return connect_link(link);
}

static mfl_status collective(void *state, const mfl_call *call, void *stream) {
    mfl_hierarchy_link *link = state;
    link->local.owner_orders_graphs = link->members->owner_orders_graphs; /* set after opening */
    return mfl_link_spans_nodes(link)
               ? mfl_cross(link, call, stream)
               : link->port->engine->node->collective(link->node_link, call, stream);
}

/* Only asked of a group within one node. */
static void pipes(const void *state, mfl_pipes *out) {
    const mfl_hierarchy_link *link = state;
    link->port->engine->node->pipes(link->node_link, out);
}

static const mfl_engine *engine_over(const mfl_transport *node) {
#ifdef MFL_HAS_CUDA
    return node == mfl_engine_cuda.node ? &mfl_engine_cuda : &mfl_engine_cpu;
#else
    (void)node;
    return &mfl_engine_cpu;
#endif
}

mfl_status mfl_hierarchy_open(const mfl_transport *node, const mfl_members *everyone,
                              mfl_port_settings *settings, mfl_heap *heap, mfl_transport *transport,
                              void **port) {
    const mfl_engine *engine = engine_over(node);
    *transport = (mfl_transport){
        .close = close_port,
        .check = check,
        .allocate = allocate,
        .release = release,
        .open_link = open_link,
        .drain_link = node->drain_link ? drain_link : NULL,
        .close_link = close_link,
        .reaches = node->reaches,
        .takes_stream = node->takes_stream,
        .collective = collective,
        .messages = engine->messages,
        .advance = engine->advance,
        .judge = engine->judge,
        .pipes = node->pipes ? pipes : NULL,
    };
    return open_port(engine, everyone, settings, heap, port);
}
