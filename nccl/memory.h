#ifndef MFL_NCCL_MEMORY_H
#define MFL_NCCL_MEMORY_H

#include "comm.h"

/* Frees the handles that the program never gave back. */
void memory_forget_registrations(ncclComm_t comm);

#endif
