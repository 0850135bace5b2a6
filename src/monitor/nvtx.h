/* Ranges for NVIDIA's profilers, in the domain "Meshfold". Without a profiler they cost a test, and
 * a build whose toolkit lacks the NVTX headers has none. */
#ifndef MFL_MONITOR_NVTX_H
#define MFL_MONITOR_NVTX_H

#include "monitor/trace.h"

void mfl_nvtx_push(const mfl_subject *subject);
void mfl_nvtx_pop(void);

#endif
