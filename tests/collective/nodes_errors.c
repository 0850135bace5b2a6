/* What only a mesh across nodes can get wrong. The scenarios that any mesh must pass run across
 * nodes too, with --nodes. */
#include "collective/scenarios.h"
#include "support/call.h"
#include "support/network.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const call_case small_sum = {ALL_REDUCE, MFL_F32, .count = 8};
static const call_case large_sum = {ALL_REDUCE, MFL_F32, .count = MIB / 2};

static mfl_status join_over(rank *self, const mfl_network *network, const char *shape) {
    mfl_options *options = rank_options(self);
    mfl_status status = mfl_options_set_network(options, network);
    if (status == MFL_OK)
        status = mfl_mesh_create(shape, options, &self->mesh);
    mfl_options_destroy(options);
    return status;
}

/* ---- Making things ---- */

static void nodes_count_from_their_lowest_ranks(rank *self) {
    static const int wanted[] = {-1, 0, 1, 0, 2, 1, -1};
    for (int peer = -1; peer <= self->size; peer++)
        expect(self, mfl_mesh_node(self->mesh, peer) == wanted[peer + 1], "rank %d is on node %d",
               peer, mfl_mesh_node(self->mesh, peer));
}

static void one_node_needs_the_network_no_more(rank *self) {
    const traffic before = traffic_sent(self);
    const group all = group_by_axes(self, NULL);
    call_check(self, &all, &large_sum);
    expect(self, traffic_sent(self).messages == before.messages, "the network was used");
}

static void rank_never_joins(rank *self) {
    const mfl_network network = network_of(self);
    if (self->index != 3)
        expect_error(self, join_over(self, &network, NULL), MFL_TIMEOUT, "rank 3 did not arrive");
}

static void shapes_differ(rank *self) {
    const mfl_network network = network_of(self);
    expect_error(self, join_over(self, &network, self->index < 2 ? "x=4,y=1" : "x=2,y=2"),
                 MFL_MISMATCH, "x=4,y=1", "x=2,y=2");
}

static _Thread_local mfl_network wrapped;

/* In every version a rank's first message has its protocol at this offset. */
static mfl_status send_as_newer_library(void *state, const void *data, size_t bytes, int peer,
                                        int tag, void **transfer) {
    enum { PROTOCOL_AT = 16 };
    static _Thread_local char copy[2 * KIB];
    memcpy(copy, data, bytes);
    copy[PROTOCOL_AT] = 99;
    return wrapped.send(state, copy, bytes, peer, tag, transfer);
}

static void protocols_differ(rank *self) {
    mfl_network network = wrapped = network_of(self);
    network.send = send_as_newer_library;
    expect_error(self, join_over(self, &network, NULL), MFL_MISMATCH, "speaks protocol 99");
}

static void lists_differ(rank *self) {
    static const int lists[][3] = {{0, 1, 2}, {0, 1, 2}, {1, 0, 2}};
    mfl_group *made = NULL;
    expect_error(self, mfl_group_create(self->mesh, lists[self->index], 3, &made), MFL_MISMATCH,
                 "{0,1,2}", "{1,0,2}");
}

static mfl_status open_with_five_tags(void *context, mfl_endpoint *endpoint) {
    const mfl_status status = wrapped.open(context, endpoint);
    endpoint->tags = 5;
    return status;
}

static void tags_run_out(rank *self) {
    mfl_network network = wrapped = network_of(self);
    network.open = open_with_five_tags;
    require_ok(self, join_over(self, &network, NULL));
    const int both[] = {1, 0};
    for (int i = 0; i < 2; i++) {
        const group made = group_by_list(self, both, 2);
        call_check(self, &made, &small_sum);
    }
    rank_meet(self);
    mfl_group *third = NULL;
    const mfl_status status = mfl_group_create(self->mesh, both, 2, &third);
    expect_error(self, status, status == MFL_PEER_LOST ? status : MFL_UNSUPPORTED, "5 tags");
}

/* Only the thread that made the mesh has set `wrapped`. */
static mfl_status send_for_one_thread(void *state, const void *data, size_t bytes, int peer,
                                      int tag, void **transfer) {
    return wrapped.send ? wrapped.send(state, data, bytes, peer, tag, transfer) : MFL_UNSUPPORTED;
}

static mfl_status test_for_one_thread(void *state, void *transfer, bool *done) {
    return wrapped.test ? wrapped.test(state, transfer, done) : MFL_UNSUPPORTED;
}

