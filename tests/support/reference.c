#include "support/reference.h"

#include <math.h>

bool reduction_exists(mfl_dtype dtype, mfl_op op) {
    if (op == MFL_AND || op == MFL_OR || op == MFL_XOR)
        return format_of(dtype).fraction_bits == 0;
    return op != MFL_MEAN || dtype != MFL_BOOL;
}

static double decode(uint64_t bits, format type) {
    const uint64_t magnitude = bits & ~sign_bit(type);
    const int exponent = (int)(magnitude >> type.fraction_bits);
    const uint64_t hidden_bit = exponent ? (uint64_t)1 << type.fraction_bits : 0;
    double value = magnitude == infinity_bits(type) ? INFINITY : NAN;
    if (magnitude <= largest_finite_bits(type))
        value = ldexp((double)(hidden_bit | (magnitude & low_bits(type.fraction_bits))),
                      (exponent ? exponent : 1) - exponent_bias(type) - type.fraction_bits);
    return bits & sign_bit(type) ? -value : value;
}

/* Rounds to nearest, ties to even. A significand that rounds up carries into the exponent.
 * What is too large becomes infinite, or in 8 bits the largest finite value. */
static uint64_t encode(double value, format type) {
    const uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    const int bias = exponent_bias(type);
    if (isnan(value))
        return sign_bit(type) - 1;
    if (value == 0)
        return sign;
    const uint64_t too_large = type.bits == 8 ? largest_finite_bits(type) : infinity_bits(type);
    if (isinf(value))
        return sign | (lacks_infinity(type) ? too_large : infinity_bits(type));
    const int exponent = ilogb(value) > -bias ? ilogb(value) : 1 - bias;
    const uint64_t significand = (uint64_t)rint(ldexp(fabs(value), type.fraction_bits - exponent));
    const uint64_t magnitude =
        ((uint64_t)(exponent + bias - 1) << type.fraction_bits) + significand;
    return sign | (magnitude < too_large ? magnitude : too_large);
}

static double combine_floats(double left, double right, mfl_op op) {
    if (op == MFL_SUM || op == MFL_MEAN)
        return left + right;
    if (op == MFL_PROD)
        return left * right;
    if (isnan(left) || isnan(right))
        return NAN;
    const bool left_is_lower = left == right ? signbit(left) : left < right;
    return left_is_lower == (op == MFL_MIN) ? left : right;
}

/* A double has over twice the digits of a float, so a sum, product or quotient of floats that is
 * rounded to double and then to float is the one that float arithmetic gives. */
static double accumulate(double total, double next, format type, mfl_op op) {
    const double exact = combine_floats(total, next, op);
    return type.bits == 64 ? exact : (float)exact;
}

static uint64_t fold_floats(const uint64_t *elements, const int *nodes, int count, format type,
                            mfl_op op) {
    bool folded[MFL_MAX_RANKS] = {false};
    double total = 0;
    for (int first = 0; first < count; first++) {
        if (folded[first])
            continue;
        double partial = decode(elements[first], type);
        for (int i = first + 1; i < count; i++) {
            if (nodes && nodes[i] != nodes[first])
                continue;
            partial = accumulate(partial, decode(elements[i], type), type, op);
            folded[i] = true;
        }
        total = first == 0 ? partial : accumulate(total, partial, type, op);
    }
    if (op == MFL_MEAN)
        total = type.bits == 64 ? total / count : (float)(total / count);
    return encode(total, type);
}

static __int128 widen(uint64_t bits, format type) {
    const bool negative = type.is_signed && (bits & sign_bit(type));
    return negative ? (__int128)bits - ((__int128)1 << type.bits) : (__int128)bits;
}

static uint64_t fold_integers(const uint64_t *elements, int count, format type, mfl_op op) {
    __int128 total = widen(elements[0], type);
    for (int i = 1; i < count; i++) {
        const __int128 next = widen(elements[i], type);
        switch (op) {
        case MFL_SUM:
        case MFL_MEAN: total += next; break;
        case MFL_PROD: total = (uint64_t)((uint64_t)total * elements[i]); break;
        case MFL_MIN: total = next < total ? next : total; break;
        case MFL_MAX: total = next > total ? next : total; break;
        case MFL_AND: total &= next; break;
        case MFL_OR: total |= next; break;
        case MFL_XOR: total ^= next; break;
        }
    }
    return (uint64_t)(op == MFL_MEAN ? total / count : total) & low_bits(type.bits);
}

static uint64_t fold_booleans(const uint64_t *elements, int count, mfl_op op) {
    int true_count = 0;
    for (int i = 0; i < count; i++)
        true_count += elements[i] != 0;
    if (op == MFL_XOR)
        return true_count % 2;
    return op == MFL_SUM || op == MFL_MAX || op == MFL_OR ? true_count > 0 : true_count == count;
}

uint64_t reference_fold(const uint64_t *elements, const int *nodes, int count, mfl_dtype dtype,
                        mfl_op op) {
    const format type = format_of(dtype);
    if (dtype == MFL_BOOL)
        return fold_booleans(elements, count, op);
    return type.fraction_bits ? fold_floats(elements, nodes, count, type, op)
                              : fold_integers(elements, count, type, op);
}
