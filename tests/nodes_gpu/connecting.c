/* A rank that dies within NCCL's set-up. The program stands between NCCL and connect, to strike at
 * an exact step. */
#include "nodes_gpu/scenarios.h"
#include "support/call.h"
#include "support/process.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The process is killed as it makes so many more; 0 for never. */
static atomic_int fatal_connection;

__attribute__((visibility("default"))) int
connect_socket(int socket, const struct sockaddr *address, socklen_t length) __asm__("connect");

int connect_socket(int socket, const struct sockaddr *address, socklen_t length) {
    if (address->sa_family != AF_UNIX && fatal_connection > 0 && --fatal_connection == 0)
        raise(SIGKILL);
    return (int)syscall(SYS_connect, socket, address, length);
}

/* A thread that has ended lingers in /proc briefly. */
static int threads_down_to(int wanted) {
    for (int i = 0; i < 500 && count_entries("/proc/self/task", "*") > wanted; i++)
        sleep_seconds(0.01);
    return count_entries("/proc/self/task", "*");
}

typedef struct death {
    int connection;
    bool is_alone; /* of its node in the group, so that no member sees it die */
} death;

static void make_group_and_be_told(rank *self, const death *row) {
    static const int pair[] = {0, 2};
    const double start = seconds_now();
    mfl_group *made = NULL;
    const mfl_status status = row->is_alone ? mfl_group_create(self->mesh, pair, 2, &made)
                                            : mfl_mesh_group(self->mesh, NULL, &made);
    expect_error(self, status, MFL_PEER_LOST, "rank 2", "died");
    expect_promptly(self, start);
}

/* NCCL's threads spin while they wait for a peer, so none may stay. Only the one behind the
 * communicator's name cannot be ended, and it sleeps. */
static void dies_while_connecting(rank *self) {
    const death *row = self->plan->argument;
    const group all = group_by_axes(self, NULL);
    call_check(self, &all, &(call_case){ALL_REDUCE, MFL_F32, .count = 24});
    rank_meet(self);
    rank_destroy_mesh(self);
    sleep_seconds(0.1);
    const int most_threads = count_entries("/proc/self/task", "*") + (self->index == 0);
    const int descriptors = count_entries("/proc/self/fd", "*");

    rank_renew_mesh(self);
    if (self->index == 2) {
        rank_expect_to_die(self);
        fatal_connection = row->connection;
    }
    if (!row->is_alone || self->index != 1)
        make_group_and_be_told(self, row);
    rank_meet(self);
    rank_destroy_mesh(self);

    const int threads = threads_down_to(most_threads);
    expect(self, threads <= most_threads, "%d threads are left, not %d", threads, most_threads);
    if (cases_are_announced())
        printf("  rank %d: NCCL has kept %d descriptors\n", self->index,
               count_entries("/proc/self/fd", "*") - descriptors);
}

#define DEATH(title, ...)                                                                          \
    "fatal/connecting/" title, dies_while_connecting, ON_NODES("abb"),                             \
        .argument = &(const death) {                                                               \
        __VA_ARGS__                                                                                \
    }

const scenario connecting_scenarios[] = {
    {DEATH("first", .connection = 1)},
    {DEATH("second", .connection = 2)},
    {DEATH("later", .connection = 6)},
    {DEATH("alone-on-its-node", .connection = 1, .is_alone = true)},
    {0},
};
