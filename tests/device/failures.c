/* A device call that fails tells its whole group, the kernel returns, and the host learns why.
 *
 * The group is {1, 0}. Rank 0's kernel is the one that fails, and names its peer as 0; messages
 * must name it as the mesh does, "rank 1". */
#include "device/script.h"

enum { PEER = 0, SELF = 1, LANES = 2, BUFFER_BYTES = 1 << 20, SHORT_MILLISECONDS = 30 };

typedef struct failure {
    step ours;
    mfl_status status;
    int their_groups; /* default 1 */
    const char *phrases[3];
    step theirs;
    size_t recv_counts[2]; /* of our all-to-all-v, if not the 100 rows that all send */
    ptrdiff_t put_offset;  /* from the start of the window */
} failure;

#define TIMES_OUT(call) .status = MFL_TIMEOUT, .phrases = {"rank 1 did not", "0.03 s", call}
#define MISMATCH(...) .status = MFL_MISMATCH, .phrases = {__VA_ARGS__}
#define INVALID(...) .status = MFL_INVALID, .phrases = {__VA_ARGS__}

static const failure failures[] = {
    {{RECV, PEER, .bytes = 100}, TIMES_OUT("device-side receive of 100 bytes")},
    {{SEND, PEER, .bytes = BUFFER_BYTES}, TIMES_OUT("device-side send")},
    {{.what = EXCHANGE}, TIMES_OUT("device-side all-to-all-v")},
    {{WAIT_UNTIL, PEER, .value = 1}, TIMES_OUT("device-side wait-until")},

    {{RECV, PEER, .bytes = 100},
     MISMATCH("100 bytes", "rank 1", "101 bytes"),
     .theirs = {SEND, SELF, .bytes = 101}},
    {{RECV, PEER, .bytes = BUFFER_BYTES},
     MISMATCH("1048576 bytes", "rank 1", " 0 bytes"),
     .theirs = {SEND, SELF, .bytes = 0}},
    {{RECV, PEER, .bytes = 9000},
     MISMATCH("1 thread group", "rank 1", "2 thread groups"),
     .theirs = {SEND, SELF, .bytes = 9000},
     .their_groups = 2},
    {{RECV_UP_TO, PEER, .bytes = 500000},
     MISMATCH("rank 0", "500001", "500000"),
     .theirs = {SEND, SELF, .bytes = 500001}},
    {{.what = EXCHANGE},
     MISMATCH("99 bytes", "rank 1", "100 bytes"),
     .theirs = {.what = EXCHANGE},
     .recv_counts = {[PEER] = 99, [SELF] = 100}},
    {{.what = EXCHANGE},
     MISMATCH("99 bytes", "rank 0", "100 bytes"),
     .recv_counts = {[PEER] = 100, [SELF] = 99}},

    {{.what = EXCHANGE},
     INVALID("rank 1", "1048577", "1048576"),
     .recv_counts = {[PEER] = BUFFER_BYTES + 1, [SELF] = 100}},
    {{SEND, .peer = 2}, INVALID("device-side send", "peer 2")},
    {{RECV, .peer = -1}, INVALID("device-side receive", "peer -1")},
    {{SET_SIGNAL, PEER, .id = MFL_SIGNALS}, INVALID("device-side signal", "signal 64")},
    {{WAIT_UNTIL, PEER, .id = -1}, INVALID("device-side wait-until", "signal -1")},
    {{SEND, PEER, .first_lane = 1, .lanes = LANES}, INVALID("device-side send", "lane 2")},
    {{RECV, PEER, .first_lane = -1, .lanes = 1}, INVALID("device-side receive", "lane -1")},
    {.status = MFL_OK},
};

static const failure window_failures[] = {
    {{HANDSHAKE_RECV, PEER, .bytes = 1}, TIMES_OUT("ready to receive")},
    {{HANDSHAKE_SEND, PEER, .bytes = MAIL_SLOTS * MAIL_BYTES + 1}, TIMES_OUT("ready to send")},
    {{WAIT_UNTIL, PEER, .value = 1}, TIMES_OUT("device-side wait-until")},
    {{PUT, PEER, .bytes = sizeof(mailbox)}, INVALID("device-side put", "rank 1"), .put_offset = 1},
    {{PUT, PEER, .bytes = 16}, INVALID("device-side put", "rank 1"), .put_offset = -8},
    {{PUT, 2, .bytes = 16}, INVALID("device-side put", "peer 2")},
    {.status = MFL_OK},
};

