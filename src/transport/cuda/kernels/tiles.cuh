/* A tile is what one warp moves with all its loads in flight at once. */
#pragma once

#include "transport/cuda/kernels/memory.cuh"
#include "transport/cuda/kernels/words.cuh"
#include "transport/cuda/layout.h"

namespace meshfold {

constexpr int tile_rows = X_LOADS;
constexpr uint32_t row_bytes = warp_threads * sizeof(uint4);
constexpr uint32_t tile_bytes = tile_rows * row_bytes;

__device__ inline int thread_in_warp() {
    return threadIdx.x % warp_threads;
}

/* One address for each of the ranks (or routes) from `first` to `end`. */
struct Places {
    const uintptr_t *bases; /* in shared memory */
    uintptr_t offset;       /* added to each base */
    const char *own;        /* stands in for entry `self` */
    int self;
    int first, end;

    __device__ static Places only(const char *address) { return {nullptr, 0, address, 0, 0, 1}; }

    __device__ char *operator[](int index) const {
        return index == self ? const_cast<char *>(own)
                             : reinterpret_cast<char *>(bases[index] + offset);
    }

    /* The low bits of this tell how well all of them are aligned. */
    __device__ uint32_t address_bits() const {
        uint32_t bits = 0;
#pragma unroll 1
        for (int i = first; i < end; i++)
            bits |= static_cast<uint32_t>(reinterpret_cast<uintptr_t>((*this)[i]));
        return bits;
    }
};

/* Slots are reused within microseconds and should stay in the L2 cache. A caller's buffer passes
 * through once, so its side of a copy is marked to be evicted first. */
enum class Buffer { is_source, is_sink };

/* Whole batches of `Rows` words a thread, from `start` for as long as they last. No load is
 * conditional, which would keep its registers alive all round the loop. */
template <Buffer Side, class Word, int Rows>
__device__ uint32_t copy_rows(const char *src, const Places &sinks, uint32_t start,
                              uint32_t bytes) {
    constexpr uint32_t batch = Rows * warp_threads * sizeof(Word);
    const uint32_t lane = thread_in_warp() * sizeof(Word);
#pragma unroll 1
    for (; start + (Rows == 1 ? lane + sizeof(Word) : batch) <= bytes; start += batch) {
        const Word *from = reinterpret_cast<const Word *>(src + start + lane);
        Word words[Rows];
#pragma unroll
        for (int i = 0; i < Rows; i++)
            words[i] = Side == Buffer::is_source && X_HINT & 1 ? __ldcs(from + i * warp_threads)
                                                               : __ldcg(from + i * warp_threads);
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++) {
            Word *to = reinterpret_cast<Word *>(sinks[sink] + start + lane);
            if (to == from)
                continue;
#pragma unroll
            for (int i = 0; i < Rows; i++)
                Side == Buffer::is_sink &&X_HINT & 2 ? __stcs(to + i * warp_threads, words[i])
                                                     : __stcg(to + i * warp_threads, words[i]);
        }
    }
    return start;
}

/* Returns how many bytes that made: all but what is less than a word. */
template <Buffer Side, class Word>
__device__ uint32_t copy_words(const char *src, const Places &sinks, uint32_t start,
                               uint32_t bytes) {
    start = copy_rows<Side, Word, tile_rows>(src, sinks, start, bytes);
    start = copy_rows<Side, Word, tile_rows / 2>(src, sinks, start, bytes);
    copy_rows<Side, Word, 1>(src, sinks, start, bytes);
    return bytes / sizeof(Word) * sizeof(Word);
}

/* By one warp, in the widest words that all the addresses allow. */
template <Buffer Side>
__device__ void copy_tile(const char *src, const Places &sinks, uint32_t bytes) {
    const uint32_t bits =
        sinks.address_bits() | static_cast<uint32_t>(reinterpret_cast<uintptr_t>(src));
    uint32_t done = 0;
    if (bits % sizeof(uint4) == 0)
        done = copy_words<Side, uint4>(src, sinks, 0, bytes);
    else if (bits % sizeof(uint32_t) == 0)
        done = copy_words<Side, uint32_t>(src, sinks, 0, bytes);
    if (done < bytes)
        copy_words<Side, unsigned char>(src, sinks, done, bytes);
}

__device__ inline void zero_tile(char *dst, uint32_t bytes) {
#pragma unroll 1
    for (uint32_t at = thread_in_warp() * sizeof(uint64_t); at < bytes;
         at += warp_threads * sizeof(uint64_t))
        store_word(dst + at, 0, bytes - at);
}

} // namespace meshfold
