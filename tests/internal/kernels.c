/* The conformance table checks one instruction set against a reference. This checks the others
 * against that one, and the 16-bit conversions against arithmetic in f64. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "base/dtype.h"
#include "reduce/fold.h"

enum { SOURCES = 5, MOST_BYTES = 5000, GUARD = 0x5a };

static _Alignas(64) unsigned char inputs[SOURCES][MOST_BYTES + 8];

static void fill_inputs(void) {
    for (size_t i = 0; i < sizeof inputs; i++) /* any bits: NaNs, infinities and subnormals too */
        inputs[i / sizeof *inputs][i % sizeof *inputs] = (unsigned char)mfl_hash(1, i);
}

static bool is_nan(mfl_dtype dtype, const unsigned char *element) {
    static const uint64_t largest_number[MFL_DTYPE_COUNT] = {
        [MFL_F8E4M3] = 0x7e, [MFL_F8E5M2] = 0x7c,    [MFL_F16] = 0x7c00,
        [MFL_BF16] = 0x7f80, [MFL_F32] = 0x7f800000, [MFL_F64] = 0x7ff0000000000000,
    };
    const size_t size = mfl_dtype_size(dtype);
    uint64_t bits = 0;
    memcpy(&bits, element, size);
    return mfl_dtype_is_float(dtype) &&
           bits << (65 - 8 * size) >> (65 - 8 * size) > largest_number[dtype];
}

/* As one node of an instruction set would, for another to finish: that gives the whole fold. */
static void fold_in_stages(const mfl_kernels *first, const mfl_kernels *second,
                           const mfl_folding *whole) {
    static _Alignas(64) unsigned char partials[MFL_MOST_WIDENING * MOST_BYTES];
    mfl_folding folding = *whole;
    folding.dst = partials;
    folding.stage = MFL_FOLD_TO_PARTIALS;
    mfl_fold(first, &folding);
    folding.dst = whole->dst;
    folding.sources = (const void *[]){partials};
    folding.source_count = 1;
    folding.stage = MFL_FOLD_FROM_PARTIALS;
    mfl_fold(second, &folding);
}

typedef enum route { AT_ONCE, TO_PARTIALS, FROM_PARTIALS, ROUTE_COUNT } route;

static void compare_folds(const mfl_kernels *kernels, route by, mfl_dtype dtype, mfl_op op,
                          size_t count) {
    const size_t size = mfl_dtype_size(dtype);
    _Alignas(64) unsigned char results[2][MOST_BYTES + 128];
    const void *sources[SOURCES];
    for (int s = 0; s < SOURCES; s++)
        sources[s] = inputs[s] + s % 2 * size;
    memset(results, GUARD, sizeof results);
    mfl_fold(&mfl_kernels_portable,
             &(mfl_folding){results[0] + size, sources, SOURCES, count * size, dtype, op,
                            MFL_FOLD_WHOLE, SOURCES});
    const mfl_folding folding = {results[1] + size, sources, SOURCES, count * size, dtype, op,
                                 MFL_FOLD_WHOLE,    SOURCES};
    if (by == AT_ONCE)
        mfl_fold(kernels, &folding);
    else if (by == TO_PARTIALS)
        fold_in_stages(kernels, &mfl_kernels_portable, &folding);
    else
        fold_in_stages(&mfl_kernels_portable, kernels, &folding);
    assert_int_equal(results[1][size - 1], GUARD);
    assert_int_equal(results[1][size + count * size], GUARD);
    for (size_t at = size; at <= count * size; at += size)
        if (memcmp(results[0] + at, results[1] + at, size) != 0 &&
            !(is_nan(dtype, results[0] + at) && is_nan(dtype, results[1] + at)))
            fail_msg("%s of %zu %s differs at element %zu", mfl_op_name(op), count,
                     mfl_dtype_name(dtype), at / size - 1);
}

