/* What mfl_all_to_all_uneven refuses, and what fails its mesh. Nothing is written out of bounds. */
#include "collective/scenarios.h"
#include "support/element.h"
#include "support/uneven.h"

#include <stdio.h>
#include <string.h>

enum { RANKS = 3, ODD_RANK = 2, ROW_LENGTH = 4, SMALL = 400, LARGE = 800 * 1024 };

#define FIELD(field) offsetof(mfl_uneven, field), sizeof(__typeof__(((mfl_uneven *)0)->field))
#define BECOMES(field, value)                                                                      \
    { FIELD(field), false, 0, (int64_t)(value) }
#define BECOMES_NEAR(field, base, distance)                                                        \
    { FIELD(field), true, offsetof(mfl_uneven, base), distance }

/* ---- Bad arguments, on every rank ---- */

static const struct {
    call_edit edit;
    const char *phrase;
    bool packed, on_device, gpu_only;
} refusals[] = {
    {BECOMES(struct_size, 8), .phrase = "struct_size"},
    {BECOMES(dtype, DTYPE_COUNT), .phrase = "dtype"},
    {BECOMES(src, 0), .phrase = "src"},
    {BECOMES(dst, 0), "dst", .packed = true},
    {BECOMES_NEAR(dst, dst, 1), .phrase = "dst"},
    {BECOMES_NEAR(dst, src, 16), .phrase = "overlap"},
    {BECOMES(row_length, -1), .phrase = "row_length"},
    {BECOMES(src_capacity, -1), .phrase = "src_capacity"},
    {BECOMES(dst_capacity, INT64_MAX / 2), "dst_capacity", .on_device = true},
    {BECOMES_NEAR(src_capacity, src_capacity, -1), .phrase = "send_counts[0]"},
    {BECOMES_NEAR(dst_capacity, dst_capacity, -1), .phrase = "recv_counts[0]"},
    {BECOMES(send_counts, 0), .phrase = "send_counts"},
    {BECOMES(recv_counts, 0), "recv_counts", .on_device = true},
    {BECOMES(packed_counts, 0), "packed_counts", .packed = true},
    {BECOMES_NEAR(recv_counts, send_counts, 0), "recv_counts", .packed = true},
    {BECOMES_NEAR(packed_offsets, packed_counts, 0), "packed_offsets", .packed = true},
    {BECOMES_NEAR(packed_counts, send_counts, 0), "packed_counts", .packed = true,
     .on_device = true},
    {BECOMES(blocks, 1), "blocks is 1", .gpu_only = true},
    {BECOMES(blocks, 7), "blocks is 7", .gpu_only = true},
    {BECOMES(threads, 96), "threads is 96", .gpu_only = true},
    {BECOMES(threads, 576), "threads is 576", .gpu_only = true},
    {BECOMES(cluster_size, 3), "cluster_size is 3", .gpu_only = true},
    {BECOMES(cluster_size, 4), "does not divide", .gpu_only = true},
};

static uneven_call prepare(rank *self, const group *on, size_t bytes, bool packed, bool on_device) {
    const uneven_case what = {
        MFL_F32, ROW_LENGTH, bytes, .packed = packed, .on_device = on_device, .offsets = true};
    buffers_reset(self);
    return uneven_prepare(self, on, &what);
}

static void bad_arguments_are_refused(rank *self) {
    const group all = group_by_axes(self, NULL);
    expect_error(self, mfl_all_to_all_uneven(all.handle, NULL, self->stream), MFL_INVALID, "NULL");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (refusals[i].gpu_only && !on_gpu(self))
            continue;
        rank_label(self, "row %zu, %s", i, refusals[i].phrase);
        uneven_call spoiled = prepare(self, &all, SMALL, refusals[i].packed, refusals[i].on_device);
        call_apply(&spoiled.exchange, refusals[i].edit);
        buffers_want_unchanged(self);
        expect_error(self, uneven_attempt(self, &all, &spoiled), MFL_INVALID, refusals[i].phrase);
        buffers_verify(self);
    }
    rank_label(self, "afterwards");
    const uneven_call sound = prepare(self, &all, SMALL, true, true);
    expect_ok(self, uneven_attempt(self, &all, &sound));
    buffers_verify(self);
}

/* ---- One rank's mistake, which fails the mesh ---- */

static size_t *entries(const buffer *array) {
    return (size_t *)array->host;
}

static void expects_less(uneven_call *prepared) {
    entries(prepared->recv_counts)[1]--;
}

static void sends_nothing(uneven_call *prepared) {
    entries(prepared->send_counts)[1] = 0;
}

static void keeps_less(uneven_call *prepared) {
    entries(prepared->send_counts)[ODD_RANK]--;
}

static void does_not_pack(uneven_call *prepared) {
    mfl_uneven *exchange = &prepared->exchange;
    memcpy(prepared->recv_counts->host, prepared->recv_counts->wanted, RANKS * sizeof(size_t));
    exchange->recv_counts = exchange->packed_counts;
    exchange->packed_counts = exchange->packed_offsets = NULL;
}

static void has_shorter_rows(uneven_call *prepared) {
    prepared->exchange.row_length--;
}

static void has_fewer_blocks(uneven_call *prepared) {
    prepared->exchange.blocks = 2;
}

