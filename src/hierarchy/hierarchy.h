/* The transport of a mesh that spans nodes. */
#ifndef MFL_HIERARCHY_HIERARCHY_H
#define MFL_HIERARCHY_HIERARCHY_H

#include "transport/transport.h"

/* Composes `*transport` from the one within each node, and does what its `open` would. */
mfl_status mfl_hierarchy_open(const mfl_transport *node, const mfl_members *everyone,
                              mfl_port_settings *settings, mfl_heap *heap, mfl_transport *transport,
                              void **port);

#endif
