/* Sums a vector in GPU memory over all ranks, on a stream.
 *
 *     nvcc cuda_all_reduce.c $(pkg-config --cflags --libs meshfold) -o cuda_all_reduce
 *     meshfold launch -n 2 -- ./cuda_all_reduce */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include <meshfold/meshfold.h>

static void check(mfl_status status) {
    if (status != MFL_OK) {
        fprintf(stderr, "%s\n", mfl_last_error());
        exit(EXIT_FAILURE);
    }
}

static void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    mfl_options *options;
    mfl_mesh *mesh;
    mfl_group *everyone;
    check(mfl_options_create(&options));
    check(mfl_options_set_device(options, MFL_DEVICE_CUDA));
    check(mfl_mesh_create(NULL, options, &mesh));
    mfl_options_destroy(options);
    check(mfl_mesh_group(mesh, NULL, &everyone));

    const int rank = mfl_mesh_rank(mesh);
    float values[2] = {1, (float)rank};
    void *buffer;
    cudaStream_t stream;
    check_cuda(cudaSetDevice(mfl_mesh_gpu(mesh)));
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
