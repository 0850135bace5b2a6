/* From a validated collective to kernel launches. */
#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/port.h"

static mfl_status launch(mfl_gpu_launcher *launcher, const mfl_gpu_call *call,
                         const mfl_gpu_operand *operands, cudaStream_t stream) {
    return mfl_cuda(launcher(call, operands, stream), "launching a collective");
}

/* Peers write dst, except that a reduction reads sources. */
static int sides_of(mfl_kind kind) {
    return kind == MFL_CALL_REDUCE_SCATTER ? MFL_SRC
           : mfl_kind_reduces(kind)        ? MFL_SRC | MFL_DST
                                           : MFL_DST;
}

/* Each MFL_GPU_OPERANDS operands are one launch, and one exchange of greetings. */
static mfl_status launch_operands(const mfl_cuda_link *link, const mfl_call *call,
                                  mfl_gpu_call *next, cudaStream_t stream) {
    const mfl_kind kind = call->signature.kind;
    const mfl_offer none = {0};
    const mfl_offer offer = call->bytes > link->group.packet_limit
                                ? mfl_heap_offer(link->port->heap, call, sides_of(kind))
                                : none;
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
                .bytes = mfl_operand_bytes(given),
                .start = mfl_round_up(next->bytes, MFL_OPERAND_ALIGNMENT),
                .dtype = given->dtype,
            };
            next->bytes = operands[i].start + operands[i].bytes;
        }
        const bool is_small = next->bytes <= link->group.packet_limit;
        next->greeting.offer = is_small ? none : offer;
        MFL_TRY(launch(is_small                 ? mfl_gpu_launch_packets
                       : mfl_kind_reduces(kind) ? mfl_gpu_launch_pipe_reduce
                                                : mfl_gpu_launch_pipe_copy,
                       next, operands, stream));
    } while (done < call->operand_count);
    return MFL_OK;
}

/* Only the two ends of a block know its size, so each pair chooses its own way. All ranks launch
 * the packets, which carry the greetings, and those with a large block then launch the pipes. */
static mfl_status launch_uneven(const mfl_cuda_link *link, const mfl_call *call, mfl_gpu_call *next,
                                cudaStream_t stream) {
    mfl_gpu_operand blocks[MFL_MAX_RANKS];
    size_t longest[2] = {0}; /* small, large */
    for (int peer = 0; peer < link->group.size; peer++) {
        const mfl_span spans[] = {mfl_call_sent(call, peer), mfl_call_received(call, peer)};
        blocks[peer] = (mfl_gpu_operand){
            .src = spans[0].bytes ? (const char *)call->operands->src + spans[0].offset : NULL,
            .dst = spans[1].bytes ? (char *)call->operands->dst + spans[1].offset : NULL,
            .bytes = spans[0].bytes,
            .received_bytes = spans[1].bytes,
        };
        for (size_t i = 0; i < MFL_COUNT_OF(spans); i++) {
            size_t *of_its_way = &longest[spans[i].bytes > link->group.packet_limit];
            *of_its_way = mfl_max(*of_its_way, spans[i].bytes);
        }
    }
    next->greeting.offer = mfl_heap_offer(link->port->heap, call, MFL_DST);
    next->greeting.balance = mfl_call_balance(call, link->group.rank, link->group.size);
    next->dst = call->operands->dst;
    next->operand_count = link->group.size;
    next->bytes = longest[0];
    MFL_TRY(launch(mfl_gpu_launch_packets, next, blocks, stream));
    next->bytes = longest[1];
    next->follows = true;
    return next->bytes ? launch(mfl_gpu_launch_pipe_copy, next, blocks, stream) : MFL_OK;
}

static mfl_status launch_in_order(mfl_cuda_link *link, const mfl_call *call, cudaStream_t stream) {
    mfl_gpu_call next = {
        .group = link->group,
        .greeting = {.signature = call->signature},
        .source = call->source,
        .target = call->target,
    };
    MFL_TRY(mfl_order_before(&link->order, stream));
    MFL_TRY(call->send_counts ? launch_uneven(link, call, &next, stream)
                              : launch_operands(link, call, &next, stream));
    return mfl_order_after(&link->order, stream);
}

mfl_status mfl_cuda_collective(void *state, const mfl_call *call, void *stream) {
    mfl_cuda_link *link = state;
    MFL_TRY(mfl_cuda_check(link->port));
    int previous;
    mfl_status status = mfl_gpu_enter(link->port->settings.gpu, &previous);
    if (status == MFL_OK)
        status = launch_in_order(link, call, stream);
    mfl_gpu_leave(previous);
    return mfl_job_withdraw(link->port->job, status);
}
