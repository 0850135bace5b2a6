/* A launch_shape, as the host launches it and as a thread finds its group in it. */
#pragma once

#include "device/kernels.h"

#include <meshfold/device.cuh>

template <class... Parameters>
cudaError_t launch(void (*kernel)(scope, Parameters...), const launch_shape &shape,
                   cudaStream_t stream, Parameters... arguments) {
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {shape.cluster, 1, 1};
    const cudaLaunchConfig_t config = {dim3(shape.grid[0], shape.grid[1], shape.grid[2]),
                                       dim3(shape.block[0], shape.block[1], shape.block[2]),
                                       0,
                                       stream,
                                       &cluster,
                                       shape.cluster ? 1U : 0U};
    return cudaLaunchKernelEx(&config, kernel, shape.kind, arguments...);
}

__device__ inline mfl::ThreadGroup group_of(scope kind) {
    switch (kind) {
    case WARP: return mfl::ThreadGroup::warp();
    case WARPS: return mfl::ThreadGroup::warps(WARPS_IN_GROUP);
    case BLOCK: return mfl::ThreadGroup::block();
    default: return mfl::ThreadGroup::cluster();
    }
}
