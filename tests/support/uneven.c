#include "support/uneven.h"

#include "support/values.h"

#include <inttypes.h>
#include <string.h>

void uneven_label(rank *self, const uneven_case *what) {
    static const char *const traffics[] = {"everyone", "small-and-large", "hot", "silent-rank"};
    static const char *const placements[] = {"private", "mesh", "mesh-on-odd", "mesh-src"};
    rank_label(self, "%s %s-counts%s %s row=%zu block=%zu %s %s%s seed=%" PRIu64,
               what->packed ? "packed" : "stated", what->on_device ? "device" : "host",
               what->offsets ? " offsets" : "", mfl_dtype_name(what->dtype), what->row_length,
               what->block_bytes, traffics[what->traffic], placements[what->memory],
               what->misaligned ? " misaligned" : "", what->seed);
}

static size_t row_length(const uneven_case *what) {
    return what->row_length ? what->row_length : 1;
}

static size_t row_bytes(const uneven_case *what) {
    return row_length(what) * element_size(what->dtype);
}

static size_t rows_sent(const uneven_case *what, int size, int from, int to) {
    const size_t usual = (what->block_bytes + row_bytes(what) - 1) / row_bytes(what);
    if (usual == 0)
        return 0;
    const uint64_t choice = mix(mix(what->seed, from), to);
    const size_t full = usual + mix(choice, 0) % (usual + 1);
    const size_t few = 1 + choice % 2;
    const int chosen = (int)(what->seed % size);
    switch (what->traffic) {
    case SMALL_AND_LARGE: return choice % 3 == 0 ? 0 : choice % 3 == 1 ? few : full;
    case HOT_RECEIVER: return to == chosen ? full : few;
    case SILENT_RANK: return from == chosen || to == chosen ? 0 : full;
    default: return full;
    }
}

/* Returns the rows that the blocks span. */
static size_t lay_out(const size_t *counts, size_t *offsets, int size, bool scattered) {
    size_t end = 0;
    for (int i = 0; i < size; i++) {
        const int peer = scattered ? size - 1 - i : i;
        offsets[peer] = end + (scattered ? i % 3 : 0);
        end = offsets[peer] + counts[peer];
    }
    return end;
}

static buffer *take_rows(rank *self, const uneven_case *what, bool is_source, size_t rows) {
    if (what->fixed_capacity)
        rows = what->fixed_capacity / row_bytes(what);
    return buffer_take(self, arena_for(self, what->memory, is_source), is_source ? "src" : "dst",
                       what->dtype, rows * row_length(what),
                       what->misaligned ? 1 + mix(self->index, is_source) % 19 : 0);
}

/* One that the call is to fill in starts as poison. */
static buffer *take_array(rank *self, const char *name, const size_t *values, int size,
                          bool is_result) {
    buffer *array = buffer_take(self, &self->private_memory, name, MFL_U64, size, 0);
    memcpy(array->wanted, values, size * sizeof *values);
    if (!is_result)
        memcpy(array->host, values, size * sizeof *values);
    return array;
}

static const size_t *input(const uneven_case *what, const buffer *array) {
    return (const size_t *)(what->on_device ? array->data : array->host);
}

static mfl_uneven describe(const uneven_case *what, const uneven_call *made) {
    mfl_uneven exchange = {
        .struct_size = sizeof exchange,
        .src = made->src->count ? made->src->data : NULL,
        .dst = made->dst->count ? made->dst->data : NULL,
        .dtype = what->dtype,
        .row_length = what->row_length,
        .src_capacity = made->src->count / row_length(what),
        .dst_capacity = made->dst->count / row_length(what),
        .send_counts = input(what, made->send_counts),
        .send_offsets = what->offsets ? input(what, made->send_offsets) : NULL,
        .counts_on_device = what->on_device,
    };
    if (what->packed) {
        exchange.packed_counts = (size_t *)made->recv_counts->data;
        exchange.packed_offsets = what->offsets ? (size_t *)made->recv_offsets->data : NULL;
    } else {
        exchange.recv_counts = input(what, made->recv_counts);
        exchange.recv_offsets = what->offsets ? input(what, made->recv_offsets) : NULL;
    }
    return exchange;
}

uneven_call uneven_prepare(rank *self, const group *on, const uneven_case *what) {
    size_t send_counts[MFL_MAX_RANKS] = {0}, send_offsets[MFL_MAX_RANKS] = {0};
    size_t recv_counts[MFL_MAX_RANKS] = {0}, recv_offsets[MFL_MAX_RANKS] = {0};
    const int size = on->size;
    for (int peer = 0; peer < size; peer++) {
        send_counts[peer] = rows_sent(what, size, on->rank, peer);
        recv_counts[peer] = rows_sent(what, size, peer, on->rank);
    }
    const size_t sent = lay_out(send_counts, send_offsets, size, what->offsets);
    const size_t received =
        lay_out(recv_counts, recv_offsets, size, what->offsets && !what->packed);

    uneven_call made;
    made.src = take_rows(self, what, true, sent);
    made.dst = take_rows(self, what, false, received);
    made.send_counts = take_array(self, "send_counts", send_counts, size, false);
    made.send_offsets = take_array(self, "send_offsets", send_offsets, size, false);
    made.recv_counts = take_array(self, "recv_counts", recv_counts, size, what->packed);
    made.recv_offsets =
        take_array(self, "recv_offsets", recv_offsets, size, what->packed && what->offsets);
    made.exchange = describe(what, &made);

    for (int peer = 0; peer < size; peer++) {
        values_fill(made.src->wanted + send_offsets[peer] * row_bytes(what),
                    send_counts[peer] * row_length(what), what->dtype, mix(what->seed, peer),
                    self->index);
        values_fill(made.dst->wanted + recv_offsets[peer] * row_bytes(what),
                    recv_counts[peer] * row_length(what), what->dtype, mix(what->seed, on->rank),
                    on->members[peer]);
    }
    memcpy(made.src->host, made.src->wanted, sent * row_bytes(what));
    return made;
}

mfl_status uneven_attempt(rank *self, const group *on, const uneven_call *prepared) {
    buffers_upload(self);
    return outcome(self, mfl_all_to_all_uneven(on->handle, &prepared->exchange, self->stream));
}
