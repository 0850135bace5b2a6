#include "gpu/runtime.h"

mfl_status mfl_gpu_count(int *count) {
    const cudaError_t error = cudaGetDeviceCount(count);
    if (error == cudaSuccess && *count > 0)
        return MFL_OK;
    (void)cudaGetLastError();
    return mfl_fail(MFL_UNSUPPORTED, "no usable GPU: %s",
                    error == cudaErrorInsufficientDriver
                        ? "the NVIDIA driver is missing, or older than this build's CUDA runtime"
                        : cudaGetErrorString(error == cudaSuccess ? cudaErrorNoDevice : error));
}

mfl_status mfl_gpu_enter(int gpu, int *previous) {
    int current;
    *previous = -1;
    MFL_TRY(mfl_cuda(cudaGetDevice(&current), "finding the current GPU"));
    if (current == gpu)
        return MFL_OK;
    MFL_TRY(mfl_cuda(cudaSetDevice(gpu), "selecting the mesh's GPU"));
    *previous = current;
    return MFL_OK;
}

void mfl_gpu_leave(int previous) {
    if (previous >= 0)
        (void)cudaSetDevice(previous);
}
