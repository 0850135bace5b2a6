/* Setting up and taking down a rank's use of its GPU. */
#include "transport/cuda/port.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "gpu/driver.h"
#include "job/segment.h"
#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/mapping.h"

/* What a rank tells the others about its GPU. */
typedef struct card {
    cudaUUID_t uuid;
    int multiprocessors;
    int max_blocks;
} card;

static mfl_status describe_card(int gpu, card *out) {
    struct cudaDeviceProp properties;
    MFL_TRY(mfl_cuda(cudaGetDeviceProperties(&properties, gpu), "asking about a GPU"));
    out->uuid = properties.uuid;
    out->multiprocessors = properties.multiProcessorCount;
    return MFL_OK;
}

static bool same_card(const card *a, const card *b) {
    return memcmp(&a->uuid, &b->uuid, sizeof a->uuid) == 0;
}

/* A peer's GPU that this process cannot see shows what it can do only when its memory is mapped. */
static mfl_status check_peer_access(const mfl_cuda_port *port, const card *cards, int gpu_count) {
    for (int gpu = 0; gpu < gpu_count; gpu++) {
        card other;
        int reachable = 1;
        if (gpu != port->settings.gpu)
            MFL_TRY(mfl_cuda(cudaDeviceCanAccessPeer(&reachable, port->settings.gpu, gpu),
                             "asking about peer access"));
        if (reachable)
            continue;
        MFL_TRY(describe_card(gpu, &other));
        for (int rank = 0; rank < port->job->size; rank++)
            if (same_card(&cards[rank], &other))
                return mfl_fail(MFL_UNSUPPORTED,
                                "GPU %d (rank %d) has no peer access to GPU %d (rank %d)",
                                port->settings.gpu, port->job->rank, gpu, rank);
    }
    return MFL_OK;
}

/* Kernels that wait for each other must be on the card together. Every kernel takes at most half of
 * a multiprocessor, so with one block for each, ranks that share a card leave half of it free. */
static int agree_on_blocks(const card *cards, int size) {
    size_t blocks = SIZE_MAX;
    for (int rank = 0; rank < size; rank++) {
        int sharers = 1;
        for (int other = 0; other < size; other++)
            sharers += other != rank && same_card(&cards[rank], &cards[other]);
        blocks =
            mfl_min(blocks, mfl_min(cards[rank].max_blocks, cards[rank].multiprocessors / sharers));
    }
    return (int)mfl_max(blocks, 2);
}

static mfl_status show_board_to_gpu(mfl_cuda_port *port) {
    void *board = mmap(NULL, sizeof *port->board, PROT_READ | PROT_WRITE, MAP_SHARED,
                       port->job->board_descriptor, 0);
    if (board == MAP_FAILED)
        return mfl_fail_errno("mapping shared memory");
    port->board = board;
    const char *doing = "letting the GPU see shared memory";
    MFL_TRY(mfl_cuda(cudaHostRegister(board, sizeof *port->board, cudaHostRegisterMapped), doing));
    return mfl_cuda(cudaHostGetDevicePointer((void **)&port->board_on_gpu, board, 0), doing);
}

static void *watch_peers(void *state) {
    mfl_cuda_port *port = state;
    while (!mfl_job_watch(port->job, port->watchdog_stop, -1))
        continue;
    return NULL;
}

static mfl_status start_watchdog(mfl_cuda_port *port) {
    port->watchdog_stop = eventfd(0, EFD_CLOEXEC);
    if (port->watchdog_stop < 0)
        return mfl_fail_errno("starting the watchdog");
    sigset_t all;
    sigset_t before;
    sigfillset(&all); /* signals are for the program's own threads */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&port->watchdog, NULL, watch_peers, port);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        return MFL_OK;
    mfl_close(&port->watchdog_stop);
    errno = error;
    return mfl_fail_errno("starting the watchdog");
}

/* All that may wait for the whole GPU comes before the ranks meet, so before any has a kernel
 * waiting for another. */
