/* A kernel of your own that sends what it computes, tile by tile, straight from shared memory.
 *
 *     nvcc -arch=native compute_and_send.c compute_and_send_kernel.cu \
 *         $(pkg-config --cflags --libs meshfold) -o compute_and_send
 *     meshfold launch -n 2 -- ./compute_and_send */
#include "compute_and_send.h"

#include "cuda_common.h"

enum { TILES = 100, COUNT = TILES * TILE };

static float input(int rank, int index) {
    return (float)(rank + index % 1009);
}

int main(void) {
    mfl_mesh *mesh = create_cuda_mesh();
    mfl_group *everyone;
    mfl_pipes pipes;
    check(mfl_mesh_group(mesh, NULL, &everyone));
    check(mfl_group_pipes(everyone, &pipes));

    const int rank = mfl_mesh_rank(mesh), ranks = mfl_mesh_size(mesh);
    static float values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = input(rank, i);
    float *buffer = allocate(mesh, sizeof values);
    cudaStream_t stream;
    check_cuda(cudaStreamCreate(&stream));

    check_cuda(cudaMemcpyAsync(buffer, values, sizeof values, cudaMemcpyHostToDevice, stream));
    check_cuda(launch_add_squares(pipes, buffer, TILES, stream));
    check_cuda(cudaMemcpyAsync(values, buffer, sizeof values, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));
    check(mfl_mesh_check(mesh));

    int wrong = 0;
    for (int i = 0; i < COUNT; i++) {
        const float ours = input(rank, i), theirs = input((rank + ranks - 1) % ranks, i);
        wrong += values[i] != ours * ours + theirs * theirs;
    }
    printf("rank %d: %d of %d values wrong\n", rank, wrong, COUNT);

    check_cuda(cudaStreamDestroy(stream));
    mfl_mesh_destroy(mesh);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
