/* Matrix products on the CPU. */
#include "graph/exec/cpu/kernels.h"
#include "graph/exec/integer_matmul.h"
#include "graph/exec/library.h"

enum { CBLAS_ROW_MAJOR = 101, CBLAS_AS_IS = 111, CBLAS_TRANSPOSED = 112 };

mfl_status mfl_cblas_load(mfl_cblas *cblas) {
    static const char *const files[] = {"libopenblas.so.0", "libcblas.so.3", "libblas.so.3", NULL};
    static const mfl_library library = {"CBLAS", "MESHFOLD_CBLAS", files,
                                        "OpenBLAS (on Debian and Ubuntu, libopenblas0)"};
    const mfl_import imports[] = {{"cblas_sgemm", &cblas->sgemm}, {"cblas_dgemm", &cblas->dgemm}};
    return mfl_library_import(&library, imports, MFL_COUNT_OF(imports));
}

static void multiply_floats(const mfl_cblas *cblas, const mfl_matmul *matmul, void *out,
                            const void *left, const void *right) {
    const int m = (int)matmul->m, n = (int)matmul->n, k = (int)matmul->k;
    const int left_form = matmul->transposed[0] ? CBLAS_TRANSPOSED : CBLAS_AS_IS;
    const int right_form = matmul->transposed[1] ? CBLAS_TRANSPOSED : CBLAS_AS_IS;
    const int left_pitch = matmul->transposed[0] ? m : k;
    const int right_pitch = matmul->transposed[1] ? k : n;
    if (matmul->input == MFL_F32)
        cblas->sgemm(CBLAS_ROW_MAJOR, left_form, right_form, m, n, k, 1, left, left_pitch, right,
                     right_pitch, 0, out, n);
    else
        cblas->dgemm(CBLAS_ROW_MAJOR, left_form, right_form, m, n, k, 1, left, left_pitch, right,
                     right_pitch, 0, out, n);
}

void mfl_cpu_matmul(const mfl_cblas *cblas, const mfl_matmul *matmul, void *const *buffers) {
    const int64_t m = matmul->m, n = matmul->n, k = matmul->k;
    if (!mfl_dtype_is_float(matmul->input)) {
        for (int64_t i = 0; i < matmul->batch * m * n; i++)
            mfl_integer_matmul_element(matmul, buffers[0], buffers[1], buffers[2], i);
        return;
    }
    const size_t size = mfl_element_bytes(matmul->input);
    for (int64_t batch = 0; batch < matmul->batch; batch++)
        multiply_floats(cblas, matmul, (char *)buffers[0] + batch * m * n * size,
                        (char *)buffers[1] + batch * m * k * size,
                        (char *)buffers[2] + batch * k * n * size);
}