static mfl_status set_up(mfl_cuda_port *port, const mfl_members *everyone, int gpu_count) {
    card ours = {.max_blocks = port->settings.max_blocks};
    MFL_TRY(describe_card(port->settings.gpu, &ours));
    if (mfl_cuda(mfl_gpu_load_kernels(), "loading kernels") != MFL_OK)
        return mfl_context(MFL_CUDA_ERROR, "GPU %d, in a build for architectures %s",
                           port->settings.gpu, mfl_cuda_architectures());
    const char *doing = "preparing the GPU";
    MFL_TRY(mfl_cuda(cudaStreamCreateWithFlags(&port->stream, cudaStreamNonBlocking), doing));
    MFL_TRY(mfl_cuda(cudaMalloc((void **)&port->breaker, sizeof *port->breaker), doing));
    MFL_TRY(
        mfl_cuda(mfl_gpu_launch_zero(port->breaker, sizeof *port->breaker, port->stream), doing));
    MFL_TRY(mfl_cuda(cudaStreamSynchronize(port->stream), doing));
    MFL_TRY(show_board_to_gpu(port));
    MFL_TRY(start_watchdog(port));

    card cards[MFL_MAX_RANKS];
    MFL_TRY(mfl_members_gather(everyone, &ours, sizeof ours, cards));
    port->settings.max_blocks = agree_on_blocks(cards, everyone->size);
    return check_peer_access(port, cards, gpu_count);
}

static void close_port(void *state) {
    mfl_cuda_port *port = state;
    if (port->watchdog_stop >= 0) {
        (void)eventfd_write(port->watchdog_stop, 1);
        pthread_join(port->watchdog, NULL);
        mfl_close(&port->watchdog_stop);
    }
    int previous;
    if (mfl_gpu_enter(port->settings.gpu, &previous) == MFL_OK) {
        if (port->board_on_gpu)
            (void)cudaHostUnregister(port->board);
        if (port->stream)
            (void)cudaStreamDestroy(port->stream);
        (void)cudaFree(port->breaker);
    }
    mfl_gpu_leave(previous);
    if (port->board)
        munmap(port->board, sizeof *port->board);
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
    *port = (mfl_cuda_port){
        .job = everyone->job, .heap = heap, .settings = *settings, .watchdog_stop = -1};
    int previous;
    mfl_status status = mfl_gpu_enter(settings->gpu, &previous);
    if (status == MFL_OK)
        status = set_up(port, everyone, gpu_count);
    mfl_gpu_leave(previous);
    *out = port; /* the mesh closes it, once the peers have been told */
    return status;
}

static mfl_status allocate_zeroed(const mfl_cuda_port *port, const mfl_members *everyone,
                                  mfl_mapping *mapping, size_t bytes) {
    MFL_TRY(mfl_mapping_create(everyone, port->settings.gpu, bytes, mapping));
    cudaError_t error = mfl_gpu_launch_zero(mapping->base + everyone->rank * mapping->stride,
                                            mapping->stride, port->stream);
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
        status = allocate_zeroed(port, everyone, &mapping, region->bytes);
    mfl_gpu_leave(previous);
    if (status != MFL_OK)
        mfl_mapping_destroy(mapping, everyone->size);
    region->base = mapping.base;
    region->stride = mapping.stride;
    return status;
}

static void release(void *port, const mfl_region *region) {
    mfl_mapping_destroy((mfl_mapping){region->base, region->stride},
                        ((mfl_cuda_port *)port)->job->size);
}

/* Asks the driver, because the runtime would first start a context on the thread's default GPU. */
static bool reaches(const void *buffer) {
    const mfl_driver *driver;
    unsigned type;
    /* Any other error is CUDA's own, and the launch will report it. */
    return mfl_driver_load(&driver) != MFL_OK ||
           driver->cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                         (uintptr_t)buffer) != CUDA_ERROR_INVALID_VALUE;
}

const mfl_transport mfl_transport_cuda = {
    .open = open_port,
    .close = close_port,
    .check = mfl_cuda_check,
    .allocate = allocate,
    .release = release,
    .open_link = mfl_cuda_open_link,
    .drain_link = mfl_cuda_drain_link,
    .close_link = mfl_cuda_close_link,
    .reaches = reaches,
    .takes_stream = true,
    .collective = mfl_cuda_collective,
    .messages = mfl_cuda_messages,
};
