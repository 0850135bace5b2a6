/* Sums a vector in GPU memory over all ranks, on a stream.
 *
 *     nvcc cuda_all_reduce.c $(pkg-config --cflags --libs meshfold) -o cuda_all_reduce
 *     meshfold launch -n 2 -- ./cuda_all_reduce */
#include "cuda_common.h"

int main(void) {
    mfl_mesh *mesh = create_cuda_mesh();
    mfl_group *everyone;
    check(mfl_mesh_group(mesh, NULL, &everyone));

    const int rank = mfl_mesh_rank(mesh);
    float values[2] = {1, (float)rank};
    void *buffer;
    cudaStream_t stream;
    check_cuda(cudaMalloc(&buffer, sizeof values));
    check_cuda(cudaStreamCreate(&stream));

    check_cuda(cudaMemcpyAsync(buffer, values, sizeof values, cudaMemcpyHostToDevice, stream));
    check(mfl_all_reduce(everyone, buffer, buffer, 2, MFL_F32, MFL_SUM, stream));
    check_cuda(cudaMemcpyAsync(values, buffer, sizeof values, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));
    check(mfl_mesh_check(mesh)); /* until now MFL_OK meant only that the call was queued */
    printf("rank %d: sum %g %g\n", rank, values[0], values[1]);

    check_cuda(cudaStreamDestroy(stream));
    check_cuda(cudaFree(buffer));
    mfl_mesh_destroy(mesh);
    return EXIT_SUCCESS;
}
