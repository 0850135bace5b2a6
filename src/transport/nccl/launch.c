/* Queueing transfers on a communicator. */
#include "transport/nccl/keeper.h"

static mfl_nccl_result async_result(const mfl_communicator *self) {
    mfl_nccl_result reported = MFL_NCCL_SUCCESS;
    const mfl_nccl_result result = self->nccl->get_async_error(self->handle, &reported);
    return result != MFL_NCCL_SUCCESS ? result : reported;
}

mfl_nccl_result mfl_communicator_settle(const mfl_communicator *self, mfl_nccl_result result) {
    while (result == MFL_NCCL_IN_PROGRESS && !self->leash.halted) {
        sched_yield();
        result = async_result(self);
    }
    return result;
}

mfl_nccl_result mfl_communicator_queue(const mfl_communicator *self,
                                       const mfl_nccl_transfer *transfers, size_t count,
                                       cudaStream_t stream) {
    const mfl_nccl *nccl = self->nccl;
    mfl_nccl_handle *handle = self->handle;
    mfl_nccl_result result = nccl->group_start();
    if (result != MFL_NCCL_SUCCESS)
        return result;
    for (size_t i = 0; i < count && result == MFL_NCCL_SUCCESS; i++) {
        const mfl_nccl_transfer *it = &transfers[i];
        result = it->is_send
                     ? nccl->send(it->data, it->bytes, MFL_NCCL_BYTE, it->peer, handle, stream)
                     : nccl->receive(it->data, it->bytes, MFL_NCCL_BYTE, it->peer, handle, stream);
    }
    const mfl_nccl_result ended = nccl->group_end();
    return result != MFL_NCCL_SUCCESS ? result : mfl_communicator_settle(self, ended);
}

mfl_status mfl_communicator_launch(mfl_communicator *self, const mfl_nccl_transfer *transfers,
                                   size_t count, cudaStream_t stream) {
    mfl_capture capture;
    MFL_TRY(mfl_capture_find(stream, &capture));
    const bool captured = capture.status == cudaStreamCaptureStatusActive && capture.tip_count == 1;
    cudaGraphNode_t before = captured ? capture.tips[0] : NULL;
    pthread_mutex_lock(&self->launching);
    const mfl_status status =
        self->wish == MFL_WISH_KEEP
            ? mfl_nccl_check(mfl_communicator_queue(self, transfers, count, stream),
                             "sending between nodes")
            : mfl_fail(MFL_ABORTED, "NCCL has been halted");
    pthread_mutex_unlock(&self->launching);
    return status == MFL_OK && captured ? mfl_leash_callbacks(&self->leash, stream, before)
                                        : status;
}

mfl_status mfl_communicator_check(mfl_communicator *self, const char *doing) {
    if (pthread_mutex_trylock(&self->launching) != 0)
        return MFL_OK;
    const mfl_nccl_result result = async_result(self);
    pthread_mutex_unlock(&self->launching);
    return result == MFL_NCCL_IN_PROGRESS ? MFL_OK : mfl_nccl_check(result, doing);
}
