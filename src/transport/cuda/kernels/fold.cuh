/* Folding one tile from all ranks, by one warp. */
#pragma once

#include "transport/cuda/kernels/arithmetic.cuh"
#include "transport/cuda/kernels/pipes.cuh"
#include "transport/cuda/kernels/words.cuh"

namespace mfl::detail {

constexpr int fold_rows = tile_rows / fold_batch;
constexpr uint32_t fold_tile_bytes = fold_rows * row_bytes;

/* The tuned loop: sums and means of whole rows at aligned addresses. Returns the bytes it has done.
 */
template <class Element, class Accumulator>
__device__ uint32_t sum_rows(const Places &sources, const Places &sinks, mfl_op op,
                             uint32_t bytes) {
    constexpr int rows =
        sizeof(Element) < 4 && fold_rows > 1 ? fold_rows / 2 : fold_rows; /* as registers allow */
    uint32_t start = 0;
#pragma unroll 1
    for (; start + rows * row_bytes <= bytes; start += rows * row_bytes) {
        const uint32_t at = start + thread_in_warp() * sizeof(uint4);
        Total<uint4, Element, Accumulator> totals[rows];
#pragma unroll
        for (int row = 0; row < rows; row++)
            totals[row].start_sum();
#pragma unroll 1
        for (int first = 0; first < sources.end; first += fold_batch) {
            uint4 words[fold_batch][rows];
#pragma unroll
            for (int i = 0; i < fold_batch; i++) {
                /* Past the last rank, load that one's again rather than make the load conditional.
                 */
                const auto *from =
                    reinterpret_cast<const uint4 *>(sources[min(first + i, sources.end - 1)] + at);
#pragma unroll
                for (int row = 0; row < rows; row++)
                    words[i][row] = __ldcg(from + row * warp_threads);
            }
#pragma unroll
            for (int i = 0; i < fold_batch; i++)
#pragma unroll
                for (int row = 0; row < rows; row++)
                    if (first + i < sources.end)
                        totals[row].add(MFL_SUM, words[i][row]);
        }
        uint4 results[rows];
#pragma unroll
        for (int row = 0; row < rows; row++)
            results[row] = totals[row].finish(op, sources.end);
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++) {
            auto *to = reinterpret_cast<uint4 *>(sinks[sink] + at);
#pragma unroll
            for (int row = 0; row < rows; row++)
                __stcg(to + row * warp_threads, results[row]);
        }
    }
    return start;
}

/* Any addresses, type and reduction, eight bytes at a time. */
static __device__ __noinline__ void fold_anyhow(Places sources, Places sinks, mfl_dtype dtype,
                                                mfl_op op, uint32_t start, uint32_t bytes) {
#pragma unroll 1
    for (uint32_t at = start + thread_in_warp() * sizeof(uint64_t); at < bytes;
         at += warp_threads * sizeof(uint64_t)) {
        Partial partial = {};
#pragma unroll 1
        for (Batch batch = {{}, 0, sources.end}; batch.first < batch.ranks;
             batch.first += fold_batch) {
#pragma unroll
            for (int i = 0; i < fold_batch; i++)
                if (batch.first + i < batch.ranks)
                    batch.words[i] = load_word(sources[batch.first + i] + at, bytes - at);
            partial = fold_batch_of(partial, batch, dtype, op);
        }
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++)
            store_word(sinks[sink] + at, partial.low, bytes - at);
    }
}

__device__ inline void fold_tile(const Places &sources, const Places &sinks, mfl_dtype dtype,
                                 mfl_op op, uint32_t bytes) {
    uint32_t done = 0;
    if ((op == MFL_SUM || op == MFL_MEAN) &&
        (address_bits(sources) | address_bits(sinks)) % sizeof(uint4) == 0) {
        if (dtype == MFL_F32)
            done = sum_rows<float, float>(sources, sinks, op, bytes);
        else if (dtype == MFL_BF16)
            done = sum_rows<__nv_bfloat16, float>(sources, sinks, op, bytes);
        else if (dtype == MFL_F16)
            done = sum_rows<__half, float>(sources, sinks, op, bytes);
    }
    if (done < bytes)
        fold_anyhow(sources, sinks, dtype, op, done, bytes);
}

} // namespace mfl::detail
