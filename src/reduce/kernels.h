/* The kernels, written once. Each kernels_*.c sets VECTOR_BYTES and compiles them with its flags.
 */
#ifndef MFL_REDUCE_KERNELS_H
#define MFL_REDUCE_KERNELS_H

#include "reduce/fold.h"
#include "reduce/narrow.h"
#include "reduce/partials.h"

enum {
    UNROLL = 4,
    /* Sources are mostly in other cores' caches, further away than the processor looks ahead. */
    FOLD_AHEAD_BYTES = 512,
};

INLINE mfl_dtype accumulator_type(mfl_dtype dtype) {
    return mfl_dtype_is_float(dtype) && dtype != MFL_F64 ? MFL_F32 : dtype;
}

/* The bytes of memory that go into one accumulator. */
INLINE size_t unit_of(mfl_dtype dtype) {
    return mfl_dtype_is_f8(dtype) ? VECTOR_BYTES / 4 : VECTOR_BYTES;
}

/* Only 16-bit floats use the second vector; for the others it is dead code. */
INLINE vector_pair to_accumulator(mfl_dtype dtype, vector value) {
    switch (dtype) {
    case MFL_F16: return widen_f16(value);
    case MFL_BF16: return widen_bf16(value);
    case MFL_F8E4M3:
    case MFL_F8E5M2: return (vector_pair){widen_f8(format_of(dtype), value), value};
    case MFL_BOOL: return (vector_pair){(vector)(((u8_lanes)value != 0) & 1), value};
    default: return (vector_pair){value, value};
    }
}

INLINE vector from_accumulator(mfl_dtype dtype, mfl_op op, vector_pair total, int ranks) {
    if (op == MFL_MEAN) {
        total.first = divide(accumulator_type(dtype), total.first, ranks);
        total.second = divide(accumulator_type(dtype), total.second, ranks);
    }
    switch (dtype) {
    case MFL_F16: return narrow_f16(total);
    case MFL_BF16: return narrow_bf16(total);
    case MFL_F8E4M3:
    case MFL_F8E5M2: return narrow_f8(format_of(dtype), total.first);
    default: return total.first;
    }
}

/* Folds `vectors` runs of `bytes` each, starting `at` bytes into every source. */
INLINE void fold_step(const mfl_folding *folding, mfl_dtype dtype, mfl_op op, size_t at,
                      int vectors, size_t bytes) {
    const mfl_dtype wide = accumulator_type(dtype);
    vector_pair total[UNROLL];
    const char *from = (const char *)folding->sources[0] + at;
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++)
        total[v] = to_accumulator(dtype, load(from + v * bytes, bytes));
    for (int s = 1; s < folding->source_count; s++) {
        from = (const char *)folding->sources[s] + at;
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            const vector_pair next = to_accumulator(dtype, load(from + v * bytes, bytes));
            total[v].first = combine(wide, op, total[v].first, next.first);
            total[v].second = combine(wide, op, total[v].second, next.second);
        }
    }
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++)
        store((char *)folding->dst + at + v * bytes,
              from_accumulator(dtype, op, total[v], folding->ranks), bytes);
}

INLINE void prefetch_step(const mfl_folding *folding, size_t at, size_t bytes) {
    for (int s = 0; s < folding->source_count; s++)
        for (size_t line = 0; line < bytes; line += MFL_CACHE_LINE)
            __builtin_prefetch((const char *)folding->sources[s] + at + line, 0, 2);
}

INLINE void fold_all(const mfl_folding *folding, mfl_dtype dtype, mfl_op op) {
    const mfl_folding local = *folding; /* which no store to dst can alias */
    const size_t unit = unit_of(dtype);
    const size_t step = UNROLL * unit;
    size_t at = 0;
    for (; at + step <= local.bytes; at += step) {
        if (at + FOLD_AHEAD_BYTES + step <= local.bytes)
            prefetch_step(&local, at + FOLD_AHEAD_BYTES, step);
        fold_step(&local, dtype, op, at, UNROLL, unit);
    }
    for (; at < local.bytes; at += unit)
        fold_step(&local, dtype, op, at, 1, mfl_min(unit, local.bytes - at));
}

