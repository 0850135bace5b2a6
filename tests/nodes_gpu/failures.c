/* Mismatches, stalls and deaths. Each is named, every stream drains and every mesh is destroyed. */
#include "collective/blame.h"
#include "nodes_gpu/scenarios.h"
#include "support/cuda.h"

#include <signal.h>
#include <stdio.h>

#define TIMEOUT 3.0

enum { SMALL = 24, LARGE = 300000 };

static const call_case small_sum = {ALL_REDUCE, MFL_F32, .count = SMALL};

/* The last rank is the one that strays. */
static bool strays(const rank *self) {
    return self->index == self->size - 1;
}

static const char *stray_name(const rank *self, const char *ending) {
    static char name[64];
    snprintf(name, sizeof name, "rank %d%s", self->size - 1, ending);
    return name;
}

/* Also leaves a signature and data in the staging that a later call must not take for its own. */
static group warm_group(rank *self, const call_case *what) {
    const group all = group_by_axes(self, NULL);
    call_check(self, &all, what);
    buffers_reset(self);
    rank_meet(self);
    return all;
}

/* For a rank that has no call to learn it from. */
static mfl_status await_verdict(rank *self) {
    const double deadline = seconds_now() + 3 * rank_timeout(self);
    while (mfl_mesh_check(self->mesh) == MFL_OK && seconds_now() < deadline)
        sleep_seconds(0.01);
    return mfl_mesh_check(self->mesh);
}

/* ---- Mismatches ---- */

typedef struct disagreement {
    call_case what;
    call_edit edit;
    const char *phrases[2];
} disagreement;

/* A collective writes nothing, though its later transfers are queued with sizes that differ. A
 * receive of one element may write that. */
static void disagree(rank *self) {
    const disagreement *row = self->plan->argument;
    const bool is_message = row->what.kind == SEND_RECV_CHAIN;
    const group all = warm_group(self, &row->what);
    call prepared;
    call_prepare(self, &all, &row->what, &prepared);
    call_apply(&prepared, strays(self) ? row->edit : (call_edit){0});
    buffers_want_unchanged(self);
    buffers_upload(self);
    float first = 0;
    if (is_message)
        copy_now(self, &first, prepared.transfers[0].buffer, sizeof first);

    const double start = seconds_now();
    mfl_status status = outcome(self, call_issue(&prepared, self->stream));
    if (status == MFL_OK && is_message && !strays(self))
        status = await_verdict(self); /* a finished send says only that its buffer is free */
    expect_error(self, status, MFL_MISMATCH, stray_name(self, ""), row->phrases[0],
                 row->phrases[1]);
    expect_promptly(self, start);
    if (is_message)
        copy_now(self, prepared.transfers[0].buffer, &first, sizeof first);
    buffers_verify(self);
}

#define DISAGREEMENT(title, placement, ...)                                                        \
    "mismatch/" title, disagree, ON_NODES(placement), .argument = &(const disagreement) {          \
        __VA_ARGS__                                                                                \
    }

/* ---- Stalls ---- */

typedef struct stall {
    call_case what;
    int calls;
    bool replays;
} stall;

static void rank_stalls(rank *self) {
    const stall *row = self->plan->argument;
    const group all = warm_group(self, &row->what);
    call prepared;
    call_prepare(self, &all, &row->what, &prepared);
    buffers_upload(self);
    const graph step = row->replays ? capture(self, &prepared, 1) : (graph){0};
    const double start = seconds_now();
    mfl_status status = MFL_OK;
    for (int i = 0; i < (strays(self) ? 2 : row->calls) && status == MFL_OK; i++) {
        if (row->replays)
            require_cuda(self, cudaGraphLaunch(step.executable, self->stream));
        else
            status = call_issue(&prepared, self->stream);
    }
    status = strays(self) ? await_verdict(self) : outcome(self, status);
    expect_error(self, status, MFL_TIMEOUT, stray_name(self, " did not arrive"),
                 row->what.kind == ALL_REDUCE ? "call 4 of" : "receive");
    const double waited = seconds_now() - start;
    expect(self, waited >= 0.9 * TIMEOUT && waited < 10 * TIMEOUT, "waited %.1f s", waited);
    if (row->replays)
        destroy_graph(self, step);
}

#define STALL(title, placement, ...)                                                               \
    "stall/" title, rank_stalls, ON_NODES(placement), .timeout = TIMEOUT,                          \
                                                      .argument = &(const stall) {                 \
        __VA_ARGS__                                                                                \
    }

/* ---- Ends ---- */

/* With nobody on its node to notice, the others have NCCL's error or the deadline. */
static void rank_is_killed(rank *self) {
    const group all = warm_group(self, &small_sum);
    if (strays(self))
        rank_end_process(self, SIGKILL);
    const mfl_status status = call_attempt(self, &all, &small_sum);
    expect_error(self, status, status == MFL_TIMEOUT ? MFL_TIMEOUT : MFL_PEER_LOST,
                 stray_name(self, ""));
}