static void has_less_room(uneven_call *prepared) {
    prepared->exchange.dst_capacity--;
}

static void has_less_to_send(uneven_call *prepared) {
    prepared->exchange.src_capacity--;
}

static void offset_wraps(uneven_call *prepared) {
    entries(prepared->recv_offsets)[1] = SIZE_MAX;
}

static void count_wraps(uneven_call *prepared) { /* in bytes it is what the peer expects */
    entries(prepared->send_counts)[1] += SIZE_MAX / (ROW_LENGTH * sizeof(float)) + 1;
}

typedef struct mistake {
    const char *name;
    void (*make)(uneven_call *prepared);
    size_t bytes;
    mfl_status status;
    const char *phrase;
    bool packed, on_device, gpu_only;
    bool writes_nothing; /* to the odd rank's dst */
    bool names_capacity; /* and the rows that do not fit in it */
} mistake;

#define BEYOND_DST .writes_nothing = true, .names_capacity = true
#define SEEN_ON_GPU .on_device = true, .gpu_only = true

static const mistake mistakes[] = {
    {"expects less", expects_less, SMALL, MFL_MISMATCH, .phrase = "rank 1"},
    {"expects less", expects_less, LARGE, MFL_MISMATCH, "rank 1", .on_device = true},
    {"sends nothing", sends_nothing, SMALL, MFL_MISMATCH, "rank 1", .on_device = true},
    {"sends nothing", sends_nothing, LARGE, MFL_MISMATCH, .phrase = "rank 1"},
    {"keeps less", keeps_less, SMALL, MFL_MISMATCH, "expects", SEEN_ON_GPU},
    {"does not pack", does_not_pack, SMALL, MFL_MISMATCH, "packed", true, .on_device = true},
    {"has shorter rows", has_shorter_rows, SMALL, MFL_MISMATCH, "rows of 3", .packed = true},
    {"has fewer blocks", has_fewer_blocks, LARGE, MFL_MISMATCH, "2 thread blocks", SEEN_ON_GPU},
    {"is sent too much", has_less_room, SMALL, MFL_MISMATCH, "capacity", true, BEYOND_DST},
    {"is sent too much", has_less_room, LARGE, MFL_MISMATCH, "capacity", true, true, BEYOND_DST},
    {"overruns dst", has_less_room, SMALL, MFL_INVALID, "dst", SEEN_ON_GPU, BEYOND_DST},
    {"overruns src", has_less_to_send, LARGE, MFL_INVALID, "src", true, SEEN_ON_GPU,
     .writes_nothing = true},
    {"an offset wraps", offset_wraps, SMALL, MFL_INVALID, "dst", SEEN_ON_GPU,
     .writes_nothing = true},
    {"a count wraps", count_wraps, SMALL, MFL_INVALID, "src", SEEN_ON_GPU, .writes_nothing = true},
};

static void expect_capacity_named(rank *self, const mistake *row, size_t capacity) {
    char room[32], rows[32];
    snprintf(room, sizeof room, " %zu", capacity);
    snprintf(rows, sizeof rows, " %zu", capacity + 1);
    expect_error(self, mfl_mesh_check(self->mesh), row->status, room, rows);
}

static void make_mistake(rank *self, const mistake *row) {
    const bool is_odd = self->index == ODD_RANK;
    const group all = group_by_axes(self, NULL);
    uneven_call prepared = prepare(self, &all, row->bytes, row->packed, row->on_device);
    if (is_odd)
        row->make(&prepared);
    buffers_want_unchanged(self);

    /* Ranks whose own blocks are in order may finish. */
    const double start = seconds_now();
    const mfl_status status = uneven_attempt(self, &all, &prepared);
    if (is_odd || status != MFL_OK)
        expect_error(self, status, row->status, "rank 2", row->phrase);
    expect_promptly(self, start);
    rank_meet(self);
    expect_error(self, mfl_mesh_check(self->mesh), row->status, "rank 2", row->phrase);
    if (is_odd && row->names_capacity)
        expect_capacity_named(self, row, prepared.exchange.dst_capacity);

    if (!is_odd || !row->writes_nothing)
        buffer_accept_anything(self, prepared.dst);
    if (row->packed) {
        buffer_accept_anything(self, prepared.recv_counts);
        buffer_accept_anything(self, prepared.recv_offsets);
    }
    buffers_verify(self);
}

static void mistakes_fail_the_mesh(rank *self) {
    for (const mistake *row = mistakes; row < mistakes + COUNT_OF(mistakes); row++) {
        if (row->gpu_only && !on_gpu(self))
            continue;
        rank_label(self, "%s, blocks of %zu", row->name, row->bytes);
        rank_renew_mesh(self);
        make_mistake(self, row);
    }
}

const scenario uneven_error_scenarios[] = {
    {"uneven/arguments", bad_arguments_are_refused, BOTH_BACK_ENDS, RANKS, .max_blocks = 6},
    {"uneven/mistakes", mistakes_fail_the_mesh, BOTH_BACK_ENDS, RANKS, .arena_bytes = 12 * MIB,
     .max_blocks = 6, .origin = MESH_LEFT_TO_BODY},
    {0},
};
