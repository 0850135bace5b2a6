/* A timeout names the first cause, or the cycle, and not merely the rank that was missing. */
#include "collective/blame.h"
#include "collective/started.h"

#include <meshfold/network.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Long enough for a rank that waits to have said so, even on a busy machine. */
#define TIMEOUT 1.0

static group pair_of(rank *self, int first, int second) {
    return group_by_list(self, (const int[]){first, second}, 2);
}

/* Rank 0's deadline comes first. */
void first_cause_is_named(rank *self) {
    const group pairs[] = {pair_of(self, 0, 1), pair_of(self, 1, 2), pair_of(self, 2, 3)};
    mfl_status status = MFL_OK;
    if (self->index > 0)
        sleep_seconds(0.1);
    if (self->index < 3) {
        status = mfl_barrier(pairs[self->index].handle, self->stream);
        if (status == MFL_OK && self->index > 0) /* on a GPU, queued behind the one that is stuck */
            status = mfl_barrier(pairs[self->index - 1].handle, self->stream);
        status = outcome(self, status);
    }
    rank_meet(self);
    expect_error(self, self->index < 3 ? status : mfl_mesh_check(self->mesh), MFL_TIMEOUT,
                 "rank 3 did not arrive", "barrier, call 1 of group {2,3}");
}

/* Rank 1's host is a call ahead of its stream, in the very group in which rank 0 waits for it. */
void call_ahead_is_no_wait(rank *self) {
    const group near = pair_of(self, 0, 1), far = pair_of(self, 1, 2);
    mfl_group *const calls[][3] = {{near.handle}, {far.handle, near.handle, near.handle}, {NULL}};
    mfl_status status = MFL_OK;
    if (self->index > 0)
        sleep_seconds(0.1);
    for (int i = 0; i < 3 && calls[self->index][i] && status == MFL_OK; i++)
        status = mfl_barrier(calls[self->index][i], self->stream);
    status = outcome(self, status);
    rank_meet(self);
    expect_error(self, self->index < 2 ? status : mfl_mesh_check(self->mesh), MFL_TIMEOUT,
                 "rank 2 did not arrive", "barrier, call 1 of group {1,2}");
}

void cycle_is_shown(rank *self) {
    group pairs[MFL_MAX_RANKS];
    for (int i = 0; i < self->size; i++)
        pairs[i] = pair_of(self, i, (i + 1) % self->size);
    if (self->index > 0)
        sleep_seconds(0.1);
    mfl_status status = mfl_barrier(pairs[self->index].handle, self->stream);
    if (status == MFL_OK)
        status =
            mfl_barrier(pairs[(self->index + self->size - 1) % self->size].handle, self->stream);
    expect_error(self, outcome(self, status), MFL_TIMEOUT, "cycle", "for rank 0 at",
                 "for rank 1 at", "group {0,1}", self->size == 2 ? "group {1,0}" : "group {2,0}");
}

static void receives_form_a_cycle(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    int value;
    expect_error(self, mfl_recv(all, &value, 1, MFL_I32, 1 - self->index, NULL), MFL_TIMEOUT,
                 "cycle", "for rank 0 at receive", "for rank 1 at receive");
}

/* Rank 1 is late of its own accord. That rank 2 has yet to send to it is no excuse. */
static void posted_receive_shifts_no_blame(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    const group pair = pair_of(self, 0, 1);
    mfl_request *request = new_request(self);
    int value;
    if (self->index == 1) {
        sleep_seconds(TIMEOUT / 2);
        (void)mfl_recv(all, &value, 1, MFL_I32, 2, request);
    }
    if (self->index == 0 && expect_error(self, mfl_barrier(pair.handle, NULL), MFL_TIMEOUT, NULL))
        expect(self, strstr(mfl_last_error(), "rank 1 did") == mfl_last_error(), "%s",
               mfl_last_error());
    rank_meet(self);
    mfl_request_destroy(request);
}

/* No caller waits. Rank 1, whose deadline comes first, waits for rank 0, and that for rank 2. */
static void started_calls_pass_on_the_blame(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    mfl_request *request = new_request(self);
    if (self->index != 1)
        sleep_seconds(0.1);
    if (self->index != 3) {
        expect_ok(self, mfl_barrier(all, request));
        while (mfl_mesh_check(self->mesh) == MFL_OK)
            sleep_seconds(0.01);
        if (expect_error(self, mfl_request_finish(request), MFL_TIMEOUT, NULL))
            expect(self,
                   strstr(mfl_last_error(), "rank 3 did not arrive within") == mfl_last_error(),
                   "%s", mfl_last_error());
    }
    rank_meet(self);
    mfl_request_destroy(request);
}

/* Rank 1 is stopped while it waits for rank 2, so its wait is no longer what holds it up. */
static void stopped_waiter_is_blamed(rank *self) {
    const group pairs[] = {pair_of(self, 0, 1), pair_of(self, 1, 2)};
    if (self->index == 1)
        expect_error(self, mfl_barrier(pairs[1].handle, NULL), MFL_TIMEOUT, NULL);
    if (self->index != 0)
        return;
    sleep_seconds(0.1);
    kill(rank_process(self, 1), SIGSTOP);
    if (expect_error(self, mfl_barrier(pairs[0].handle, NULL), MFL_TIMEOUT, NULL))
        expect(self, strstr(mfl_last_error(), "rank 1 did") == mfl_last_error(), "%s",
               mfl_last_error());
    kill(rank_process(self, 1), SIGCONT);
}

