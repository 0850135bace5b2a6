#ifndef COMPUTE_AND_SEND_H
#define COMPUTE_AND_SEND_H

#include <cuda_runtime_api.h>
#include <meshfold/device.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TILE = 256 };

/* Replaces each of tiles * TILE values with its square plus the previous rank's square. */
cudaError_t launch_add_squares(mfl_pipes pipes, float *values, int tiles, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
