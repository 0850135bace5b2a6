/* Says on stderr why a mesh failed. Most programs never ask, and all that they learn from a kernel
 * that traps is "unspecified launch failure". */
#ifndef MFL_NCCL_WATCHDOG_H
#define MFL_NCCL_WATCHDOG_H

#include "error.h"

ncclResult_t watchdog_watch(mfl_mesh *mesh);

/* Takes a last look. Harmless for a mesh that is not being watched. */
void watchdog_forget(mfl_mesh *mesh);

#endif
