#ifndef TESTS_NODES_GPU_SCENARIOS_H
#define TESTS_NODES_GPU_SCENARIOS_H

#include "support/nccl.h"
#include "support/scenario.h"

extern const scenario call_scenarios[], connecting_scenarios[], failure_scenarios[];

/* `placement` has each rank's node as a letter. Few blocks, so that all ranks fit on one card. */
#define OVER_NCCL(placement) .nodes = (placement), .max_blocks = 4, .deadline = 90
#define ON_NODES(placement)                                                                        \
    .platforms = GPU_PROCESSES, .size = sizeof(placement) - 1, OVER_NCCL(placement)

#endif
