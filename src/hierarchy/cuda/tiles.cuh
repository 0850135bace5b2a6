/* Copies and folds, shared out among all the warps of a launch. */
#pragma once

#include <meshfold/detail/copy.cuh>

#include "hierarchy/cuda/script.h"
#include "transport/cuda/kernels/arithmetic.cuh"
#include "transport/cuda/kernels/words.cuh"

namespace mfl::detail {

/* The list that follows a step. */
template <class Entry, class Step>
__device__ const Entry *list_of(const Step &step) {
    return reinterpret_cast<const Entry *>(&step + 1);
}

/* One warp's share of the tiles. As with a Dealer, the turns carry on from one step to the next. */
struct Turn {
    size_t next = (blockIdx.x * blockDim.x + threadIdx.x) / warp_threads;

    template <class Work>
    __device__ void take(size_t length, uint32_t tile, Work work) {
        const size_t tiles = mfl_divide_up(length, tile);
#pragma unroll 1
        for (; next < tiles; next += gridDim.x * blockDim.x / warp_threads)
            work(next * tile, clip(length, next * tile, tile));
        next -= tiles;
    }
};

__device__ inline void zero_tile(char *dst, uint32_t bytes) {
    const uint32_t words = is_aligned(dst, sizeof(uint4)) ? bytes / sizeof(uint4) : 0;
    for (uint32_t i = thread_in_warp(); i < words; i += warp_threads)
        reinterpret_cast<uint4 *>(dst)[i] = {};
    for (uint32_t i = words * sizeof(uint4) + thread_in_warp(); i < bytes; i += warp_threads)
        dst[i] = 0;
}

__device__ inline void copy(const mfl_copy_step &step, Turn &turn) {
    turn.take(step.bytes, tile_bytes, [&](size_t at, uint32_t bytes) {
        step.src ? copy_tile<Buffer::unmarked>(step.src + at, OneSink{step.dst + at}, bytes)
                 : zero_tile(step.dst + at, bytes);
    });
}

/* ---- Folds ---- */

template <class Element, int Count>
struct alignas(sizeof(Element) * Count) Vector {
    Element of[Count];

    /* The first `count` elements, at any address. */
    __device__ static Vector load(const char *from, uint32_t count) {
        if (count == Count && is_aligned(from, sizeof(Vector)))
            return *reinterpret_cast<const Vector *>(from);
        Vector vector = {};
#pragma unroll
        for (uint32_t i = 0; i < Count; i++)
            if (i < count)
                memcpy(&vector.of[i], from + i * sizeof(Element), sizeof(Element));
        return vector;
    }

    __device__ void store(char *to, uint32_t count) const {
        if (count == Count && is_aligned(to, sizeof(Vector))) {
            *reinterpret_cast<Vector *>(to) = *this;
            return;
        }
#pragma unroll
        for (uint32_t i = 0; i < Count; i++)
            if (i < count)
                memcpy(to + i * sizeof(Element), &of[i], sizeof(Element));
    }

    template <class Other>
    __device__ Vector<Other, Count> as() const {
        Vector<Other, Count> vector;
#pragma unroll
        for (int i = 0; i < Count; i++)
            vector.of[i] = static_cast<Other>(of[i]);
        return vector;
    }
};

template <class In, class Accumulator, class Out, Uses Family>
__device__ __noinline__ Turn fold_between(const mfl_fold_step &step, size_t elements, Turn turn) {
    constexpr int width = sizeof(Accumulator) <= 4 ? 4 : sizeof(uint4) / sizeof(Accumulator);
    const auto *sources = list_of<const char *>(step);
    const auto op = static_cast<mfl_op>(step.op);
    turn.take(elements, warp_threads * width, [&](size_t start, uint32_t length) {
        const uint32_t count = clip(length, thread_in_warp() * width, width);
        const size_t at = start + thread_in_warp() * width;
        const auto load = [&](uint32_t source) {
            return Vector<In, width>::load(sources[source] + at * sizeof(In), count)
                .template as<Accumulator>();
        };
        Total<Vector<Accumulator, width>, Accumulator, Accumulator, Family> total;
        total.start(load(0));
#pragma unroll 1
        for (uint32_t source = 1; source < step.head.count; source++)
            total.add(op, load(source));
        total
            .finish(step.to_partials ? MFL_SUM : op, step.ranks) /* partials are not divided */
            .template as<Out>()
            .store(step.dst + at * sizeof(Out), count);
    });
    return turn;
}

/* Where partials are like their elements. */
template <class Element, class Accumulator = Element, Uses Family = Uses::numbers>
__device__ Turn fold_plainly(const mfl_fold_step &step, Turn turn) {
    return fold_between<Element, Accumulator, Element, Family>(step, step.elements, turn);
}

/* Where they are wider, as mfl_partial_widening has it. */
template <class Element, class Wide, Uses Family = Uses::numbers>
__device__ Turn fold_widely(const mfl_fold_step &step, Turn turn) {
    return step.to_partials ? fold_between<Element, Wide, Wide, Family>(step, step.elements, turn)
                            : fold_between<Wide, Wide, Element, Family>(step, step.elements, turn);
}

template <class Element>
__device__ Turn fold_narrow_floats(const mfl_fold_step &step, Turn turn) {
    return step.op == MFL_MIN || step.op == MFL_MAX ? fold_plainly<Element, float>(step, turn)
                                                    : fold_widely<Element, float>(step, turn);
}

template <class Integer, class Exact>
__device__ Turn fold_whole_numbers(const mfl_fold_step &step, Turn turn) {
    return step.op == MFL_MEAN ? fold_widely<Integer, Exact, Uses::mean>(step, turn)
                               : fold_plainly<Integer>(step, turn);
}

__device__ inline Turn fold(const mfl_fold_step &step, Turn turn) {
    const auto dtype = static_cast<mfl_dtype>(step.dtype);
    if (is_bitwise(dtype, static_cast<mfl_op>(step.op)))
        return fold_between<uint8_t, uint8_t, uint8_t, Uses::bits>(
            step, step.elements * mfl_element_bytes(dtype), turn);
    switch (dtype) {
    case MFL_F32: return fold_plainly<float>(step, turn);
    case MFL_F64: return fold_plainly<double>(step, turn);
    case MFL_BF16: return fold_narrow_floats<__nv_bfloat16>(step, turn);
    case MFL_F16: return fold_narrow_floats<__half>(step, turn);
    case MFL_F8E4M3: return fold_narrow_floats<Float8<__NV_E4M3>>(step, turn);
    case MFL_F8E5M2: return fold_narrow_floats<Float8<__NV_E5M2>>(step, turn);
    case MFL_I8: return fold_whole_numbers<int8_t, int32_t>(step, turn);
    case MFL_U8: return fold_whole_numbers<uint8_t, int32_t>(step, turn);
    case MFL_I16: return fold_whole_numbers<int16_t, int32_t>(step, turn);
    case MFL_U16: return fold_whole_numbers<uint16_t, int32_t>(step, turn);
    case MFL_I32: return fold_whole_numbers<int32_t, int64_t>(step, turn);
    case MFL_U32: return fold_whole_numbers<uint32_t, int64_t>(step, turn);
    case MFL_I64: return fold_whole_numbers<int64_t, __int128>(step, turn);
    case MFL_U64: return fold_whole_numbers<uint64_t, __int128>(step, turn);
    default: return fold_plainly<Truth, uint8_t, Uses::bits>(step, turn);
    }
}

} // namespace mfl::detail
