/* Vectors of floats narrower than f32, to f32 and back. */
#ifndef MFL_REDUCE_NARROW_H
#define MFL_REDUCE_NARROW_H

#include "reduce/lanes.h"

/* ---- 16-bit floats. A vector of them widens to two of f32, in whatever order is cheapest. ---- */

typedef struct vector_pair {
    vector first, second;
} vector_pair;

INLINE vector_pair widen_bf16(vector packed) {
    const u32_lanes both = (u32_lanes)packed;
    return (vector_pair){(vector)(both << 16), (vector)(both & 0xffff0000U)};
}

/* Leaves the bf16 in each lane's upper half. Every NaN here came from a bf16 or from the processor,
 * so its lower half is zero and cannot carry. */
INLINE u32_lanes round_to_bf16(vector wide) {
    const u32_lanes bits = (u32_lanes)wide;
    return bits + 0x7fffU + (bits >> 16 & 1U);
}

INLINE vector narrow_bf16(vector_pair wide) {
    return (vector)(round_to_bf16(wide.first) >> 16 | (round_to_bf16(wide.second) & 0xffff0000U));
}

INLINE vector_pair widen_f16(vector packed) {
#if VECTOR_BYTES == 64
    return (vector_pair){(vector)_mm512_cvtph_ps(_mm512_castsi512_si256((__m512i)packed)),
                         (vector)_mm512_cvtph_ps(_mm512_extracti64x4_epi64((__m512i)packed, 1))};
#elif VECTOR_BYTES == 32
    return (vector_pair){(vector)_mm256_cvtph_ps(_mm256_castsi256_si128((__m256i)packed)),
                         (vector)_mm256_cvtph_ps(_mm256_extracti128_si256((__m256i)packed, 1))};
#else
    f32_lanes even = {0};
    f32_lanes odd = {0};
    for (int i = 0; i < VECTOR_BYTES / 4; i++) {
        even[i] = mfl_f16_to_f32(((u16_lanes)packed)[2 * i]);
        odd[i] = mfl_f16_to_f32(((u16_lanes)packed)[2 * i + 1]);
    }
    return (vector_pair){(vector)even, (vector)odd};
#endif
}

INLINE vector narrow_f16(vector_pair wide) {
#if VECTOR_BYTES == 64
    const __m256i low = _mm512_cvtps_ph((__m512)wide.first, _MM_FROUND_TO_NEAREST_INT);
    const __m256i high = _mm512_cvtps_ph((__m512)wide.second, _MM_FROUND_TO_NEAREST_INT);
    return (vector)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif VECTOR_BYTES == 32
    return (vector)_mm256_set_m128i(_mm256_cvtps_ph((__m256)wide.second, _MM_FROUND_TO_NEAREST_INT),
                                    _mm256_cvtps_ph((__m256)wide.first, _MM_FROUND_TO_NEAREST_INT));
#else
    u16_lanes packed = {0};
    for (int i = 0; i < VECTOR_BYTES / 4; i++) {
        packed[2 * i] = mfl_f32_to_f16(((f32_lanes)wide.first)[i]);
        packed[2 * i + 1] = mfl_f32_to_f16(((f32_lanes)wide.second)[i]);
    }
    return (vector)packed;
#endif
}

/* ---- 8-bit floats. A quarter of a vector of them widens to one of f32. ---- */

typedef uint8_t f8_lanes __attribute__((vector_size(VECTOR_BYTES / 4)));

typedef struct f8_format {
    uint32_t mantissa_bits, bias;
    uint32_t largest; /* the code of the largest finite value */
    bool has_infinity;
} f8_format;

INLINE f8_format format_of(mfl_dtype dtype) {
    return dtype == MFL_F8E4M3 ? (f8_format){3, 7, 0x7e, false} : (f8_format){2, 15, 0x7b, true};
}

INLINE u32_lanes choose(i32_lanes mask, u32_lanes where_set, u32_lanes elsewhere) {
    return (u32_lanes)blend((vector)mask, (vector)where_set, (vector)elsewhere);
}

INLINE vector widen_f8(f8_format format, vector packed) {
    f8_lanes bytes;
    memcpy(&bytes, &packed, sizeof bytes);
    const u32_lanes codes = __builtin_convertvector(bytes, u32_lanes);
    const u32_lanes magnitude = codes & 0x7fU;
    const u32_lanes shifted = magnitude << (23 - format.mantissa_bits);
    const float least = 1.0F / (float)(1U << (format.bias - 1 + format.mantissa_bits));
    const f32_lanes subnormal = __builtin_convertvector((i32_lanes)magnitude, f32_lanes) * least;
    u32_lanes wide = shifted + ((127 - format.bias) << 23);
    wide = choose(magnitude < 1U << format.mantissa_bits, (u32_lanes)subnormal, wide);
    wide = choose(magnitude > format.largest, shifted | 0x7f800000U, wide);
    return (vector)(wide | (codes & 0x80U) << 24);
}

INLINE vector narrow_f8(f8_format format, vector wide) {
    const u32_lanes zero = {0};
    const u32_lanes magnitude = (u32_lanes)wide & 0x7fffffffU;
    const uint32_t dropped = 23 - format.mantissa_bits;
    const u32_lanes rebiased = magnitude - ((127 - format.bias) << 23);
    u32_lanes codes =
        (rebiased + ((1U << (dropped - 1)) - 1) + (rebiased >> dropped & 1U)) >> dropped;
    /* Adding a number whose last place is the least subnormal rounds to a count of those. */
    const u32_lanes anchor = zero + ((128 - format.bias + dropped) << 23);
    const u32_lanes subnormal = (u32_lanes)((f32_lanes)magnitude + (f32_lanes)anchor) - anchor;
    codes = choose(magnitude < (128 - format.bias) << 23, subnormal, codes);
    codes = choose(codes > format.largest, zero + format.largest, codes);
    codes = choose(magnitude == 0x7f800000U, zero + (format.largest + format.has_infinity), codes);
    codes = choose(magnitude > 0x7f800000U, zero + 0x7fU, codes);
    const f8_lanes bytes =
        __builtin_convertvector(codes | ((u32_lanes)wide >> 24 & 0x80U), f8_lanes);
    vector packed = {0};
    memcpy(&packed, &bytes, sizeof bytes);
    return packed;
}

#endif
