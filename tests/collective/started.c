/* Started collectives and posted messages: progress, order, and what is copied. */
#include "collective/started.h"
#include "collective/allocation_count.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each call reads what the one before it wrote. The ranks differ in which ones block. */
static void order_is_kept(rank *self) {
    enum { CALLS = 20, ROUNDS = 30 };
    mfl_group *all = group_by_axes(self, NULL).handle;
    mfl_request *requests[CALLS];
    for (int i = 0; i < CALLS; i++)
        requests[i] = new_request(self);
    for (int round = 0; round < ROUNDS; round++) {
        int value = round;
        for (int i = 0; i < CALLS; i++) {
            const bool blocks = i + 1 < CALLS && (i + round) % (3 + self->index) == 0;
            require_ok(self, sum_in_place(all, &value, blocks ? NULL : requests[i]));
        }
        if (round % 2 == self->index)
            sleep_until_done(requests[CALLS - 1]);
        require_ok(self, mfl_request_finish(requests[CALLS - 1]));
        expect(self, value == round << CALLS, "round %d gave %d", round, value);
    }
    for (int i = 0; i < CALLS; i++)
        finish_and_destroy(self, requests[i]);
}

static void groups_are_independent(rank *self) {
    mfl_group *groups[2] = {group_by_axes(self, "x,y").handle, group_by_axes(self, "y,x").handle};
    mfl_request *requests[2] = {new_request(self), new_request(self)};
    int values[2] = {1, 10};
    for (int i = 0; i < 2; i++) {
        const int which = (i + self->index) % 2;
        require_ok(self, sum_in_place(groups[which], &values[which], requests[which]));
    }
    for (int i = 0; i < 2; i++)
        finish_and_destroy(self, requests[(i + self->index) % 2]);
    expect(self, values[0] == 4 && values[1] == 40, "got %d and %d", values[0], values[1]);
}

/* Rank 0's calls lie behind a barrier until it has overwritten their arguments. */
static void arrays_are_copied(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    const int own = self->index;
    const int src[3] = {10 * own + 1, 10 * own + 2, 10 * own + 3};
    int plain[2] = {0};
    int packed[4] = {0};
    int moved[3] = {0};
    size_t arrived[2] = {0};
    struct {
        size_t ones[2], ramp[2], reversed[2], growing[2];
        int sources[2], targets[2];
        mfl_operand operands[2];
        mfl_uneven uneven;
    } given = {{1, 1},
               {0, 1},
               {1, 0},
               {1, 2},
               {0, 1},
               {1, 0},
               {mfl_make_operand(src, moved, 1, MFL_I32),
                mfl_make_operand(src + 1, moved + 1, 2, MFL_I32)},
               {sizeof given.uneven, src, packed, MFL_I32, .src_capacity = 3, .dst_capacity = 4,
                .send_counts = given.growing, .packed_counts = arrived}};
    enum { CALLS = 4 };
    mfl_request *requests[CALLS];
    for (int i = 0; i < CALLS; i++)
        requests[i] = new_request(self);
    if (own == 1)
        rank_meet(self);
    require_ok(self, mfl_barrier(all, requests[0]));
    require_ok(self, mfl_all_to_all_v(all, src, given.ones, given.ramp, plain, given.ones,
                                      given.reversed, MFL_I32, requests[1]));
    require_ok(self, mfl_all_to_all_uneven(all, &given.uneven, requests[2]));
    require_ok(self, mfl_collective_permute(all, given.operands, 2, given.sources, given.targets, 2,
                                            requests[3]));
    explicit_bzero(&given, sizeof given);
    if (own == 0)
        rank_meet(self);
    for (int i = 0; i < CALLS; i++)
        finish_and_destroy(self, requests[i]);

    static const int wanted_packed[2][4] = {{1, 11, 0, 0}, {2, 3, 12, 13}};
    expect(self, plain[0] == 11 + own && plain[1] == 1 + own, "the plain all-to-all-v is wrong");
    expect(self, memcmp(packed, wanted_packed[own], sizeof packed) == 0 && arrived[1] == 1U + own,
           "the packed all-to-all-v is wrong");
    expect(self, moved[0] == 11 - 10 * own && moved[2] == 13 - 10 * own, "the permute is wrong");
}

