#include "graph/exec/cuda/cublas.h"

#include <library_types.h>
#include <stdio.h>
#include <stdlib.h>

#include "graph/exec/library.h"

#define WORKSPACE_BYTES (32 * MFL_MIB) /* what NVIDIA advises from Hopper on */

/* The few values and functions of cuBLAS that we use, so that building does not need it. */
enum {
    CUBLAS_NO_MEMORY = 3,
    CUBLAS_FULL_PRECISION_SUMS = 16, /* the default math mode, and no 16-bit partial sums */
    CUBLAS_COMPUTE_F32 = 68,         /* true f32: TF32 is another value */
    CUBLAS_COMPUTE_F64 = 70,
    CUBLAS_ANY_ALGORITHM = -1,
};

struct mfl_cublas {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_math_mode)(void *handle, int mode);
    int (*set_stream)(void *handle, cudaStream_t stream);
    int (*set_workspace)(void *handle, void *workspace, size_t bytes);
    const char *(*status_text)(int status);
    int (*gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                const void *alpha, const void *a, cudaDataType a_type, int lda, long long a_stride,
                const void *b, cudaDataType b_type, int ldb, long long b_stride, const void *beta,
                void *c, cudaDataType c_type, int ldc, long long c_stride, int batch, int compute,
                int algorithm);
    void *handle;
    void *workspace;
    cudaStream_t stream;
};

static mfl_status check(const mfl_cublas *cublas, int status, const char *doing) {
    if (status == 0)
        return MFL_OK;
    return mfl_fail(status == CUBLAS_NO_MEMORY ? MFL_NO_MEMORY : MFL_CUDA_ERROR, "%s: cuBLAS: %s",
                    doing, cublas->status_text(status));
}

static mfl_status load(mfl_cublas *cublas) {
    char name[32], in_toolkit[sizeof MFL_CUDA_LIBRARY_DIR + sizeof name];
    snprintf(name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);
    snprintf(in_toolkit, sizeof in_toolkit, "%s/%s", MFL_CUDA_LIBRARY_DIR, name);
    const char *const files[] = {name, in_toolkit, NULL};
    const mfl_library library = {"cuBLAS", "MESHFOLD_CUBLAS", files,
                                 "the CUDA toolkit's libcublas package"};
    const mfl_import imports[] = {
        {"cublasCreate_v2", &cublas->create},
        {"cublasDestroy_v2", &cublas->destroy},
        {"cublasSetMathMode", &cublas->set_math_mode},
        {"cublasSetStream_v2", &cublas->set_stream},
        {"cublasSetWorkspace_v2", &cublas->set_workspace},
        {"cublasGetStatusString", &cublas->status_text},
        {"cublasGemmStridedBatchedEx", &cublas->gemm},
    };
    return mfl_library_import(&library, imports, MFL_COUNT_OF(imports));
}

/* Setting the stream makes cuBLAS forget the workspace. */
static mfl_status use_stream(mfl_cublas *cublas, cudaStream_t stream) {
    MFL_TRY(check(cublas, cublas->set_stream(cublas->handle, stream), "choosing a stream"));
    MFL_TRY(check(cublas, cublas->set_workspace(cublas->handle, cublas->workspace, WORKSPACE_BYTES),
                  "setting a workspace"));
    cublas->stream = stream;
    return MFL_OK;
}

mfl_status mfl_cublas_create(cudaStream_t stream, mfl_cublas **out) {
    mfl_cublas *cublas = *out = calloc(1, sizeof *cublas);
    if (!cublas)
        return mfl_fail(MFL_NO_MEMORY, "allocating a cuBLAS handle");
    MFL_TRY(load(cublas));
    MFL_TRY(check(cublas, cublas->create(&cublas->handle), "making a handle"));
    MFL_TRY(check(cublas, cublas->set_math_mode(cublas->handle, CUBLAS_FULL_PRECISION_SUMS),
                  "setting the math mode"));
    MFL_TRY(mfl_cuda(cudaMalloc(&cublas->workspace, WORKSPACE_BYTES), "allocating a workspace"));
    return use_stream(cublas, stream);
}

void mfl_cublas_destroy(mfl_cublas *cublas) {
    if (!cublas)
        return;
    if (cublas->handle)
        cublas->destroy(cublas->handle);
    (void)cudaFree(cublas->workspace);
    free(cublas);
}

static cudaDataType data_type(mfl_dtype dtype) {
    switch (dtype) {
    case MFL_F16: return CUDA_R_16F;
    case MFL_BF16: return CUDA_R_16BF;
    case MFL_F64: return CUDA_R_64F;
    default: return CUDA_R_32F;
    }
}

mfl_status mfl_cublas_multiply(mfl_cublas *cublas, const mfl_matmul *matmul, void *const *buffers,
                               cudaStream_t stream) {
    static const float floats[] = {0, 1};
    static const double doubles[] = {0, 1};
    const bool wide = matmul->input == MFL_F64;
    const void *zero = wide ? (const void *)&doubles[0] : &floats[0];
    const void *one = wide ? (const void *)&doubles[1] : &floats[1];
    const int m = (int)matmul->m, n = (int)matmul->n, k = (int)matmul->k;
    const cudaDataType input = data_type(matmul->input);
    if (stream != cublas->stream)
        MFL_TRY(use_stream(cublas, stream));

    /* cuBLAS is column-major and so sees our matrices transposed: ask it for right' x left'. */
    const int status =
        cublas->gemm(cublas->handle, matmul->transposed[1], matmul->transposed[0], n, m, k, one,
                     buffers[2], input, matmul->transposed[1] ? k : n, matmul->k * n, buffers[1],
                     input, matmul->transposed[0] ? m : k, matmul->m * k, zero, buffers[0],
                     data_type(matmul->output), n, matmul->m * n, (int)matmul->batch,
                     wide ? CUBLAS_COMPUTE_F64 : CUBLAS_COMPUTE_F32, CUBLAS_ANY_ALGORITHM);
    return check(cublas, status, "multiplying matrices");
}
