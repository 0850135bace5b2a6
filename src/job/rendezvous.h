/* How the ranks of a job find each other. */
#ifndef MFL_JOB_RENDEZVOUS_H
#define MFL_JOB_RENDEZVOUS_H

#include "job/job.h"

/* Gives `job` its board, with the profiles of this node's ranks on it, and their lives. */
mfl_status mfl_rendezvous(mfl_job *job, const char *name, uint64_t attempt, const char *terms,
                          const mfl_profile *profile);

#endif
