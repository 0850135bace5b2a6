/* A mesh's share of a communicator: a range of tags on a private duplicate.
 *
 * A mesh may end while messages are on their way to it. If its duplicate were freed, MPI would
 * give them to the next communicator with the same context. So duplicates are kept, and the meshes
 * made from one communicator share one, with tags that are never used again. */
#ifndef MFL_TRANSPORT_MPI_PLUGIN_LEASE_H
#define MFL_TRANSPORT_MPI_PLUGIN_LEASE_H

#include <meshfold/network.h>

#include "transport/mpi/plugin/session.h"

typedef struct mfl_lease {
    MPI_Comm communicator; /* returns its errors */
    int first_tag;
} mfl_lease;

/* Also sets the endpoint's rank, size, node and tags. Collective over `parent`; call it within a
 * turn of the session. */
mfl_status mfl_lease_take(MPI_Comm parent, mfl_endpoint *endpoint, mfl_lease *out);

#endif
