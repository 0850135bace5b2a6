/* One collective. */
#include "launch.h"

#include "staging.h"

/* A gather or a scatter is an all-to-all in which only the root's blocks are not empty. */
static mfl_status exchange_with_root(const call *self, cudaStream_t stream) {
    const bool at_root = self->comm->rank == self->peer;
    size_t own_counts[MFL_MAX_RANKS];
    size_t root_counts[MFL_MAX_RANKS];
    size_t root_offsets[MFL_MAX_RANKS];
    static const size_t own_offsets[MFL_MAX_RANKS] = {0};
    for (int rank = 0; rank < self->comm->size; rank++) {
        own_counts[rank] = rank == self->peer ? self->count : 0;
        root_counts[rank] = at_root ? self->count : 0;
        root_offsets[rank] = rank * self->count;
    }
    if (self->kind == CALL_GATHER)
        return mfl_all_to_all_v(self->comm->group, self->src, own_counts, own_offsets, self->dst,
                                root_counts, root_offsets, self->dtype, stream);
    return mfl_all_to_all_v(self->comm->group, self->src, root_counts, root_offsets, self->dst,
                            own_counts, own_offsets, self->dtype, stream);
}

static mfl_status forward(const call *self, cudaStream_t stream) {
    mfl_group *group = self->comm->group;
    const void *src = self->src;
    void *dst = self->dst;
    const size_t count = self->count;
    const mfl_dtype dtype = self->dtype;
    const mfl_op op = self->how.op;
    switch (self->kind) {
    case CALL_ALL_REDUCE: return mfl_all_reduce(group, src, dst, count, dtype, op, stream);
    case CALL_REDUCE: return mfl_reduce(group, src, dst, count, dtype, op, self->peer, stream);
    case CALL_REDUCE_SCATTER: return mfl_reduce_scatter(group, src, dst, count, dtype, op, stream);
    case CALL_ALL_GATHER: return mfl_all_gather(group, src, dst, count, dtype, stream);
    case CALL_BROADCAST: return mfl_broadcast(group, src, dst, count, dtype, self->peer, stream);
    case CALL_ALL_TO_ALL: return mfl_all_to_all(group, src, dst, count, dtype, stream);
    default: return exchange_with_root(self, stream);
    }
}

/* Sums elements [start, start + count) of every block, by way of `scaled`. */
static ncclResult_t sum_scaled_part(const call *self, size_t start, size_t count, void *scaled,
                                    cudaStream_t stream) {
    const call_blocks blocks = call_blocks_of(self);
    const size_t offset = start * mfl_dtype_size(self->dtype);
    const strip src = {(const char *)self->src + offset, count, self->count, (int)blocks.src};
    TRY(check_cuda(kernels_scale(scaled, src, self->dtype, self->how.factor, stream),
                   "launching the multiplication"));
    call part = *self;
    part.src = scaled;
    part.dst = blocks.dst ? (char *)self->dst + offset : NULL;
    part.count = count;
    return check_meshfold(forward(&part, stream));
}

/* An all-reduce has room for the products in dst. The others stage them, a part at a time. */
static ncclResult_t sum_scaled(const call *self, cudaStream_t stream) {
    if (self->count == 0)
        return check_meshfold(forward(self, stream));
    TRY(staging_fence(self->comm, stream));
    if (self->kind == CALL_ALL_REDUCE)
        return sum_scaled_part(self, 0, self->count, self->dst, stream);
    const size_t rows = self->kind == CALL_REDUCE_SCATTER ? self->comm->size : 1;
    const size_t row_bytes = STAGING_BYTES / rows / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    const size_t most = row_bytes / mfl_dtype_size(self->dtype);
    /* The last part is short, even if that leaves it empty. So if the ranks' counts differ, one of
     * their parts does, and Meshfold reports it. */
    for (size_t start = 0; start <= self->count; start += most) {
        const size_t left = self->count - start;
        TRY(sum_scaled_part(self, start, left < most ? left : most, self->comm->staging->memory,
                            stream));
    }
    return ncclSuccess;
}

static ncclResult_t sum_and_divide(const call *self, cudaStream_t stream) {
    TRY(check_meshfold(forward(self, stream)));
    TRY(check_cuda(kernels_divide(self->dst, call_blocks_of(self).dst * self->count, self->dtype,
                                  self->comm->size, stream),
                   "launching the division"));
    return staging_fence(self->comm, stream);
}

ncclResult_t launch_collective(const call *self, cudaStream_t stream) {
    if (self->how.adjust == ADJUST_NOTHING)
        return check_meshfold(forward(self, stream));
    int previous;
    ncclResult_t result = comm_enter_gpu(self->comm, &previous);
    if (result == ncclSuccess)
        result = self->how.adjust == ADJUST_SCALE_BEFORE ? sum_scaled(self, stream)
                                                         : sum_and_divide(self, stream);
    comm_leave_gpu(self->comm, previous);
    return result;
}
