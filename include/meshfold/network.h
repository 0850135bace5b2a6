/* Meshes that span machines, over a network that the caller supplies. Under mpirun none is needed.
 *
 * A network only moves bytes from one rank to another; docs/nodes.md has what Meshfold adds. */
#ifndef MESHFOLD_NETWORK_H
#define MESHFOLD_NETWORK_H

#include <meshfold/meshfold.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One rank's place in a network, for one mesh. */
typedef struct mfl_endpoint {
    size_t struct_size; /* sizeof(mfl_endpoint) */
    double timeout;     /* the mesh's, in seconds, or 0 for none */

    /* The network's `open` sets the rest. */
    int rank, size; /* they come as the options have them; size is 0 if those have none */
    uint64_t node;  /* any number that the ranks of one machine have in common, and no others */
    int tags;       /* tags are below this; comes as 32768. Each group across nodes uses up two. */
    void *state;    /* for the other callbacks; comes as the network's `context` */
} mfl_endpoint;

/* Transfers: any two ranks may exchange bytes, on one node too. Those from one rank under one tag
 *            meet their receives in the order in which both were started. A receive has exactly
 *            the size of its send, which is from 1 byte to 1 GiB. A send may wait for its receive.
 * Progress:  only `open` may block. Transfers must get on as long as Meshfold tests any of them.
 *            A receive from each rank of another node stays pending for the life of the mesh.
 * Buffers:   are host memory of Meshfold's own, on a CUDA mesh too.
 * Threads:   a mesh calls from any thread, its own too, but one callback at a time. Callbacks must
 *            not call Meshfold.
 * Errors:    any status but MFL_OK, where the transfer is needed, fails the mesh. The peer counts
 *            as lost, unless the status is MFL_INVALID or MFL_UNSUPPORTED. The latter also
 *            turns away a thread that the network cannot serve; another may then test again. */
typedef struct mfl_network {
    size_t struct_size; /* sizeof(mfl_network) */
    void *context;

    /* Called once by each mfl_mesh_create. No mesh may receive what another has sent. */
    mfl_status (*open)(void *context, mfl_endpoint *endpoint);
    /* The last call, if `open` has succeeded. Must not wait for other ranks. May be NULL. */
    void (*close)(void *state, bool mesh_has_failed);

    /* Start a transfer, and set `*transfer` to anything that tells it from the others. */
    mfl_status (*send)(void *state, const void *data, size_t bytes, int peer, int tag,
                       void **transfer);
    mfl_status (*receive)(void *state, void *data, size_t bytes, int peer, int tag,
                          void **transfer);

    /* Sets `*done` once the network has finished with the buffer. That ends the transfer. */
    mfl_status (*test)(void *state, void *transfer, bool *done);
    /* Ends a transfer that is not done, also after an error from `test`, and tells whether the
     * network has let go of its buffer. If not, Meshfold never frees or reuses that. */
    bool (*abandon)(void *state, void *transfer);

    /* Why this thread's latest callback failed, for the error message. May be NULL. */
    const char *(*explain)(void *context);
    /* Called once, when this rank learns that its mesh has failed: other ranks may be gone or
     * stuck. Transfers still follow, to tell them. May be NULL. */
    void (*fail)(void *state);
} mfl_network;

/* Makes the mesh over `network`, which is copied, or for NULL without one. Rank and size are then
 * the network's, and the job needs no name. Default: MPI, if the launcher's ranks span nodes. */
MFL_API mfl_status mfl_options_set_network(mfl_options *options, const mfl_network *network);

/* The node of a mesh rank, or -1 if there is no such rank. Nodes count from 0, in the order of
 * their lowest ranks. */
MFL_API int mfl_mesh_node(const mfl_mesh *mesh, int rank);

#ifdef __cplusplus
}
#endif

#endif
