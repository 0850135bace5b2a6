/* Started calls that go wrong or are left pending, and interrupted waits. */
#include "collective/started.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static void bad_starts_take_their_turn(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    mfl_request *request = new_request(self);
    mfl_request *destroyed = new_request(self);
    mfl_request_destroy(destroyed);
    int value = 1;
    int received = 0;
    if (self->index == 1)
        rank_meet(self); /* so none of rank 0's refusals can wait for its peer */
    expect_error(self, sum_in_place(all, NULL, request), MFL_INVALID, "src is NULL");
    expect(self, mfl_request_is_done(request), "a refused call has taken the request");
    expect_error(self, mfl_barrier(all, destroyed), MFL_INVALID, "stream must be NULL");
    expect_error(self, mfl_barrier(all, (char *)request + 8), MFL_INVALID, "stream must be NULL");
    require_ok(self, mfl_recv(all, &received, 1, MFL_I32, self->index, request));
    expect_error(self, mfl_barrier(all, request), MFL_INVALID, "not done");
    expect_error(self, mfl_send(all, &value, 1, MFL_I32, 0, request), MFL_INVALID, "not done");
    if (self->index == 0)
        rank_meet(self);
    require_ok(self, sum_in_place(all, &value, NULL));
    require_ok(self, mfl_send(all, &value, 1, MFL_I32, self->index, NULL));
    expect_ok(self, mfl_request_finish(request));
    expect(self, received == 2, "received %d", received);

    const mfl_status status = sum_in_place(all, self->index ? &value : NULL, request);
    if (self->index == 1 && expect_ok(self, status))
        expect_error(self, mfl_request_finish(request), MFL_MISMATCH, "rank 0", "refused");
    mfl_request_destroy(request);
}

static mfl_status start_lonely(rank *self, mfl_group *all, int *value, mfl_request *request) {
    return self->plan->argument ? mfl_recv(all, value, 1, MFL_I32, 1, request)
                                : sum_in_place(all, value, request);
}

static void deadline_needs_no_finish(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    if (self->index == 0) {
        mfl_request *request = new_request(self);
        int value = 0;
        require_ok(self, start_lonely(self, all, &value, request));
        sleep_until_done(request);
        expect_error(self, mfl_request_finish(request), MFL_TIMEOUT, "rank 1");
        mfl_request_destroy(request);
    }
    rank_meet(self);
}

static void lost_peer_ends_the_request(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    if (self->index == 1) {
        rank_destroy_mesh(self);
        return;
    }
    mfl_request *request = new_request(self);
    int value = 0;
    require_ok(self, start_lonely(self, all, &value, request));
    expect_error(self, mfl_request_finish(request), MFL_PEER_LOST, "rank 1");
    mfl_request_destroy(request);
}

static void *finish(void *request) {
    (void)mfl_request_finish(request);
    return NULL;
}

/* Another thread is inside mfl_request_finish meanwhile. */
static void abort_and_destroy(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    if (self->index == 0) {
        mfl_request *requests[2] = {new_request(self), new_request(self)};
        int values[2] = {0};
        for (int i = 0; i < 2; i++)
            require_ok(self, start_lonely(self, all, &values[i], requests[i]));
        pthread_t thread;
        require(self, pthread_create(&thread, NULL, finish, requests[1]) == 0, "no thread");
        expect(self, !mfl_request_wait_for(requests[0], 0.02), "done without its peer");
        mfl_mesh_abort(self->mesh, "enough");
        rank_destroy_mesh(self);
        pthread_join(thread, NULL);
        for (int i = 0; i < 2; i++) {
            expect_error(self, mfl_request_finish(requests[i]), MFL_ABORTED, "enough");
            mfl_request_destroy(requests[i]);
        }
    }
    rank_meet(self);
}

static void destroying_a_group_lets_calls_end(rank *self) {
    mfl_request *requests[2] = {new_request(self), new_request(self)};
    for (int round = 0; round < 3; round++) {
        mfl_group *pair = group_by_list(self, (const int[]){0, 1}, 2).handle;
        int value = 1;
        int received = -1;
        if (self->index == 1)
            sleep_seconds(0.01);
        require_ok(self, sum_in_place(pair, &value, requests[0]));
        require_ok(self, mfl_recv(pair, &received, 1, MFL_I32, 1 - self->index, requests[1]));
        require_ok(self, mfl_send(pair, &round, 1, MFL_I32, 1 - self->index, NULL));
        mfl_group_destroy(pair);
        expect(self, value == 2 && received == round, "got %d and %d", value, received);
        expect_ok(self, mfl_request_finish(requests[1]));
    }
    finish_and_destroy(self, requests[0]);
    finish_and_destroy(self, requests[1]);
}

