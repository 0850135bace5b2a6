/* Sending and receiving inside a kernel. Messages go round a ring: in each rank's kernel, part 0 of
 * the groups sends to the next rank and part 1 receives from the previous one. */
#include "device/script.h"
#include "support/element.h"
#include "support/uneven.h"
#include "support/values.h"

#include <string.h>

enum { LANES = 4 };

/* The last is several times what LANES lanes hold. */
static const size_t sizes[] = {0, 1, 15, 2047, 2048, 2049, 64 * KIB + 5, 256 * KIB, 1300003};

/* Backwards, so that group ranks are not mesh ranks. */
static stage open_ring(rank *self) {
    int members[MFL_MAX_RANKS];
    for (int i = 0; i < self->size; i++)
        members[i] = self->size - 1 - i;
    return stage_open(self, group_by_list(self, members, self->size));
}

/* Odd seeds misalign the buffers, by whole words or not. */
static script ring_script(const stage *ring, size_t bytes, uint64_t seed) {
    static const size_t offsets[] = {0, 1, 4, 7};
    const uint64_t choice = seed % 2 ? mix(seed, ring->on.rank) : 0;
    const buffer *src = take_source(ring, bytes, offsets[choice % 4], seed);
    const buffer *dst = take_sink(ring, bytes, offsets[choice / 4 % 4], seed, ring->previous);
    return (script){{{SEND, ring->next, bytes, .src = src->data},
                     {RECV, ring->previous, bytes, .dst = dst->data, .part = 1}},
                    .parts = 2};
}

/* Neighbours use different kinds of group; the most groups are more than there are lanes. */
static void any_size_by_any_groups(rank *self) {
    const stage ring = open_ring(self);
    const int counts[] = {1, 3, mfl_pipes_lanes(&ring.pipes) + 1};
    uint64_t seed = 0;
    for (int turn = 0; turn < SCOPE_COUNT; turn++)
        for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(sizes); i++, seed++) {
            const scope kind = (turn + self->index) % SCOPE_COUNT;
            const int groups = counts[i % COUNT_OF(counts)];
            const size_t bytes = sizes[i / COUNT_OF(counts)];
            rank_label(self, "%zu bytes by %d x %s%s", bytes, groups, scope_name(kind),
                       seed % 2 ? ", misaligned" : "");
            buffers_reset(self);
            script program = ring_script(&ring, bytes, seed);
            script_check(&ring, shape_of(&ring, kind, 2 * groups), &program);
        }
}

static void only_the_sender_knows_the_size(rank *self) {
    const stage ring = open_ring(self);
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        const size_t sent = sizes[(i + ring.on.rank) % COUNT_OF(sizes)];
        const size_t arriving = sizes[(i + ring.previous) % COUNT_OF(sizes)];
        const size_t capacity = arriving + i % 2 * 500000;
        rank_label(self, "%zu bytes into %zu, by %s", arriving, capacity, scope_name(i % 4));
        buffers_reset(self);
        const buffer *src = take_source(&ring, sent, i % 3, i);
        buffer *dst = buffer_take(self, &self->private_memory, "dst", MFL_U8, capacity, i % 5);
        values_fill(dst->wanted, arriving, MFL_U8, i, ring.on.members[ring.previous]);
        buffer *learned = buffer_take(self, &self->private_memory, "sizes", MFL_U64, LANES, 0);
        for (int lane = 0; lane < LANES; lane++)
            element_store(learned->wanted, MFL_U64, lane, arriving);
        script program = {{{SEND, ring.next, sent, .src = src->data},
                           {RECV_UP_TO, ring.previous, capacity, .dst = dst->data, .part = 1,
                            .sizes = (size_t *)learned->data}},
                          .parts = 2};
        script_check(&ring, shape_of(&ring, i % 4, 2 * (LANES + 1)), &program);
    }
}

/* Gives each stretch of `whole`, up to each of `ends`, a buffer of its own. */
static void cut(rank *self, const buffer *whole, const size_t *ends, int count, step *into) {
    into->piece_count = count;
    for (int i = 0; i < count; i++) {
        const size_t start = i ? ends[i - 1] : 0, bytes = ends[i] - start;
        buffer *piece = buffer_take(self, &self->private_memory, "piece", MFL_U8, bytes, i % 2 * 3);
        memcpy(piece->host, whole->host + start, bytes);
        memcpy(piece->wanted, whole->wanted + start, bytes);
        into->pieces[i].data = bytes ? piece->data : NULL;
        into->pieces[i].bytes = bytes;
    }
    memcpy(whole->wanted, whole->host, whole->count);
}

static void ends_cut_differently(rank *self) {
    const stage ring = open_ring(self);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const size_t bytes = sizes[i];
        rank_label(self, "%zu bytes by %s", bytes, scope_name(i % 4));
        buffers_reset(self);
        script program = {
            {{SEND_PIECES, .peer = ring.next}, {RECV_PIECES, ring.previous, .part = 1}},
            .parts = 2};
        cut(self, take_source(&ring, bytes, 0, i),
            (const size_t[]){bytes / 100, bytes / 2, bytes / 2, bytes}, 4, &program.steps[0]);
        cut(self, take_sink(&ring, bytes, 0, i, ring.previous),
            (const size_t[]){0, bytes - bytes / 4, bytes}, 3, &program.steps[1]);
        script_check(&ring, shape_of(&ring, i % 4, 2 * 3), &program);
    }
}