static void receive_holds_up_nothing(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    const int peer = 1 - self->index;
    mfl_request *request = new_request(self);
    int received = 0;
    int value = 1;
    require_ok(self, mfl_recv(all, &received, 1, MFL_I32, peer, request));
    expect(self, !mfl_request_wait_for(request, 0.02), "done before anything was sent");
    require_ok(self, sum_in_place(all, &value, NULL));
    require_ok(self, mfl_send(all, &value, 1, MFL_I32, peer, NULL));
    sleep_until_done(request);
    finish_and_destroy(self, request);
    expect(self, received == 2, "received %d", received);
}

/* Far more than a lane holds, sent before anybody receives, with a blocking message behind it. */
static void ring_of_posted_sends(rank *self) {
    const size_t count = 2 * MIB;
    mfl_group *all = group_by_axes(self, NULL).handle;
    const int next = (self->index + 1) % self->size;
    const int previous = (self->index + self->size - 1) % self->size;
    int *data = calloc(2 * count, sizeof *data);
    require(self, data, "no memory");
    for (size_t i = 0; i < count; i++)
        data[i] = (int)i + self->index;
    mfl_request *send = new_request(self);
    mfl_request *receive = new_request(self);
    require_ok(self, mfl_send(all, data, count, MFL_I32, next, send));
    rank_meet(self);
    require_ok(self, mfl_recv(all, data + count, count, MFL_I32, previous, receive));
    int trailer = -1;
    if (self->index == 0)
        sleep_until_done(receive);
    require_ok(self, mfl_send(all, &self->index, 1, MFL_I32, next, NULL));
    require_ok(self, mfl_recv(all, &trailer, 1, MFL_I32, previous, NULL));
    finish_and_destroy(self, send);
    finish_and_destroy(self, receive);
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += data[count + i] != (int)i + previous;
    expect(self, wrong == 0 && trailer == previous, "%zu wrong, and then %d", wrong, trailer);
    free(data);
}

static void *finish(void *request) {
    return mfl_request_finish(request) == MFL_OK ? request : NULL;
}

static void several_threads_finish(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    const int peer = 1 - self->index;
    mfl_request *requests[2] = {new_request(self), new_request(self)};
    for (int round = 0; round < 40; round++) {
        int value = round;
        int received = -1;
        require_ok(self, sum_in_place(all, &value, requests[0]));
        require_ok(self, mfl_recv(all, &received, 1, MFL_I32, peer, requests[1]));
        pthread_t threads[4];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            require(self, pthread_create(&threads[i], NULL, finish, requests[i % 2]) == 0,
                    "no thread");
        require_ok(self, mfl_send(all, &round, 1, MFL_I32, peer, NULL));
        for (size_t i = 0; i < COUNT_OF(threads); i++) {
            void *finished = NULL;
            pthread_join(threads[i], &finished);
            expect(self, finished, "thread %zu could not finish", i);
        }
        expect(self, value == 2 * round && received == round, "got %d and %d", value, received);
    }
    mfl_request_destroy(requests[0]);
    mfl_request_destroy(requests[1]);
}

static void reuse_allocates_nothing(rank *self) {
    mfl_group *all = group_by_axes(self, NULL).handle;
    mfl_request *request = new_request(self);
    long before = 0;
    for (int round = 0; round < 100; round++) {
        int value = 1;
        if (round == 1)
            before = allocation_count();
        require_ok(self, sum_in_place(all, &value, request));
        require_ok(self, mfl_request_finish(request));
        require_ok(self, mfl_recv(all, &value, 1, MFL_I32, self->index, request));
        require_ok(self, mfl_send(all, &round, 1, MFL_I32, self->index, NULL));
        require_ok(self, mfl_request_finish(request));
    }
    expect(self, allocation_count() == before, "%ld allocations", allocation_count() - before);
    mfl_request_destroy(request);
}

const scenario started_scenarios[] = {
    {"started/order", order_is_kept, ON_CPU, .size = 2},
    {"started/groups-in-opposite-orders", groups_are_independent, ON_CPU, 4, .shape = "x=2,y=2"},
    {"started/arrays-are-copied", arrays_are_copied, ON_CPU, .size = 2},
    {"started/receive-before-collective", receive_holds_up_nothing, ON_CPU, .size = 2},
    {"started/ring", ring_of_posted_sends, ON_CPU, .size = 3},
    {"started/several-threads-finish", several_threads_finish, ON_CPU, .size = 2},
    {"started/no-allocation", reuse_allocates_nothing, ON_CPU, 2,
     .obstacle = allocation_count_obstacle},
    {0},
};
