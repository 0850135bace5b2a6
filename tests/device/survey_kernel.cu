#include "device/launch.cuh"

namespace {

__device__ int thread_in_grid() {
    const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    return block * blockDim.x * blockDim.y * blockDim.z + thread;
}

__device__ position position_in(const mfl::ThreadGroup &group) {
    return {group.rank(), group.size(), group.index(), group.count()};
}

__global__ void survey_kernel(scope kind, int parts, finding *findings, int *scratch) {
    const mfl::ThreadGroup group = group_of(kind);
    const auto [number, part] = group.partition(parts);
    finding found = {position_in(group),
                     position_in(part),
                     position_in(part.alone()),
                     number,
                     group.is_leader(),
                     0,
                     0};

    /* Groups make different numbers of rounds, so a barrier that spanned two would show. In each
     * round another thread is late, and dissents in every other vote. */
    int *cells = scratch + thread_in_grid() - group.rank();
    for (int round = 1; round <= 6 + group.index() % 3; round++) {
        const int late = (round * 37 + group.index()) % group.size();
        if (group.rank() == late)
            __nanosleep(20000);
        cells[group.rank()] = round;
        part.sync();
        found.stale_reads += cells[late] != round;
        const bool unanimous = (round + group.index()) % 2;
        found.wrong_votes += part.alone().all(unanimous || group.rank() != late) != unanimous;
    }
    findings[thread_in_grid()] = found;
}

} // namespace

cudaError_t launch_survey(const launch_shape *shape, int parts, finding *findings, int *scratch,
                          cudaStream_t stream) {
    return launch(survey_kernel, *shape, stream, parts, findings, scratch);
}
