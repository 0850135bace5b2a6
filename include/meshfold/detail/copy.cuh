/* Copying by warps. A tile is what one warp moves with all its loads in flight at once. Not stable.
 */
#pragma once

#include <meshfold/detail/memory.cuh>
#include <meshfold/device/thread_group.cuh>

namespace mfl::detail {

constexpr int tile_rows = 8;
constexpr uint32_t row_bytes = warp_threads * sizeof(uint4);
constexpr uint32_t tile_bytes = tile_rows * row_bytes;

__device__ inline uint32_t thread_in_warp() {
    uint32_t lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

/* Slots are reused within microseconds and should stay in the L2 cache. A collective's buffer
 * passes through once, so its side of a copy is marked to be evicted first. The caller's own
 * kernels may copy from and to any kind of memory, and get no marks. */
enum class Buffer { is_source, is_sink, unmarked };

/* Where a copy goes. Other classes like this one give it several destinations. */
struct OneSink {
    char *address;
    static constexpr int first = 0, end = 1;

    __device__ char *operator[](int) const { return address; }
};

/* The low bits of this tell how well all of them are aligned. */
template <class Sinks>
__device__ uint32_t address_bits(const Sinks &sinks) {
    uint32_t bits = 0;
#pragma unroll 1
    for (int i = sinks.first; i < sinks.end; i++)
        bits |= static_cast<uint32_t>(reinterpret_cast<uintptr_t>(sinks[i]));
    return bits;
}

/* Whole batches of `Rows` words a thread, from `start` for as long as they last. No load is
 * conditional, which would keep its registers alive all round the loop. */
template <Buffer Side, class Word, int Rows, class Sinks>
__device__ uint32_t copy_rows(const char *src, const Sinks &sinks, uint32_t start, uint32_t bytes) {
    constexpr uint32_t batch = Rows * warp_threads * sizeof(Word);
    const uint32_t lane = thread_in_warp() * sizeof(Word);
#pragma unroll 1
    for (; start + (Rows == 1 ? lane + sizeof(Word) : batch) <= bytes; start += batch) {
        const Word *from = reinterpret_cast<const Word *>(src + start + lane);
        Word words[Rows];
#pragma unroll
        for (int i = 0; i < Rows; i++) {
            const Word *word = from + i * warp_threads;
            words[i] = Side == Buffer::unmarked    ? *word
                       : Side == Buffer::is_source ? __ldcs(word)
                                                   : __ldcg(word);
        }
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++) {
            Word *to = reinterpret_cast<Word *>(sinks[sink] + start + lane);
            if (Side == Buffer::is_source && to == from) /* a rank's own block, in place */
                continue;
#pragma unroll
            for (int i = 0; i < Rows; i++) {
                Word *word = to + i * warp_threads;
                if constexpr (Side == Buffer::unmarked)
                    *word = words[i];
                else
                    Side == Buffer::is_sink ? __stcs(word, words[i]) : __stcg(word, words[i]);
            }
        }
    }
    return start;
}

/* Returns how many bytes that made: all but what is less than a word. */
template <Buffer Side, class Word, class Sinks>
__device__ uint32_t copy_words(const char *src, const Sinks &sinks, uint32_t start,
                               uint32_t bytes) {
    start = copy_rows<Side, Word, tile_rows>(src, sinks, start, bytes);
    start = copy_rows<Side, Word, tile_rows / 2>(src, sinks, start, bytes);
    copy_rows<Side, Word, 1>(src, sinks, start, bytes);
    return bytes / sizeof(Word) * sizeof(Word);
}

/* By one warp, in the widest words that all the addresses allow. */
template <Buffer Side, class Sinks>
__device__ void copy_tile(const char *src, const Sinks &sinks, uint32_t bytes) {
    const uint32_t bits =
        address_bits(sinks) | static_cast<uint32_t>(reinterpret_cast<uintptr_t>(src));
    uint32_t done = 0;
    if (bits % sizeof(uint4) == 0)
        done = copy_words<Side, uint4>(src, sinks, 0, bytes);
    else if (bits % sizeof(uint32_t) == 0)
        done = copy_words<Side, uint32_t>(src, sinks, 0, bytes);
    if (done < bytes)
        copy_words<Side, unsigned char>(src, sinks, done, bytes);
}

/* Deals tiles to a group's warps in turn, carrying on from one run of bytes to the next. So the
 * work is shared out by bytes, however unevenly they are spread over peers. */
class Dealer {
public:
    __device__ explicit Dealer(const ThreadGroup &group)
        : next(group.rank() / warp_threads), warps(group.size() / warp_threads) {}

    /* Calls work(offset, length) for this warp's tiles of the next run. */
    template <uint32_t Tile = tile_bytes, class Work>
    __device__ void deal(uint32_t bytes, Work work) {
        const uint32_t tiles = (bytes + Tile - 1) / Tile;
#pragma unroll 1
        for (; next < tiles; next += warps)
            work(next * Tile, min(Tile, bytes - next * Tile));
        next -= tiles;
    }

    template <Buffer Side>
    __device__ void copy(char *dst, const char *src, uint32_t bytes) {
        deal(bytes, [&](uint32_t at, uint32_t length) {
            copy_tile<Side>(src + at, OneSink{dst + at}, length);
        });
    }

private:
    uint32_t next, warps;
};

} // namespace mfl::detail
