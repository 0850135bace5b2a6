/* The arithmetic of reductions on the CPU, and the copies that go with it. */
#ifndef MFL_REDUCE_FOLD_H
#define MFL_REDUCE_FOLD_H

#include <meshfold/meshfold.h>

#include "base/cpu.h"

/* dst[i] = op(... op(sources[0][i], sources[1][i]) ..., sources[source_count - 1][i]).
 * dst may equal a source. Pointers need only their element's alignment. */
typedef struct mfl_folding {
    void *dst;
    const void *const *sources;
    int source_count;
    size_t bytes;
    mfl_dtype dtype;
    mfl_op op;
} mfl_folding;

enum { MFL_COPY_AHEAD_BYTES = 2048 };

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
