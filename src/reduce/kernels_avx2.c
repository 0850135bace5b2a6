#define VECTOR_BYTES 32
#include "reduce/kernels.h"

const mfl_kernels mfl_kernels_avx2 = {
    .isa = MFL_ISA_AVX2, .fold = fold, .copy = copy, .stream = stream};
