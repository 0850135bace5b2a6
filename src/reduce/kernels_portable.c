#define VECTOR_BYTES 16
#include "reduce/kernels.h"

const mfl_kernels mfl_kernels_portable = {
    .isa = MFL_ISA_PORTABLE, .fold = fold, .copy = copy, .stream = stream};
