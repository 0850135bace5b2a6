/* Reading and writing one element of any type, in host and device code alike.
 *
 * Arithmetic happens in one of three domains: float (f16, bf16, f32), double, and int64_t, which
 * holds every integer type sign- or zero-extended, and bool as 0 or 1. Storing converts as XLA
 * does: integers wrap, floats round to nearest even, and a float that an integer cannot hold
 * saturates, with NaN giving 0. */
#ifndef MFL_GRAPH_ELEMENT_H
#define MFL_GRAPH_ELEMENT_H

#include <math.h>

#include "base/dtype.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

typedef enum mfl_domain { MFL_DOMAIN_FLOAT, MFL_DOMAIN_DOUBLE, MFL_DOMAIN_INTEGER } mfl_domain;

MFL_INLINE mfl_domain mfl_domain_of(mfl_dtype dtype) {
    return dtype == MFL_F64            ? MFL_DOMAIN_DOUBLE
           : mfl_dtype_is_float(dtype) ? MFL_DOMAIN_FLOAT
                                       : MFL_DOMAIN_INTEGER;
}

MFL_INLINE float mfl_widen_16(uint16_t bits, mfl_dtype dtype) {
#ifdef __CUDA_ARCH__
    return dtype == MFL_F16 ? __half2float(__ushort_as_half(bits))
                            : __bfloat162float(__ushort_as_bfloat16(bits));
#else
    return dtype == MFL_F16 ? mfl_f16_to_f32(bits) : mfl_bf16_to_f32(bits);
#endif
}

MFL_INLINE uint16_t mfl_narrow_16(float value, mfl_dtype dtype) {
#ifdef __CUDA_ARCH__
    return dtype == MFL_F16 ? __half_as_ushort(__float2half_rn(value))
                            : __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
    return dtype == MFL_F16 ? mfl_f32_to_f16(value) : mfl_f32_to_bf16(value);
#endif
}

/* ---- Loads: the type is of the domain or a narrower one, or is bool ---- */

MFL_INLINE int64_t mfl_load_integer(const void *array, int64_t index, mfl_dtype dtype) {
    switch (dtype) {
    case MFL_BOOL: return ((const uint8_t *)array)[index] != 0;
    case MFL_I8: return ((const int8_t *)array)[index];
    case MFL_U8: return ((const uint8_t *)array)[index];
    case MFL_I16: return ((const int16_t *)array)[index];
    case MFL_U16: return ((const uint16_t *)array)[index];
    case MFL_I32: return ((const int32_t *)array)[index];
    case MFL_U32: return ((const uint32_t *)array)[index];
    default: return ((const int64_t *)array)[index];
    }
}

MFL_INLINE float mfl_load_float(const void *array, int64_t index, mfl_dtype dtype) {
    if (dtype == MFL_F32)
        return ((const float *)array)[index];
    if (dtype == MFL_BOOL)
        return ((const uint8_t *)array)[index] ? 1.0F : 0.0F;
    return mfl_widen_16(((const uint16_t *)array)[index], dtype);
}

MFL_INLINE double mfl_load_double(const void *array, int64_t index, mfl_dtype dtype) {
    return dtype == MFL_F64 ? ((const double *)array)[index] : mfl_load_float(array, index, dtype);
}

/* ---- Stores: from any domain to any type ---- */

/* Writes the low bits that fit an element of `size` bytes. */
MFL_INLINE void mfl_store_bits(void *array, int64_t index, size_t size, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)array)[index] = (uint8_t)bits; break;
    case 2: ((uint16_t *)array)[index] = (uint16_t)bits; break;
    case 4: ((uint32_t *)array)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)array)[index] = bits;
    }
}

MFL_INLINE uint64_t mfl_saturate(double value, mfl_dtype dtype) {
    const uint64_t ones = UINT64_MAX >> (64 - 8 * mfl_element_bytes(dtype));
    const uint64_t most = mfl_dtype_is_signed_integer(dtype) ? ones >> 1 : ones;
    if (value >= (double)most)
        return most;
    if (value > 0)
        return (uint64_t)value;
    if (isnan(value) || most == ones)
        return 0;
    return value <= -(double)most - 1 ? ~most : (uint64_t)(int64_t)value;
}

MFL_INLINE void mfl_store_float(void *array, int64_t index, mfl_dtype dtype, float value) {
    switch (dtype) {
    case MFL_F32: ((float *)array)[index] = value; break;
    case MFL_F64: ((double *)array)[index] = value; break;
    case MFL_F16:
    case MFL_BF16: ((uint16_t *)array)[index] = mfl_narrow_16(value, dtype); break;
    case MFL_BOOL: ((uint8_t *)array)[index] = value != 0; break;
    default: mfl_store_bits(array, index, mfl_element_bytes(dtype), mfl_saturate(value, dtype));
    }
}

MFL_INLINE void mfl_store_double(void *array, int64_t index, mfl_dtype dtype, double value) {
    if (dtype == MFL_F64)
        ((double *)array)[index] = value;
    else if (dtype == MFL_BOOL)
        ((uint8_t *)array)[index] = value != 0;
    else if (mfl_dtype_is_float(dtype))
        mfl_store_float(array, index, dtype, (float)value);
    else
        mfl_store_bits(array, index, mfl_element_bytes(dtype), mfl_saturate(value, dtype));
}

/* `source` is the type that `value` came from: the top bit of a u64 is no sign. */
MFL_INLINE void mfl_store_integer(void *array, int64_t index, mfl_dtype dtype, int64_t value,
                                  mfl_dtype source) {
    const uint64_t bits = (uint64_t)value;
    if (dtype == MFL_F64)
        ((double *)array)[index] = source == MFL_U64 ? (double)bits : (double)value;
    else if (mfl_dtype_is_float(dtype))
        mfl_store_float(array, index, dtype, source == MFL_U64 ? (float)bits : (float)value);
    else
        mfl_store_bits(array, index, mfl_element_bytes(dtype),
                       dtype == MFL_BOOL ? bits != 0 : bits);
}

#endif