static void *name_a_bad_axis(void *context) {
    rank *self = context;
    mfl_group *made = NULL;
    expect_error(self, mfl_mesh_group(self->mesh, "axis99", &made), MFL_INVALID, "axis99");
    return NULL;
}

/* The news of the first refusal is still leaving when the network turns away that of the second. */
static void another_thread_is_refused(rank *self) {
    mfl_network network = wrapped = network_of(self);
    network.send = send_for_one_thread;
    network.test = test_for_one_thread;
    require_ok(self, join_over(self, &network, NULL));
    rank_meet(self);
    if (self->index == 0) {
        pthread_t thread;
        name_a_bad_axis(self);
        require(self, pthread_create(&thread, NULL, name_a_bad_axis, self) == 0, "no thread");
        pthread_join(thread, NULL);
    }
    rank_meet(self);
    const group all = group_by_axes(self, NULL);
    call_check(self, &all, &small_sum);

    rank_meet(self);
    if (self->index == 0) { /* the refusal must not stand in for later trouble */
        network_cut(self);
        expect_error(self, mfl_barrier(all.handle, NULL), MFL_PEER_LOST, "the cable is cut");
    }
}

static mfl_status refuse_to_open(void *context, mfl_endpoint *endpoint) {
    (void)context;
    (void)endpoint;
    return MFL_SYSTEM;
}

static mfl_status open_as_another_rank(void *context, mfl_endpoint *endpoint) {
    const mfl_status status = wrapped.open(context, endpoint);
    endpoint->size = 2;
    return status;
}

static void networks_are_checked(rank *self) {
    mfl_network network = wrapped = network_of(self);
    network.struct_size--;
    expect_error(self, join_over(self, &network, NULL), MFL_INVALID, "struct_size");
    network = wrapped;
    network.abandon = NULL;
    expect_error(self, join_over(self, &network, NULL), MFL_INVALID, "abandon");
    network = wrapped;
    network.open = refuse_to_open;
    expect_error(self, join_over(self, &network, NULL), MFL_SYSTEM, "the cable is cut");
    network.open = open_as_another_rank;
    expect_error(self, join_over(self, &network, NULL), MFL_INVALID, "rank 0 of 1", "rank 0 of 2");

    mfl_options *options = rank_options(self);
    expect_error(self, mfl_mesh_create_all(NULL, options, 1, &self->mesh), MFL_INVALID, "network");
    mfl_options_destroy(options);
}

/* ---- Calls ---- */

typedef struct absence {
    int from, to; /* these ranks make no call */
    const char *message;
} absence;

/* Most ranks wait for one that has come and is itself waiting. */
static void the_absent_are_named(rank *self) {
    const absence *row = self->plan->argument;
    const group all = group_by_axes(self, NULL);
    call prepared;
    call_prepare(self, &all, &large_sum, &prepared);
    rank_meet(self);
    const bool calls = self->index < row->from || self->index > row->to;
    if (calls)
        expect_error(self, call_issue(&prepared, NULL), MFL_TIMEOUT, row->message, "all-reduce");
    expect(self, network_has_heard_of_failure(self) == calls, "the network was told wrongly");
}

/* All that rank 1 needs has been sent to it by then. */
static void a_latecomer_fails_too(rank *self) {
    const group all = group_by_axes(self, NULL);
    for (int turn = 0; turn < self->size; turn++) {
        if (turn == self->index)
            expect_error(self, call_attempt(self, &all, &small_sum), MFL_TIMEOUT, "rank 1");
        rank_meet(self);
    }
}

static void a_neighbour_reports_a_death(rank *self) {
    const group all = group_by_axes(self, NULL);
    if (self->index == 2)
        rank_end_process(self, SIGKILL);
    const double start = seconds_now();
    expect_error(self, call_attempt(self, &all, &small_sum), MFL_PEER_LOST, "rank 2 (process");
    expect_promptly(self, start);
}

/* Rank 3 is in no group with the others, and the one that they wait for is idle. */
static void an_abort_reaches_every_node(rank *self) {
    const group three = group_by_list(self, (const int[]){0, 1, 2}, 3);
    const double start = seconds_now();
    if (self->index == 3)
        mfl_mesh_abort(self->mesh, "out of patience");
    else if (self->index != 2)
        expect_error(self, call_attempt(self, &three, &small_sum), MFL_ABORTED, "rank 3",
                     "out of patience");
    expect_promptly(self, start);
}

