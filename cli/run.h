/* What the files of `meshfold run` share. Functions that return an int follow cli.h. */
#ifndef MESHFOLD_CLI_RUN_H
#define MESHFOLD_CLI_RUN_H

#include <stdatomic.h>

#include "cli.h"
#include "npy.h"

typedef struct run_request {
    const char *program;
    char **inputs;
    size_t input_count;
    bool random_inputs;
    const char *output, *expect;
    const char *passes; /* not NULL */
    mfl_device device;
    int repeat;
} run_request;

/* What one rank says of its part. */
typedef struct run_report {
    char place[48];               /* its cores or its GPU's number */
    double first_run, later_runs; /* in seconds; the second is a sum */
} run_report;

/* The start of a job's memory. The program's text follows, and then the global arrays. */
typedef struct run_header {
    size_t text_length;
    mfl_device device;
    int repeat;
    char passes[1024];
    atomic_bool failed;
    char device_name[256];
    run_report reports[MFL_MAX_RANKS];
} run_header;

/* A program and its global arrays, in an anonymous file that ranks in other processes inherit. */
typedef struct run_job {
    mfl_program *program;
    int ranks;
    int file;
    run_header *header;
    size_t bytes;
    size_t argument_count, result_count;
    npy_array *arrays; /* the arguments, then the results */
} run_job;

/* These start from a zeroed job, which is to be closed whatever the outcome. A copy has no file,
 * and its arrays have no data. */
int run_job_create(const run_request *asked, run_job *job);
int run_job_attach(int file, run_job *job);
int run_job_copy(const run_header *header, const char *text, run_job *job);
void run_job_close(run_job *job);

static inline size_t run_job_arrays(const run_job *job) {
    return job->argument_count + job->result_count;
}

/* The part of array `index` that `rank` holds. */
mfl_shard run_job_shard(const run_job *job, size_t index, int rank);

enum { RUN_ALIGNMENT = 64 }; /* of arrays and shards */

static inline size_t run_aligned(size_t bytes) {
    return (bytes + RUN_ALIGNMENT - 1) / RUN_ALIGNMENT * RUN_ALIGNMENT;
}

/* Fill the job's arguments: from the request's files, or with the same made-up values every time.
 */
int run_read_inputs(const run_request *asked, const run_job *job);
void run_randomize_inputs(const run_job *job);

/* Marks the job as failed, and says why unless another rank has. */
int run_job_fail(run_job *job, const char *reason);

static inline int run_job_check(run_job *job, mfl_status status) {
    return status == MFL_OK ? CLI_OK : run_job_fail(job, mfl_last_error());
}

/* One rank's shards in host memory, in the order of the job's arrays. */
typedef struct run_shards {
    size_t count;
    void **buffers;
    size_t *bytes;
} run_shards;

/* To load is to allocate them all and fill those of the arguments. Free them whatever the outcome.
 */
int run_shards_allocate(run_job *job, int rank, run_shards *shards);
int run_shards_load(run_job *job, int rank, run_shards *shards);
void run_shards_store(const run_job *job, int rank, const run_shards *shards);
void run_shards_free(run_shards *shards);

/* Of the ranks that hold one block of a result, the lowest speaks for all. */
bool run_is_first_holder(const run_job *job, size_t index, int rank);

/* Calls `run_once` as often as was asked, and fills in the rank's times. */
int run_job_repeat(run_job *job, int rank, int (*run_once)(void *context), void *context);

/* The same between two barriers, which keep one rank's setting up and winding down out of another's
 * time. */
int run_job_repeat_together(run_job *job, mfl_mesh *control, int (*run_once)(void *context),
                            void *context);

/* Run every rank to its end, and leave the results in the job's arrays. */
int run_on_cpu(run_job *job);
int run_on_cuda(run_job *job);

/* Run this process as one rank, from its arguments' shards to its results'. `control` is a CPU
 * mesh of all the ranks. */
int run_one_on_cpu(run_job *job, mfl_mesh *control, const run_shards *shards);
int run_one_on_cuda(run_job *job, mfl_mesh *control, const run_shards *shards);

/* Under a launcher, rank 0 alone has the request's files. It calls run_dismiss if it finds a
 * mistake in them, and otherwise run_lead, which leaves the results in the job's arrays. The other
 * ranks call run_follow. */
int run_lead(run_job *job, mfl_mesh *control);
void run_dismiss(mfl_mesh *control, int status);
int run_follow(mfl_mesh *control);

/* The option by which run_on_cpu makes a process one rank of the job in an inherited file. */
#define RUN_RANK_OPTION "rank-of-job"
int run_cpu_rank(int file);

/* Prints where the ranks ran, the collectives and the times. `control` is NULL without a launcher.
 */
void run_print_summary(const run_request *asked, const run_job *job, const mfl_mesh *control);

/* Prints how far apart two arrays of one type are; tells whether that is within the tolerance. */
bool run_compare(const npy_array *actual, const npy_array *expected, FILE *to);

#endif
