/* `meshfold run` on GPUs. Unless a launcher started them, ranks are threads, which can share a card
 * without MPS.
 *
 * While one rank's kernel waits for a peer, nothing may synchronise the device, or that peer may
 * never get to launch. So the threads do nothing but run. The main thread allocates, loads kernels,
 * makes graphs and copies the arguments before it starts them, and copies back and frees after they
 * have ended.
 */
#include "run.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>

/* CUDA has at most this many hardware queues for a GPU. Streams beyond them share one, where a
 * kernel that waits can stand in front of the kernel that it waits for. */
enum { MOST_QUEUES = 32 };

typedef struct gpu_rank {
    run_job *job;
    pthread_rwlock_t *gate; /* held for writing until all threads exist */
    pthread_t thread;
    int rank, gpu;
    mfl_mesh *mesh;
    cudaStream_t stream;
    mfl_executable *executable;
    run_shards shards;
    void **buffers; /* the shards, on the GPU */
} gpu_rank;

static int check_cuda(run_job *job, cudaError_t error, const char *doing) {
    char reason[256];
    if (error == cudaSuccess)
        return CLI_OK;
    snprintf(reason, sizeof reason, "%s: %s", doing, cudaGetErrorString(error));
    return run_job_fail(job, reason);
}

static int select_gpu(const gpu_rank *self) {
    return check_cuda(self->job, cudaSetDevice(self->gpu), "selecting a GPU");
}

/* ---- Before the threads ---- */

/* Takes charge of `mesh`, even if it then fails. */
static int settle(gpu_rank *self, run_job *job, mfl_mesh *mesh) {
    *self = (gpu_rank){job, .rank = mfl_mesh_rank(mesh), .gpu = mfl_mesh_gpu(mesh), .mesh = mesh};
    run_report *report = &job->header->reports[self->rank];
    snprintf(report->place, sizeof report->place, "%d", self->gpu);
    if (self->rank > 0)
        return CLI_OK;
    struct cudaDeviceProp properties;
    CLI_TRY(check_cuda(job, cudaGetDeviceProperties(&properties, self->gpu), "naming the GPU"));
    snprintf(job->header->device_name, sizeof job->header->device_name, "%s", properties.name);
    return CLI_OK;
}

/* Makes all the ranks if `count` is their number, and otherwise this process's. */
static int make_mesh(run_job *job, gpu_rank *ranks, int count) {
    mfl_options *options = NULL;
    mfl_mesh *meshes[MFL_MAX_RANKS];
    mfl_status status = mfl_options_create(&options);
    if (status == MFL_OK)
        status = mfl_options_set_device(options, MFL_DEVICE_CUDA);
    if (status == MFL_OK)
        status = count == job->ranks ? mfl_mesh_create_all(NULL, options, count, meshes)
                                     : mfl_mesh_create(NULL, options, meshes);
    mfl_options_destroy(options);
    if (status != MFL_OK)
        return run_job_fail(job, mfl_last_error());
    bool settled = true;
    for (int r = 0; r < count; r++)
        settled &= settle(&ranks[r], job, meshes[r]) == CLI_OK;
    return settled ? CLI_OK : CLI_FAILED;
}

/* Streams take the hardware queues in turn, so those made one after another have one each. */
static int make_streams(run_job *job, gpu_rank *ranks, int count) {
    for (int r = 0; r < count; r++) {
        int sharing = 0;
        for (int other = 0; other < count; other++)
            sharing += ranks[other].gpu == ranks[r].gpu;
        if (sharing > MOST_QUEUES)
            return cli_error(CLI_FAILED, "%d ranks would share GPU %d; at most %d can", sharing,
                             ranks[r].gpu, MOST_QUEUES);
        CLI_TRY(select_gpu(&ranks[r]));
        CLI_TRY(check_cuda(job, cudaStreamCreateWithFlags(&ranks[r].stream, cudaStreamNonBlocking),
                           "making a stream"));
    }
    return CLI_OK;
}

static int prepare(gpu_rank *self) {
    run_job *job = self->job;
    const run_shards *shards = &self->shards;
    CLI_TRY(select_gpu(self));
    CLI_TRY(run_job_check(
        job, mfl_program_compile(job->program, self->mesh, self->stream, &self->executable)));
    self->buffers = calloc(shards->count + 1, sizeof *self->buffers);
    if (!self->buffers)
        return run_job_fail(job, "out of memory");
    for (size_t i = 0; i < shards->count; i++) {
        if (shards->bytes[i] == 0)
            continue;
        CLI_TRY(check_cuda(job, cudaMalloc(&self->buffers[i], shards->bytes[i]),
                           "allocating a shard on the GPU"));
        if (i < job->argument_count)
            CLI_TRY(
                check_cuda(job,
                           cudaMemcpyAsync(self->buffers[i], shards->buffers[i], shards->bytes[i],
                                           cudaMemcpyHostToDevice, self->stream),
                           "copying an argument to the GPU"));
    }
    CLI_TRY(
        check_cuda(job, cudaStreamSynchronize(self->stream), "copying the arguments to the GPU"));
    return run_job_check(
        job, mfl_executable_prepare(self->executable, (const void *const *)self->buffers,
                                    self->buffers + job->argument_count, self->stream));
}