static const mfl_kernels *kernels_or_skip(void **state) {
    const mfl_isa isa = *(const mfl_isa *)*state;
    if (!mfl_kernels_for(isa)) {
        printf("skipped: this processor has no %s\n", mfl_isa_name(isa));
        skip();
    }
    return mfl_kernels_for(isa);
}

static void folds_as_portable_does(void **state) {
    const mfl_kernels *kernels = kernels_or_skip(state);
    for (int dtype = 0; dtype < MFL_DTYPE_COUNT; dtype++) {
        const mfl_op last = mfl_dtype_is_float(dtype) ? MFL_MEAN : MFL_XOR;
        for (mfl_op op = MFL_SUM; op <= last; op++)
            for (size_t count = 0; count * mfl_dtype_size(dtype) <= MOST_BYTES;
                 count += 1 + count / 8)
                for (route by = 0; by < ROUTE_COUNT && (dtype != MFL_BOOL || op != MFL_MEAN); by++)
                    compare_folds(kernels, by, dtype, op, count);
    }
}

static void copies_exactly(void **state) {
    const mfl_kernels *kernels = kernels_or_skip(state);
    for (size_t bytes = 0; bytes <= MOST_BYTES; bytes += 1 + bytes / 8) {
        for (size_t shift = 1; shift <= 64; shift += 21) {
            _Alignas(64) unsigned char copies[2][MOST_BYTES + 120];
            memset(copies, GUARD, sizeof copies);
            kernels->copy(copies[0] + shift, inputs[0] + 3, bytes, MOST_BYTES);
            kernels->stream(copies[1] + shift, inputs[0] + 3, bytes);
            for (int i = 0; i < 2; i++) {
                assert_memory_equal(copies[i] + shift, inputs[0] + 3, bytes);
                assert_int_equal(copies[i][shift - 1], GUARD);
                assert_int_equal(copies[i][shift + bytes], GUARD);
            }
        }
    }
}

/* Every finite value, the tie between it and the next, and the floats on either side of the tie. */
static void check_conversions(int mantissa_bits, int bias, float (*widen)(uint16_t),
                              uint16_t (*narrow)(float)) {
    const int infinity = (2 * bias + 1) << mantissa_bits;
    for (int code = 0; code < infinity; code++) {
        const int exponent = code >> mantissa_bits;
        const double step = ldexp(1, (exponent ? exponent : 1) - bias - mantissa_bits);
        const double value =
            step * (code % (1 << mantissa_bits) + (exponent ? 1 << mantissa_bits : 0));
        const float tie = (float)(value + step / 2);
        assert_true(widen((uint16_t)code) == value);
        assert_int_equal(narrow((float)-value), code | 0x8000);
        assert_int_equal(narrow(nextafterf(tie, 0)), code);
        assert_int_equal(narrow(tie), code + code % 2);
        assert_int_equal(narrow(nextafterf(tie, INFINITY)), code + 1);
    }
    assert_int_equal(narrow(INFINITY), infinity);
    assert_true(isinf(widen((uint16_t)infinity)));
    assert_true(isnan(widen(narrow(NAN))));
}

static void converts_16_bit_floats(void **state) {
    (void)state;
    check_conversions(10, 15, mfl_f16_to_f32, mfl_f32_to_f16);
    check_conversions(7, 127, mfl_bf16_to_f32, mfl_f32_to_bf16);
}

int main(void) {
    static mfl_isa portable = MFL_ISA_PORTABLE, avx2 = MFL_ISA_AVX2, avx512 = MFL_ISA_AVX512;
    const struct CMUnitTest tests[] = {
        {"avx2 folds", folds_as_portable_does, .initial_state = &avx2},
        {"avx512 folds", folds_as_portable_does, .initial_state = &avx512},
        {"portable copies", copies_exactly, .initial_state = &portable},
        {"avx2 copies", copies_exactly, .initial_state = &avx2},
        {"avx512 copies", copies_exactly, .initial_state = &avx512},
        cmocka_unit_test(converts_16_bit_floats),
    };
    fill_inputs();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
