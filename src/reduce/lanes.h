/* One vector of the instruction set that this file is compiled for, and arithmetic on its lanes.
 *
 * Every function is inlined where the type and the reduction are constants, so no switch is left.
 */
#ifndef MFL_REDUCE_LANES_H
#define MFL_REDUCE_LANES_H

#include <string.h>

#include "base/dtype.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define LANES __attribute__((vector_size(VECTOR_BYTES)))

typedef uint64_t vector LANES; /* just bits */
typedef int8_t i8_lanes LANES;
typedef uint8_t u8_lanes LANES;
typedef int16_t i16_lanes LANES;
typedef uint16_t u16_lanes LANES;
typedef int32_t i32_lanes LANES;
typedef uint32_t u32_lanes LANES;
typedef int64_t i64_lanes LANES;
typedef float f32_lanes LANES;
typedef double f64_lanes LANES;

/* ---- Memory. `bytes` is at most a vector; the lanes beyond it read as zero. ---- */

INLINE vector load(const char *from, size_t bytes) {
#if VECTOR_BYTES == 64
    if (bytes < VECTOR_BYTES)
        return (vector)_mm512_maskz_loadu_epi8((UINT64_C(1) << bytes) - 1, from);
#endif
    vector value = {0};
    if (bytes == VECTOR_BYTES) /* a size that the compiler knows becomes one instruction */
        memcpy(&value, from, VECTOR_BYTES);
    else
        memcpy(&value, from, bytes);
    return value;
}

INLINE void store(char *to, vector value, size_t bytes) {
#if VECTOR_BYTES == 64
    if (bytes < VECTOR_BYTES) {
        _mm512_mask_storeu_epi8(to, (UINT64_C(1) << bytes) - 1, (__m512i)value);
        return;
    }
#endif
    memcpy(to, &value, bytes);
}

INLINE void store_past_caches(char *aligned, vector value) {
#if VECTOR_BYTES == 64
    _mm512_stream_si512((__m512i *)aligned, (__m512i)value);
#elif VECTOR_BYTES == 32
    _mm256_stream_si256((__m256i *)aligned, (__m256i)value);
#elif defined(__x86_64__)
    _mm_stream_si128((__m128i *)aligned, (__m128i)value);
#else
    store(aligned, value, VECTOR_BYTES);
#endif
}

/* ---- Arithmetic. Signed integers add and multiply as unsigned ones, which wrap. ---- */

INLINE vector add(mfl_dtype dtype, vector a, vector b) {
    if (dtype == MFL_F32)
        return (vector)((f32_lanes)a + (f32_lanes)b);
    if (dtype == MFL_F64)
        return (vector)((f64_lanes)a + (f64_lanes)b);
    switch (mfl_element_bytes(dtype)) {
    case 1: return (vector)((u8_lanes)a + (u8_lanes)b);
    case 2: return (vector)((u16_lanes)a + (u16_lanes)b);
    case 4: return (vector)((u32_lanes)a + (u32_lanes)b);
    default: return a + b;
    }
}

INLINE vector multiply(mfl_dtype dtype, vector a, vector b) {
    if (dtype == MFL_F32)
        return (vector)((f32_lanes)a * (f32_lanes)b);
    if (dtype == MFL_F64)
        return (vector)((f64_lanes)a * (f64_lanes)b);
    switch (mfl_element_bytes(dtype)) {
    case 1: return (vector)((u8_lanes)a * (u8_lanes)b);
    case 2: return (vector)((u16_lanes)a * (u16_lanes)b);
    case 4: return (vector)((u32_lanes)a * (u32_lanes)b);
    default: return a * b;
    }
}

/* All ones in the lanes where a < b. */
INLINE vector less(mfl_dtype dtype, vector a, vector b) {
    switch (dtype) {
    case MFL_I8: return (vector)((i8_lanes)a < (i8_lanes)b);
    case MFL_U8: return (vector)((u8_lanes)a < (u8_lanes)b);
    case MFL_I16: return (vector)((i16_lanes)a < (i16_lanes)b);
    case MFL_U16: return (vector)((u16_lanes)a < (u16_lanes)b);
    case MFL_I32: return (vector)((i32_lanes)a < (i32_lanes)b);
    case MFL_U32: return (vector)((u32_lanes)a < (u32_lanes)b);
    case MFL_I64: return (vector)((i64_lanes)a < (i64_lanes)b);
    case MFL_F32: return (vector)((f32_lanes)a < (f32_lanes)b);
    case MFL_F64: return (vector)((f64_lanes)a < (f64_lanes)b);
    default: return (vector)(a < b);
    }
}

INLINE vector blend(vector mask, vector where_set, vector elsewhere) {
    return (mask & where_set) | (~mask & elsewhere);
}

/* Floats of which neither is less are equal or hold a NaN. Either way the union of their bits is
 * the minimum: -0 for zeros of both signs, and a NaN if there is one. */
INLINE vector minimum(mfl_dtype dtype, vector a, vector b) {
    if (!mfl_dtype_is_float(dtype))
        return blend(less(dtype, a, b), a, b);
    return (a & ~less(dtype, b, a)) | (b & ~less(dtype, a, b));
}

INLINE vector maximum(mfl_dtype dtype, vector a, vector b) {
    if (!mfl_dtype_is_float(dtype))
        return blend(less(dtype, a, b), b, a);
    const uint64_t signs = dtype == MFL_F32 ? UINT64_C(0x8000000080000000) : UINT64_C(1) << 63;
    return minimum(dtype, a ^ signs, b ^ signs) ^ signs;
}

INLINE vector combine(mfl_dtype dtype, mfl_op op, vector a, vector b) {
    switch (op) {
    case MFL_PROD: return multiply(dtype, a, b);
    case MFL_MIN: return minimum(dtype, a, b);
    case MFL_MAX: return maximum(dtype, a, b);
    case MFL_AND: return a & b;
    case MFL_OR: return a | b;
    case MFL_XOR: return a ^ b;
    default: return add(dtype, a, b);
    }
}

INLINE vector divide(mfl_dtype dtype, vector a, int divisor) {
    return dtype == MFL_F32 ? (vector)((f32_lanes)a / (float)divisor)
                            : (vector)((f64_lanes)a / (double)divisor);
}

#endif