static void the_network_breaks(rank *self) {
    const group all = group_by_axes(self, NULL);
    if (self->index == 2)
        network_cut(self);
    const double start = seconds_now();
    expect_error(self, call_attempt(self, &all, self->plan->argument), MFL_PEER_LOST,
                 "the network lost rank", "the cable is cut");
    expect_promptly(self, start);
}

/* Freed memory would crash this, or be reported by a sanitizer. */
static void kept_buffers_outlive_the_mesh(rank *self) {
    const group all = group_by_axes(self, NULL);
    if (self->index == 0)
        expect_error(self, call_attempt(self, &all, self->plan->argument), MFL_TIMEOUT, "rank 1");
    rank_meet(self);
    expect_error(self, mfl_mesh_check(self->mesh), MFL_TIMEOUT, "rank 1");
    rank_destroy_mesh(self);
    const int kept = network_deliver_late(self);
    expect(self, self->index != 0 || kept == 2, "%d receives were pending", kept);
}

static const call_case ring = {SEND_RECV_BATCH, MFL_F32, .count = 100000};

#define ABSENT(...) .argument = &(const absence){__VA_ARGS__}, .timeout = 2 * SHORT_TIMEOUT
#define JOINING(ranks, letters) CPU_THREADS, ranks, .nodes = (letters), .origin = MESH_LEFT_TO_BODY

const scenario node_error_scenarios[] = {
    {"nodes/numbering", nodes_count_from_their_lowest_ranks, ON_CPU, 5, .nodes = "zbzab"},
    {"nodes/only-one", one_node_needs_the_network_no_more, ON_CPU, 3, .nodes = "a"},
    {"nodes/rank-never-joins", rank_never_joins, JOINING(4, "aabb"), .timeout = SHORT_TIMEOUT},
    {"nodes/shapes-differ", shapes_differ, JOINING(4, "aabb")},
    {"nodes/protocols-differ", protocols_differ, JOINING(2, "ab")},
    {"nodes/lists-differ", lists_differ, CPU_THREADS, 3, .nodes = "aab"},
    {"nodes/tags-run-out", tags_run_out, JOINING(2, "ab")},
    {"nodes/refused-on-another-thread", another_thread_is_refused, JOINING(2, "ab"),
     .stubborn_network = true},
    {"nodes/bad-networks", networks_are_checked, JOINING(1, "a")},

    {"nodes/absent-leader", the_absent_are_named, CPU_THREADS, 6, .nodes = "aabbcc",
     ABSENT(2, 2, "rank 2 did not")},
    {"nodes/absent-follower", the_absent_are_named, CPU_THREADS, 6, .nodes = "aabbcc",
     ABSENT(5, 5, "rank 5 did not")},
    {"nodes/absent-alone", the_absent_are_named, CPU_THREADS, 3, .nodes = "aab",
     ABSENT(2, 2, "rank 2 did not arrive within")},
    {"nodes/absent-node", the_absent_are_named, CPU_THREADS, 10, .nodes = "aabbccddee",
     ABSENT(6, 7, "rank 6 did not")},
    {"nodes/absent-together", the_absent_are_named, CPU_THREADS, 3, .nodes = "abb",
     ABSENT(1, 2, "rank 1 did not arrive within")},
    {"nodes/latecomer", a_latecomer_fails_too, CPU_THREADS, 2, .nodes = "ab",
     .timeout = SHORT_TIMEOUT},
    {"nodes/death", a_neighbour_reports_a_death, CPU_PROCESSES, 5, .nodes = "aabbc"},
    {"nodes/abort", an_abort_reaches_every_node, ON_CPU, 4, .nodes = "abcd"},
    {"nodes/cut-collective", the_network_breaks, CPU_THREADS, 3, &large_sum, .nodes = "aab"},
    {"nodes/cut-messages", the_network_breaks, CPU_THREADS, 3, &ring, .nodes = "aab"},
    {"nodes/stubborn-collective", kept_buffers_outlive_the_mesh, CPU_PROCESSES, 2, &small_sum,
     .nodes = "ab", .stubborn_network = true, .timeout = SHORT_TIMEOUT},
    {"nodes/stubborn-messages", kept_buffers_outlive_the_mesh, CPU_PROCESSES, 2, &ring,
     .nodes = "ab", .stubborn_network = true, .timeout = SHORT_TIMEOUT},
    {0},
};
