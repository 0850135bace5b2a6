/* The element types as the tests know them. An element travels as its bits, in a uint64_t. */
#ifndef TESTS_SUPPORT_ELEMENT_H
#define TESTS_SUPPORT_ELEMENT_H

#include <meshfold/meshfold.h>
#include <stdint.h>

enum { DTYPE_COUNT = MFL_F8E5M2 + 1, OP_COUNT = MFL_XOR + 1 };

typedef struct format {
    int bits;
    bool is_signed;
    int fraction_bits; /* 0 for an integer */
} format;

static inline format format_of(mfl_dtype dtype) {
    static const format formats[DTYPE_COUNT] = {
        [MFL_BOOL] = {8, false, 0}, [MFL_I8] = {8, true, 0},     [MFL_U8] = {8, false, 0},
        [MFL_I16] = {16, true, 0},  [MFL_U16] = {16, false, 0},  [MFL_I32] = {32, true, 0},
        [MFL_U32] = {32, false, 0}, [MFL_I64] = {64, true, 0},   [MFL_U64] = {64, false, 0},
        [MFL_F16] = {16, true, 10}, [MFL_BF16] = {16, true, 7},  [MFL_F32] = {32, true, 23},
        [MFL_F64] = {64, true, 52}, [MFL_F8E4M3] = {8, true, 3}, [MFL_F8E5M2] = {8, true, 2},
    };
    return formats[dtype];
}

static inline uint64_t low_bits(int count) {
    return count ? UINT64_MAX >> (64 - count) : 0;
}

static inline uint64_t sign_bit(format type) {
    return low_bits(type.bits) ^ low_bits(type.bits) >> 1;
}

static inline uint64_t infinity_bits(format type) {
    return (sign_bit(type) - 1) & ~low_bits(type.fraction_bits);
}

/* The highest exponent of e4m3 holds numbers, but for one NaN. */
static inline bool lacks_infinity(format type) {
    return type.bits == 8 && type.fraction_bits == 3;
}

static inline uint64_t largest_finite_bits(format type) {
    return lacks_infinity(type) ? sign_bit(type) - 2 : infinity_bits(type) - 1;
}

static inline int exponent_bias(format type) {
    return (int)(infinity_bits(type) >> type.fraction_bits) / 2;
}

static inline size_t element_size(mfl_dtype dtype) {
    return format_of(dtype).bits / 8;
}

static inline uint64_t element_load(const void *elements, mfl_dtype dtype, size_t index) {
    switch (format_of(dtype).bits) {
    case 8: return ((const uint8_t *)elements)[index];
    case 16: return ((const uint16_t *)elements)[index];
    case 32: return ((const uint32_t *)elements)[index];
    default: return ((const uint64_t *)elements)[index];
    }
}

static inline void element_store(void *elements, mfl_dtype dtype, size_t index, uint64_t bits) {
    switch (format_of(dtype).bits) {
    case 8: ((uint8_t *)elements)[index] = (uint8_t)bits; break;
    case 16: ((uint16_t *)elements)[index] = (uint16_t)bits; break;
    case 32: ((uint32_t *)elements)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)elements)[index] = bits;
    }
}

static inline bool element_is_nan(uint64_t bits, mfl_dtype dtype) {
    const format type = format_of(dtype);
    const uint64_t highest = lacks_infinity(type) ? largest_finite_bits(type) : infinity_bits(type);
    return type.fraction_bits && (bits & ~sign_bit(type)) > highest;
}

#endif
