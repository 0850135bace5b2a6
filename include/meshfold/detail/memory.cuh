/* Loads and stores that peers on other GPUs can rely on. Not stable. */
#pragma once

#include <cstddef>
#include <cstdint>

namespace mfl::detail {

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

__device__ inline void add_relaxed(uint64_t *address, uint64_t value) {
    asm volatile("red.relaxed.sys.global.add.u64 [%0], %1;"
                 :
                 : "l"(address), "l"(value)
                 : "memory");
}

/* Makes the relaxed stores after it releases, also of what other threads did before a barrier that
 * this one has passed. It takes microseconds, so one should serve as many flags as it can. */
__device__ inline void system_fence() {
    asm volatile("fence.acq_rel.sys;" : : : "memory");
}

__device__ inline uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/* How many of the `length` bytes from `start` lie within the first `total`. */
__host__ __device__ inline uint32_t clip(size_t total, size_t start, uint32_t length) {
    return start >= total           ? 0
           : total - start < length ? static_cast<uint32_t>(total - start)
                                    : length;
}

} // namespace mfl::detail
