/* The host's side of the device API: handles to pass to your own kernels, by value.
 * The kernels' side is <meshfold/device.cuh>; docs/device.md is the manual.
 *
 * The device API promises source compatibility only. A program compiled against the headers of
 * another protocol version is refused here, and the structs' fields are not for use. */
#ifndef MESHFOLD_DEVICE_H
#define MESHFOLD_DEVICE_H

#include <meshfold/detail/wire.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Signal counters from each rank of a group to each. They start at 0. */
#define MFL_SIGNALS 64

typedef struct mfl_pipes {
    size_t struct_size;
    const mfl_gpu_watch *watch;
    mfl_gpu_breaker *breaker;
    char *channels, *signals; /* of member 0 */
    size_t stride;            /* from one member's to the next */
    int rank, size;
    uint32_t chunk_bytes;
    int lanes_in_channel, first_lane, lanes;
} mfl_pipes;

typedef struct mfl_window {
    size_t struct_size;
    char *base, *own;
    size_t stride, bytes;
} mfl_window;

MFL_API mfl_status mfl_group_pipes_for(int protocol, const mfl_group *group, mfl_pipes *out);
MFL_API mfl_status mfl_mesh_window_for(int protocol, mfl_mesh *mesh, const void *buffer,
                                       mfl_window *out);

/* The group's pipes, which are good for as long as the group is. Not collective; allocates nothing.
 *
 * Ordering: kernels that send or receive through a group's pipes, and mfl_send and mfl_recv on that
 *           group, use the same channels. Keep them in one order, on a stream or by events, and let
 *           them finish before destroying the group or the mesh.
 * Errors:   MFL_UNSUPPORTED on a CPU mesh. */
static inline mfl_status mfl_group_pipes(const mfl_group *group, mfl_pipes *out) {
    return mfl_group_pipes_for(MFL_PROTOCOL, group, out);
}

/* All ranks' parts of the allocation from mfl_mesh_alloc that `buffer` lies in. Not collective.
 *
 * Errors: MFL_UNSUPPORTED on a CPU mesh, and on one whose GPUs have no peer access. */
static inline mfl_status mfl_mesh_window(mfl_mesh *mesh, const void *buffer, mfl_window *out) {
    return mfl_mesh_window_for(MFL_PROTOCOL, mesh, buffer, out);
}

/* How many thread groups can share one message, or have a lane to themselves: 2 to 32, the same on
 * every rank. So many blocks of up to half a multiprocessor also fit where ranks share a GPU. */
static inline int mfl_pipes_lanes(const mfl_pipes *pipes) {
    return pipes->lanes;
}

#ifdef __cplusplus
}
#endif

#endif
