/* `meshfold run --expect`: comparing a result with another system's.
 *
 * Integers and bools must be equal. A float may be off by its type's tolerance times the sum of its
 * own magnitude and the array's mean magnitude; the second term allows for cancellation in sums
 * that were taken in another order. NaNs and infinities must be in the same places. */
#include "run.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static double tolerance_of(mfl_dtype dtype) {
    switch (dtype) {
    case MFL_F64: return 1e-12;
    case MFL_F32: return 1e-5;
    case MFL_F16: return 4e-3;
    case MFL_BF16: return 3e-2;
    default: return 0;
    }
}

static double decode_16(unsigned bits, int fraction_bits) {
    const int top = 0x7fff >> fraction_bits, exponent = (int)(bits >> fraction_bits) & top;
    const unsigned one = 1U << fraction_bits, fraction = bits % one;
    const int scale = -(top / 2) - fraction_bits;
    const double magnitude = exponent == top ? (fraction ? NAN : INFINITY)
                             : exponent      ? ldexp(one + fraction, exponent + scale)
                                             : ldexp(fraction, 1 + scale);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static double float_at(const npy_array *array, size_t index) {
    const void *data = array->data;
    switch (array->dtype) {
    case MFL_F64: return ((const double *)data)[index];
    case MFL_F32: return ((const float *)data)[index];
    default: return decode_16(((const uint16_t *)data)[index], array->dtype == MFL_F16 ? 10 : 7);
    }
}

static double mean_magnitude(const npy_array *array) {
    const size_t count = npy_count(array);
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(float_at(array, i)))
            mean += fabs(float_at(array, i)) / (double)count;
    return mean;
}

static double error_of(double actual, double expected, double mean) {
    if (actual == expected || (isnan(actual) && isnan(expected)))
        return 0;
    if (!isfinite(actual) || !isfinite(expected))
        return INFINITY;
    return fabs(actual - expected) / (fabs(expected) + mean);
}

static bool compare_floats(const npy_array *actual, const npy_array *expected, FILE *to) {
    const double tolerance = tolerance_of(expected->dtype), mean = mean_magnitude(expected);
    double largest = 0;
    size_t worst = 0;
    for (size_t i = 0, count = npy_count(expected); i < count; i++) {
        const double error = error_of(float_at(actual, i), float_at(expected, i), mean);
        if (error > largest) {
            largest = error;
            worst = i;
        }
    }
    if (largest <= tolerance)
        fprintf(to, "as expected");
    else
        fprintf(to, "WRONG: element %zu is %.9g, not %.9g", worst, float_at(actual, worst),
                float_at(expected, worst));
    fprintf(to, " (relative error %.2g, tolerance %.2g)", largest, tolerance);
    return largest <= tolerance;
}

bool run_compare(const npy_array *actual, const npy_array *expected, FILE *to) {
    if (tolerance_of(expected->dtype) > 0)
        return compare_floats(actual, expected, to);
    const size_t size = mfl_dtype_size(expected->dtype);
    for (size_t i = 0, count = npy_count(expected); i < count; i++)
        if (memcmp(actual->data + i * size, expected->data + i * size, size) != 0) {
            fprintf(to, "WRONG: element %zu is the first to differ", i);
            return false;
        }
    fprintf(to, "as expected (exactly)");
    return true;
}
