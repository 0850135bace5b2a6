/* Promise 1, no hang: a wait ends at its deadline or on an abort, and the mesh stays failed. */
#include "collective/scenarios.h"
#include "support/call.h"

#include <pthread.h>

static const call_case small_sum = {ALL_REDUCE, MFL_F32, .count = 8};

typedef struct absence {
    call_case what;
    const char *culprit; /* the last rank */
    const char *call;
} absence;

/* When the absent rank does come, its peers' data may be waiting for it. It must still fail. */
static void last_rank_is_absent(rank *self) {
    const absence *row = self->plan->argument;
    const bool absent = self->index == self->size - 1;
    const group along_y = group_by_axes(self, "y");
    const double start = seconds_now();
    rank_meet(self);
    if (!absent) {
        expect_error(self, call_attempt(self, &along_y, &row->what), MFL_TIMEOUT, row->culprit,
                     "group \"y\"", row->call);
        const double waited = seconds_now() - start;
        expect(self, waited > 0.9 * SHORT_TIMEOUT && waited < 20, "gave up after %.3f s", waited);
    }
    rank_meet(self);
    if (absent)
        expect_error(self, call_attempt(self, &along_y, &row->what), MFL_TIMEOUT, row->culprit);
}

static void group_lacks_a_member(rank *self) {
    mfl_group *made = NULL;
    if (self->index != 2)
        expect_error(self, mfl_group_create(self->mesh, (const int[]){1, 2, 0}, 3, &made),
                     MFL_TIMEOUT, "rank 2");
}

static void late_rank_is_waited_for(rank *self) {
    const group all = group_by_axes(self, NULL);
    if (self->index == 1)
        sleep_seconds(0.2);
    call_check(self, &all, &small_sum);
}

static void *abort_soon(void *mesh) {
    sleep_seconds(0.05);
    if (mfl_mesh_check(mesh) == MFL_OK)
        mfl_mesh_abort(mesh, "out of patience");
    return NULL;
}

/* The last rank is absent, and a second thread of rank 0 frees the others. */
static void abort_ends_waits(rank *self) {
    const group all = group_by_axes(self, NULL);
    const bool aborts = self->index == 0;
    const double start = seconds_now();
    pthread_t thread;
    if (aborts)
        require(self, pthread_create(&thread, NULL, abort_soon, self->mesh) == 0, "no thread");
    if (self->index < self->size - 1)
        expect_error(self, call_attempt(self, &all, self->plan->argument), MFL_ABORTED, "rank 0",
                     "out of patience");
    expect_promptly(self, start);
    if (aborts)
        pthread_join(thread, NULL);
    rank_meet(self);
    expect_error(self, mfl_mesh_check(self->mesh), MFL_ABORTED, "rank 0", "out of patience");
}

/* Ranks 0 and 1 disagree in a group that rank 2 is not in. */
static void first_cause_is_kept(rank *self) {
    const group all = group_by_axes(self, NULL);
    const group pair = group_by_list(self, (const int[]){0, 1}, 2);
    const group alone = group_by_list(self, &self->index, 1);
    const call_edit edit = SET(count, self->index);
    if (pair.handle)
        expect_error(self, call_attempt_edited(self, &pair, &small_sum, edit), MFL_MISMATCH, NULL);
    rank_meet(self);
    mfl_mesh_abort(self->mesh, NULL);
    rank_meet(self);
    if (self->index == 0)
        rank_destroy_mesh(self);
    rank_meet(self);
    if (!self->mesh)
        return;

    for (call_kind kind = 0; kind < CALL_KIND_COUNT; kind++) {
        rank_label(self, "%s afterwards", call_kind_name(kind));
        const call_case what = {kind, MFL_F32, .count = 8};
        expect_error(self, call_attempt(self, &all, &what), MFL_MISMATCH, "rank 0", "rank 1");
    }
    rank_label(self, "other calls afterwards");
    void *memory = NULL;
    mfl_group *made = NULL;
    expect_error(self, call_attempt(self, &alone, &small_sum), MFL_MISMATCH, "rank 0", "rank 1");
    expect_error(self, mfl_mesh_alloc(self->mesh, KIB, &memory), MFL_MISMATCH, "rank 0", "rank 1");
    expect_error(self, mfl_group_create(self->mesh, (const int[]){2, 1}, 2, &made), MFL_MISMATCH,
                 "rank 0", "rank 1");
}

static void new_mesh_after_failure(rank *self) {
    const call_case large = {ALL_REDUCE, MFL_F32, 300000, .memory = MESH_BUFFERS};
    const call_edit edit = ADD(count, -self->index);
    group all = group_by_axes(self, NULL);
    expect_error(self, call_attempt_edited(self, &all, &large, edit), MFL_MISMATCH, NULL);
    rank_renew_mesh(self);
    all = group_by_axes(self, NULL);
    call_check(self, &all, &small_sum);
    call_check(self, &all, &large);
}

static const absence small_all_reduce = {{ALL_REDUCE, MFL_F32, .count = 8}, "rank 2", "all-reduce"};
static const absence large_broadcast = {{BROADCAST, MFL_U8, .count = MIB}, "rank 2", "broadcast"};
static const absence receive = {{SEND_RECV_BATCH, MFL_U8, .count = 8}, "rank 1", "receive"};

const scenario deadline_scenarios[] = {
    {"deadline/small-all-reduce", last_rank_is_absent, BOTH_BACK_ENDS, 3, &small_all_reduce,
     .shape = "x=1,y=3", .timeout = SHORT_TIMEOUT},
    {"deadline/large-broadcast", last_rank_is_absent, BOTH_BACK_ENDS, 3, &large_broadcast,
     .shape = "x=1,y=3", .timeout = SHORT_TIMEOUT},
    {"deadline/receive-by-MESHFOLD_TIMEOUT", last_rank_is_absent, BOTH_BACK_ENDS, 2, &receive,
     .shape = "x=1,y=2", .timeout = TIMEOUT_NOT_SET, .variable = "MESHFOLD_TIMEOUT",
     .value = "0.5"},
    {"deadline/making-a-group", group_lacks_a_member, ON_CPU, 3, .timeout = SHORT_TIMEOUT},
    {"deadline/zero-is-no-limit", late_rank_is_waited_for, CPU_THREADS | GPU_THREADS, 2,
     .timeout = TIMEOUT_NOT_SET, .variable = "MESHFOLD_TIMEOUT", .value = "0"},
    {"deadline/option-overrides-variable", late_rank_is_waited_for, CPU_THREADS, 2,
     .variable = "MESHFOLD_TIMEOUT", .value = "0.001"},

    {"failure/abort-small", abort_ends_waits, BOTH_BACK_ENDS, 3, .argument = &small_sum},
    {"failure/abort-large", abort_ends_waits, BOTH_BACK_ENDS, 3, .argument = &large_broadcast.what},
    {"failure/abort-receive", abort_ends_waits, BOTH_BACK_ENDS, 2, .argument = &receive.what},
    {"failure/first-cause-is-kept", first_cause_is_kept, BOTH_BACK_ENDS, .size = 3},
    {"failure/new-mesh", new_mesh_after_failure, BOTH_BACK_ENDS, 3, .mesh_memory = true},
    {0},
};
