/* A job's memory: the program, what the ranks report and the global arrays. */
#include "run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

mfl_shard run_job_shard(const run_job *job, size_t index, int rank) {
    mfl_shard shard = {.struct_size = sizeof shard};
    if (index < job->argument_count)
        mfl_program_argument(job->program, index, rank, &shard);
    else
        mfl_program_result(job->program, index - job->argument_count, rank, &shard);
    return shard;
}

/* Sets all but the file and its mapping. `name` is for messages. */
static int parse(run_job *job, const char *name, const char *text, size_t length,
                 const char *passes) {
    CLI_TRY(cli_parse_program(name, text, length, passes, &job->program));
    job->ranks = mfl_program_ranks(job->program);
    job->argument_count = mfl_program_argument_count(job->program);
    job->result_count = mfl_program_result_count(job->program);
    job->arrays = calloc(run_job_arrays(job) + 1, sizeof *job->arrays);
    if (!job->arrays)
        return cli_error(CLI_FAILED, "out of memory");
    for (size_t i = 0; i < run_job_arrays(job); i++) {
        const mfl_shard shard = run_job_shard(job, i, 0);
        job->arrays[i] = (npy_array){.dtype = shard.dtype, .dimensions = shard.dimensions};
        memcpy(job->arrays[i].shape, shard.global_shape, sizeof shard.global_shape);
    }
    return CLI_OK;
}

static int map(run_job *job, size_t bytes) {
    const int flags = job->file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, job->file, 0);
    if (memory == MAP_FAILED)
        return cli_error(CLI_FAILED, "mapping %zu bytes of arrays: %s", bytes, strerror(errno));
    job->header = memory;
    job->bytes = bytes;
    return CLI_OK;
}

static void place_arrays(run_job *job) {
    char *next = (char *)job->header + run_aligned(sizeof *job->header + job->header->text_length);
    for (size_t i = 0; i < run_job_arrays(job); i++) {
        job->arrays[i].data = next;
        next += run_aligned(npy_bytes(&job->arrays[i]));
    }
}

static int share(run_job *job, const char *text, size_t length, const run_request *asked) {
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = run_aligned(sizeof *job->header + length);
    for (size_t i = 0; i < run_job_arrays(job) && bytes <= memory; i++)
        bytes += run_aligned(npy_bytes(&job->arrays[i]));
    if (bytes > memory)
        return cli_error(CLI_FAILED, "the program's arguments and results do not fit in memory");
    job->file = memfd_create("meshfold-run", 0);
    if (job->file < 0 || ftruncate(job->file, (off_t)bytes) != 0)
        return cli_error(CLI_FAILED, "making shared memory: %s", strerror(errno));
    CLI_TRY(map(job, bytes));
    job->header->text_length = length;
    job->header->device = asked->device;
    job->header->repeat = asked->repeat;
    memcpy(job->header->passes, asked->passes, strlen(asked->passes) + 1);
    memcpy(job->header + 1, text, length);
    place_arrays(job);
    return CLI_OK;
}

int run_job_create(const run_request *asked, run_job *job) {
    char *text;
    size_t length;
    job->file = -1;
    if (strlen(asked->passes) >= sizeof job->header->passes)
        return cli_error(CLI_USAGE, "--passes is over %zu characters long",
                         sizeof job->header->passes - 1);
    CLI_TRY(npy_slurp_program(asked->program, &text, &length));
    int status = parse(job, asked->program, text, length, asked->passes);
    if (status == CLI_OK)
        status = share(job, text, length, asked);
    free(text);
    return status;
}

int run_job_attach(int file, run_job *job) {
    struct stat about;
    job->file = file;
    if (fstat(file, &about) != 0 || (size_t)about.st_size < sizeof *job->header)
        return cli_error(CLI_USAGE, "--" RUN_RANK_OPTION " is for the ranks that run starts");
    CLI_TRY(map(job, about.st_size));
    CLI_TRY(parse(job, "the job", (const char *)(job->header + 1), job->header->text_length,
                  job->header->passes));
    place_arrays(job);
    return CLI_OK;
}

int run_job_copy(const run_header *header, const char *text, run_job *job) {
    job->file = -1;
    CLI_TRY(map(job, sizeof *header));
    memcpy(job->header, header, sizeof *header);
    return parse(job, "the job", text, header->text_length, header->passes);
}

void run_job_close(run_job *job) {
    if (job->header)
        munmap(job->header, job->bytes);
    if (job->file >= 0)
        close(job->file);
    free(job->arrays);
    mfl_program_destroy(job->program);
}

int run_job_fail(run_job *job, const char *reason) {
    if (!atomic_exchange(&job->header->failed, true))
        cli_say("%s", reason);
    return CLI_FAILED;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int run_job_repeat(run_job *job, int rank, int (*run_once)(void *context), void *context) {
    run_report *report = &job->header->reports[rank];
    const double start = now();
    CLI_TRY(run_once(context));
    report->first_run = now() - start;
    for (int run = 1; run < job->header->repeat; run++)
        CLI_TRY(run_once(context));
    report->later_runs = now() - start - report->first_run;
    return CLI_OK;
}

int run_job_repeat_together(run_job *job, mfl_mesh *control, int (*run_once)(void *context),
                            void *context) {
    mfl_group *everyone;
    CLI_TRY(run_job_check(job, mfl_mesh_group(control, NULL, &everyone)));
    CLI_TRY(run_job_check(job, mfl_barrier(everyone, NULL)));
    CLI_TRY(run_job_repeat(job, mfl_mesh_rank(control), run_once, context));
    return run_job_check(job, mfl_barrier(everyone, NULL));
}
