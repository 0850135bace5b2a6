/* Sends and receives as one mfl_send_recv.
 *
 * Meshfold refuses a receive into a buffer that the batch also uses otherwise. NCCL does not, so
 * such a message lands in the staging memory and is copied into place afterwards. */
#include "launch.h"
#include "staging.h"

static bool must_stage(const call *calls, size_t count, const call *self) {
    if (self->kind != CALL_RECV)
        return false;
    for (const call *other = calls; other < calls + count; other++) {
        const bool sends = other->kind == CALL_SEND;
        if ((sends || other < self) &&
            buffers_overlap(self->dst, self->bytes, sends ? other->src : other->dst, other->bytes))
            return true;
    }
    return false;
}

static ncclResult_t launch_staged(const call *calls, mfl_transfer *transfers, size_t count,
                                  size_t staged_bytes, cudaStream_t stream) {
    ncclComm_t comm = calls->comm;
    TRY(staging_reserve(comm, staged_bytes));
    char *slot = comm->staging->memory;
    copy_piece pieces[MFL_MAX_TRANSFERS];
    size_t piece_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (transfers[i].buffer)
            continue;
        transfers[i].buffer = slot;
        pieces[piece_count++] = (copy_piece){calls[i].dst, slot, calls[i].bytes};
        slot += staging_padded(calls[i].bytes);
    }
    TRY(check_meshfold(mfl_send_recv(transfers, count, stream)));
    TRY(check_cuda(kernels_copy(pieces, piece_count, stream), "copying messages into place"));
    return staging_fence(comm, stream);
}

ncclResult_t launch_transfers(const call *calls, size_t count, cudaStream_t stream) {
    mfl_group *group = calls->comm->group;
    mfl_transfer transfers[MFL_MAX_TRANSFERS];
    size_t staged_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const call *self = &calls[i];
        transfers[i] = self->kind == CALL_SEND
                           ? mfl_make_send(group, self->src, self->count, self->dtype, self->peer)
                           : mfl_make_recv(group, self->dst, self->count, self->dtype, self->peer);
        if (must_stage(calls, count, self)) {
            transfers[i].buffer = NULL; /* no message is empty, so no other buffer is */
            staged_bytes += staging_padded(self->bytes);
        }
    }
    return staged_bytes ? launch_staged(calls, transfers, count, staged_bytes, stream)
                        : check_meshfold(mfl_send_recv(transfers, count, stream));
}
