/* From a batch of sends and receives to one kernel launch. */
#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/port.h"

static char *channel(const mfl_gpu_group *group, int owner, int peer) {
    return group->base + owner * group->stride + group->channels_at +
           (size_t)peer * group->blocks * mfl_gpu_channel_lane_bytes(group->channel_chunk);
}

static mfl_gpu_transfer transfer_of(const mfl_message *messages, int index) {
    const mfl_message *message = &messages[index];
    const mfl_gpu_group *group = &((const mfl_cuda_link *)message->link)->group;
    int after = index - 1;
    while (after != MFL_NOBODY &&
           (messages[after].link != message->link || messages[after].peer != message->peer ||
            messages[after].is_send != message->is_send))
        after--;
    return (mfl_gpu_transfer){
        .buffer = message->buffer,
        .bytes = message->bytes,
        .ours = channel(group, group->rank, message->peer),
        .theirs = channel(group, message->peer, group->rank),
        .watch = &group->home->watch,
        .chunk = group->channel_chunk,
        .after = (int16_t)after,
        .peer = (uint8_t)message->peer,
        .dtype = (uint8_t)message->dtype,
        .is_send = message->is_send,
    };
}

typedef mfl_status order_step(mfl_order *order, cudaStream_t stream);

static mfl_status for_each_group(const mfl_message *messages, size_t count, order_step *step,
                                 cudaStream_t stream) {
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (messages[first].link != messages[i].link)
            first++;
        if (first == i)
            MFL_TRY(step(&((mfl_cuda_link *)messages[i].link)->order, stream));
    }
    return MFL_OK;
}

static mfl_status launch_in_order(const mfl_cuda_port *port, const mfl_message *messages,
                                  size_t count, cudaStream_t stream) {
    mfl_gpu_transfer transfers[MFL_MAX_TRANSFERS];
    transfers[0] = transfer_of(messages, 0); /* a batch is never empty */
    for (int i = 1; i < (int)count; i++)
        transfers[i] = transfer_of(messages, i);
    MFL_TRY(for_each_group(messages, count, mfl_order_before, stream));
    MFL_TRY(mfl_cuda(mfl_gpu_launch_messages(transfers, (int)count, port->settings.max_blocks,
                                             port->breaker, stream),
                     "launching sends and receives"));
    return for_each_group(messages, count, mfl_order_after, stream);
}

mfl_status mfl_cuda_messages(void *state, const mfl_message *messages, size_t count, void *stream) {
    mfl_cuda_port *port = state;
    MFL_TRY(mfl_cuda_check(port));
    int previous;
    mfl_status status = mfl_gpu_enter(port->settings.gpu, &previous);
    if (status == MFL_OK)
        status = launch_in_order(port, messages, count, stream);
    return mfl_cuda_conclude(port, status, stream, previous);
}
