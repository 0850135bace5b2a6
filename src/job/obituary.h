/* News of a death, for the other nodes, whose boards do not show it.
 *
 * It is no verdict, since the rank may have finished all its calls. It serves to name the cause
 * when something fails that cannot tell which peer it was missing. */
#ifndef MFL_JOB_OBITUARY_H
#define MFL_JOB_OBITUARY_H

#include "job/job.h"

/* Tells the other nodes of each of this one's deaths, once. Without memory that is left to the
 * node's other ranks. */
void mfl_obituaries_publish(mfl_job *job);

/* The first of these mesh ranks that is known to have died, on any node; -1 for none. */
int mfl_obituaries_find(mfl_job *job, const int *ranks, int count);

#endif