static void abort_ends_waits(rank *self) {
    const group all = warm_group(self, &small_sum);
    const double start = seconds_now();
    if (strays(self)) {
        sleep_seconds(0.3);
        mfl_mesh_abort(self->mesh, "enough");
        return;
    }
    expect_error(self, call_attempt(self, &all, &small_sum), MFL_ABORTED, "enough");
    expect_promptly(self, start);
}

/* NCCL will not end a communicator before the graphs that use it. */
static void graph_outlives_mesh(rank *self) {
    const group all = warm_group(self, &small_sum);
    call sum;
    call_prepare(self, &all, &small_sum, &sum);
    buffers_upload(self);
    const graph step = capture(self, &sum, 1);
    require_cuda(self, cudaGraphLaunch(step.executable, self->stream));
    rank_destroy_mesh(self);
    require_ok(self, outcome(self, MFL_OK));
    buffers_verify(self);
    destroy_graph(self, step);
}

/* Rank 0's stream is in NCCL's kernel when the deadline passes. */
static void timeout_traps(rank *self) {
    const group all = warm_group(self, &small_sum);
    call sum;
    call_prepare(self, &all, &small_sum, &sum);
    if (!strays(self)) {
        expect_ok(self, call_issue(&sum, self->stream));
        expect(self, cudaStreamSynchronize(self->stream) != cudaSuccess, "no kernel has trapped");
    }
    expect_error(self, await_verdict(self), MFL_TIMEOUT, stray_name(self, " did not arrive"));
}

/* So few that no launch has to wait: the driver crashes in one that does when the trap comes. */
static void replays_trap(rank *self) {
    const group all = warm_group(self, &small_sum);
    call sum;
    call_prepare(self, &all, &small_sum, &sum);
    const graph step = capture(self, &sum, 1);
    if (!strays(self)) {
        for (int i = 0; i < 8 && cudaGraphLaunch(step.executable, self->stream) == cudaSuccess;)
            i++;
        expect(self, cudaStreamSynchronize(self->stream) != cudaSuccess, "no kernel has trapped");
    }
    expect_error(self, await_verdict(self), MFL_TIMEOUT, stray_name(self, " did not arrive"));
}

const scenario failure_scenarios[] = {
    {DISAGREEMENT("between-nodes", "aab", {ALL_REDUCE, MFL_F32, .count = LARGE}, SET(count, 1),
                  {"of 300000 f32", "of 1 f32"})},
    {DISAGREEMENT("within-a-node", "abb", {ALL_REDUCE, MFL_F32, .count = SMALL}, SET(op, MFL_MAX),
                  {"sum", "max"})},
    {DISAGREEMENT("counts", "aab",
                  {ALL_TO_ALL_V, MFL_F32, .count = LARGE / 8, .blocks = ONE_HOT_PAIR},
                  ADD(recv_counts[1], -1), {"rank 1 sends 3 elements to rank 2", "expects 2"})},
    {DISAGREEMENT("short-receive", "ab", {SEND_RECV_CHAIN, MFL_F32, .count = LARGE},
                  SET(transfers[0].count, 1), {"send of 300000 f32", "receive of 1 f32"})},
    {STALL("on-another-node", "abb", {ALL_REDUCE, MFL_F32, .count = SMALL}, .calls = 3)},
    {STALL("whole-node", "aabc", {ALL_REDUCE, MFL_F32, .count = LARGE}, .calls = 3)},
    {STALL("long-queue", "ab", {ALL_REDUCE, MFL_F32, .count = SMALL}, .calls = 5000)},
    {STALL("replays", "ab", {ALL_REDUCE, MFL_F32, .count = SMALL}, .calls = 25, .replays = true)},
    {STALL("many-replays", "ab", {SEND_RECV_BATCH, MFL_F32, .count = KIB, .operands = 32},
           .calls = 60, .replays = true)},
    {STALL("message", "ab", {SEND_RECV_BATCH, MFL_F32, .count = LARGE}, .calls = 3)},
    {"blame/first-cause", first_cause_is_named, ON_NODES("aaba"), .timeout = TIMEOUT},
    {"blame/call-ahead", call_ahead_is_no_wait, ON_NODES("aab"), .timeout = TIMEOUT},
    {"blame/opposite-order", cycle_is_shown, ON_NODES("ab"), .timeout = TIMEOUT},
    {"blame/cycle-of-three", cycle_is_shown, ON_NODES("aab"), .timeout = TIMEOUT},
    {"end/abort", abort_ends_waits, ON_NODES("aab")},
    {"end/graph-outlives-mesh", graph_outlives_mesh, ON_NODES("ab")},
    {"fatal/killed", rank_is_killed, ON_NODES("ab"), .timeout = TIMEOUT},
    {"fatal/trap", timeout_traps, ON_NODES("ab"), .timeout = TIMEOUT, .trap = true},
    {"fatal/trap-in-replays", replays_trap, ON_NODES("ab"), .timeout = TIMEOUT, .trap = true},
    {0},
};
