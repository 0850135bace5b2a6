/* Setting up device memory. These are kernels rather than cudaMemset and cudaMemcpy, which may load
 * code or stage through the host, and so wait for a peer's kernel on the same GPU. */
#include "transport/cuda/kernels/call.cuh"

namespace mfl::detail {
namespace {

constexpr int blocks = 64;
constexpr int threads = 256;

__global__ void zero_kernel(uint64_t *words, size_t count) {
    for (size_t i = blockIdx.x * threads + threadIdx.x; i < count; i += blocks * threads)
        words[i] = 0;
}

__device__ void start_counts(mfl_gpu_ring_end &end, uint64_t first) {
    end.filled = end.emptied = end.sent = end.received = first;
}

__global__ void prepare_kernel(const mfl_gpu_group group, const mfl_gpu_watch watch) {
    const uint32_t thread = blockIdx.x * threads + threadIdx.x;
    if (thread == 0)
        *group.home = {watch.first_step << MFL_GPU_TICKET_SHIFT, watch};
    for (uint32_t i = thread; i < MFL_GPU_TEAMS * group.blocks * group.size; i += blocks * threads)
        start_counts(in_segment<mfl_gpu_ring_end>(group, group.rank, group.pipe_ends_at)[i],
                     watch.first_step);
    for (uint32_t i = thread; i < group.blocks * group.size; i += blocks * threads) {
        const size_t channel =
            group.channels_at + i * mfl_gpu_channel_lane_bytes(group.channel_chunk);
        start_counts(in_segment<mfl_gpu_channel_end>(group, group.rank, channel)->ring,
                     watch.first_step);
    }
}

} // namespace
} // namespace mfl::detail

using namespace mfl::detail;

extern "C" cudaError_t mfl_gpu_launch_zero(void *memory, size_t bytes, cudaStream_t stream) {
    zero_kernel<<<blocks, threads, 0, stream>>>(static_cast<uint64_t *>(memory),
                                                bytes / sizeof(uint64_t));
    return cudaGetLastError();
}

extern "C" cudaError_t mfl_gpu_launch_prepare(const mfl_gpu_group *group,
                                              const mfl_gpu_watch *watch, cudaStream_t stream) {
    prepare_kernel<<<blocks, threads, 0, stream>>>(*group, *watch);
    return cudaGetLastError();
}

extern "C" cudaError_t mfl_gpu_load_kernels(void) {
    cudaFuncAttributes unused;
    cudaError_t error = cudaFuncGetAttributes(&unused, zero_kernel);
    error = error ? error : cudaFuncGetAttributes(&unused, prepare_kernel);
    for (const auto load :
         {load_packets, load_pipe_copy, load_pipe_reduce, load_uneven, load_messages})
        error = error ? error : load();
    return error;
}
