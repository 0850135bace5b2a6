/* All that libmeshfold and an MPI plug-in know of each other. */
#ifndef MFL_TRANSPORT_MPI_PLUGIN_H
#define MFL_TRANSPORT_MPI_PLUGIN_H

#include <meshfold/network.h>

enum { MFL_MPI_PLUGIN_VERSION = 1 };

typedef struct mfl_mpi_plugin {
    int version;
    mfl_network network; /* its context is to be a communicator's handle */
    /* In place of the network's `open`: over MPI_COMM_WORLD, initialising MPI if nobody has. */
    mfl_status (*open_world)(void *context, mfl_endpoint *endpoint);
} mfl_mpi_plugin;

/* A plug-in's only export. */
extern MFL_API const mfl_mpi_plugin mfl_mpi_plugin_table;

#endif
