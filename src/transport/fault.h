/* Turning what a kernel left on the board into the mesh's failure. Any rank's host can do it for
 * any rank's kernel, so the cause gets out even if that rank never asks. */
#ifndef MFL_TRANSPORT_FAULT_H
#define MFL_TRANSPORT_FAULT_H

#include "job/job.h"

/* As mfl_job_check, for a mesh whose kernels may have given up. */
mfl_status mfl_faults_check(mfl_job *job);

#endif
