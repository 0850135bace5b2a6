/* Laying out and sharing a group's device memory. */
#include <stdlib.h>
#include <string.h>

#include "base/setting.h"
#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/mapping.h"
#include "transport/cuda/port.h"

/* Packets serve while a rank sends no more than this to all its peers together. They double the
 * bytes, and in an all-reduce everyone gets everything. */
#define PACKET_BYTES (384 * MFL_KIB)

/* Larger pieces would push the slots out of the L2 cache; smaller ones pay more often for a fence.
 */
#define PIPE_PIECE (8 * MFL_KIB)
#define CHANNEL_PIECE (64 * MFL_KIB)

/* Large groups get smaller pieces, to stay within these. */
#define PIPES_BUDGET (32 * MFL_MIB)
#define CHANNELS_BUDGET (16 * MFL_MIB)

_Static_assert(sizeof(mfl_gpu_home) <= MFL_GPU_GREETINGS_AT, "the home ends before the greetings");

static uint32_t piece_within(size_t budget, size_t pieces, size_t most) {
    return (uint32_t)mfl_round_down(mfl_min(budget / pieces, most), 256);
}

/* Returns the bytes of a segment. */
static size_t lay_out(mfl_gpu_group *group) {
    const size_t size = group->size;
    const size_t pipes = size * group->blocks * MFL_GPU_TEAMS;
    const size_t channels = size * group->blocks;
    const size_t sets = 2;
    const size_t with_flags = 2;
    uint64_t x_packets = PACKET_BYTES, x_piece = PIPE_PIECE;
    mfl_setting_u64("X_PACKETS", 0, UINT64_MAX, &x_packets);
    mfl_setting_u64("X_PIECE", 0, UINT64_MAX, &x_piece);
    group->packet_limit = piece_within(x_packets, mfl_max(size - 1, 1), x_packets);
    group->pipe_piece = piece_within(PIPES_BUDGET, pipes * MFL_GPU_SLOTS * 2, x_piece);
    group->channel_piece = piece_within(CHANNELS_BUDGET, channels * MFL_GPU_SLOTS, CHANNEL_PIECE);

    size_t end = MFL_GPU_GREETINGS_AT + sets * size * with_flags * sizeof(mfl_gpu_greeting);
    group->packets_at = (uint32_t)end;
    end += sets * size * with_flags * group->packet_limit;
    group->pipe_ends_at = (uint32_t)end;
    end = mfl_round_up(end + pipes * sizeof(mfl_gpu_pipe_end), MFL_PAGE);
    group->pipe_slots_at = (uint32_t)end;
    end += pipes * MFL_GPU_SLOTS * 2 * group->pipe_piece;
    group->channels_at = (uint32_t)end;
    return end + channels * mfl_gpu_channel_bytes(group->channel_piece);
}

static mfl_gpu_watch watch_of(const mfl_cuda_link *link) {
    const mfl_cuda_port *port = link->port;
    mfl_board *board = port->board_on_gpu;
    mfl_gpu_watch watch = {
        .breaker = port->breaker,
        .alarm = (uint32_t *)&board->alarm,
        .presence = (const uint32_t *)board->presence,
        .fault = (mfl_gpu_fault *)board->seats[port->job->rank].note,
        .gone_from = MFL_LEFT,
        .trap = port->settings.trap,
        .timeout = port->job->timeout,
        .first_step = port->settings.first_step,
    };
    for (int member = 0; member < link->members->size; member++)
        watch.ranks[member] = (uint8_t)link->members->ranks[member];
    memcpy(watch.group, link->members->name, sizeof watch.group);
    return watch;
}

static mfl_status connect_link(mfl_cuda_link *link) {
    const mfl_cuda_port *port = link->port;
    mfl_gpu_group *group = &link->group;
    const size_t bytes = lay_out(group);
    mfl_mapping mapping;
    MFL_TRY(mfl_order_create(&link->order));
    MFL_TRY(mfl_mapping_create(link->members, port->settings.gpu, bytes, &mapping));
    group->base = mapping.base;
    group->stride = mapping.stride;

    const char *doing = "preparing a group's device memory";
    const mfl_gpu_watch watch = watch_of(link);
    MFL_TRY(mfl_cuda(
        mfl_gpu_launch_zero(group->base + group->rank * group->stride, bytes, port->stream),
        doing));
    MFL_TRY(mfl_cuda(mfl_gpu_launch_prepare(group, &watch, port->stream), doing));
    MFL_TRY(mfl_cuda(cudaStreamSynchronize(port->stream), doing));
    return mfl_members_agree(link->members, bytes); /* nobody writes to a peer that is not ready */
}

mfl_status mfl_cuda_open_link(void *state, const mfl_members *members, void **out) {
    mfl_cuda_port *port = state;
    mfl_cuda_link *link = malloc(sizeof *link);
    if (!link)
        return mfl_fail(MFL_NO_MEMORY, "allocating a group");
    *link = (mfl_cuda_link){
        .port = port,
        .members = members,
        .group = {.breaker = port->breaker,
                  .rank = members->rank,
                  .size = members->size,
                  .blocks = port->settings.max_blocks},
    };
    int previous;
    mfl_status status = mfl_gpu_enter(port->settings.gpu, &previous);
    if (status == MFL_OK)
        status = connect_link(link);
    mfl_gpu_leave(previous);
    if (status != MFL_OK) {
        mfl_cuda_close_link(link);
        return status;
    }
    *out = link;
    return MFL_OK;
}

void mfl_cuda_drain_link(void *link) {
    (void)cudaEventSynchronize(((mfl_cuda_link *)link)->order.latest);
}

void mfl_cuda_close_link(void *state) {
    mfl_cuda_link *link = state;
    mfl_order_destroy(&link->order);
    mfl_mapping_destroy((mfl_mapping){link->group.base, link->group.stride}, link->group.size);
    free(link);
}
