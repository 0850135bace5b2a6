/* The two stages of a fold across nodes, for floats narrower than f32. Nodes may run different
 * instruction sets, so unlike an accumulator a vector of partials is in the order of its elements.
 */
#ifndef MFL_REDUCE_PARTIALS_H
#define MFL_REDUCE_PARTIALS_H

#include "reduce/fold.h"
#include "reduce/narrow.h"

typedef uint16_t half_lanes __attribute__((vector_size(VECTOR_BYTES / 2)));

/* From the first elements of `packed`, as many as one vector of f32 holds. */
INLINE vector widen_in_order(mfl_dtype dtype, vector packed) {
    if (mfl_dtype_is_f8(dtype))
        return widen_f8(format_of(dtype), packed);
    half_lanes halves;
    memcpy(&halves, &packed, sizeof halves);
    if (dtype == MFL_BF16)
        return (vector)(__builtin_convertvector(halves, u32_lanes) << 16);
#if VECTOR_BYTES >= 32
    return widen_f16(packed).first;
#else
    f32_lanes wide = {0};
    for (int i = 0; i < VECTOR_BYTES / 4; i++)
        wide[i] = mfl_f16_to_f32(halves[i]);
    return (vector)wide;
#endif
}

INLINE vector narrow_in_order(mfl_dtype dtype, vector wide) {
    if (mfl_dtype_is_f8(dtype))
        return narrow_f8(format_of(dtype), wide);
    half_lanes halves = __builtin_convertvector(round_to_bf16(wide) >> 16, half_lanes);
#if VECTOR_BYTES >= 32
    if (dtype == MFL_F16)
        return narrow_f16((vector_pair){wide, wide});
#else
    for (int i = 0; i < VECTOR_BYTES / 4 && dtype == MFL_F16; i++)
        halves[i] = mfl_f32_to_f16(((f32_lanes)wide)[i]);
#endif
    vector packed = {0};
    memcpy(&packed, &halves, sizeof halves);
    return packed;
}

/* One vector of partials, for `bytes` of elements that start `at` bytes in. */
INLINE void fold_partial_step(const mfl_folding *folding, mfl_dtype dtype, mfl_op op,
                              mfl_fold_stage stage, size_t at, size_t bytes) {
    const size_t widening = sizeof(float) / mfl_element_bytes(dtype);
    vector total = {0};
    for (int s = 0; s < folding->source_count; s++) {
        const char *source = folding->sources[s];
        const vector next = stage == MFL_FOLD_TO_PARTIALS
                                ? widen_in_order(dtype, load(source + at, bytes))
                                : load(source + at * widening, bytes * widening);
        total = s == 0 ? next : combine(MFL_F32, op, total, next);
    }
    if (stage == MFL_FOLD_TO_PARTIALS) {
        store((char *)folding->dst + at * widening, total, bytes * widening);
        return;
    }
    if (folding->op == MFL_MEAN)
        total = divide(MFL_F32, total, folding->ranks);
    store((char *)folding->dst + at, narrow_in_order(dtype, total), bytes);
}

INLINE void fold_partial_steps(const mfl_folding *folding, mfl_dtype dtype, mfl_op op,
                               mfl_fold_stage stage) {
    const mfl_folding local = *folding; /* which no store to dst can alias */
    const size_t unit = VECTOR_BYTES / sizeof(float) * mfl_element_bytes(dtype);
    size_t at = 0;
    for (; at + unit <= local.bytes; at += unit)
        fold_partial_step(&local, dtype, op, stage, at, unit);
    if (at < local.bytes)
        fold_partial_step(&local, dtype, op, stage, at, local.bytes % unit);
}

INLINE void fold_partials_of(const mfl_folding *folding, mfl_dtype dtype) {
    const bool multiplies = folding->op == MFL_PROD;
    if (folding->stage == MFL_FOLD_TO_PARTIALS && multiplies)
        fold_partial_steps(folding, dtype, MFL_PROD, MFL_FOLD_TO_PARTIALS);
    else if (folding->stage == MFL_FOLD_TO_PARTIALS)
        fold_partial_steps(folding, dtype, MFL_SUM, MFL_FOLD_TO_PARTIALS);
    else if (multiplies)
        fold_partial_steps(folding, dtype, MFL_PROD, MFL_FOLD_FROM_PARTIALS);
    else
        fold_partial_steps(folding, dtype, MFL_SUM, MFL_FOLD_FROM_PARTIALS);
}

static void fold_partials(const mfl_folding *folding) {
    switch (folding->dtype) {
    case MFL_F8E4M3: fold_partials_of(folding, MFL_F8E4M3); break;
    case MFL_F8E5M2: fold_partials_of(folding, MFL_F8E5M2); break;
    case MFL_F16: fold_partials_of(folding, MFL_F16); break;
    default: fold_partials_of(folding, MFL_BF16); break;
    }
}

#endif
