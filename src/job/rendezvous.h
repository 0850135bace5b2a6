/* How the ranks of a job find each other. */
#ifndef MFL_JOB_RENDEZVOUS_H
#define MFL_JOB_RENDEZVOUS_H

#include "job/venue.h"

/* Gives `job` its board, with the profiles of this node's ranks on it, and their lives. Counts
 * down the venue's untold ranks. */
mfl_status mfl_rendezvous(mfl_job *job, mfl_venue *venue, const char *terms,
                          const mfl_profile *profile);

#endif
