/* From a validated collective to kernel launches. */
#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/port.h"

static mfl_offer offer_for(const mfl_cuda_link *link, const mfl_call *call) {
    const mfl_kind kind = call->signature.kind;
    if (link->port->settings.through_host ||
        (call->bytes <= mfl_gpu_small_bytes(&link->group, kind) && !call->uneven))
        return (mfl_offer){0};
    /* Peers write dst, unless only this rank knows where things go; and a reduction reads src. */
    const int sides = kind == MFL_CALL_REDUCE_SCATTER || call->uneven ? MFL_SRC
                      : mfl_kind_reduces(kind)                        ? MFL_SRC | MFL_DST
                                                                      : MFL_DST;
    return mfl_heap_offer(link->port->heap, call, sides);
}

/* Each MFL_GPU_OPERANDS operands are one launch, and one exchange of greetings. */
static mfl_status launch_operands(const mfl_call *call, mfl_gpu_call *next, cudaStream_t stream) {
    const mfl_offer offer = next->offer;
    size_t done = 0;
    do {
        mfl_gpu_operand operands[MFL_GPU_OPERANDS];
        next->operand_count = (int)mfl_min(call->operand_count - done, MFL_GPU_OPERANDS);
        next->bytes = 0;
        for (int i = 0; i < next->operand_count; i++) {
            const mfl_operand *given = &call->operands[done++];
            operands[i] = (mfl_gpu_operand){
                .src = given->src,
                .dst = given->dst,
                .start = mfl_round_up(next->bytes, MFL_OPERAND_ALIGNMENT),
                .bytes = mfl_operand_bytes(given),
                .dtype = given->dtype,
            };
            next->bytes = operands[i].start + operands[i].bytes;
        }
        const bool is_small =
            next->bytes <= mfl_gpu_small_bytes(&next->group, call->signature.kind);
        mfl_gpu_launcher *launch = is_small ? mfl_gpu_launch_packets
                                   : mfl_kind_reduces(call->signature.kind)
                                       ? mfl_gpu_launch_pipe_reduce
                                       : mfl_gpu_launch_pipe_copy;
        next->offer = is_small ? (mfl_offer){0} : offer;
        MFL_TRY(mfl_cuda(launch(next, operands, stream), "launching a collective"));
    } while (done < call->operand_count);
    return MFL_OK;
}

static mfl_status launch_uneven(const mfl_call *call, const mfl_gpu_call *next,
                                cudaStream_t stream) {
    const mfl_gpu_operand buffers = {.src = mfl_offered_src(call->operands),
                                     .dst = call->operands->dst,
                                     .dtype = call->operands->dtype};
    return mfl_cuda(mfl_gpu_launch_uneven(next, &buffers, call->uneven, stream),
                    "launching an all-to-all-v");
}

static mfl_status launch_in_order(mfl_cuda_link *link, const mfl_call *call, cudaStream_t stream) {
    mfl_gpu_call next = {
        .group = link->group,
        .signature = call->signature,
        .offer = offer_for(link, call),
        .source = call->source,
        .target = call->target,
    };
    MFL_TRY(mfl_order_before(&link->order, stream));
    MFL_TRY(call->uneven ? launch_uneven(call, &next, stream)
                         : launch_operands(call, &next, stream));
    return mfl_order_after(&link->order, stream);
}

mfl_status mfl_cuda_collective(void *state, const mfl_call *call, void *stream) {
    mfl_cuda_link *link = state;
    MFL_TRY(mfl_cuda_check(link->port));
    int previous;
    mfl_status status = mfl_gpu_enter(link->port->settings.gpu, &previous);
    if (status == MFL_OK)
        status = launch_in_order(link, call, stream);
    return mfl_cuda_conclude(link->port, status, stream, previous);
}
