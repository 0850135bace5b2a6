#include "base/dtype.h"

#include <string.h>

size_t mfl_dtype_size(mfl_dtype dtype) {
    return mfl_element_bytes(dtype);
}

const char *mfl_dtype_name(mfl_dtype dtype) {
    static const char *const names[MFL_DTYPE_COUNT] = {
        [MFL_BOOL] = "bool", [MFL_I8] = "i8",         [MFL_U8] = "u8",         [MFL_I16] = "i16",
        [MFL_U16] = "u16",   [MFL_I32] = "i32",       [MFL_U32] = "u32",       [MFL_I64] = "i64",
        [MFL_U64] = "u64",   [MFL_F16] = "f16",       [MFL_BF16] = "bf16",     [MFL_F32] = "f32",
        [MFL_F64] = "f64",   [MFL_F8E4M3] = "f8e4m3", [MFL_F8E5M2] = "f8e5m2",
    };
    return (unsigned)dtype < MFL_DTYPE_COUNT ? names[dtype] : NULL;
}

const char *mfl_op_name(mfl_op op) {
    static const char *const names[MFL_OP_COUNT] = {
        [MFL_SUM] = "sum",   [MFL_PROD] = "prod", [MFL_MIN] = "min", [MFL_MAX] = "max",
        [MFL_MEAN] = "mean", [MFL_AND] = "and",   [MFL_OR] = "or",   [MFL_XOR] = "xor",
    };
    return (unsigned)op < MFL_OP_COUNT ? names[op] : NULL;
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* bits >> shift, rounded to nearest with ties to even. */
static uint32_t shift_rounding(uint32_t bits, uint32_t shift) {
    return (bits + (1U << (shift - 1)) - 1 + ((bits >> shift) & 1)) >> shift;
}

enum {
    F32_INFINITY = 0x7f800000,
    F16_INFINITY = 0x7c00,
    F16_REBIAS = (127 - 15) << 23,       /* the exponent biases' difference, in an f32's place */
    F16_LEAST_NORMAL = (127 - 14) << 23, /* 2^-14, as an f32 */
};

float mfl_f16_to_f32(uint16_t bits) {
    const uint32_t sign = (uint32_t)(bits & 0x8000) << 16;
    const uint32_t magnitude = bits & 0x7fff;
    if (magnitude >= F16_INFINITY)
        return float_of(sign | F32_INFINITY | magnitude << 13);
    if (magnitude < 0x400)
        return float_of(sign | bits_of((float)magnitude * 0x1p-24F));
    return float_of(sign | ((magnitude << 13) + F16_REBIAS));
}

uint16_t mfl_f32_to_f16(float value) {
    const uint32_t sign = bits_of(value) >> 16 & 0x8000;
    const uint32_t magnitude = bits_of(value) & 0x7fffffff;
    if (magnitude > F32_INFINITY)
        return (uint16_t)(sign | 0x7e00 | (magnitude >> 13 & 0x3ff));
    if (magnitude >= F16_LEAST_NORMAL)
        return (uint16_t)(sign | mfl_min(shift_rounding(magnitude - F16_REBIAS, 13), F16_INFINITY));
    const uint32_t shift = 126 - (magnitude >> 23);
    const uint32_t significand = (magnitude & 0x7fffff) | 0x800000;
    return (uint16_t)(sign | (shift > 24 ? 0 : shift_rounding(significand, shift)));
}

float mfl_bf16_to_f32(uint16_t bits) {
    return float_of((uint32_t)bits << 16);
}

uint16_t mfl_f32_to_bf16(float value) {
    const uint32_t bits = bits_of(value);
    const bool is_nan = (bits & 0x7fffffff) > F32_INFINITY;
    return (uint16_t)(is_nan ? bits >> 16 | 0x40 : shift_rounding(bits, 16));
}
