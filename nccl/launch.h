/* From calls to Meshfold's. Each queues its work on `stream`, whatever the calls' own streams. */
#ifndef MFL_NCCL_LAUNCH_H
#define MFL_NCCL_LAUNCH_H

#include "call.h"

ncclResult_t launch_collective(const call *self, cudaStream_t stream);

/* Collectives that plan_step has put together. Needs the communicator's GPU current. */
ncclResult_t launch_bundle(const call *calls, size_t count, cudaStream_t stream);

/* Sends and receives likewise; a single one needs no GPU current. */
ncclResult_t launch_transfers(const call *calls, size_t count, cudaStream_t stream);

#endif
