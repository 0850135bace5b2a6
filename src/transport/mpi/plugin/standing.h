/* The receives that stay pending for the life of a mesh. MPI must not be finalised with any, so
 * those of meshes that were never destroyed are cancelled then. */
#ifndef MFL_TRANSPORT_MPI_PLUGIN_STANDING_H
#define MFL_TRANSPORT_MPI_PLUGIN_STANDING_H

#include <mpi.h>
#include <stdbool.h>

/* One mesh's. */
typedef struct mfl_standing mfl_standing;

/* NULL if there is no memory. These two may be called on any thread, at any time. */
mfl_standing *mfl_standing_create(int peers);
void mfl_standing_destroy(mfl_standing *standing);

/* ---- Within a turn of the session ---- */

void mfl_standing_add(mfl_standing *standing, int peer, MPI_Request request);

/* Does nothing for any other request. */
void mfl_standing_remove(mfl_standing *standing, MPI_Request request);

/* Every mesh's. */
void mfl_standing_cancel_all(void);

/* Ends any request, and tells whether MPI has let go of its buffer. It can take back a receive that
 * has not begun, and in practice never a send. */
bool mfl_cancel_request(MPI_Request request);

#endif
