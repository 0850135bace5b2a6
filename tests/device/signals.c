/* Signals, puts into mesh-allocated memory, and the two building blocks on their own. */
#include "device/script.h"
#include "support/values.h"

#include <string.h>

enum { READY = MFL_SIGNALS - 1 };

/* Part 1 waits on a counter that goes from `before` to `after`, and then copies what part 0 wrote
 * in between. A wait that ends early copies poison, and one that ends late times out. */
static void check_wait(const stage *alone, step wait, uint64_t before, uint64_t after, int round) {
    enum { BYTES = 500 };
    buffers_reset(alone->self);
    const buffer *src = take_source(alone, BYTES, 0, round);
    const buffer *middle = take_sink(alone, BYTES, 0, round, 0);
    const buffer *dst = take_sink(alone, BYTES, 0, round, 0);
    script program = {{{SET_SIGNAL, .id = wait.id, .value = before},
                       {ADD_SIGNAL, .id = READY, .value = 1},
                       {PAUSE, .value = 2},
                       {COPY, 0, BYTES, src->data, .dst = middle->data},
                       round % 2 ? (step){SET_SIGNAL, .id = wait.id, .value = after}
                                 : (step){ADD_SIGNAL, .id = wait.id, .value = after - before},
                       {WAIT_UNTIL, .part = 1, .id = READY, .compare = EQUAL, .value = round},
                       wait,
                       {COPY, 0, BYTES, middle->data, dst->data, .part = 1}},
                      .parts = 2};
    script_check(alone, shape_of(alone, round % SCOPE_COUNT, 2), &program);
}

/* At 2^63, where a signed comparison would differ. */
static void waits_end_when_they_should(rank *self) {
    static const struct {
        const char *name;
        bool holds[3]; /* just below the value, at it and just above */
    } truths[COMPARISON_COUNT] = {
        [EQUAL] = {"==", {false, true, false}},  [NOT_EQUAL] = {"!=", {true, false, true}},
        [LESS] = {"<", {true, false, false}},    [LESS_EQUAL] = {"<=", {true, true, false}},
        [GREATER] = {">", {false, false, true}}, [GREATER_EQUAL] = {">=", {false, true, true}},
    };
    const uint64_t value = (uint64_t)1 << 63;
    const stage alone = stage_open(self, group_by_axes(self, NULL));
    int round = 0;
    for (comparison compare = 0; compare < COMPARISON_COUNT; compare++)
        for (int pair = 0; pair < 3 * 3; pair++) {
            const int before = pair / 3, after = pair % 3;
            if (truths[compare].holds[before] || !truths[compare].holds[after])
                continue;
            rank_label(self, "%s, from %+d to %+d", truths[compare].name, before - 1, after - 1);
            const step wait = {WAIT_UNTIL, .part = 1, .id = round, .compare = compare,
                               .value = value};
            check_wait(&alone, wait, value + before - 1, value + after - 1, ++round);
        }
}

/* All ranks use the same ids, with a value that tells sender, receiver and id apart. */
static void counters_are_distinct(rank *self) {
    const stage all = stage_open(self, group_by_list(self, (const int[]){1, 2, 0}, 3));
    for (int id = 0; id < MFL_SIGNALS; id += 9) {
        rank_label(self, "signal %d", id);
        buffers_reset(self);
        script program = {0};
        for (int peer = 0; peer < 3; peer++) {
            program.steps[peer] =
                (step){ADD_SIGNAL, peer, .id = id, .value = mix(mix(all.on.rank, peer), id)};
            program.steps[3 + peer] = (step){WAIT_UNTIL, peer, .id = id, .compare = EQUAL,
                                             .value = mix(mix(peer, all.on.rank), id)};
        }
        script_check(&all, shape_of(&all, id % SCOPE_COUNT, 1), &program);
    }
}

/* Every group adds 1 after its share of the put; once all have, each copies out the end of what
 * arrived. Alternate rounds use mfl::Signal on a counter of the test's own. */
