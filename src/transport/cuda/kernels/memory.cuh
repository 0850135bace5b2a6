/* Loads and stores that peers on other GPUs can rely on, and the teams of threads that make them.
 */
#pragma once

#include <cstdint>

namespace meshfold {

constexpr int warp_threads = 32;

__device__ inline uint64_t load_relaxed(const uint64_t *address) {
    uint64_t value;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
    return value;
}

__device__ inline uint32_t load_relaxed(const uint32_t *address) {
    uint32_t value;
    asm volatile("ld.relaxed.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

__device__ inline uint64_t load_acquire(const uint64_t *address) {
    uint64_t value;
    asm volatile("ld.acquire.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(address) : "memory");
    return value;
}

__device__ inline void store_relaxed(uint64_t *address, uint64_t value) {
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" : : "l"(address), "l"(value) : "memory");
}

__device__ inline void store_relaxed(uint32_t *address, uint32_t value) {
    asm volatile("st.relaxed.sys.global.u32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
}

/* Before a relaxed store this makes a release, and after a relaxed load an acquire. Either covers
 * the accesses of other threads that a barrier orders with this one. */
__device__ inline void system_fence() {
    asm volatile("fence.acq_rel.sys;" : : : "memory");
}

__device__ inline uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* Whether a rising counter has got to `goal`, even if it has wrapped on the way. */
__device__ inline bool reached(uint64_t counter, uint64_t goal) {
    return static_cast<int64_t>(counter - goal) >= 0;
}

/* Eight bytes of data that announce themselves. Only aligned 8-byte words are sure to arrive whole,
 * so each half of the data shares one with a copy of the flag. */
struct alignas(16) Packet {
    uint64_t low, high;

    __device__ static Packet wrap(uint64_t data, uint32_t flag) {
        const uint64_t mark = uint64_t{flag} << 32;
        return {mark | (data & UINT32_MAX), mark | data >> 32};
    }
    __device__ bool has(uint32_t flag) const { return low >> 32 == flag && high >> 32 == flag; }
    __device__ uint64_t data() const { return high << 32 | (low & UINT32_MAX); }
};

__device__ inline Packet load_relaxed(const Packet *address) {
    Packet packet;
    asm volatile("ld.relaxed.sys.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(packet.low), "=l"(packet.high)
                 : "l"(address)
                 : "memory");
    return packet;
}

__device__ inline void store_relaxed(Packet *address, Packet packet) {
    asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};"
                 :
                 : "l"(address), "l"(packet.low), "l"(packet.high)
                 : "memory");
}

/* Whole warps of one block, with a barrier of their own. */
struct Team {
    int rank, size;
    int barrier; /* 0 is the block's */

    __device__ static Team block() {
        return {static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), 0};
    }
    __device__ static Team of(int size) {
        return {static_cast<int>(threadIdx.x) % size, size,
                static_cast<int>(threadIdx.x) / size + 1};
    }

    __device__ int warp() const { return rank / warp_threads; }
    __device__ int warps() const { return size / warp_threads; }

    __device__ void sync() const {
        asm volatile("barrier.sync %0, %1;" : : "r"(barrier), "r"(size) : "memory");
    }

    /* A barrier that tells everyone whether all came with `true`. */
    __device__ bool all(bool vote) const {
        uint32_t result;
        asm volatile("{ .reg .pred vote, result;\n"
                     "  setp.ne.u32 vote, %1, 0;\n"
                     "  barrier.red.and.pred result, %2, %3, vote;\n"
                     "  selp.u32 %0, 1, 0, result; }"
                     : "=r"(result)
                     : "r"(uint32_t{vote}), "r"(barrier), "r"(size)
                     : "memory");
        return result;
    }
};

} // namespace meshfold
