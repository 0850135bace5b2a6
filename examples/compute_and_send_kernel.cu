#include "compute_and_send.h"

#include <meshfold/device.cuh>

/* Each block works through its tiles on a lane of its own. A send of one chunk does not wait for
 * its receive, so every rank can send first. */
static __global__ void add_squares(mfl::Pipes pipes, float *values, int tiles) {
    const mfl::Timeout timeout = pipes.start_timeout(30000);
    const mfl::ThreadGroup block = mfl::ThreadGroup::block().alone();
    const mfl::Pipes lane = pipes.lane(blockIdx.x);
    const int next = (pipes.rank() + 1) % pipes.size();
    const int previous = (pipes.rank() + pipes.size() - 1) % pipes.size();

    __shared__ float ours[TILE], theirs[TILE];
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        float &value = values[tile * TILE + threadIdx.x];
        ours[threadIdx.x] = value * value;
        block.sync();
        if (!lane.send(block, next, ours, sizeof ours, timeout) ||
            !lane.recv(block, previous, theirs, sizeof theirs, timeout))
            return; /* mfl_mesh_check says why */
        value = ours[threadIdx.x] + theirs[threadIdx.x];
    }
}

cudaError_t launch_add_squares(mfl_pipes pipes, float *values, int tiles, cudaStream_t stream) {
    add_squares<<<mfl_pipes_lanes(&pipes), TILE, 0, stream>>>(pipes, values, tiles);
    return cudaGetLastError();
}
