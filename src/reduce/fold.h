/* The arithmetic of reductions on the CPU, and the copies that go with it. */
#ifndef MFL_REDUCE_FOLD_H
#define MFL_REDUCE_FOLD_H

#include <meshfold/meshfold.h>

#include "base/cpu.h"
#include "base/dtype.h"

/* Across nodes a reduction has two stages, with *partials* between them: a node's accumulators as
 * they are, neither divided nor rounded, in the order of their elements. */
typedef enum mfl_fold_stage {
    MFL_FOLD_WHOLE,
    MFL_FOLD_TO_PARTIALS,
    MFL_FOLD_FROM_PARTIALS,
} mfl_fold_stage;

enum { MFL_MOST_WIDENING = 4 };

/* How many times wider than its element a partial is: 1, 2 or 4. Sums, products and means of narrow
 * floats are f32. An integer mean's is the exact sum, as a signed integer of 4, 8 or 16 bytes. */
MFL_INLINE size_t mfl_partial_widening(mfl_dtype dtype, mfl_op op) {
    const size_t element = mfl_element_bytes(dtype);
    if (!mfl_dtype_is_float(dtype))
        return op != MFL_MEAN ? 1 : element == 1 ? 4 : 2;
    return op == MFL_MIN || op == MFL_MAX || element >= 4 ? 1 : element == 1 ? 4 : 2;
}

/* dst[i] = op(... op(sources[0][i], sources[1][i]) ..., sources[source_count - 1][i]).
 * dst may equal a source. Pointers need only their element's alignment. */
typedef struct mfl_folding {
    void *dst;
    const void *const *sources;
    int source_count;
    size_t bytes; /* of the elements, not of their partials */
    mfl_dtype dtype;
    mfl_op op;
    mfl_fold_stage stage;
    int ranks; /* in the whole reduction, which is what a mean divides by */
} mfl_folding;

enum { MFL_COPY_AHEAD_BYTES = 2048 };

/* A result of this size is written past the caches, which saves reading what it overwrites. */
#define MFL_STREAMING_BYTES (4 * MFL_MIB)

/* One instruction set's kernels. All sets give the same bits, NaN payloads aside. */
typedef struct mfl_kernels {
    mfl_isa isa;
    void (*fold)(const mfl_folding *folding); /* call through mfl_fold */
    /* memcpy for lines that other cores hold: it asks for both sides' MFL_COPY_AHEAD_BYTES early.
     * It looks up to `horizon` bytes on, which is further than `bytes` if the next copy follows. */
    void (*copy)(void *dst, const void *src, size_t bytes, size_t horizon);
    /* memcpy past the caches. Another core may see the bytes only after mfl_stream_fence. */
    void (*stream)(void *dst, const void *src, size_t bytes);
} mfl_kernels;

extern const mfl_kernels mfl_kernels_portable, mfl_kernels_avx2, mfl_kernels_avx512;

/* NULL if this processor cannot run them. */
const mfl_kernels *mfl_kernels_for(mfl_isa isa);

/* The set that MESHFOLD_ISA names, or else the widest that this processor runs. */
mfl_status mfl_kernels_choose(const mfl_kernels **out);

/* Rounds to nearest and keeps subnormals, whatever mode the calling thread is in. */
void mfl_fold(const mfl_kernels *kernels, const mfl_folding *folding);

/* The one reduction that needs an accumulator wider than any vector lane. */
void mfl_fold_integer_mean(const mfl_folding *folding);

static inline void mfl_stream_fence(void) {
#if defined(__x86_64__)
    __asm__ volatile("sfence" ::: "memory");
#endif
}

#endif
