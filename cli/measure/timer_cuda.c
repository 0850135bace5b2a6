/* On a GPU a sample is one replay of a graph whose calls have distinct buffers:
 *
 *     call 0, start event, call 1, ..., call n, stop event
 *
 * The first call absorbs the difference between the ranks' launches.
 *
 * Ranks may be threads that share a context, where a call that synchronises would deadlock against
 * a peer's waiting kernel. So whatever allocates, loads or copies is set apart from every rank's
 * collectives by the gate. */
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "cli.h"
#include "measure/timer.h"

#define CUDA_TRY(call) CLI_TRY(check_cuda(call, #call))

enum { FEWEST_TIMED_CALLS = 2, MOST_TIMED_CALLS = 32, BYTES_PER_SAMPLE = 64 << 20 };

typedef struct device {
    cudaStream_t stream;
    cudaEvent_t start, stop;
    void *cycle; /* the pattern's */
    void *view;  /* on the host */
} device;

static int check_cuda(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return CLI_OK;
    return cli_error(CLI_FAILED, "%s: %s", call, cudaGetErrorString(error));
}

static size_t calls_per_sample(size_t stride) {
    const size_t timed = BYTES_PER_SAMPLE / stride;
    if (timed < FEWEST_TIMED_CALLS)
        return 1 + FEWEST_TIMED_CALLS;
    return 1 + (timed < MOST_TIMED_CALLS ? timed : MOST_TIMED_CALLS);
}

static int open_device(rig *self, size_t bytes) {
    device *gpu = self->timer_state = calloc(1, sizeof *gpu);
    if (!gpu || !(gpu->view = malloc(bytes)))
        return cli_error(CLI_FAILED, "no memory for a buffer of %zu bytes", bytes);
    CUDA_TRY(cudaSetDevice(mfl_mesh_gpu(self->mesh)));
    CUDA_TRY(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    CUDA_TRY(cudaEventCreate(&gpu->start));
    CUDA_TRY(cudaEventCreate(&gpu->stop));
    CUDA_TRY(cudaMalloc(&self->src, bytes));
    CUDA_TRY(cudaMalloc(&self->dst, bytes));
    CUDA_TRY(cudaMalloc(&gpu->cycle, sizeof self->data->cycle));
    CUDA_TRY(cudaMemcpyAsync(gpu->cycle, self->data->cycle, sizeof self->data->cycle,
                             cudaMemcpyDefault, gpu->stream));
    CUDA_TRY(cudaStreamSynchronize(gpu->stream));
    return CLI_OK;
}

static void close_device(rig *self) {
    device *gpu = self->timer_state;
    if (!gpu)
        return;
    cudaFree(self->src);
    cudaFree(self->dst);
    cudaFree(gpu->cycle);
    if (gpu->start)
        cudaEventDestroy(gpu->start);
    if (gpu->stop)
        cudaEventDestroy(gpu->stop);
    if (gpu->stream)
        cudaStreamDestroy(gpu->stream);
    free(gpu->view);
    free(gpu);
}

static int enqueue(const device *gpu, const trial *run, size_t call) {
    return run->side->call(run->side->context, run->work, run->src + call * run->stride,
                           run->dst + call * run->stride, gpu->stream);
}

static int drain(rig *self) {
    const device *gpu = self->timer_state;
    CUDA_TRY(cudaStreamSynchronize(gpu->stream));
    return cli_check(mfl_mesh_check(self->mesh));
}

static int enqueue_sample(const device *gpu, const trial *run) {
    CLI_TRY(enqueue(gpu, run, 0));
    CUDA_TRY(cudaEventRecordWithFlags(gpu->start, gpu->stream, cudaEventRecordExternal));
    for (size_t call = 1; call < run->calls; call++)
        CLI_TRY(enqueue(gpu, run, call));
    CUDA_TRY(cudaEventRecordWithFlags(gpu->stop, gpu->stream, cudaEventRecordExternal));
    return CLI_OK;
}

static int capture(const device *gpu, trial *run) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    CUDA_TRY(cudaStreamBeginCapture(gpu->stream, cudaStreamCaptureModeThreadLocal));
    int status = enqueue_sample(gpu, run);
    const cudaError_t ended = cudaStreamEndCapture(gpu->stream, &graph);
    if (status == CLI_OK)
        status = check_cuda(ended, "capturing a graph");
    if (status == CLI_OK)
        status = check_cuda(cudaGraphInstantiate(&executable, graph, 0), "instantiating a graph");
    if (graph)
        cudaGraphDestroy(graph);
    run->prepared = executable;
    return status;
}

static int prepare(rig *self, trial *run) {
    const device *gpu = self->timer_state;
    CLI_TRY(gate_wait(&self->gate));
    CLI_TRY(enqueue(gpu, run, 0)); /* lets a side that connects on first use do so uncaptured */
    CLI_TRY(drain(self));
    CLI_TRY(gate_wait(&self->gate));
    CLI_TRY(capture(gpu, run));
    CLI_TRY(gate_wait(&self->gate));
    CUDA_TRY(cudaGraphUpload(run->prepared, gpu->stream));
    return drain(self);
}

static void release(trial *run) {
    if (run->prepared)
        cudaGraphExecDestroy(run->prepared);
}

/* Copies one period, then doubles what is there. */
static int refill(rig *self, const trial *run, size_t start, size_t bytes) {
    const device *gpu = self->timer_state;
    const char *from = (const char *)gpu->cycle + start * self->data->element_size;
    size_t available = PATTERN_PERIOD * self->data->element_size;
    for (size_t done = 0; done < bytes; from = run->src, available = done) {
        const size_t length = available < bytes - done ? available : bytes - done;
        CUDA_TRY(cudaMemcpyAsync(run->src + done, from, length, cudaMemcpyDefault, gpu->stream));
        done += length;
    }
    return drain(self);
}

static int sample(rig *self, const trial *run, uint64_t *picoseconds) {
    const device *gpu = self->timer_state;
    float milliseconds;
    CUDA_TRY(cudaGraphLaunch(run->prepared, gpu->stream));
    CLI_TRY(drain(self));
    CUDA_TRY(cudaEventElapsedTime(&milliseconds, gpu->start, gpu->stop));
    *picoseconds = (uint64_t)(milliseconds * 1e9 / (double)(run->calls - 1));
    return CLI_OK;
}

static int store(rig *self, void *to, const void *from, size_t bytes) {
    const device *gpu = self->timer_state;
    CUDA_TRY(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->stream));
    return drain(self);
}

static int fetch(rig *self, const void *part, size_t bytes, const void **view) {
    const device *gpu = self->timer_state;
    CUDA_TRY(cudaMemcpyAsync(gpu->view, part, bytes, cudaMemcpyDefault, gpu->stream));
    *view = gpu->view;
    return drain(self);
}

const timer timer_cuda = {
    .calls_per_sample = calls_per_sample,
    .open = open_device,
    .close = close_device,
    .prepare = prepare,
    .release = release,
    .refill = refill,
    .sample = sample,
    .store = store,
    .fetch = fetch,
};