static void forked_child_is_refused(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    mfl_request *request = new_request(self);
    int value = 1;
    if (self->index == 1)
        rank_meet(self);
    require_ok(self, sum_in_place(all, &value, request));
    if (self->index == 0) {
        const pid_t child = fork();
        if (child == 0) {
            const bool refused = mfl_request_finish(request) == MFL_INVALID &&
                                 mfl_barrier(all, request) == MFL_INVALID &&
                                 mfl_barrier(all, NULL) == MFL_INVALID &&
                                 mfl_send(all, &value, 1, MFL_I32, 1, NULL) == MFL_INVALID;
            mfl_request_destroy(request);
            mfl_mesh_destroy(self->mesh);
            _exit(!refused);
        }
        int ending = -1;
        expect(self, waitpid(child, &ending, 0) == child && ending == 0, "the child: %d", ending);
        rank_meet(self);
    }
    finish_and_destroy(self, request);
    expect(self, value == 2, "got %d", value);
}

/* ---- Interrupts ---- */

typedef struct keyboard {
    pthread_t owner;
    atomic_int asked; /* true from the third time on, once it is `pressed` */
    atomic_bool pressed, asked_elsewhere;
} keyboard;

static bool is_pressed(void *context) {
    keyboard *keys = context;
    if (!pthread_equal(pthread_self(), keys->owner))
        keys->asked_elsewhere = true;
    return keys->pressed && ++keys->asked >= 3;
}

typedef enum victim { GROUP, COLLECTIVE, RECEIVE, FINISH } victim;

static mfl_status wait_alone(rank *self, mfl_mesh *mesh, mfl_group *all, victim what) {
    int value = 0;
    if (what == GROUP)
        return mfl_group_create(mesh, (const int[]){0, 1}, 2, &all);
    if (what == COLLECTIVE)
        return mfl_barrier(all, NULL);
    if (what == RECEIVE)
        return mfl_recv(all, &value, 1, MFL_I32, 1, NULL);
    mfl_request *request = NULL;
    require_ok(self, mfl_request_create(mesh, &request));
    require_ok(self, mfl_barrier(all, request));
    sleep_seconds(0.05); /* the library's thread takes it, and waits */
    const mfl_status status = mfl_request_finish(request);
    mfl_request_destroy(request);
    return status;
}

static void wait_is_interrupted(rank *self) {
    keyboard keys = {.owner = pthread_self()};
    mfl_options *options = rank_options(self);
    require_ok(self, mfl_options_set_interrupt(options, is_pressed, &keys));
    for (victim what = GROUP; what <= FINISH; what++) {
        rank_label(self, "wait %d", (int)what);
        mfl_mesh *mesh = NULL;
        mfl_group *all = NULL;
        keys.pressed = false;
        keys.asked = 0;
        require_ok(self, mfl_mesh_create(NULL, options, &mesh));
        require_ok(self, mfl_mesh_group(mesh, NULL, &all));
        rank_meet(self);
        keys.pressed = true;
        if (self->index == 0)
            expect_error(self, wait_alone(self, mesh, all, what), MFL_ABORTED, "interrupted");
        rank_meet(self);
        expect_error(self, mfl_mesh_check(mesh), MFL_ABORTED, "rank 0 was interrupted");
        mfl_mesh_destroy(mesh);
    }
    rank_label(self, "joining");
    for (int alone = 0; alone < self->size; alone++) {
        mfl_mesh *mesh = NULL;
        if (self->index == alone)
            expect_error(self, mfl_mesh_create(NULL, options, &mesh), MFL_ABORTED, "interrupted");
        rank_meet(self);
    }
    expect(self, !keys.asked_elsewhere, "a thread of the library asked");
    mfl_options_destroy(options);
}

const scenario started_error_scenarios[] = {
    {"started/refusals", bad_starts_take_their_turn, ON_CPU, .size = 2},
    {"started/deadline", deadline_needs_no_finish, ON_CPU, 2, .timeout = SHORT_TIMEOUT},
    {"started/deadline-receive", deadline_needs_no_finish, ON_CPU, 2, "receive",
     .timeout = SHORT_TIMEOUT},
    {"started/lost-peer", lost_peer_ends_the_request, ON_CPU, .size = 2},
    {"started/lost-peer-receive", lost_peer_ends_the_request, ON_CPU, 2, .argument = "receive"},
    {"started/abort", abort_and_destroy, ON_CPU, .size = 2},
    {"started/abort-receive", abort_and_destroy, ON_CPU, 2, .argument = "receive"},
    {"started/destroying-a-group", destroying_a_group_lets_calls_end, ON_CPU, .size = 2},
    {"started/fork", forked_child_is_refused, CPU_PROCESSES, .size = 2},
    {"started/interrupt", wait_is_interrupted, ON_CPU, 2, .origin = MESH_LEFT_TO_BODY},
    {0},
};
