/* `meshfold run` under a launcher, whose ranks may share neither memory nor files. Rank 0 holds the
 * global arrays. It sends the others the program and their shards, and gathers the results. */
#include "run.h"

#include <stdlib.h>

/* Ranks that rank 0 has dismissed print nothing, so that a mistake is reported once. */
static mfl_status share_verdict(mfl_mesh *control, mfl_group **everyone, int *status) {
    const mfl_status made = mfl_mesh_group(control, NULL, everyone);
    return made == MFL_OK ? mfl_broadcast(*everyone, status, status, 1, MFL_I32, 0, NULL) : made;
}

static mfl_status share_bytes(mfl_group *everyone, void *data, size_t bytes) {
    return mfl_broadcast(everyone, data, data, bytes, MFL_U8, 0, NULL);
}

/* Moves the shards of `rank` that have to travel: its arguments from rank 0, or its results there.
 */
static int move_shards(run_job *job, mfl_group *everyone, int rank, const run_shards *shards,
                       bool results) {
    const bool leads = mfl_group_rank(everyone) == 0;
    const int peer = leads ? rank : 0;
    const size_t end = results ? shards->count : job->argument_count;
    for (size_t i = results ? job->argument_count : 0; i < end; i++) {
        if (results && !run_is_first_holder(job, i, rank))
            continue;
        void *buffer = shards->buffers[i];
        CLI_TRY(run_job_check(
            job, leads == results
                     ? mfl_recv(everyone, buffer, shards->bytes[i], MFL_U8, peer, NULL)
                     : mfl_send(everyone, buffer, shards->bytes[i], MFL_U8, peer, NULL)));
    }
    return CLI_OK;
}

static int send_arguments(run_job *job, mfl_group *everyone, int rank) {
    run_shards shards;
    int status = run_shards_load(job, rank, &shards);
    if (status == CLI_OK)
        status = move_shards(job, everyone, rank, &shards, false);
    run_shards_free(&shards);
    return status;
}

static int receive_results(run_job *job, mfl_group *everyone, int rank) {
    run_shards shards;
    int status = run_shards_allocate(job, rank, &shards);
    if (status == CLI_OK)
        status = move_shards(job, everyone, rank, &shards, true);
    if (status == CLI_OK)
        run_shards_store(job, rank, &shards);
    run_shards_free(&shards);
    return status;
}

static int run_and_report(run_job *job, mfl_mesh *control, mfl_group *everyone,
                          const run_shards *shards) {
#ifdef MFL_HAS_CUDA
    CLI_TRY(job->header->device == MFL_DEVICE_CUDA ? run_one_on_cuda(job, control, shards)
                                                   : run_one_on_cpu(job, control, shards));
#else
    CLI_TRY(run_one_on_cpu(job, control, shards)); /* cli_parse_device has refused "cuda" */
#endif
    run_report *reports = job->header->reports;
    return run_job_check(job, mfl_all_gather(everyone, &reports[mfl_group_rank(everyone)], reports,
                                             sizeof *reports, MFL_U8, NULL));
}

static int finish(mfl_mesh *control, run_shards *own, int status) {
    if (status != CLI_OK)
        mfl_mesh_abort(control, "its run failed");
    run_shards_free(own);
    return status;
}

/* ---- Rank 0 ---- */

static int lead(run_job *job, mfl_mesh *control, run_shards *own) {
    mfl_group *everyone;
    run_header *header = job->header;
    CLI_TRY(run_job_check(job, share_verdict(control, &everyone, &(int){CLI_OK})));
    CLI_TRY(run_job_check(job, share_bytes(everyone, header, sizeof *header)));
    CLI_TRY(run_job_check(job, share_bytes(everyone, header + 1, header->text_length)));
    for (int rank = 1; rank < job->ranks; rank++)
        CLI_TRY(send_arguments(job, everyone, rank));
    CLI_TRY(run_shards_load(job, 0, own));
    CLI_TRY(run_and_report(job, control, everyone, own));
    run_shards_store(job, 0, own);
    for (int rank = 1; rank < job->ranks; rank++)
        CLI_TRY(receive_results(job, everyone, rank));
    return run_job_check(job, mfl_barrier(everyone, NULL)); /* nobody leaves with data under way */
}

int run_lead(run_job *job, mfl_mesh *control) {
    run_shards own = {0};
    return finish(control, &own, lead(job, control, &own));
}

void run_dismiss(mfl_mesh *control, int status) {
    mfl_group *everyone;
    (void)share_verdict(control, &everyone, &status);
}

/* ---- The others ---- */

static int receive_job(mfl_group *everyone, run_job *job) {
    run_header header = {0};
    CLI_TRY(cli_check(share_bytes(everyone, &header, sizeof header)));
    char *text = malloc(header.text_length + 1);
    if (!text)
        return cli_error(CLI_FAILED, "out of memory");
    int status = cli_check(share_bytes(everyone, text, header.text_length));
    if (status == CLI_OK)
        status = run_job_copy(&header, text, job);
    free(text);
    return status;
}

static int follow(run_job *job, mfl_mesh *control, mfl_group *everyone, run_shards *own) {
    const int rank = mfl_mesh_rank(control);
    CLI_TRY(receive_job(everyone, job));
    CLI_TRY(run_shards_allocate(job, rank, own));
    CLI_TRY(move_shards(job, everyone, rank, own, false));
    CLI_TRY(run_and_report(job, control, everyone, own));
    CLI_TRY(move_shards(job, everyone, rank, own, true));
    return run_job_check(job, mfl_barrier(everyone, NULL));
}

int run_follow(mfl_mesh *control) {
    mfl_group *everyone;
    int verdict = CLI_FAILED;
    CLI_TRY(cli_check(share_verdict(control, &everyone, &verdict)));
    CLI_TRY(verdict);
    run_job job = {.file = -1};
    run_shards own = {0};
    const int status = finish(control, &own, follow(&job, control, everyone, &own));
    run_job_close(&job);
    return status;
}
