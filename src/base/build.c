/* What this library was built as. */
#include <meshfold/meshfold.h>

const char *mfl_version(void) {
    return MFL_VERSION;
}

const char *mfl_cuda_architectures(void) {
    return MFL_CUDA_ARCHITECTURES;
}
