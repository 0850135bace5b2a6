/* `meshfold run` on the CPU. Ranks are pinned processes, so that each has a BLAS of its own, whose
 * threads fill just that rank's share of the cores. */
#include "run.h"

#include <sched.h>
#include <string.h>

typedef struct cpu_rank {
    run_job *job;
    mfl_executable *executable;
    const run_shards *shards;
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
    void **buffers = self->shards->buffers;
    return run_job_check(self->job,
                         mfl_executable_run(self->executable, (const void *const *)buffers,
                                            buffers + self->job->argument_count, NULL));
}

int run_one_on_cpu(run_job *job, mfl_mesh *control, const run_shards *shards) {
    run_report *report = &job->header->reports[mfl_mesh_rank(control)];
    list_cores(report->place, sizeof report->place);
    cpu_rank self = {.job = job, .shards = shards};
    CLI_TRY(run_job_check(job, mfl_program_compile(job->program, control, NULL, &self.executable)));
    const int status = run_job_repeat_together(job, control, run_once, &self);
    mfl_executable_destroy(self.executable);
    return status;
}

static int run_from_file(run_job *job, mfl_mesh *mesh) {
    run_shards shards;
    int status = run_shards_load(job, mfl_mesh_rank(mesh), &shards);
    if (status == CLI_OK)
        status = run_one_on_cpu(job, mesh, &shards);
    if (status == CLI_OK)
        run_shards_store(job, mfl_mesh_rank(mesh), &shards);
    run_shards_free(&shards);
    return status;
}

int run_cpu_rank(int file) {
    run_job job = {0};
    mfl_mesh *mesh = NULL;
    int status = run_job_attach(file, &job);
    if (status == CLI_OK)
        status = run_job_check(&job, mfl_mesh_create(NULL, NULL, &mesh));
    if (status == CLI_OK)
        status = run_from_file(&job, mesh);
    mfl_mesh_destroy(mesh);
    run_job_close(&job);
    return status;
}
