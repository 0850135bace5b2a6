/* A bad argument gets MFL_INVALID and a message that names it, and harms nothing. */
#include "collective/scenarios.h"
#include "support/call.h"
#include "support/element.h"

#include <math.h>

typedef struct bad_call {
    call_kind kind;
    call_edit edit;
    const char *phrase;
} bad_call;

/* Each spoils a call of 16 f32 on two ranks, in a way that is wrong on both. A batch holds two
 * receives and then two sends. */
static const bad_call bad_calls[] = {
    {ALL_REDUCE, SET(group, 0), "group"},
    {ALL_REDUCE, SET(src, 0), "src"},
    {ALL_REDUCE, SET(dst, 0), "dst"},
    {ALL_REDUCE, ADD(src, 1), "src"},
    {ALL_REDUCE, ADD(dst, 2), "dst"},
    {ALL_REDUCE, SET_NEAR(dst, src, 4), "overlap"},
    {ALL_REDUCE, SET_NEAR(dst, src, -60), "overlap"},
    {ALL_REDUCE, SET(count, SIZE_MAX / 4 + 1), "count"},
    {ALL_REDUCE, SET(dtype, DTYPE_COUNT), "dtype"},
    {ALL_REDUCE, SET(dtype, -1), "dtype"},
    {ALL_REDUCE, SET(op, 8), "op"},
    {ALL_REDUCE, SET(op, MFL_XOR), "xor"},
    {REDUCE, SET(root, 2), "root"},
    {REDUCE, SET(root, -1), "root"},
    {REDUCE, SET(src, 0), "src"},
    {REDUCE, SET(op, MFL_AND), "f32"},
    {REDUCE_SCATTER, SET(dst, 0), "dst"},
    {REDUCE_SCATTER, SET_NEAR(dst, src, 32), "overlap"},
    {REDUCE_SCATTER, SET(count, SIZE_MAX / 8 + 1), "count"},
    {ALL_GATHER, SET(src, 0), "src"},
    {ALL_GATHER, SET_NEAR(src, dst, 32), "overlap"},
    {ALL_GATHER, SET(count, SIZE_MAX / 2 + 1), "count"},
    {BROADCAST, SET(root, 2), "root"},
    {BROADCAST, SET(dst, 0), "dst"},
    {ALL_TO_ALL, SET_NEAR(dst, src, 64), "overlap"},
    {ALL_TO_ALL, SET(dtype, DTYPE_COUNT), "dtype"},
    {ALL_TO_ALL_V, SET(src, 0), "src"},
    {ALL_TO_ALL_V, SET(dst, 0), "dst"},
    {ALL_TO_ALL_V, SET_NEAR(dst, src, 4), "overlap"},
    {ALL_TO_ALL_V, SET_NEAR(recv_offsets[0], recv_offsets[1], 1), "overlap"},
    {ALL_TO_ALL_V, SET(send_offsets[0], SIZE_MAX - 1), "send_"},
    {ALL_TO_ALL_V, SET(recv_counts[1], SIZE_MAX / 4 + 1), "recv_"},
    {BARRIER, SET(group, 0), "group"},
    {ALL_REDUCE_MANY, SET(operands[0].struct_size, 0), "struct_size"},
    {ALL_REDUCE_MANY, SET(operands[1].src, 0), "src"},
    {ALL_REDUCE_MANY, SET(operands[1].dtype, DTYPE_COUNT), "dtype"},
    {ALL_REDUCE_MANY, SET_NEAR(operands[1].dst, operands[0].dst, 8), "overlap"},
    {ALL_REDUCE_MANY, SET_NEAR(operands[1].dst, operands[0].src, 0), "overlap"},
    {ALL_REDUCE_MANY, SET(op, MFL_OR), "f32"},
    {PERMUTE, SET(operands[1].dst, 0), "dst"},
    {PERMUTE, SET_NEAR(operands[0].dst, operands[0].src, 4), "overlap"},
    {PERMUTE, SET(sources[0], 2), "source"},
    {PERMUTE, SET(targets[1], -1), "target"},
    {PERMUTE, SET_NEAR(sources[1], sources[0], 0), "source"},
    {PERMUTE, SET_NEAR(targets[1], targets[0], 0), "target"},
    {SEND_RECV_BATCH, SET(transfers[0].struct_size, 0), "struct_size"},
    {SEND_RECV_BATCH, SET(transfers[3].group, 0), "group"},
    {SEND_RECV_BATCH, SET(transfers[3].peer, 2), "peer"},
    {SEND_RECV_BATCH, SET(transfers[3].buffer, 0), "buffer"},
    {SEND_RECV_BATCH, SET(transfers[3].direction, 2), "direction"},
    {SEND_RECV_BATCH, SET_NEAR(transfers[1].buffer, transfers[0].buffer, 8), "overlap"},
    {SEND_RECV_BATCH, SET_NEAR(transfers[2].buffer, transfers[0].buffer, 0), "overlap"},
    {SEND_RECV_BATCH, SET(transfer_count, MFL_MAX_TRANSFERS + 1), "transfer_count"},
    {SEND_RECV_CHAIN, SET(transfers[0].peer, -1), "peer"},
    {SEND_RECV_CHAIN, SET(transfers[0].dtype, DTYPE_COUNT), "dtype"},
    {SEND_RECV_CHAIN, SET(transfers[0].count, SIZE_MAX), "count"},
};

