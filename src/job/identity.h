/* Who this rank is: its number, the job's size and the job's name. */
#ifndef MFL_JOB_IDENTITY_H
#define MFL_JOB_IDENTITY_H

#include <meshfold/meshfold.h>

#include <stdint.h>

enum { MFL_JOB_NAME_BYTES = 256 };

typedef struct mfl_identity {
    int rank;
    int size;                     /* 0 until rank and size are known */
    char job[MFL_JOB_NAME_BYTES]; /* empty until known */
} mfl_identity;

typedef struct mfl_process {
    uint64_t token; /* tells it from all others of the job; 0 for none */
    int pid;
} mfl_process;

/* Fills in what is not known from the launcher's environment. With no launcher, a rank is alone. */
mfl_status mfl_identity_complete(mfl_identity *identity);

/* Gives the job a name that no other has. */
mfl_status mfl_identity_name_uniquely(mfl_identity *identity);

/* How many times this process has asked before, for this rank of this job. */
mfl_status mfl_identity_count_mesh(const mfl_identity *identity, uint64_t *earlier);

#endif
