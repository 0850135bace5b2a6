/* The mean of integers: an exact sum, divided once and truncated toward zero. */
#include <string.h>

#include "base/dtype.h"
#include "reduce/fold.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an element is a wider one's low bytes");

__extension__ typedef __int128 wide;

static inline __attribute__((always_inline)) void mean_of(const mfl_folding *folding, size_t size) {
    /* Flipping the sign bit and subtracting it again extends the sign. */
    const uint64_t sign = (uint64_t)mfl_dtype_is_signed_integer(folding->dtype) << (8 * size - 1);
    for (size_t at = 0; at < folding->bytes; at += size) {
        wide sum = 0;
        for (int s = 0; s < folding->source_count; s++) {
            uint64_t bits = 0;
            memcpy(&bits, (const char *)folding->sources[s] + at, size);
            sum += (wide)(bits ^ sign) - sign;
        }
        const uint64_t mean = size < sizeof mean ? (uint64_t)((int64_t)sum / folding->source_count)
                                                 : (uint64_t)(sum / folding->source_count);
        memcpy((char *)folding->dst + at, &mean, size);
    }
}

void mfl_fold_integer_mean(const mfl_folding *folding) {
    switch (mfl_element_bytes(folding->dtype)) {
    case 1: mean_of(folding, 1); break;
    case 2: mean_of(folding, 2); break;
    case 4: mean_of(folding, 4); break;
    default: mean_of(folding, 8); break;
    }
}
