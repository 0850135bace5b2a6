/* What <meshfold/mpi.h> calls. It has no MPI types, so that one library serves every MPI. */
#ifndef MESHFOLD_DETAIL_COMMUNICATOR_H
#define MESHFOLD_DETAIL_COMMUNICATOR_H

#include <meshfold/network.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `abi` is "openmpi" or "mpich", and `communicator` an MPI_Comm of that ABI. */
MFL_API mfl_status mfl_options_set_mpi_handle(mfl_options *options, const char *abi,
                                              uintptr_t communicator);

#ifdef __cplusplus
}
#endif

#endif
