/* What the CUDA examples share: making the mesh, and exiting on an error. */
#ifndef CUDA_COMMON_H
#define CUDA_COMMON_H

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include <meshfold/meshfold.h>

static inline void check(mfl_status status) {
    if (status != MFL_OK) {
        fprintf(stderr, "%s\n", mfl_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

/* A mesh of the launcher's ranks. This rank's GPU becomes the current one. */
static inline mfl_mesh *create_cuda_mesh(void) {
    mfl_options *options;
    mfl_mesh *mesh;
    check(mfl_options_create(&options));
    check(mfl_options_set_device(options, MFL_DEVICE_CUDA));
    check(mfl_mesh_create(NULL, options, &mesh));
    mfl_options_destroy(options);
    check_cuda(cudaSetDevice(mfl_mesh_gpu(mesh)));
    return mesh;
}

/* Zeroed device memory that is freed with the mesh. */
static inline void *allocate(mfl_mesh *mesh, size_t bytes) {
    void *memory;
    check(mfl_mesh_alloc(mesh, bytes, &memory));
    return memory;
}

#endif
