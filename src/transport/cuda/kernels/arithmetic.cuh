/* Reductions on the GPU, with the bits of those on the CPU. */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstring>
#include <type_traits>

#include "base/dtype.h"

namespace mfl::detail {

/* Of two floats of which neither is less, the union of the bits is the minimum: -0 for zeros of
 * both signs, and a NaN if there is one. */
__device__ inline float minimum(float a, float b) {
    return a < b ? a : b < a ? b : __int_as_float(__float_as_int(a) | __float_as_int(b));
}

__device__ inline double minimum(double a, double b) {
    return a < b   ? a
           : b < a ? b
                   : __longlong_as_double(__double_as_longlong(a) | __double_as_longlong(b));
}

template <mfl_op Op, class Wide>
__device__ Wide combine(Wide a, Wide b) {
    if constexpr (std::is_floating_point_v<Wide>) {
        return Op == MFL_SUM    ? a + b
               : Op == MFL_PROD ? a * b
               : Op == MFL_MIN  ? minimum(a, b)
                                : -minimum(-a, -b);
    } else {
        /* Unsigned arithmetic wraps. */
        using Bits =
            std::conditional_t<sizeof(Wide) <= 4, uint32_t,
                               std::conditional_t<sizeof(Wide) == 8, uint64_t, unsigned __int128>>;
        switch (Op) {
        case MFL_SUM: return static_cast<Wide>(static_cast<Bits>(a) + static_cast<Bits>(b));
        case MFL_PROD: return static_cast<Wide>(static_cast<Bits>(a) * static_cast<Bits>(b));
        case MFL_MIN: return a < b ? a : b;
        case MFL_MAX: return a < b ? b : a;
        case MFL_AND: return a & b;
        case MFL_OR: return a | b;
        default: return a ^ b;
        }
    }
}

struct Truth { /* a bool in memory */
    uint8_t byte;

    Truth() = default;
    __device__ explicit Truth(uint8_t value) : byte(value) {}
    __device__ explicit operator uint8_t() const { return byte != 0; }
};

/* An 8-bit float in memory. The toolkit's conversion saturates infinities too, which would hide
 * them. */
template <__nv_fp8_interpretation_t Format>
struct Float8 {
    uint8_t code;

    Float8() = default;
    __device__ explicit Float8(float value)
        : code(__nv_cvt_float_to_fp8(value, __NV_SATFINITE, Format)) {
        code += Format == __NV_E5M2 && isinf(value);
    }
    __device__ explicit operator float() const {
        return __half2float(__nv_cvt_fp8_to_halfraw(code, Format));
    }
};

/* Which reductions an accumulator is used for; the others are not compiled for it. */
enum class Uses { numbers, bits, mean };

/* The running result for the elements in one Word of memory. */
template <class Word, class Element, class Accumulator, Uses Family = Uses::numbers>
class Total {
public:
    __device__ void start(Word word) {
        Element elements[count];
        memcpy(elements, &word, sizeof word);
#pragma unroll
        for (int i = 0; i < count; i++)
            lanes[i] = static_cast<Accumulator>(elements[i]);
    }

    /* Adding anything to -0 gives it back exactly, which +0 would not do for -0. */
    __device__ void start_sum() {
#pragma unroll
        for (int i = 0; i < count; i++)
            lanes[i] = -0.0F;
    }

    __device__ void add(mfl_op op, Word word) {
        if constexpr (Family == Uses::bits) {
            if (op == MFL_XOR)
                apply<MFL_XOR>(word);
            else if (op == MFL_AND || op == MFL_PROD || op == MFL_MIN)
                apply<MFL_AND>(word);
            else
                apply<MFL_OR>(word);
        } else if (Family == Uses::mean || op == MFL_SUM || op == MFL_MEAN) {
            apply<MFL_SUM>(word);
        } else if (op == MFL_PROD) {
            apply<MFL_PROD>(word);
        } else if (op == MFL_MIN) {
            apply<MFL_MIN>(word);
        } else {
            apply<MFL_MAX>(word);
        }
    }