/* The good call after each has other data, so it would show anything that the bad one had sent. */
static void all_ranks_refuse(rank *self) {
    const group all = group_by_axes(self, NULL);
    for (size_t i = 0; i < COUNT_OF(bad_calls); i++) {
        const bad_call *row = &bad_calls[i];
        call_case what = {row->kind, MFL_F32, 16, .operands = 2, .blocks = ONE_HOT_PAIR};
        rank_label(self, "row %zu, %s", i, call_kind_name(row->kind));
        call prepared;
        buffers_reset(self);
        call_prepare(self, &all, &what, &prepared);
        call_apply(&prepared, row->edit);
        buffers_want_unchanged(self);
        buffers_upload(self);
        expect_error(self, call_issue(&prepared, self->stream), MFL_INVALID, row->phrase);
        require_ok(self, outcome(self, mfl_mesh_check(self->mesh)));
        buffers_verify(self);

        what.seed = 1;
        require_ok(self, call_attempt(self, &all, &what));
        buffers_verify(self);
    }
}

#define expect_invalid(call, ...) expect_error(self, call, MFL_INVALID, __VA_ARGS__)

static void missing_arrays(rank *self) {
    const group all = group_by_axes(self, NULL);
    mfl_group *on = all.handle;
    void *stream = self->stream;
    const size_t zeros[2] = {0};
    const int ranks[2] = {0, 1};
    expect_invalid(mfl_all_to_all_v(on, NULL, NULL, zeros, NULL, zeros, zeros, MFL_U8, stream),
                   "send_counts");
    expect_invalid(mfl_all_to_all_v(on, NULL, zeros, zeros, NULL, zeros, NULL, MFL_U8, stream),
                   "recv_offsets");
    expect_invalid(mfl_all_reduce_many(on, NULL, 1, MFL_SUM, stream), "operands");
    expect_invalid(mfl_collective_permute(on, NULL, 0, NULL, ranks, 2, stream), "sources");
    expect_invalid(mfl_collective_permute(on, NULL, 0, ranks, NULL, 2, stream), "targets");
    expect_invalid(mfl_send_recv(NULL, 1, stream), "transfers");
    expect_invalid(mfl_all_reduce(on, NULL, NULL, 0, MFL_BOOL, MFL_MEAN, stream), "mean", "bool");
    if (!on_gpu(self))
        expect_invalid(mfl_barrier(on, self), "stream");

    /* An empty list needs no array. */
    expect_ok(self, mfl_all_reduce_many(on, NULL, 0, MFL_SUM, stream));
    expect_ok(self, mfl_collective_permute(on, NULL, 0, NULL, NULL, 0, stream));
    expect_ok(self, outcome(self, mfl_send_recv(NULL, 0, stream)));
}

static void bad_options(rank *self) {
    mfl_options *options = rank_options(self);
    expect_invalid(mfl_options_create(NULL), "out");
    expect_invalid(mfl_options_set_rank(NULL, 0, 1), "options");
    expect_invalid(mfl_options_set_rank(options, -1, 2), "rank", "-1");
    expect_invalid(mfl_options_set_rank(options, 2, 2), "rank", "2");
    expect_invalid(mfl_options_set_rank(options, 0, 0), "size");
    expect_invalid(mfl_options_set_rank(options, 0, MFL_MAX_RANKS + 1), "size", "129");
    expect_invalid(mfl_options_set_job(options, NULL), "job");
    expect_invalid(mfl_options_set_device(options, (mfl_device)2), "device");
    expect_invalid(mfl_options_set_timeout(options, -1), "seconds");
    expect_invalid(mfl_options_set_timeout(options, NAN), "seconds");
    expect_invalid(mfl_options_set_gpu(options, -2), "-2");
    expect_invalid(mfl_options_set_max_blocks(options, 1), "blocks");
    expect_invalid(mfl_options_set_max_blocks(options, 33), "blocks", "33");

    expect_invalid(mfl_mesh_create(NULL, options, NULL), "out");
    expect_invalid(mfl_mesh_create_all(NULL, options, 0, &self->mesh), "size");
    expect_invalid(mfl_mesh_create_all(NULL, options, 1, NULL), "out");
    expect_ok(self, mfl_mesh_create(NULL, options, &self->mesh));
    mfl_options_destroy(options);
}

