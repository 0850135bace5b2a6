/* The mean of integers: an exact sum, divided once and truncated toward zero. */
#include <string.h>

#include "base/dtype.h"
#include "reduce/fold.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is a wider one's low bytes");

__extension__ typedef __int128 wide;

#define INLINE static inline __attribute__((always_inline))

INLINE wide load(const char *from, size_t size, bool is_signed) {
    wide bits = 0;
    memcpy(&bits, from, size);
    /* Flipping the sign bit and subtracting it again extends the sign. */
    const wide sign = size < sizeof bits ? (wide)is_signed << (8 * size - 1) : 0;
    return (bits ^ sign) - sign;
}

INLINE void mean_of(const mfl_folding *folding, size_t size, mfl_fold_stage stage) {
    const size_t partial_size = size * mfl_partial_widening(size == 1 ? MFL_I8 : MFL_I16, MFL_MEAN);
    const size_t from = stage == MFL_FOLD_FROM_PARTIALS ? partial_size : size;
    const size_t to = stage == MFL_FOLD_TO_PARTIALS ? partial_size : size;
    const bool is_signed = from > size || mfl_dtype_is_signed_integer(folding->dtype);
    for (size_t i = 0; i < folding->bytes / size; i++) {
        wide sum = 0;
        for (int s = 0; s < folding->source_count; s++)
            sum += load((const char *)folding->sources[s] + i * from, from, is_signed);
        if (stage != MFL_FOLD_TO_PARTIALS)
            sum = size < sizeof(int64_t) ? (int64_t)sum / folding->ranks : sum / folding->ranks;
        memcpy((char *)folding->dst + i * to, &sum, to);
    }
}

INLINE void mean_at(const mfl_folding *folding, mfl_fold_stage stage) {
    switch (mfl_element_bytes(folding->dtype)) {
    case 1: mean_of(folding, 1, stage); break;
    case 2: mean_of(folding, 2, stage); break;
    case 4: mean_of(folding, 4, stage); break;
    default: mean_of(folding, 8, stage); break;
    }
}

void mfl_fold_integer_mean(const mfl_folding *folding) {
    switch (folding->stage) {
    case MFL_FOLD_WHOLE: mean_at(folding, MFL_FOLD_WHOLE); break;
    case MFL_FOLD_TO_PARTIALS: mean_at(folding, MFL_FOLD_TO_PARTIALS); break;
    case MFL_FOLD_FROM_PARTIALS: mean_at(folding, MFL_FOLD_FROM_PARTIALS); break;
    }
}