static void lanes_are_independent(rank *self) {
    const stage ring = open_ring(self);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const size_t each = sizes[i] / 2;
        const bool shared = each <= SHARED_BYTES;
        rank_label(self, "%zu bytes on each lane%s", each, shared ? ", in shared memory" : "");
        buffers_reset(self);
        script own = ring_script(&ring, LANES * each, i);
        for (step *next = own.steps; next < own.steps + 2; next++) {
            next->bytes = each;
            next->own_lane = true;
            next->through_shared = shared;
        }
        script_check(&ring, shape_of(&ring, shared ? BLOCK : i % 4, 2 * LANES), &own);

        rank_label(self, "two messages of %zu bytes at once, on 1 lane and on the rest", each);
        buffers_reset(self);
        script both = ring_script(&ring, each, i);
        const script second = ring_script(&ring, each, i + 101);
        memcpy(both.steps + 2, second.steps, 2 * sizeof(step));
        for (both.parts = 0; both.parts < 4; both.parts++) {
            step *next = &both.steps[both.parts];
            next->part = both.parts;
            next->first_lane = both.parts / 2;
            next->lanes = next->first_lane ? LANES - 1 : 1;
        }
        script_check(&ring, shape_of(&ring, i % 4, 4 * 3), &both);
    }
}

static script exchange_script(const stage *all, size_t block_bytes, uint64_t seed) {
    const uneven_case what = {MFL_U8,
                              .row_length = seed % 2 ? 7 : 48,
                              .block_bytes = block_bytes,
                              .traffic = seed % TRAFFIC_COUNT,
                              .on_device = true,
                              .offsets = true,
                              .misaligned = seed % 3 == 0,
                              .seed = seed};
    uneven_label(all->self, &what);
    return (script){{{.what = EXCHANGE}},
                    .exchange = uneven_prepare(all->self, &all->on, &what).exchange,
                    .row_bytes = what.row_length};
}

static void all_to_all_v(rank *self) {
    static const size_t block_sizes[] = {0, 100, 9 * KIB, 400 * KIB};
    static const int counts[] = {1, 3, LANES + 2};
    const stage all = open_ring(self);
    for (uint64_t seed = 0; seed < COUNT_OF(block_sizes) * COUNT_OF(counts) * TRAFFIC_COUNT;
         seed++) {
        buffers_reset(self);
        script program =
            exchange_script(&all, block_sizes[seed / TRAFFIC_COUNT / COUNT_OF(counts)], seed);
        program.steps[1] = program.steps[0]; /* again, from wherever the first left the rings */
        const scope kind = mix(seed, self->index) % SCOPE_COUNT;
        script_check(&all, shape_of(&all, kind, counts[seed % COUNT_OF(counts)]), &program);
    }
}

/* ---- Among the library's own calls ---- */

typedef struct medley {
    launch_shape shape;
    script ring, exchange;
    call batch, sum;
} medley;

static void prepare_medley(const stage *where, uint64_t seed, medley *out) {
    rank *self = where->self;
    buffers_reset(self);
    out->shape = shape_of(where, BLOCK, 2 * 3);
    out->ring = ring_script(where, 500 * KIB, 2 * seed);
    script_prepare(where, &out->shape, &out->ring);
    call_prepare(self, &where->on,
                 &(call_case){SEND_RECV_BATCH, MFL_U8, 200 * KIB, .operands = 2, .seed = seed},
                 &out->batch);
    call_prepare(self, &where->on, &(call_case){ALL_REDUCE, MFL_F32, 1000, .seed = seed},
                 &out->sum);
    out->exchange = exchange_script(where, 5 * KIB, 0);
    script_prepare(where, &out->shape, &out->exchange);
}

static void issue_medley(rank *self, const medley *calls) {
    require_cuda(self, launch_script(&calls->shape, &calls->ring, self->stream));
    require_ok(self, call_issue(&calls->batch, self->stream));
    require_ok(self, call_issue(&calls->sum, self->stream));
    require_cuda(self, launch_script(&calls->shape, &calls->exchange, self->stream));
}

/* Each round has new data at the captured addresses, and another rank that does not replay. */
static void mixed_and_replayed(rank *self) {
    const stage ring = open_ring(self);
    medley calls;
    prepare_medley(&ring, 0, &calls);
    begin_capture(self);
    issue_medley(self, &calls);
    const graph made = end_capture(self);
    for (int round = 0; round < 2 * self->size; round++) {
        prepare_medley(&ring, round, &calls);
        rank_label(self, "round %d", round);
        buffers_upload(self);
        if (round % self->size == self->index)
            issue_medley(self, &calls);
        else
            require_cuda(self, cudaGraphLaunch(made.executable, self->stream));
        require_ok(self, outcome(self, MFL_OK));
        buffers_verify(self);
    }
    destroy_graph(self, made);
}

const scenario message_scenarios[] = {
    {"messages/sizes-and-groups", any_size_by_any_groups, GPU_THREADS, 3, .max_blocks = LANES},
    {"messages/all-lanes", any_size_by_any_groups, GPU_THREADS, .size = 2},
    {"messages/to-itself", only_the_sender_knows_the_size, GPU_THREADS, 1, .max_blocks = LANES},
    {"messages/up-to", only_the_sender_knows_the_size, GPU_THREADS, 3, .max_blocks = LANES},
    {"messages/pieces", ends_cut_differently, GPU_THREADS, 2, .max_blocks = LANES},
    {"messages/lanes", lanes_are_independent, GPU_THREADS, 2, .max_blocks = LANES},
    {"messages/all-to-all-v", all_to_all_v, GPU_THREADS, 4, .max_blocks = LANES},
    {"messages/mixed-and-replayed", mixed_and_replayed, GPU_THREADS, 3, .max_blocks = LANES},
    {0},
};
