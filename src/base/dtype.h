/* Element types and reductions: their classes, and 16-bit floats to and from f32. */
#ifndef MFL_BASE_DTYPE_H
#define MFL_BASE_DTYPE_H

#include <meshfold/meshfold.h>

#include "base/bits.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MFL_DTYPE_COUNT = MFL_F8E5M2 + 1, MFL_OP_COUNT = MFL_XOR + 1 };

/* mfl_dtype_size, for hot paths and kernels. */
MFL_INLINE size_t mfl_element_bytes(mfl_dtype dtype) {
    switch (dtype) {
    case MFL_BOOL:
    case MFL_F8E4M3:
    case MFL_F8E5M2:
    case MFL_I8:
    case MFL_U8: return 1;
    case MFL_I16:
    case MFL_U16:
    case MFL_F16:
    case MFL_BF16: return 2;
    case MFL_I32:
    case MFL_U32:
    case MFL_F32: return 4;
    case MFL_I64:
    case MFL_U64:
    case MFL_F64: return 8;
    }
    return 0;
}

MFL_INLINE bool mfl_dtype_is_f8(mfl_dtype dtype) {
    return dtype == MFL_F8E4M3 || dtype == MFL_F8E5M2;
}

MFL_INLINE bool mfl_dtype_is_float(mfl_dtype dtype) {
    return mfl_dtype_is_f8(dtype) || dtype == MFL_F16 || dtype == MFL_BF16 || dtype == MFL_F32 ||
           dtype == MFL_F64;
}

MFL_INLINE bool mfl_dtype_is_signed_integer(mfl_dtype dtype) {
    return dtype == MFL_I8 || dtype == MFL_I16 || dtype == MFL_I32 || dtype == MFL_I64;
}

/* Narrowing rounds to nearest even, keeps subnormals, and gives a quiet NaN for a NaN. */
float mfl_f16_to_f32(uint16_t bits);
float mfl_bf16_to_f32(uint16_t bits);
uint16_t mfl_f32_to_f16(float value);
uint16_t mfl_f32_to_bf16(float value);

#ifdef __cplusplus
}
#endif

#endif
