/* MPI as a network. libmeshfold links no MPI: it loads the plug-in for one when a mesh needs it. */
#ifndef MFL_TRANSPORT_MPI_LOAD_H
#define MFL_TRANSPORT_MPI_LOAD_H

#include <meshfold/network.h>

/* Whether mpirun or srun has spread its ranks over several nodes. It reads only their variables. */
bool mfl_mpi_spans_nodes(void);

/* The network of all the launcher's ranks. */
mfl_status mfl_mpi_world(mfl_network *out);

/* The network of a communicator; the arguments are those of mfl_options_set_mpi_handle. */
mfl_status mfl_mpi_communicator(const char *abi, uintptr_t communicator, mfl_network *out);

#endif
