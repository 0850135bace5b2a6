/* What a mesh and a group are made of. */
#ifndef MFL_MESH_MESH_H
#define MFL_MESH_MESH_H

#include "mesh/options.h"
#include "mesh/shape.h"
#include "progress/queue.h"

struct mfl_mesh {
    mfl_job *job;
    mfl_uplink *uplink; /* NULL without a network */
    mfl_shape shape;
    mfl_members everyone;
    struct mfl_family *family; /* NULL unless one process made all ranks together */

    const mfl_transport *transport;
    mfl_transport hierarchy; /* what that points to, if the mesh spans nodes */
    mfl_port_settings settings;
    void *port;
    mfl_heap heap;
    mfl_monitor monitor;
    mfl_progress *progress; /* NULL where there are streams */

    pthread_mutex_t lock; /* over the two lists */
    pthread_cond_t turn_ended;
    mfl_group *groups; /* oldest first */
    struct mfl_turn *turns;
};

struct mfl_group {
    mfl_group *next;
    mfl_mesh *mesh;
    mfl_members members;
    bool by_axes;
    mfl_axes axes;
    bool claimed; /* handed to the caller; see family.h */

    /* What puts the group's calls in one order: the queue, or where there are streams the lock. */
    mfl_queue *queue;
    pthread_mutex_t lock;
    void *link;
    mfl_logbook logbook;
    pthread_mutex_t scratch_lock;
    void *scratch; /* for validating calls; grows only for more operands than ever before */
    size_t scratch_bytes;
};

/* Makes one rank of a mesh; `attempt` tells apart the meshes of one job. On success the mesh owns
 * `uplink`, which may be NULL. */
mfl_status mfl_mesh_open(const mfl_shape *shape, const mfl_options *options, uint64_t attempt,
                         mfl_uplink *uplink, mfl_mesh **out);

/* Copies out the allocation in whose own part `buffer` lies, if there is one. */
bool mfl_mesh_find_memory(mfl_mesh *mesh, const void *buffer, mfl_region *found);

void mfl_group_drain(mfl_group *group);
void mfl_group_close(mfl_group *group);
void mfl_mesh_release_memory(mfl_mesh *mesh);

#endif
