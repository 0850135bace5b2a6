/* The transport of a mesh that spans nodes. */
#ifndef MFL_HIERARCHY_HIERARCHY_H
#define MFL_HIERARCHY_HIERARCHY_H

#include "transport/transport.h"

/* Composes it from the transport within each node. */
mfl_status mfl_hierarchy_over(const mfl_transport *node, mfl_transport *out);

#endif
