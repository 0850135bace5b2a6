/* Whether this process has room for another communicator.
 *
 * NCCL does not recover from a shortage while it connects. It may retry for ever, and it keeps the
 * sockets that it has opened, on every rank. So a rank looks before any of them begins. */
#ifndef MFL_TRANSPORT_NCCL_ROOM_H
#define MFL_TRANSPORT_NCCL_ROOM_H

#include "base/error.h"

/* These are estimates, and set nothing aside. `peers` are those on other nodes. */
mfl_status mfl_nccl_check_descriptors(int peers);
mfl_status mfl_nccl_check_address_space(int gpu);

#endif