static stage open_pair(rank *self) {
    return stage_open(self, group_by_list(self, (const int[]){1, 0}, 2));
}

static const size_t *on_device(rank *self, const size_t pair[2]) {
    return (const size_t *)buffer_holding(self, "counts", MFL_U64, 2, pair)->data;
}

static script script_of(const stage *pair, const failure *row, mailbox *box, buffer *dst) {
    static const size_t counts[2] = {100, 100}, offsets[2] = {0, 100};
    rank *self = pair->self;
    const bool own_counts = self->index == 0 && row->recv_counts[PEER];
    step only = self->index == 0 ? row->ours : row->theirs;
    only.src = take_source(pair, BUFFER_BYTES, 0, 0)->data;
    only.dst = only.what == PUT ? (unsigned char *)box + row->put_offset : dst->data;
    only.box = box;
    return (script){
        {only},
        .exchange = {.src = only.src,
                     .dst = only.dst,
                     .src_capacity = BUFFER_BYTES,
                     .dst_capacity = BUFFER_BYTES,
                     .send_counts = on_device(self, counts),
                     .send_offsets = on_device(self, offsets),
                     .recv_counts = on_device(self, own_counts ? row->recv_counts : counts),
                     .recv_offsets = on_device(self, offsets)},
        .row_bytes = 1};
}

static void expect_untouched(rank *self, const mailbox *box) {
    buffer *copy = buffer_take(self, &self->private_memory, "window", MFL_U8, sizeof *box, 0);
    copy_now(self, copy->host, box, sizeof *box);
    for (size_t i = 0; i < sizeof *box; i++)
        if (!expect(self, copy->host[i] == 0, "byte %zu of the window was written", i))
            return;
}

static void provoke(rank *self, const failure *row, scope kind, bool with_window) {
    stage pair = open_pair(self);
    mailbox *box = with_window ? stage_add_mailbox(&pair) : NULL;
    if (row->status == MFL_TIMEOUT)
        pair.milliseconds = SHORT_MILLISECONDS;
    const launch_shape shape =
        shape_of(&pair, kind, self->index && row->their_groups ? row->their_groups : 1);
    buffer *dst = buffer_take(self, &self->private_memory, "dst", MFL_U8, BUFFER_BYTES, 0);
    script program = script_of(&pair, row, box, dst);
    buffer *threads = script_prepare(&pair, &shape, &program);
    buffers_upload(self);
    rank_meet(self);

    const double start = seconds_now();
    require_cuda(self, launch_script(&shape, &program, self->stream));
    const mfl_status status = outcome(self, MFL_OK);
    if (self->index == 0) {
        expect_error(self, status, row->status, row->phrases[0], row->phrases[1], row->phrases[2]);
        expect(self, status != MFL_TIMEOUT || seconds_now() - start >= SHORT_MILLISECONDS * 0.9e-3,
               "timed out after only %.4f s", seconds_now() - start);
        /* A rank that has failed signals nothing more. */
        program.steps[0] = (step){ADD_SIGNAL, PEER, .value = 1};
        require_cuda(self, launch_script(&shape, &program, self->stream));
        *(tally *)threads->wanted = (tally){.stopped = 2 * threads_of(&shape)};
    } else {
        buffer_accept_anything(self, threads);
    }
    rank_meet(self);
    expect_error(self, outcome(self, MFL_OK), row->status, row->phrases[0], row->phrases[1],
                 row->phrases[2]);
    if (row->ours.what == EXCHANGE && row->status != MFL_INVALID)
        buffer_accept_anything(self, dst);
    buffers_verify(self);
    if (row->ours.what == PUT)
        expect_untouched(self, box);
}

static void failures_are_reported(rank *self) {
    const failure *rows = self->plan->argument;
    for (int i = 0; rows[i].status != MFL_OK; i++) {
        rank_label(self, "row %d, by %s", i, scope_name(i % SCOPE_COUNT));
        rank_renew_mesh(self);
        provoke(self, &rows[i], i % SCOPE_COUNT, rows == window_failures);
    }
}