/* ---- The threads ---- */

static int run_once(void *context) {
    gpu_rank *self = context;
    run_job *job = self->job;
    CLI_TRY(
        run_job_check(job, mfl_executable_run(self->executable, (const void *const *)self->buffers,
                                              self->buffers + job->argument_count, self->stream)));
    CLI_TRY(check_cuda(job, cudaStreamSynchronize(self->stream), "running the program"));
    return run_job_check(job, mfl_mesh_check(self->mesh));
}

static void *run_rank(void *context) {
    gpu_rank *self = context;
    const int selected = select_gpu(self);
    pthread_rwlock_rdlock(self->gate);
    pthread_rwlock_unlock(self->gate);
    if (selected != CLI_OK || self->job->header->failed ||
        run_job_repeat(self->job, self->rank, run_once, self) != CLI_OK) {
        mfl_mesh_abort(self->mesh, "its run failed");
        (void)cudaStreamSynchronize(self->stream);
    }
    return NULL;
}

static int run_threads(run_job *job, gpu_rank *ranks) {
    pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_wrlock(&gate);
    int started = 0;
    for (; started < job->ranks; started++) {
        ranks[started].gate = &gate;
        if (pthread_create(&ranks[started].thread, NULL, run_rank, &ranks[started]) != 0) {
            run_job_fail(job, "cannot start a thread for each rank");
            break;
        }
    }
    pthread_rwlock_unlock(&gate);
    for (int r = 0; r < started; r++)
        pthread_join(ranks[r].thread, NULL);
    pthread_rwlock_destroy(&gate);
    return job->header->failed ? CLI_FAILED : CLI_OK;
}

/* ---- After the threads ---- */

static int collect(gpu_rank *self) {
    run_job *job = self->job;
    const run_shards *shards = &self->shards;
    CLI_TRY(select_gpu(self));
    for (size_t i = job->argument_count; i < shards->count; i++)
        if (shards->bytes[i] > 0)
            CLI_TRY(check_cuda(job,
                               cudaMemcpy(shards->buffers[i], self->buffers[i], shards->bytes[i],
                                          cudaMemcpyDeviceToHost),
                               "copying a result from the GPU"));
    return CLI_OK;
}

static void release(gpu_rank *self) {
    if (!self->mesh)
        return;
    (void)cudaSetDevice(self->gpu);
    mfl_executable_destroy(self->executable);
    mfl_mesh_destroy(self->mesh);
    for (size_t i = 0; self->buffers && i < self->shards.count; i++)
        (void)cudaFree(self->buffers[i]);
    free(self->buffers);
    if (self->stream)
        (void)cudaStreamDestroy(self->stream);
}

static int run_all(run_job *job, gpu_rank *ranks) {
    CLI_TRY(make_mesh(job, ranks, job->ranks));
    CLI_TRY(make_streams(job, ranks, job->ranks));
    for (int r = 0; r < job->ranks; r++) {
        CLI_TRY(run_shards_load(job, r, &ranks[r].shards));
        CLI_TRY(prepare(&ranks[r]));
    }
    CLI_TRY(run_threads(job, ranks));
    for (int r = 0; r < job->ranks; r++) {
        CLI_TRY(collect(&ranks[r]));
        run_shards_store(job, r, &ranks[r].shards);
    }
    return CLI_OK;
}

int run_on_cuda(run_job *job) {
    gpu_rank ranks[MFL_MAX_RANKS] = {0};
    char queues[8];
    snprintf(queues, sizeof queues, "%d", MOST_QUEUES);
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", queues, 1); /* before CUDA starts */
    const int status = run_all(job, ranks);
    for (int r = 0; r < job->ranks; r++) {
        release(&ranks[r]);
        run_shards_free(&ranks[r].shards);
    }
    return status;
}

/* ---- A launcher's rank ---- */

static int run_alone(run_job *job, gpu_rank *self, mfl_mesh *control, const run_shards *shards) {
    CLI_TRY(make_mesh(job, self, 1));
    CLI_TRY(make_streams(job, self, 1));
    self->shards = *shards;
    CLI_TRY(prepare(self));
    CLI_TRY(run_job_repeat_together(job, control, run_once, self));
    return collect(self);
}

int run_one_on_cuda(run_job *job, mfl_mesh *control, const run_shards *shards) {
    gpu_rank self = {0};
    const int status = run_alone(job, &self, control, shards);
    if (status != CLI_OK)
        mfl_mesh_abort(self.mesh, "its run failed");
    release(&self);
    return status;
}
