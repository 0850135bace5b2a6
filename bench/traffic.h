/* What the kernel has counted on this process's TCP connections. */
#ifndef MESHFOLD_BENCH_TRAFFIC_H
#define MESHFOLD_BENCH_TRAFFIC_H

#include <stdint.h>

/* Bytes received so far, on those that are open now. */
uint64_t traffic_received(void);

#endif
