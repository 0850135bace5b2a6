/* What the transport across nodes keeps for a mesh and for a group. */
#ifndef MFL_HIERARCHY_LINK_H
#define MFL_HIERARCHY_LINK_H

#include "hierarchy/placement.h"
#include "transport/transport.h"

typedef struct mfl_hierarchy_port {
    const struct mfl_engine *engine;
    mfl_job *job;
    const mfl_members *everyone;
    mfl_members local;                 /* the mesh's ranks on this node */
    const mfl_port_settings *settings; /* as that node's transport has settled them */
    size_t round_bytes;
    void *node_port;
    void *state; /* the engine's */
} mfl_hierarchy_port;

typedef struct mfl_hierarchy_link {
    mfl_hierarchy_port *port;
    const mfl_members *members;
    mfl_placement placement;
    mfl_members local; /* the members on this node */
    void *node_link;   /* theirs, in the node's transport */

    /* The rest is used only if the group spans nodes. */
    void *state;    /* the engine's */
    uint64_t calls; /* collectives so far, the current one included */

    /* The staging, which this node's members share, has placement.widest *lanes*. The member whose
     * place is j modulo their number *carries* lane j to and from other nodes.
     *
     *     a lane:  desk | records (lane 0 only) | bulk */
    char *staging;
    size_t lane_stride;
    size_t round_bytes;
    size_t bulk_at;
} mfl_hierarchy_link;

static inline bool mfl_link_spans_nodes(const mfl_hierarchy_link *link) {
    return link->placement.nodes > 1;
}

#endif
