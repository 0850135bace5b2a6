/* The threads that make an operation together. */
#pragma once

#include <cstdint>

namespace mfl {

constexpr int warp_threads = 32;

/* A warp, several warps, a block or a cluster; and its place among the groups that share a job,
 * which at first are all such groups of the grid. A block must be made of whole warps. */
class ThreadGroup {
public:
    __device__ static ThreadGroup warp() { return within_block(Scope::warp, warp_threads); }

    /* `count` consecutive warps. It must divide the block's, into no more than 15 groups: they use
     * the named barriers from 1 up. */
    __device__ static ThreadGroup warps(int count) {
        return within_block(Scope::warps, count * warp_threads);
    }

    /* Half a block of an even number of warps. Since the barriers, 1 and 2, are known when it is
     * compiled, the kernel does not reserve all 16 as it does for `warps`, which can limit how many
     * blocks fit on a multiprocessor. */
    __device__ static ThreadGroup half_block() {
        return within_block(Scope::half, threads_in_block() / 2);
    }

    __device__ static ThreadGroup block() {
        return {Scope::block, thread_in_block(), threads_in_block(), block_in_grid(),
                blocks_in_grid()};
    }

    /* The block, before sm_90 and in a launch without clusters. */
    __device__ static ThreadGroup cluster() {
#if __CUDA_ARCH__ >= 900
        const dim3 at = __clusterIdx();
        const dim3 all = __clusterGridDimInClusters();
        return {Scope::cluster,
                static_cast<int>(__clusterRelativeBlockRank()) * threads_in_block() +
                    thread_in_block(),
                static_cast<int>(__clusterSizeInBlocks()) * threads_in_block(), flatten(at, all),
                volume(all)};
#else
        return block();
#endif
    }

    /* This thread within the group. */
    __device__ int rank() const {
        return rank_;
    }
    __device__ int size() const {
        return size_;
    }
    __device__ bool is_leader() const {
        return rank_ == 0;
    }

    /* This group among those that share the job. */
    __device__ int index() const {
        return index_;
    }
    __device__ int count() const {
        return count_;
    }

    struct Part;

    /* Deals the groups out in turn to `parts` jobs, no more than there are groups, and numbers them
     * afresh within each: some to send, say, and some to receive. */
    __device__ Part partition(int parts) const;

    /* This group as the only one at its job. */
    __device__ ThreadGroup alone() const {
        return {scope_, rank_, size_, 0, 1};
    }

    /* A barrier, which also orders the group's accesses to memory. */
    __device__ void sync() const {
        if (scope_ == Scope::warp)
            __syncwarp();
        else if (scope_ == Scope::cluster)
            sync_cluster();
        else if (scope_ == Scope::half)
            thread_in_block() < size_ ? sync_at(1, size_) : sync_at(2, size_);
        else
            sync_at(barrier(), size_);
    }

    /* A barrier that tells everyone whether all came with `true`. */
    __device__ bool all(bool vote) const {
        if (scope_ == Scope::warp) {
            __syncwarp();
            return __all_sync(~0U, vote);
        }
        if (scope_ == Scope::half)
            return thread_in_block() < size_ ? all_at(1, size_, vote) : all_at(2, size_, vote);
        return scope_ == Scope::cluster ? all_in_cluster(vote) : all_at(barrier(), size_, vote);
    }

private:
    enum class Scope { warp, warps, half, block, cluster };

    __device__ ThreadGroup(Scope scope, int rank, int size, int index, int count)
        : scope_(scope), rank_(rank), size_(size), index_(index), count_(count) {}

    __device__ static int flatten(dim3 at, dim3 all) {
        return static_cast<int>((at.z * all.y + at.y) * all.x + at.x);
    }
    __device__ static int volume(dim3 all) {
        return static_cast<int>(all.x * all.y * all.z);
    }
    __device__ static int thread_in_block() {
        return flatten(threadIdx, blockDim);
    }
    __device__ static int threads_in_block() {
        return volume(blockDim);
    }
    __device__ static int block_in_grid() {
        return flatten(blockIdx, gridDim);
    }
    __device__ static int blocks_in_grid() {
        return volume(gridDim);
    }

    /* Consecutive groups are in different blocks, so that the first few spread over the GPU. */
    __device__ static ThreadGroup within_block(Scope scope, int size) {
        return {scope, thread_in_block() % size, size,
                thread_in_block() / size * blocks_in_grid() + block_in_grid(),
                threads_in_block() / size * blocks_in_grid()};
    }

    __device__ int barrier() const {
        return scope_ == Scope::warps ? thread_in_block() / size_ + 1 : 0;
    }

    __device__ static void sync_at(int barrier, int threads) {
        asm volatile("barrier.sync %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
    }

    __device__ static bool all_at(int barrier, int threads, bool vote) {
        uint32_t result;
        asm volatile("{ .reg .pred vote, result;\n"
                     "  setp.ne.u32 vote, %1, 0;\n"
                     "  barrier.red.and.pred result, %2, %3, vote;\n"
                     "  selp.u32 %0, 1, 0, result; }"
                     : "=r"(result)
                     : "r"(uint32_t{vote}), "r"(barrier), "r"(threads)
                     : "memory");
        return result;
    }

    __device__ static void sync_cluster() {
#if __CUDA_ARCH__ >= 900
        asm volatile("barrier.cluster.arrive;\n barrier.cluster.wait;" : : : "memory");
#endif
    }

    __device__ static bool all_in_cluster(bool vote) {
#if __CUDA_ARCH__ >= 900
        __shared__ bool block_vote;
        vote = all_at(0, threads_in_block(), vote);
        if (thread_in_block() == 0)
            block_vote = vote;
        sync_cluster();
        for (unsigned block = 0; block < __clusterSizeInBlocks(); block++)
            vote &= *static_cast<const bool *>(__cluster_map_shared_rank(&block_vote, block));
        sync_cluster(); /* no block votes again, or exits, while another still reads its vote */
#endif
        return vote;
    }

    Scope scope_;
    int rank_, size_;
    int index_, count_;
};

struct ThreadGroup::Part {
    int number; /* of the job that this group has been dealt to */
    ThreadGroup group;
};

__device__ inline ThreadGroup::Part ThreadGroup::partition(int parts) const {
    const int number = index_ % parts;
    return {number, {scope_, rank_, size_, index_ / parts, (count_ - number + parts - 1) / parts}};
}

} // namespace mfl
