/* A thread for each mesh, since the caller's may be waiting for a stream. It hears the other nodes,
 * tells them what this node's kernels have found and who has died, keeps the wires' deadlines, and
 * is the rank's lookout (job/lookout.h). */
#ifndef MFL_HIERARCHY_CUDA_WATCHDOG_H
#define MFL_HIERARCHY_CUDA_WATCHDOG_H

#include "hierarchy/cuda/wire.h"
#include "hierarchy/link.h"

/* The engine's entries for a port, whose state is the watchdog. */
mfl_status mfl_watchdog_start(mfl_hierarchy_port *port);
void mfl_watchdog_stop(mfl_hierarchy_port *port);
mfl_status mfl_watchdog_check(mfl_hierarchy_port *port);

/* An open wire is watched until it is forgotten. Forgetting an unknown one does nothing. */
void mfl_watchdog_watch(mfl_hierarchy_port *port, mfl_wire *wire);
void mfl_watchdog_forget(mfl_hierarchy_port *port, const mfl_wire *wire);

#endif
