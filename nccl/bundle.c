/* Several small collectives as one mfl_all_reduce_many.
 *
 * All-reduces go as they are. The others are packed into the staging memory, where each is an
 * all-reduce too: a rank keeps the part that it was meant to get, and bytes that are only moved are
 * added to everyone else's zeros. The bits are those of the separate calls, and at these sizes the
 * extra traffic costs less than their launches. */
#include "launch.h"
#include "plan.h"
#include "staging.h"

_Static_assert((size_t)(PLAN_MOST_BUNDLED + 1) * PLAN_SMALL_BYTES <= STAGING_BYTES,
               "a bundle and its seal fit in the staging memory");

static bool any_overlap(const call *calls, size_t count) {
    for (const call *a = calls; a < calls + count; a++)
        for (const call *b = calls; b < calls + count; b++)
            if (a != b && (buffers_overlap(a->dst, a->bytes, b->src, b->bytes) ||
                           buffers_overlap(a->dst, a->bytes, b->dst, b->bytes)))
                return true;
    return false;
}

static ncclResult_t launch_directly(const call *calls, size_t count, cudaStream_t stream) {
    mfl_operand operands[PLAN_MOST_BUNDLED];
    for (size_t i = 0; i < count; i++)
        operands[i] = mfl_make_operand(calls[i].src, calls[i].dst, calls[i].count, calls[i].dtype);
    return check_meshfold(
        mfl_all_reduce_many(calls->comm->group, operands, count, calls->how.op, stream));
}

typedef struct packing {
    copy_piece in[PLAN_MOST_BUNDLED * 3];
    mfl_operand operands[PLAN_MOST_BUNDLED + 1];
    copy_piece out[PLAN_MOST_BUNDLED];
} packing;

static void pack(packing *plan, size_t index, const call *self, char *slot) {
    const size_t whole = plan_whole_bytes(self);
    const size_t own_block = self->comm->rank * self->bytes;
    const call_blocks blocks = call_blocks_of(self);

    const size_t start = self->kind == CALL_ALL_GATHER ? own_block : 0;
    const size_t end = start + blocks.src * self->bytes;
    copy_piece *in = &plan->in[3 * index];
    in[0] = (copy_piece){slot, NULL, start};
    in[1] = (copy_piece){slot + start, self->src, end - start};
    in[2] = (copy_piece){slot + end, NULL, whole - end};

    plan->operands[index] =
        mfl_make_operand(slot, slot, whole / mfl_dtype_size(self->dtype), self->dtype);

    const size_t kept = self->kind == CALL_REDUCE_SCATTER ? own_block : 0;
    plan->out[index] = (copy_piece){self->dst, slot + kept, blocks.dst * self->bytes};
}

static ncclResult_t launch_packed(const call *calls, size_t count, cudaStream_t stream) {
    ncclComm_t comm = calls->comm;
    packing plan;
    char *slot = comm->staging->memory;
    for (size_t i = 0; i < count; i++) {
        pack(&plan, i, &calls[i], slot);
        slot += staging_padded(plan_whole_bytes(&calls[i]));
    }
    /* Meshfold compares the ranks' operands, but no longer sees the kind or the root. The seal is
     * an operand whose length spells them out. All-reduces have none, so that to its peers a rank
     * that packs them looks like one that does not. */
    size_t operand_count = count;
    if (calls->kind != CALL_ALL_REDUCE)
        plan.operands[operand_count++] =
            mfl_make_operand(slot, slot, (size_t)calls->kind * comm->size + calls->peer, MFL_U8);

    TRY(staging_fence(comm, stream));
    TRY(check_cuda(kernels_copy(plan.in, 3 * count, stream), "packing a group's collectives"));
    TRY(check_meshfold(
        mfl_all_reduce_many(comm->group, plan.operands, operand_count, calls->how.op, stream)));
    TRY(check_cuda(kernels_copy(plan.out, count, stream), "unpacking a group's collectives"));
    return staging_fence(comm, stream);
}

/* Meshfold refuses operands that overlap. NCCL does not, and benchmarks repeat one call. */
ncclResult_t launch_bundle(const call *calls, size_t count, cudaStream_t stream) {
    return calls->kind == CALL_ALL_REDUCE && !any_overlap(calls, count)
               ? launch_directly(calls, count, stream)
               : launch_packed(calls, count, stream);
}