/* ---- How long a wait lasts ---- */

/* The signal comes after the mesh's own timeout too, which a kernel's waits do not use. */
static void zero_means_no_limit(rank *self) {
    stage pair = open_pair(self);
    pair.milliseconds = 0;
    script late = {.steps = {{PAUSE, .value = (uint64_t)(1200 * SHORT_TIMEOUT)},
                             {SET_SIGNAL, SELF, .value = 1}}};
    script waiting = {.steps = {{WAIT_UNTIL, PEER, .value = 1}}};
    script_check(&pair, shape_of(&pair, WARP, 1), self->index ? &late : &waiting);
}

/* Launches the script, of which `stopped` groups out of `groups` are to fail. */
static void launch_to_fail(const stage *where, script *program, int groups, int stopped) {
    const launch_shape shape = shape_of(where, BLOCK, groups);
    const unsigned each = threads_of(&shape) / groups;
    *(tally *)script_prepare(where, &shape, program)->wanted =
        (tally){(groups - stopped) * each, stopped * each};
    buffers_upload(where->self);
    require_cuda(where->self, launch_script(&shape, program, where->self->stream));
}

/* The wait would have to last only 100 ms, but the kernel's 150 are over first. The signal that
 * would have ended it finds the mesh failed. */
static void timeout_starts_at_entry(rank *self) {
    stage alone = stage_open(self, group_by_axes(self, NULL));
    alone.milliseconds = 150;
    script program = {{{PAUSE, .value = 200},
                       {SET_SIGNAL, .value = 1},
                       {PAUSE, .part = 1, .value = 100},
                       {WAIT_UNTIL, .part = 1, .value = 1}},
                      .parts = 2};
    launch_to_fail(&alone, &program, 2, 2);
    expect_error(self, outcome(self, MFL_OK), MFL_TIMEOUT, "0.15 s", "wait-until");
    buffers_verify(self);
}

static void peer_is_lost(rank *self) {
    const stage pair = open_pair(self);
    if (self->index == 0)
        launch_to_fail(&pair, &(script){.steps = {{RECV, .peer = PEER}}}, LANES, LANES);
    rank_meet(self);
    if (self->index == 1) {
        rank_destroy_mesh(self);
        return;
    }
    expect_error(self, outcome(self, MFL_OK), MFL_PEER_LOST, "rank 1", "device-side receive");
    buffers_verify(self);
}

/* Both ranks are in the process that aborts, so neither's kernel may trap. */
static void abort_does_not_trap(rank *self) {
    const stage pair = open_pair(self);
    launch_to_fail(&pair, &(script){.steps = {{RECV, .peer = pair.next}}}, LANES, LANES);
    rank_meet(self);
    const double start = seconds_now();
    if (self->index == 1)
        mfl_mesh_abort(self->mesh, "on purpose");
    expect_error(self, outcome(self, MFL_OK), MFL_ABORTED, "rank 1", "on purpose");
    expect(self, seconds_now() - start < 0.8e-3 * pair.milliseconds, "only the timeout ended it");
    buffers_verify(self);
}

/* The last comes last because a trap would end the context for all others. */
const scenario failure_scenarios[] = {
    {"failures/pipes", failures_are_reported, GPU_THREADS, 2, failures, .max_blocks = LANES,
     .origin = MESH_LEFT_TO_BODY},
    {"failures/windows", failures_are_reported, GPU_THREADS, 2, window_failures,
     .max_blocks = LANES, .origin = MESH_LEFT_TO_BODY, .obstacle = needs_peer_access},
    {"failures/no-timeout", zero_means_no_limit, GPU_THREADS, 2, .timeout = SHORT_TIMEOUT,
     .max_blocks = LANES},
    {"failures/timeout-from-entry", timeout_starts_at_entry, GPU_THREADS, 1, .max_blocks = LANES},
    {"failures/lost-peer", peer_is_lost, GPU_THREADS, 2, .max_blocks = LANES},
    {"failures/abort", abort_does_not_trap, GPU_THREADS, 2, .trap = true, .max_blocks = LANES},
    {0},
};
