/* Size arithmetic and hashing, for host and device code alike. */
#ifndef MFL_BASE_BITS_H
#define MFL_BASE_BITS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define MFL_INLINE __host__ __device__ inline
#else
#define MFL_INLINE static inline
#endif

#define MFL_KIB ((size_t)1 << 10)
#define MFL_MIB ((size_t)1 << 20)

#define MFL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { MFL_CACHE_LINE = 64, MFL_PAGE = 4096 };

MFL_INLINE size_t mfl_min(size_t a, size_t b) {
    return a < b ? a : b;
}

MFL_INLINE size_t mfl_max(size_t a, size_t b) {
    return a > b ? a : b;
}

MFL_INLINE size_t mfl_divide_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit;
}

MFL_INLINE size_t mfl_round_up(size_t size, size_t unit) {
    return mfl_divide_up(size, unit) * unit;
}

MFL_INLINE size_t mfl_round_down(size_t size, size_t unit) {
    return size / unit * unit;
}

/* How many of the `length` bytes from `start` lie within the first `total`. */
MFL_INLINE size_t mfl_clip(size_t total, size_t start, size_t length) {
    return start < total ? mfl_min(length, total - start) : 0;
}

/* Folds a word into a running hash, with the SplitMix64 finaliser. For telling honest ranks' calls
 * apart; not for adversaries. */
MFL_INLINE uint64_t mfl_hash(uint64_t hash, uint64_t word) {
    uint64_t x = (hash ^ word) + UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

MFL_INLINE uint64_t mfl_hash_text(uint64_t hash, const char *text) {
    while (*text)
        hash = mfl_hash(hash, (unsigned char)*text++);
    return hash;
}

#endif