duo duo_of(rank *self, int first, int second, double timeout) {
    duo made = {0};
    rank_meet(self);
    if (self->index == first || self->index == second) {
        char job[128];
        snprintf(job, sizeof job, "%s-%d-%d", self->job, first, second);
        mfl_options *options = rank_options(self);
        require_ok(self, mfl_options_set_network(options, NULL));
        require_ok(self, mfl_options_set_job(options, job));
        require_ok(self, mfl_options_set_rank(options, self->index == second, 2));
        require_ok(self, mfl_options_set_timeout(options, timeout));
        require_ok(self, mfl_mesh_create(NULL, options, &made.mesh));
        require_ok(self, mfl_mesh_group(made.mesh, NULL, &made.both));
        mfl_options_destroy(options);
    }
    rank_meet(self);
    return made;
}

/* Rank 0 waits for rank 1, which waits in another mesh: for rank 2, or else for rank 0. */
static void cause_is_in_another_mesh(rank *self) {
    const int awaited = self->size == 3 ? 2 : 0;
    const duo near = duo_of(self, 0, 1, 2 * TIMEOUT);
    const duo far = duo_of(self, 1, awaited, 20 * TIMEOUT);
    const duo *order[2] = {self->index ? &far : &near, self->index ? &near : &far};
    if (self->index == 1) /* it may block until the abort, which follows the next meeting */
        rank_leave(self);
    mfl_status status = MFL_OK;
    for (int i = 0; i < 2 && self->index < 2; i++)
        if (status == MFL_OK && order[i]->both)
            status = mfl_barrier(order[i]->both, self->stream);
    if (self->index == 0) {
        char process[64];
        snprintf(process, sizeof process, "process %d ", (int)rank_process(self, awaited));
        while (mfl_mesh_check(near.mesh) == MFL_OK)
            sleep_seconds(0.01);
        expect_error(self, mfl_mesh_check(near.mesh), MFL_TIMEOUT, "in another mesh",
                     awaited ? process : "cycle");
    }
    rank_meet(self);
    if (self->index == awaited)
        mfl_mesh_abort(far.mesh, NULL);
    mfl_mesh_destroy(far.mesh);
    mfl_mesh_destroy(near.mesh);
}

const scenario blame_scenarios[] = {
    {"blame/first-cause", first_cause_is_named, BOTH_BACK_ENDS, 4, .timeout = TIMEOUT},
    {"blame/call-ahead", call_ahead_is_no_wait, ON_GPU, 3, .timeout = TIMEOUT},
    {"blame/opposite-order", cycle_is_shown, BOTH_BACK_ENDS, 2, .timeout = TIMEOUT},
    {"blame/cycle-of-three", cycle_is_shown, CPU_THREADS | GPU_THREADS, 3, .timeout = TIMEOUT},
    {"blame/two-receives", receives_form_a_cycle, CPU_THREADS, 2, .timeout = TIMEOUT},
    {"blame/posted-receive", posted_receive_shifts_no_blame, CPU_THREADS, 3, .timeout = TIMEOUT},
    {"blame/stopped-waiter", stopped_waiter_is_blamed, CPU_PROCESSES, 3, .timeout = TIMEOUT},
    {"blame/across-nodes/first-cause", first_cause_is_named, CPU_THREADS, 4, .timeout = TIMEOUT,
     .nodes = "abca"},
    {"blame/across-nodes/opposite-order", cycle_is_shown, CPU_THREADS, 2, .timeout = TIMEOUT,
     .nodes = "ab"},
    {"blame/across-nodes/cycle-of-three", cycle_is_shown, CPU_PROCESSES, 3, .timeout = TIMEOUT,
     .nodes = "aab"},
    {"blame/across-nodes/two-receives", receives_form_a_cycle, CPU_THREADS, 2, .timeout = TIMEOUT,
     .nodes = "ab"},
    {"blame/across-nodes/posted-receive", posted_receive_shifts_no_blame, CPU_THREADS, 3,
     .timeout = TIMEOUT, .nodes = "aba"},
    {"blame/across-nodes/stopped-waiter", stopped_waiter_is_blamed, CPU_PROCESSES, 3,
     .timeout = TIMEOUT, .nodes = "abc"},
    {"blame/across-nodes/started", started_calls_pass_on_the_blame, CPU_THREADS, 4,
     .timeout = TIMEOUT, .nodes = "aabb"},
    {"blame/other-mesh", cause_is_in_another_mesh, AS_PROCESSES, 3, .origin = MESH_LEFT_TO_BODY},
    {"blame/other-mesh-cycle", cause_is_in_another_mesh, AS_PROCESSES, 2,
     .origin = MESH_LEFT_TO_BODY},
    {0},
};