static void bad_shapes(rank *self) {
    static const char *const shapes[] = {
        "",
        "x",
        "x=",
        "=1",
        "x=0",
        "x=-1",
        "x=1,",
        "x=1y",
        "x=1;y=1",
        "x=1,x=1",
        "x=2",
        "x=4294967297",
        "x=65536,y=65536",
        "a=1,b=1,c=1,d=1,e=1,f=1,g=1,h=1,i=1",
    };
    mfl_options *options = rank_options(self);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        rank_label(self, "\"%s\"", shapes[i]);
        expect_invalid(mfl_mesh_create(shapes[i], options, &self->mesh), "shape", shapes[i]);
        expect(self, !self->mesh, "a refused shape gave a mesh");
        rank_destroy_mesh(self);
    }
    mfl_options_destroy(options);
}

static void bad_groups_and_allocations(rank *self) {
    mfl_mesh *mesh = self->mesh;
    mfl_group *made = NULL;
    void *memory = NULL;
    const int me = self->index;
    expect_invalid(mfl_mesh_group(NULL, "x", &made), "mesh");
    expect_invalid(mfl_mesh_group(mesh, "x", NULL), "out");
    expect_invalid(mfl_mesh_group(mesh, "depth", &made), "depth");
    expect_invalid(mfl_mesh_group(mesh, "x,x", &made), "x,x");
    expect_invalid(mfl_mesh_group(mesh, "x,", &made), "x,");
    expect_invalid(mfl_group_create(mesh, NULL, 1, &made), "ranks");
    expect_invalid(mfl_group_create(mesh, &me, 0, &made), "count");
    expect_invalid(mfl_group_create(mesh, (const int[]){me, 7}, 2, &made), "7");
    expect_invalid(mfl_group_create(mesh, (const int[]){me, me}, 2, &made), "rank");
    expect_invalid(mfl_group_create(mesh, (const int[]){1 - me}, 1, &made), "rank");
    expect_invalid(mfl_mesh_alloc(NULL, KIB, &memory), "mesh");
    expect_invalid(mfl_mesh_alloc(mesh, KIB, NULL), "out");
    expect_invalid(mfl_mesh_free(mesh, &made), "buffer");
    expect_invalid(mfl_mesh_check(NULL), "mesh");
    expect(self, !made && !memory, "a refused call gave a result");

    const group all = group_by_axes(self, NULL);
    call_check(self, &all, &(call_case){ALL_REDUCE, MFL_F32, .count = 16});
}

static void batch_across_meshes(rank *self) {
    mfl_options *options = rank_options(self);
    mfl_mesh *other = NULL;
    mfl_group *foreign = NULL;
    require_ok(self, mfl_mesh_create(NULL, options, &other));
    require_ok(self, mfl_mesh_group(other, NULL, &foreign));
    const mfl_transfer batch[] = {
        mfl_make_send(group_by_axes(self, NULL).handle, NULL, 0, MFL_U8, 0),
        mfl_make_recv(foreign, NULL, 0, MFL_U8, 0),
    };
    expect_invalid(mfl_send_recv(batch, COUNT_OF(batch), self->stream), "mesh");
    mfl_mesh_destroy(other);
    mfl_options_destroy(options);
}

const scenario argument_scenarios[] = {
    {"arguments/calls", all_ranks_refuse, BOTH_BACK_ENDS, .size = 2},
    {"arguments/missing-arrays", missing_arrays, BOTH_BACK_ENDS, .size = 2},
    {"arguments/options", bad_options, CPU_THREADS, 1, .origin = MESH_LEFT_TO_BODY},
    {"arguments/shapes", bad_shapes, CPU_THREADS, 1, .origin = MESH_LEFT_TO_BODY},
    {"arguments/groups-and-allocations", bad_groups_and_allocations, BOTH_BACK_ENDS, .size = 2},
    {"arguments/batch-across-meshes", batch_across_meshes, CPU_THREADS, .size = 1},
    {0},
};