    __device__ Word finish(mfl_op op, int ranks) {
        if ((Family == Uses::mean || std::is_floating_point_v<Accumulator>)&&op == MFL_MEAN)
#pragma unroll
            for (int i = 0; i < count; i++)
                lanes[i] /= static_cast<Accumulator>(ranks);
        Element elements[count];
#pragma unroll
        for (int i = 0; i < count; i++)
            elements[i] = static_cast<Element>(lanes[i]);
        Word word;
        memcpy(&word, elements, sizeof word);
        return word;
    }

private:
    template <mfl_op Op>
    __device__ void apply(Word word) {
        Total next;
        next.start(word);
#pragma unroll
        for (int i = 0; i < count; i++)
            lanes[i] = combine<Op>(lanes[i], next.lanes[i]);
    }

    static constexpr int count = sizeof(Word) / sizeof(Element);
    Accumulator lanes[count];
};

__device__ inline bool is_bitwise(mfl_dtype dtype, mfl_op op) {
    return dtype != MFL_BOOL && (op == MFL_AND || op == MFL_OR || op == MFL_XOR);
}

/* ---- Folding eight bytes of any type, a few ranks at a time ----
 *
 * This is one small function that callers jump to, rather than a loop that each has compiled for
 * every type, which would cost them their registers. */

constexpr int fold_batch = 4;

struct Batch {
    uint64_t words[fold_batch]; /* of ranks `first` and up */
    int first, ranks;
};

/* Any Total of eight bytes, as bits. After the last batch, `low` is the result. */
struct Partial {
    uint64_t low, rest[3];
};

template <class Element, class Accumulator, Uses Family = Uses::numbers>
__device__ Partial fold_as(Partial partial, Batch batch, mfl_op op) {
    Total<uint64_t, Element, Accumulator, Family> total;
    static_assert(sizeof total <= sizeof partial);
    memcpy(static_cast<void *>(&total), &partial, sizeof total);
    const int end = min(batch.first + fold_batch, batch.ranks);
#pragma unroll 1
    for (int rank = batch.first; rank < end; rank++) {
        rank == 0 ? total.start(batch.words[0]) : total.add(op, batch.words[0]);
#pragma unroll
        for (int i = 1; i < fold_batch; i++) /* an index would send the words to local memory */
            batch.words[i - 1] = batch.words[i];
    }
    if (end == batch.ranks)
        return {total.finish(op, batch.ranks), {}};
    memcpy(&partial, &total, sizeof total);
    return partial;
}

/* `Exact` holds the sum of MFL_MAX_RANKS of them. */
template <class Integer, class Exact>
__device__ Partial fold_integers(Partial partial, Batch batch, mfl_op op) {
    return op == MFL_MEAN ? fold_as<Integer, Exact, Uses::mean>(partial, batch, op)
                          : fold_as<Integer, Integer>(partial, batch, op);
}

static __device__ __noinline__ Partial fold_batch_of(Partial partial, Batch batch, mfl_dtype dtype,
                                                     mfl_op op) {
    static_assert(MFL_MAX_RANKS * UINT8_MAX <= INT16_MAX);
    if (is_bitwise(dtype, op))
        return fold_as<uint64_t, uint64_t, Uses::bits>(partial, batch, op);
    switch (dtype) {
    case MFL_F32: return fold_as<float, float>(partial, batch, op);
    case MFL_BF16: return fold_as<__nv_bfloat16, float>(partial, batch, op);
    case MFL_F16: return fold_as<__half, float>(partial, batch, op);
    case MFL_F8E4M3: return fold_as<Float8<__NV_E4M3>, float>(partial, batch, op);
    case MFL_F8E5M2: return fold_as<Float8<__NV_E5M2>, float>(partial, batch, op);
    case MFL_F64: return fold_as<double, double>(partial, batch, op);
    case MFL_I8: return fold_integers<int8_t, int16_t>(partial, batch, op);
    case MFL_U8: return fold_integers<uint8_t, int16_t>(partial, batch, op);
    case MFL_I16: return fold_integers<int16_t, int32_t>(partial, batch, op);
    case MFL_U16: return fold_integers<uint16_t, int32_t>(partial, batch, op);
    case MFL_I32: return fold_integers<int32_t, int64_t>(partial, batch, op);
    case MFL_U32: return fold_integers<uint32_t, int64_t>(partial, batch, op);
    case MFL_I64: return fold_integers<int64_t, __int128>(partial, batch, op);
    case MFL_U64: return fold_integers<uint64_t, __int128>(partial, batch, op);
    default: return fold_as<Truth, uint8_t, Uses::bits>(partial, batch, op);
    }
}

} // namespace mfl::detail
