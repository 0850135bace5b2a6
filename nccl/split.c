/* Splitting a communicator. The ranks swap colours on a short-lived CPU mesh, which keeps out of
 * the order of the parent's GPU calls, and each colour then joins a mesh that owes the parent
 * nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "group.h"
#include "init.h"

/* What a rank tells the others. */
typedef struct ballot {
    int color, key;
    job_name job; /* for its colour, should this rank be the first to have it */
} ballot;

typedef struct request {
    char meeting[JOB_BYTES + sizeof "/4294967295"];
    int rank, size; /* in the parent */
    ballot own;
} request;

static ncclResult_t meet(const request *split, mfl_options *options, mfl_mesh **mesh,
                         ballot *ballots) {
    mfl_group *everyone;
    TRY(check_meshfold(mfl_options_set_job(options, split->meeting)));
    TRY(check_meshfold(mfl_options_set_rank(options, split->rank, split->size)));
    TRY(check_meshfold(mfl_mesh_create(NULL, options, mesh)));
    TRY(check_meshfold(mfl_mesh_group(*mesh, NULL, &everyone)));
    return check_meshfold(
        mfl_all_gather(everyone, &split->own, ballots, sizeof *ballots, MFL_U8, NULL));
}

static ncclResult_t swap_ballots(const request *split, ballot *ballots) {
    mfl_options *options;
    mfl_mesh *mesh = NULL;
    TRY(check_meshfold(mfl_options_create(&options)));
    const ncclResult_t result = meet(split, options, &mesh, ballots);
    mfl_mesh_destroy(mesh);
    mfl_options_destroy(options);
    return result;
}

static ncclResult_t split_task(ncclComm_t child, const void *argument) {
    const request *split = argument;
    ballot ballots[MFL_MAX_RANKS];
    TRY(swap_ballots(split, ballots));
    if (split->own.color == NCCL_SPLIT_NOCOLOR)
        return ncclSuccess;
    for (int rank = 0; rank < split->size; rank++) {
        const ballot *other = &ballots[rank];
        if (other->color != split->own.color)
            continue;
        if (child->size++ == 0)
            child->job = other->job;
        child->rank +=
            other->key == split->own.key ? rank < split->rank : other->key < split->own.key;
    }
    return init_join(child);
}

static ncclResult_t start_split(ncclComm_t parent, ncclComm_t child, ballot own) {
    request *split = malloc(sizeof *split);
    if (!split)
        return fail(ncclSystemError, "no memory for a split");
    *split = (request){.rank = parent->rank, .size = parent->size, .own = own};
    snprintf(split->meeting, sizeof split->meeting, "%s/%u", parent->job.text, parent->splits++);
    /* A non-blocking program polls the parent to learn that the split has ended. */
    return comm_start(child, split_task, split, parent->settings.blocking ? NULL : parent);
}

static ncclResult_t split_comm(ncclComm_t parent, int color, int key, ncclComm_t *out,
                               const ncclConfig_t *config) {
    TRY(check_given(out, "newcomm"));
    TRY(comm_check_ready(parent));
    *out = NULL;
    TRY(check_meshfold(mfl_mesh_check(parent->mesh)));
    comm_settings settings = parent->settings;
    if (config)
        TRY(init_read_settings(config, &settings));
    ballot own = {.color = color, .key = key};
    TRY(init_name_job(&own.job));
    ncclComm_t child; /* without a colour, only somewhere for the task to run */
    TRY(comm_create(parent->gpu, settings, &child));
    return init_hand_over(child, start_split(parent, child, own), parent->settings.blocking,
                          color == NCCL_SPLIT_NOCOLOR ? NULL : out);
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t *out,
                           const ncclConfig_t *config) {
    return group_note(split_comm(comm, color, key, out, config));
}