INLINE void fold_numbers(const mfl_folding *folding, mfl_dtype dtype) {
    if (folding->op == MFL_SUM ||
        (folding->op == MFL_MEAN && folding->stage == MFL_FOLD_TO_PARTIALS))
        fold_all(folding, dtype, MFL_SUM);
    else if (folding->op == MFL_PROD)
        fold_all(folding, dtype, MFL_PROD);
    else if (folding->op == MFL_MIN)
        fold_all(folding, dtype, MFL_MIN);
    else if (folding->op == MFL_MAX)
        fold_all(folding, dtype, MFL_MAX);
    else if (mfl_dtype_is_float(dtype))
        fold_all(folding, dtype, MFL_MEAN);
}

INLINE void fold_bits(const mfl_folding *folding, mfl_dtype dtype) {
    if (folding->op == MFL_XOR)
        fold_all(folding, dtype, MFL_XOR);
    else if (folding->op == MFL_AND || folding->op == MFL_PROD || folding->op == MFL_MIN)
        fold_all(folding, dtype, MFL_AND);
    else
        fold_all(folding, dtype, MFL_OR);
}

static void fold(const mfl_folding *folding) {
    const mfl_op op = folding->op;
    if (folding->stage != MFL_FOLD_WHOLE && mfl_partial_widening(folding->dtype, op) > 1) {
        fold_partials(folding);
        return;
    }
    if (folding->dtype != MFL_BOOL && (op == MFL_AND || op == MFL_OR || op == MFL_XOR)) {
        fold_bits(folding, MFL_U64);
        return;
    }
    switch (folding->dtype) {
    case MFL_BOOL: fold_bits(folding, MFL_BOOL); break;
    case MFL_I8: fold_numbers(folding, MFL_I8); break;
    case MFL_U8: fold_numbers(folding, MFL_U8); break;
    case MFL_I16: fold_numbers(folding, MFL_I16); break;
    case MFL_U16: fold_numbers(folding, MFL_U16); break;
    case MFL_I32: fold_numbers(folding, MFL_I32); break;
    case MFL_U32: fold_numbers(folding, MFL_U32); break;
    case MFL_I64: fold_numbers(folding, MFL_I64); break;
    case MFL_U64: fold_numbers(folding, MFL_U64); break;
    case MFL_F8E4M3: fold_numbers(folding, MFL_F8E4M3); break;
    case MFL_F8E5M2: fold_numbers(folding, MFL_F8E5M2); break;
    case MFL_F16: fold_numbers(folding, MFL_F16); break;
    case MFL_BF16: fold_numbers(folding, MFL_BF16); break;
    case MFL_F32: fold_numbers(folding, MFL_F32); break;
    case MFL_F64: fold_numbers(folding, MFL_F64); break;
    }
}

static void copy(void *dst, const void *src, size_t bytes, size_t horizon) {
    char *to = dst;
    const char *from = src;
    for (size_t at = 0; at < mfl_min(bytes, MFL_COPY_AHEAD_BYTES); at += MFL_CACHE_LINE) {
        __builtin_prefetch(from + at, 0, 2);
        mfl_prefetch_for_writing(to + at);
    }
    size_t at = 0;
    for (; at + MFL_CACHE_LINE <= bytes; at += MFL_CACHE_LINE) {
        if (at + MFL_COPY_AHEAD_BYTES < horizon) {
            __builtin_prefetch(from + at + MFL_COPY_AHEAD_BYTES, 0, 2);
            mfl_prefetch_for_writing(to + at + MFL_COPY_AHEAD_BYTES);
        }
        for (size_t v = 0; v < MFL_CACHE_LINE; v += VECTOR_BYTES)
            store(to + at + v, load(from + at + v, VECTOR_BYTES), VECTOR_BYTES);
    }
    memcpy(to + at, from + at, bytes - at);
}

static void stream(void *dst, const void *src, size_t bytes) {
    char *to = dst;
    const char *from = src;
    size_t at = mfl_min(bytes, -(uintptr_t)to % MFL_CACHE_LINE);
    memcpy(to, from, at);
    for (; at + MFL_CACHE_LINE <= bytes; at += MFL_CACHE_LINE)
        for (size_t v = 0; v < MFL_CACHE_LINE; v += VECTOR_BYTES)
            store_past_caches(to + at + v, load(from + at + v, VECTOR_BYTES));
    memcpy(to + at, from + at, bytes - at);
}

#endif
