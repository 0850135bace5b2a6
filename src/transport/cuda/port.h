/* The transport between GPUs of one machine, as the host keeps it. */
#ifndef MFL_TRANSPORT_CUDA_PORT_H
#define MFL_TRANSPORT_CUDA_PORT_H

#include "gpu/runtime.h"
#include "job/lookout.h"
#include "transport/cuda/layout.h"
#include "transport/cuda/mapping.h"
#include "transport/cuda/order.h"
#include "transport/transport.h"

typedef struct mfl_cuda_port {
    mfl_job *job;
    int ranks; /* on this node */
    mfl_heap *heap;
    mfl_port_settings settings; /* as all ranks have agreed them */
    cudaStream_t stream;        /* for set-up only */
    mfl_gpu_breaker *breaker;

    mfl_mapping board; /* as the GPU reaches it */

    atomic_flag is_looking_out;
    mfl_lookout lookout;
} mfl_cuda_port;

typedef struct mfl_cuda_link {
    mfl_cuda_port *port;
    const mfl_members *members;
    mfl_mapping segments, home;
    mfl_gpu_group group;
    mfl_order order;
} mfl_cuda_link;

/* Collective. Settles how many blocks a launch may use, and whether the ranks go through the host.
 */
mfl_status mfl_cuda_agree_on_settings(const mfl_members *everyone, int gpu_count,
                                      mfl_port_settings *settings);

/* The end of a call that began with mfl_gpu_enter. A failure to queue it fails the mesh. */
static inline mfl_status mfl_cuda_conclude(const mfl_cuda_port *port, mfl_status status,
                                           cudaStream_t stream, int previous) {
    /* No peer misses a call that a broken capture swallowed: the caller can make it again. */
    const bool harmless = status != MFL_OK && mfl_capture_is_broken(stream);
    mfl_gpu_leave(previous);
    return harmless ? status : mfl_job_withdraw(port->job, status);
}

mfl_status mfl_cuda_check(void *port);

/* The entries of mfl_transport_cuda that have files of their own. */
mfl_status mfl_cuda_open_link(void *state, const mfl_members *members, void **out);
void mfl_cuda_drain_link(void *link);
void mfl_cuda_close_link(void *state);
void mfl_cuda_pipes(const void *link, mfl_pipes *out);

mfl_status mfl_cuda_collective(void *state, const mfl_call *call, void *stream);
mfl_status mfl_cuda_messages(void *state, const mfl_message *messages, size_t count, void *stream);

#endif
