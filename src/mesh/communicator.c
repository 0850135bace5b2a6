#include <meshfold/detail/communicator.h>

#include "base/error.h"
#include "transport/mpi/load.h"

mfl_status mfl_options_set_mpi_handle(mfl_options *options, const char *abi,
                                      uintptr_t communicator) {
    mfl_network network;
    MFL_TRY(mfl_mpi_communicator(abi, communicator, &network));
    return mfl_options_set_network(options, &network);
}
