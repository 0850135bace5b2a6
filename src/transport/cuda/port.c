/* Setting up and taking down a rank's use of its GPU. */
#include "transport/cuda/port.h"

#include <stdlib.h>

#include "gpu/runtime.h"
#include "gpu/streams.h"
#include "transport/cuda/kernels/kernels.h"
#include "transport/fault.h"

/* All that may wait for the whole GPU comes before the ranks meet, so before any has a kernel
 * waiting for another. */
static mfl_status set_up(mfl_cuda_port *port, const mfl_members *everyone, int gpu_count) {
    const mfl_status loaded = mfl_cuda(mfl_gpu_load_kernels(), "loading kernels");
    if (loaded != MFL_OK)
        return mfl_context(loaded, "GPU %d, in a build for architectures %s", port->settings.gpu,
                           mfl_cuda_architectures());
    const char *doing = "preparing the GPU";
    MFL_TRY(mfl_stream_create(0, &port->stream));
    MFL_TRY(mfl_cuda(cudaMalloc((void **)&port->breaker, sizeof *port->breaker), doing));
    MFL_TRY(
        mfl_cuda(mfl_gpu_launch_zero(port->breaker, sizeof *port->breaker, port->stream), doing));
    MFL_TRY(mfl_cuda(cudaStreamSynchronize(port->stream), doing));
    MFL_TRY(mfl_mapping_pin(port->job->board_descriptor, mfl_board_bytes(port->job->size),
                            &port->board));
    return mfl_cuda_agree_on_settings(everyone, gpu_count, &port->settings);
}

static void close_port(void *state) {
    mfl_cuda_port *port = state;
    int previous;
    (void)mfl_gpu_enter(port->settings.gpu, &previous);
    mfl_mapping_destroy(&port->board);
    if (port->stream)
        (void)cudaStreamDestroy(port->stream);
    (void)cudaFree(port->breaker);
    mfl_gpu_leave(previous);
    free(port);
}

static mfl_status open_port(const mfl_members *everyone, mfl_port_settings *settings,
                            mfl_heap *heap, void **out) {
    int gpu_count;
    MFL_TRY(mfl_gpu_count(&gpu_count));
    if (settings->gpu < 0)
        settings->gpu = everyone->rank % gpu_count;
    if (settings->gpu >= gpu_count)
        return mfl_fail(MFL_INVALID, "the GPU's ordinal is %d, but there are only %d",
                        settings->gpu, gpu_count);
    mfl_cuda_port *port = malloc(sizeof *port);
    if (!port)
        return mfl_fail(MFL_NO_MEMORY, "allocating the CUDA transport");
    *port = (mfl_cuda_port){.job = everyone->job,
                            .ranks = everyone->size,
                            .heap = heap,
                            .settings = *settings,
                            .is_looking_out = ATOMIC_FLAG_INIT};
    int previous;
    mfl_status status = mfl_gpu_enter(settings->gpu, &previous);
    if (status == MFL_OK)
        status = set_up(port, everyone, gpu_count);
    mfl_gpu_leave(previous);
    *settings = port->settings;
    *out = port; /* the mesh closes it, once the peers have been told */
    return status;
}

/* Without peer access an allocation is ordinary device memory, and calls on it are staged. */
static mfl_status map_allocation(const mfl_cuda_port *port, const mfl_members *everyone,
                                 size_t bytes, mfl_mapping *mapping) {
    if (!port->settings.through_host)
        return mfl_mapping_create(everyone, port->settings.gpu, bytes, mapping);
    const mfl_status status =
        mfl_mapping_create_private(port->job, port->settings.gpu, bytes, mapping);
    if (status != MFL_OK && status != MFL_NO_MEMORY)
        return status;
    return mfl_mapping_agree_on_room(everyone, status, bytes);
}

static mfl_status allocate_zeroed(const mfl_cuda_port *port, const mfl_members *everyone,
                                  mfl_mapping *mapping, mfl_region *region) {
    MFL_TRY(map_allocation(port, everyone, region->bytes, mapping));
    region->base = mapping->base;
    region->stride = mapping->stride;
    region->own =
        mapping->base + (port->settings.through_host ? 0 : everyone->rank * mapping->stride);
    cudaError_t error = mfl_gpu_launch_zero(region->own, region->stride, port->stream);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(port->stream);
    MFL_TRY(mfl_job_withdraw(port->job, mfl_cuda(error, "zeroing device memory")));
    return mfl_members_agree(everyone, mapping->stride);
}

static mfl_status allocate(void *state, const mfl_members *everyone, mfl_region *region) {
    const mfl_cuda_port *port = state;
    mfl_mapping mapping = {0};
    int previous;
    mfl_status status = mfl_job_withdraw(port->job, mfl_gpu_enter(port->settings.gpu, &previous));
    if (status == MFL_OK)
        status = allocate_zeroed(port, everyone, &mapping, region);
    mfl_gpu_leave(previous);
    if (status != MFL_OK)
        mfl_mapping_destroy(&mapping);
    return status;
}

static void release(void *state, const mfl_region *region) {
    const mfl_cuda_port *port = state;
    const int parts = port->settings.through_host ? 1 : port->ranks;
    mfl_mapping_destroy(&(mfl_mapping){region->base, region->stride, parts, NULL});
}

mfl_status mfl_cuda_check(void *port) {
    return mfl_faults_check(((mfl_cuda_port *)port)->job);
}

/* The logs explain a timeout of this node's kernels. Hosts and other nodes go by notices. */
static mfl_status check(void *state) {
    mfl_cuda_port *port = state;
    MFL_TRY(mfl_cuda_check(port));
    if (!atomic_flag_test_and_set(&port->is_looking_out)) {
        mfl_lookout_pass_on_pulses(&port->lookout, port->job, mfl_now());
        atomic_flag_clear(&port->is_looking_out);
    }
    return MFL_OK;
}

const mfl_transport mfl_transport_cuda = {
    .open = open_port,
    .close = close_port,
    .check = check,
    .allocate = allocate,
    .release = release,
    .open_link = mfl_cuda_open_link,
    .drain_link = mfl_cuda_drain_link,
    .close_link = mfl_cuda_close_link,
    .reaches = mfl_gpu_reaches,
    .takes_stream = true,
    .collective = mfl_cuda_collective,
    .messages = mfl_cuda_messages,
    .pipes = mfl_cuda_pipes,
};