static void put_then_signal(rank *self) {
    static const size_t sizes[] = {0, 1, 4099, 64 * KIB, 900001};
    static const int counts[] = {1, 2, 11};
    stage ring = stage_open(self, group_by_list(self, (const int[]){2, 0, 1}, 3));
    require_ok(self, mfl_mesh_window(self->mesh, self->mesh_memory.memory + 5, &ring.window));
    uint64_t total = 0;
    for (size_t round = 0; round < COUNT_OF(sizes) * COUNT_OF(counts) * SCOPE_COUNT; round++) {
        const size_t bytes = sizes[round % COUNT_OF(sizes)], tail = bytes < 999 ? bytes : 999;
        const int groups = counts[round % COUNT_OF(counts)];
        const scope kind = round % SCOPE_COUNT;
        const bool bare = mix(round, 0) % 2;
        rank_label(self, "%zu bytes by %d x %s%s", bytes, groups, scope_name(kind),
                   bare ? ", own counter" : "");
        buffers_reset(self);
        const buffer *src = take_source(&ring, bytes, mix(round, 1) % 2, round);
        buffer *dst =
            buffer_take(self, &self->mesh_memory, "dst", MFL_U8, bytes, mix(round, 2) % 2 * 4);
        values_fill(dst->wanted, bytes, MFL_U8, round, ring.on.members[ring.previous]);
        buffer *seen = buffer_take(self, &self->private_memory, "seen", MFL_U8, tail, 0);
        memcpy(seen->wanted, dst->wanted + bytes - tail, tail);
        buffer *box = buffer_take(self, &self->mesh_memory, "box", MFL_U8, sizeof(mailbox), 0);
        ((mailbox *)box->host)->counter = 0;
        ((mailbox *)box->wanted)->counter = bare ? groups : 0;
        total += bare ? 0 : groups;

        mailbox *own = bare ? (mailbox *)box->data : NULL;
        script program = {
            .steps = {{PUT, ring.next, bytes, src->data, .dst = dst->data},
                      {ADD_SIGNAL, ring.next, .box = own, .value = 1},
                      {WAIT_UNTIL, ring.previous, .box = own, .compare = GREATER_EQUAL,
                       .value = bare ? (uint64_t)groups : total},
                      {COPY, 0, tail, dst->data + bytes - tail, .dst = seen->data}}};
        script_check(&ring, shape_of(&ring, kind, groups), &program);
    }
}

/* Both directions at once, and from kernel to kernel. A late receiver makes its sender wait. */
static void handshake_alone(rank *self) {
    static const size_t sizes[] = {1, MAIL_BYTES * MAIL_SLOTS, 40 * MAIL_BYTES + 1};
    stage pair = stage_open(self, group_by_list(self, (const int[]){1, 0}, 2));
    mailbox *box = stage_add_mailbox(&pair);
    for (size_t round = 0; round < COUNT_OF(sizes) * SCOPE_COUNT; round++) {
        const size_t bytes = sizes[round % COUNT_OF(sizes)];
        const scope kind = (round + self->index) % SCOPE_COUNT;
        rank_label(self, "%zu bytes by %s", bytes, scope_name(kind));
        buffers_reset(self);
        const buffer *src = take_source(&pair, bytes, 0, round);
        const buffer *dst = take_sink(&pair, bytes, 0, round, pair.next);
        script program = {
            {{PAUSE, .part = self->index, .value = 1},
             {HANDSHAKE_SEND, pair.next, bytes, src->data, .box = box},
             {HANDSHAKE_RECV, pair.next, bytes, .dst = dst->data, .part = 1, .box = box}},
            .parts = 2};
        script_check(&pair, shape_of(&pair, kind, 2), &program);
    }
}

static void windows_are_refused(rank *self) {
    mfl_window window;
    expect_error(self, mfl_mesh_window(self->mesh, self->private_memory.memory, &window),
                 MFL_INVALID, "mfl_mesh_alloc");
    expect_error(self, mfl_mesh_window(self->mesh, self->mesh_memory.memory, &window),
                 MFL_UNSUPPORTED, "peer access");
}

const scenario signal_scenarios[] = {
    {"signals/comparisons", waits_end_when_they_should, GPU_THREADS, 1, .max_blocks = 2},
    {"signals/counters", counters_are_distinct, GPU_THREADS, 3, .max_blocks = 2},
    {"signals/put", put_then_signal, GPU_THREADS, 3, .mesh_memory = true, .max_blocks = 2,
     .obstacle = needs_peer_access},
    {"signals/handshake", handshake_alone, GPU_THREADS, 2, .max_blocks = 2,
     .obstacle = needs_peer_access},
    {"signals/no-window", windows_are_refused, GPU_THREADS, 2, .mesh_memory = true, .max_blocks = 2,
     .variable = "MESHFOLD_PEER_ACCESS", .value = "0"},
    {0},
};
