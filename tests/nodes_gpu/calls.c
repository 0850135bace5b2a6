/* Calls that succeed. */
#include <meshfold/device.h>

#include "collective/conformance.h"
#include "collective/graphs.h"
#include "nodes_gpu/scenarios.h"
#include "support/cuda.h"
#include "support/sequence.h"
#include "support/uneven.h"

static const call_case small_sum = {ALL_REDUCE, MFL_BF16, .count = 8};

static void replays_mix_with_eager_calls(rank *self) {
    mix_replays_with_eager_calls(self, 3, 1);
}

/* Both groups span nodes. Each has a thread and a stream. */
static void groups_run_at_once(rank *self) {
    const group rows = group_by_axes(self, "x");
    const group columns = group_by_axes(self, "y");
    sequence first = sequence_create(self, MIXTURE_LENGTH, self->stream);
    sequence second = sequence_create(self, MIXTURE_LENGTH, self->second_stream);
    sequence_prepare_mixture(self, &first, &rows, 0, 1);
    sequence_prepare_mixture(self, &second, &columns, 5, 2);
    buffers_upload(self);
    require_ok(self, outcome(self, MFL_OK));
    sequence_start(self, &first);
    expect_ok(self, sequence_issue(&second));
    if (expect_ok(self, outcome(self, sequence_finish(&first))))
        buffers_verify(self);
    sequence_destroy(&first);
    sequence_destroy(&second);
}

/* The peer starts only once rank 0 has issued its first calls, and it never catches up. */
static void host_runs_ahead(rank *self) {
    const group all = group_by_axes(self, NULL);
    call sum;
    call_prepare(self, &all, &small_sum, &sum);
    buffers_upload(self);
    for (int i = 0; i < 700; i++) {
        if (i == (self->index == 0 ? 20 : 0))
            rank_meet(self);
        require_ok(self, call_issue(&sum, self->stream));
    }
    require_ok(self, outcome(self, MFL_OK));
    buffers_verify(self);
}

/* Rank 0's send must not wait for its receive, since rank 1 answers only when it has it all. */
static void batch_meets_single_calls(rank *self) {
    const group all = group_by_axes(self, NULL);
    const call_case swap = {SEND_RECV_BATCH, MFL_U8, .count = 3 * MIB, .pairs = RING};
    call both;
    call_prepare(self, &all, &swap, &both);
    buffers_upload(self);
    if (self->index == 0)
        require_ok(self, call_issue(&both, self->stream));
    for (int pass = 0; pass < 2 && self->index == 1; pass++)
        for (size_t i = 0; i < both.transfer_count; i++)
            if (both.transfers[i].direction == (pass == 0 ? MFL_RECV : MFL_SEND))
                require_ok(self, mfl_send_recv(&both.transfers[i], 1, self->stream));
    require_ok(self, outcome(self, MFL_OK));
    buffers_verify(self);
}

static void device_side_is_refused(rank *self) {
    const group all = group_by_axes(self, NULL);
    mfl_pipes pipes = {.struct_size = sizeof pipes};
    expect_error(self, mfl_group_pipes(all.handle, &pipes), MFL_UNSUPPORTED, "nodes");
    for (int packed = 0; packed < 2; packed++) {
        const uneven_case what = {MFL_F32, .row_length = 4, .block_bytes = KIB, .packed = packed,
                                  .on_device = true};
        buffers_reset(self);
        const uneven_call prepared = uneven_prepare(self, &all, &what);
        expect_error(self, uneven_attempt(self, &all, &prepared), MFL_UNSUPPORTED, "nodes");
    }
    call_check(self, &all, &small_sum);
}

#define ROW_ON(title, placement, arena, ...)                                                       \
    ROW(title, GPU_PROCESSES, sizeof(placement) - 1, NULL, arena, __VA_ARGS__), OVER_NCCL(placement)

const scenario call_scenarios[] = {
    {ROW_ON("2-nodes-of-2", "aabb", 8 * MIB, .sizes_to = MIB, .growth = 4, .variants = 2,
            .reduction_sizes = {16, 96 * KIB}, .long_list_sizes = {64 * KIB})},
    {ROW_ON("3-nodes-interleaved", "abaca", 8 * MIB, .sizes_to = MIB, .growth = 4, .variants = 1,
            .reduction_sizes = {40 * KIB}, .long_list_sizes = {4 * KIB}),
     .variable = "MESHFOLD_DEBUG_ROUND_BYTES", .value = "262144"},
    {ROW_ON("through-host", "aba", 8 * MIB, .sizes_to = MIB, .growth = 32, .variants = 1),
     .variable = "MESHFOLD_PEER_ACCESS", .value = "0"},
    {ROW_ON("tens-of-MiB", "aab", 96 * MIB, .sizes_from = 20 * MIB, .sizes_to = 20 * MIB,
            .variants = 1)},
    {"calls/replays", replays_mix_with_eager_calls, ON_NODES("abab"),
     .arena_bytes = MIXTURE_BYTES + 4 * MIB, .mesh_memory = true},
    {"calls/two-groups", groups_run_at_once, ON_NODES("abba"), .shape = "x=2,y=2",
     .arena_bytes = 2 * MIXTURE_BYTES, .mesh_memory = true, .two_streams = true},
    {"calls/running-ahead", host_runs_ahead, ON_NODES("ab")},
    {"calls/batch-and-single-calls", batch_meets_single_calls, ON_NODES("ab"),
     .arena_bytes = 16 * MIB},
    {"calls/device-side", device_side_is_refused, ON_NODES("ab")},
    {0},
};
