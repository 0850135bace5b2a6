/* What the ways to make a communicator have in common. */
#ifndef MFL_NCCL_INIT_H
#define MFL_NCCL_INIT_H

#include "comm.h"

ncclResult_t init_name_job(job_name *job);

/* The settings that `config`, which may be NULL, and the environment ask for. */
ncclResult_t init_read_settings(const ncclConfig_t *config, comm_settings *settings);

/* From within a task: meets the other ranks of comm's job, and makes it ready. */
ncclResult_t init_join(ncclComm_t comm);

/* Takes a communicator whose task has started, or failed to, and gives it to the program in *out
 * unless it is known to have failed. If `out` is NULL the program does not want it. */
ncclResult_t init_hand_over(ncclComm_t comm, ncclResult_t started, bool blocking, ncclComm_t *out);

#endif
