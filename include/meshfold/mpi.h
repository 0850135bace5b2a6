/* A mesh from an MPI communicator. Compile with the mpicc of Open MPI or MPICH. */
#ifndef MESHFOLD_MPI_H
#define MESHFOLD_MPI_H

#include <meshfold/detail/communicator.h>

#include <mpi.h>

/* Makes the mesh from the ranks of `communicator`, in its order, on any number of nodes. The mesh
 * uses a duplicate, so the communicator may be freed once mfl_mesh_create has returned.
 *
 * Collective: mfl_mesh_create then is, over the communicator, as MPI_Comm_dup would be.
 * Threads:    calls across nodes are MPI calls, under the level that MPI was initialised with.
 * Errors:     MFL_UNSUPPORTED if Meshfold's plug-in for this MPI is missing. */
static inline mfl_status mfl_options_set_communicator(mfl_options *options, MPI_Comm communicator) {
#if defined(OPEN_MPI)
    return mfl_options_set_mpi_handle(options, "openmpi", (uintptr_t)communicator);
#elif defined(MPICH_VERSION)
    return mfl_options_set_mpi_handle(options, "mpich", (uintptr_t)communicator);
#else
#error "Meshfold works with Open MPI, and with MPICH and the MPIs that have its ABI"
#endif
}

#endif
