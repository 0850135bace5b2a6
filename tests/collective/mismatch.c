/* Promise 2, no success with wrong data: ranks that make different calls are told so. */
#include "collective/scenarios.h"
#include "support/call.h"

#include <string.h>

enum { SMALL = 24, LARGE = 300000, ODD_RANK = 2 };

typedef struct disagreement {
    const char *name;
    call_edit edit;         /* how the odd rank's call differs */
    const char *phrases[2]; /* what the message says of the two calls, besides their ranks */
    call_kind kind;
    bool only_with_rank_1; /* rank 0's own part is in order, so it may finish */
} disagreement;

static const disagreement disagreements[] = {
    {"operation", SET(kind, ALL_GATHER), .kind = ALL_TO_ALL,
     .phrases = {"all-to-all", "all-gather"}},
    {"barrier", SET(kind, BARRIER), .kind = ALL_REDUCE, .phrases = {"all-reduce", "barrier"}},
    {"type of equal size", SET(dtype, MFL_I32), .kind = ALL_GATHER, .phrases = {"f32", "i32"}},
    {"reduction", SET(op, MFL_MAX), .kind = ALL_REDUCE, .phrases = {"sum", "max"}},
    {"count one short", ADD(count, -1), .kind = REDUCE_SCATTER},
    {"count of zero", SET(count, 0), .kind = ALL_REDUCE},
    {"count of one", SET(count, 1), .kind = ALL_REDUCE},
    {"two roots of a broadcast", SET(root, ODD_RANK), .kind = BROADCAST, .phrases = {"root"}},
    {"root of a reduce", SET(root, 1), .kind = REDUCE, .phrases = {"root"}},
    {"number of operands", ADD(operand_count, -1), .kind = ALL_REDUCE_MANY},
    {"an operand's count", ADD(operands[3].count, -1), .kind = ALL_REDUCE_MANY},
    {"an operand's type", SET(operands[0].dtype, MFL_U32), .kind = PERMUTE},
    {"pairs", ADD(pair_count, -1), .kind = PERMUTE},
    {"a block expected", ADD(recv_counts[1], -1), .kind = ALL_TO_ALL_V, .only_with_rank_1 = true},
    {"a block not sent", SET(send_counts[1], 0), .kind = ALL_TO_ALL_V, .only_with_rank_1 = true},
};

static void expect_both_sides_named(rank *self, mfl_status status, const disagreement *row) {
    if (!expect_error(self, status, MFL_MISMATCH, "rank 2", row->phrases[0], row->phrases[1]))
        return;
    const char *message = mfl_last_error();
    expect(self, strstr(message, "rank 0") || strstr(message, "rank 1"), "only one side is in: %s",
           message);
}

static void disagree(rank *self) {
    const size_t count = *(const size_t *)self->plan->argument;
    for (size_t i = 0; i < COUNT_OF(disagreements); i++) {
        const disagreement *row = &disagreements[i];
        rank_label(self, "%s", row->name);
        rank_renew_mesh(self);
        const group all = group_by_axes(self, NULL);
        /* Being misaligned, even the buffers that this rank's own call leaves unused exist. */
        const call_case what = {
            row->kind, MFL_F32, count, .operands = 4, .misaligned = true, .blocks = ONE_HOT_PAIR};
        const call_edit edit = self->index == ODD_RANK ? row->edit : (call_edit){0};

        const double start = seconds_now();
        const mfl_status status = call_attempt_edited(self, &all, &what, edit);
        if (status == MFL_OK && self->index == 0 && row->only_with_rank_1)
            buffers_verify(self);
        else
            expect_both_sides_named(self, status, row);
        expect_promptly(self, start);
        rank_meet(self);
        expect_both_sides_named(self, mfl_mesh_check(self->mesh), row);
    }
}

/* A finished send says only that its buffer is free, so the sender may learn of it later. */
static void receive_differs_from_send(rank *self) {
    static const struct {
        const char *name;
        size_t count;
        call_edit edit;
        int edited_rank;
    } rows[] = {
        {"type", SMALL, SET(transfers[0].dtype, MFL_I32), 1},
        {"receive one short", LARGE, ADD(transfers[0].count, -1), 1},
        {"small receive", LARGE, SET(transfers[0].count, 1), 1},
        {"small send", LARGE, SET(transfers[0].count, 1), 0},
        {"empty receive", SMALL, SET(transfers[0].count, 0), 1},
        {"empty send", SMALL, SET(transfers[0].count, 0), 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rank_label(self, "%s", rows[i].name);
        rank_renew_mesh(self);
        const group all = group_by_axes(self, NULL);
        const call_case what = {SEND_RECV_CHAIN, MFL_F32, .count = rows[i].count};
        const call_edit edit = self->index == rows[i].edited_rank ? rows[i].edit : (call_edit){0};
        const mfl_status status = call_attempt_edited(self, &all, &what, edit);
        if (self->index == 1 || status != MFL_OK)
            expect_error(self, status, MFL_MISMATCH, "rank 0", "rank 1");
        rank_meet(self);
        expect_error(self, mfl_mesh_check(self->mesh), MFL_MISMATCH, "rank 0", "rank 1");
    }
}

static void one_rank_refuses(rank *self) {
    static const call_case cases[] = {
        {ALL_REDUCE, MFL_F32, .count = SMALL},
        {ALL_REDUCE, MFL_F32, .count = 0},
        {ALL_TO_ALL, MFL_F32, .count = LARGE},
        {BROADCAST, MFL_F32, .count = SMALL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rank_label(self, "%s of %zu", call_kind_name(cases[i].kind), cases[i].count);
        rank_renew_mesh(self);
        const group all = group_by_axes(self, NULL);
        if (self->index == ODD_RANK) {
            const call_edit edit = SET(dtype, 99);
            expect_error(self, call_attempt_edited(self, &all, &cases[i], edit), MFL_INVALID, "99");
        } else {
            expect_error(self, call_attempt(self, &all, &cases[i]), MFL_MISMATCH, "rank 2");
        }
        rank_meet(self);
        expect_error(self, mfl_mesh_check(self->mesh), MFL_MISMATCH, "rank 2");
    }
}

static void allocations_differ(rank *self) {
    void *memory = NULL;
    expect_error(self, mfl_mesh_alloc(self->mesh, MIB + self->index, &memory), MFL_MISMATCH,
                 "rank 0", "rank 1");
    expect(self, !memory, "a failed allocation gave memory");
}

const scenario mismatch_scenarios[] = {
    {"mismatch/small", disagree, BOTH_BACK_ENDS, 3, &(const size_t){SMALL},
     .origin = MESH_LEFT_TO_BODY},
    {"mismatch/large", disagree, BOTH_BACK_ENDS, 3, &(const size_t){LARGE},
     .origin = MESH_LEFT_TO_BODY},
    {"mismatch/send-and-receive", receive_differs_from_send, BOTH_BACK_ENDS, 2,
     .origin = MESH_LEFT_TO_BODY},
    {"mismatch/one-rank-refuses", one_rank_refuses, BOTH_BACK_ENDS, 3, .origin = MESH_LEFT_TO_BODY},
    {"mismatch/allocation", allocations_differ, BOTH_BACK_ENDS, .size = 2},
    {0},
};
