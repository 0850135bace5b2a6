/* `meshfold run` on the CPU. Ranks are pinned processes, so that each has a BLAS of its own, whose
 * threads fill just that rank's share of the cores. */
#include "run.h"

#include <sched.h>
#include <string.h>

typedef struct cpu_rank {
    run_job job;
    mfl_mesh *mesh;
    mfl_executable *executable;
    run_shards shards;
} cpu_rank;

int run_on_cpu(run_job *job) {
    char option[48];
    snprintf(option, sizeof option, "--" RUN_RANK_OPTION "=%d", job->file);
    return cli_start_own_ranks(job->ranks, 2, (char *[]){"run", option}) == CLI_OK ? CLI_OK
                                                                                   : CLI_FAILED;
}

/* Such as "0-3,8-11". */
static void list_cores(char *text, size_t capacity) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        CPU_ZERO(&cores);
    for (int first = 0, last; first < CPU_SETSIZE; first = last + 1) {
        last = first;
        if (!CPU_ISSET(first, &cores))
            continue;
        while (CPU_ISSET(last + 1, &cores))
            last++;
        const size_t length = strlen(text);
        if (last > first)
            snprintf(text + length, capacity - length, "%s%d-%d", length ? "," : "", first, last);
        else
            snprintf(text + length, capacity - length, "%s%d", length ? "," : "", first);
    }
}

static int run_once(void *context) {
    cpu_rank *self = context;
    void **buffers = self->shards.buffers;
    return run_job_check(&self->job,
                         mfl_executable_run(self->executable, (const void *const *)buffers,
                                            buffers + self->job.argument_count, NULL));
}

static int run_rank(cpu_rank *self) {
    run_job *job = &self->job;
    mfl_group *everyone;
    CLI_TRY(run_job_check(job, mfl_mesh_create(NULL, NULL, &self->mesh)));
    const int rank = mfl_mesh_rank(self->mesh);
    CLI_TRY(run_job_check(job, mfl_mesh_group(self->mesh, NULL, &everyone)));
    CLI_TRY(
        run_job_check(job, mfl_program_compile(job->program, self->mesh, NULL, &self->executable)));
    CLI_TRY(run_shards_load(job, rank, &self->shards));
    list_cores(job->header->reports[rank].place, sizeof job->header->reports[rank].place);

    /* The barriers keep one rank's setting up and winding down out of another's time. */
    CLI_TRY(run_job_check(job, mfl_barrier(everyone, NULL)));
    CLI_TRY(run_job_repeat(job, rank, run_once, self));
    CLI_TRY(run_job_check(job, mfl_barrier(everyone, NULL)));
    run_shards_store(job, rank, &self->shards);
    return CLI_OK;
}

int run_cpu_rank(int file) {
    cpu_rank self = {0};
    int status = run_job_attach(file, &self.job);
    if (status == CLI_OK)
        status = run_rank(&self);
    run_shards_free(&self.shards);
    mfl_executable_destroy(self.executable);
    mfl_mesh_destroy(self.mesh);
    run_job_close(&self.job);
    return status;
}
