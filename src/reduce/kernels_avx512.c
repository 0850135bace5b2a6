#define VECTOR_BYTES 64
#include "reduce/kernels.h"

const mfl_kernels mfl_kernels_avx512 = {
    .isa = MFL_ISA_AVX512, .fold = fold, .copy = copy, .stream = stream};
