#include "measure/gate.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"

/* Written by one rank. Two values suffice: nobody is two turns ahead of a rank that still reads. */
struct gate_slot {
    _Alignas(128) _Atomic uint64_t turn;
    uint64_t values[2];
};

enum {
    GATE_BYTES = MFL_MAX_RANKS * sizeof(struct gate_slot),
    SPINS_BEFORE_YIELDING = 1 << 14,
    SPINS_BETWEEN_CHECKS = 1 << 16,
    LINE_UP_NANOSECONDS = 2000, /* enough for the last arrival's news to reach every rank */
};

uint64_t gate_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int map_slots(gate *self, int file) {
    void *slots =
        file < 0 ? MAP_FAILED : mmap(NULL, GATE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (slots == MAP_FAILED)
        return cli_error(CLI_FAILED, "sharing memory between the ranks: %s", strerror(errno));
    self->slots = slots;
    return CLI_OK;
}

/* The others open the first rank's file through /proc, so it stays open until they have. */
static int share_slots(gate *self, mfl_group *node) {
    char path[64] = "";
    int file = -1;
    if (self->rank == 0) {
        file = memfd_create("meshfold-gate", MFD_CLOEXEC);
        if (file < 0 || ftruncate(file, GATE_BYTES) != 0)
            return cli_error(CLI_FAILED, "making shared memory: %s", strerror(errno));
        snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    }
    int status = cli_check(mfl_broadcast(node, path, path, sizeof path, MFL_U8, 0, NULL));
    if (status == CLI_OK && self->rank != 0)
        file = open(path, O_RDWR | O_CLOEXEC);
    if (status == CLI_OK)
        status = map_slots(self, file);
    if (status == CLI_OK)
        status = cli_check(mfl_barrier(node, NULL));
    if (file >= 0)
        close(file);
    return status;
}

static int open_within(gate *self, mfl_group *node) {
    self->rank = mfl_group_rank(node);
    self->ranks = mfl_group_size(node);
    cpu_set_t usable;
    CPU_ZERO(&usable);
    sched_getaffinity(0, sizeof usable, &usable);
    CLI_TRY(cli_check(mfl_all_reduce(node, &usable, &usable, sizeof usable, MFL_U8, MFL_OR, NULL)));
    self->crowded = CPU_COUNT(&usable) < self->ranks;
    return share_slots(self, node);
}

int gate_open(gate *self, mfl_mesh *control) {
    *self = (gate){.control = control, .nodes = cli_node_count(control)};
    const int own = mfl_mesh_node(control, mfl_mesh_rank(control));
    int neighbours[MFL_MAX_RANKS], leaders[MFL_MAX_RANKS], count = 0;
    for (int rank = mfl_mesh_size(control) - 1; rank >= 0; rank--)
        leaders[mfl_mesh_node(control, rank)] = rank;
    for (int rank = 0; rank < mfl_mesh_size(control); rank++)
        if (mfl_mesh_node(control, rank) == own)
            neighbours[count++] = rank;

    mfl_group *node;
    CLI_TRY(cli_check(mfl_group_create(control, neighbours, count, &node)));
    const int status = open_within(self, node);
    mfl_group_destroy(node);
    CLI_TRY(status);
    if (self->nodes == 1 || self->rank > 0)
        return CLI_OK;
    return cli_check(mfl_group_create(control, leaders, self->nodes, &self->leaders));
}

void gate_close(gate *self) {
    mfl_group_destroy(self->leaders);
    if (self->slots)
        munmap(self->slots, GATE_BYTES);
}

static int await(const gate *self, const struct gate_slot *slot) {
    /* Pairs with the release in exchange. */
    for (uint64_t spins = 1; atomic_load_explicit(&slot->turn, memory_order_acquire) < self->turn;
         spins++) {
        if (self->crowded || spins > SPINS_BEFORE_YIELDING)
            sched_yield();
        if (spins % SPINS_BETWEEN_CHECKS == 0)
            CLI_TRY(cli_check(mfl_mesh_check(self->control)));
    }
    return CLI_OK;
}

/* `op` is MFL_MAX or MFL_SUM. */
static int exchange(gate *self, mfl_op op, uint64_t *value) {
    const uint64_t turn = ++self->turn;
    self->slots[self->rank].values[turn % 2] = *value;
    atomic_store_explicit(&self->slots[self->rank].turn, turn, memory_order_release);
    *value = 0;
    for (const struct gate_slot *slot = self->slots; slot < self->slots + self->ranks; slot++) {
        CLI_TRY(await(self, slot));
        const uint64_t offer = slot->values[turn % 2];
        *value = op == MFL_SUM ? *value + offer : offer > *value ? offer : *value;
    }
    return CLI_OK;
}

static int exchange_everywhere(gate *self, mfl_op op, uint64_t *value) {
    CLI_TRY(exchange(self, op, value));
    if (self->nodes == 1)
        return CLI_OK;
    if (self->leaders)
        CLI_TRY(cli_check(mfl_all_reduce(self->leaders, value, value, 1, MFL_U64, op, NULL)));
    else
        *value = 0;
    return exchange(self, op, value);
}

int gate_max(gate *self, uint64_t *value) {
    return exchange_everywhere(self, MFL_MAX, value);
}

int gate_sum(gate *self, uint64_t *value) {
    return exchange_everywhere(self, MFL_SUM, value);
}

int gate_wait(gate *self) {
    uint64_t nothing = 0;
    return gate_max(self, &nothing);
}

int gate_line_up(gate *self, uint64_t *start) {
    CLI_TRY(gate_wait(self)); /* brings back those that have waited long enough to yield */
    uint64_t latest = gate_clock();
    if (self->nodes > 1) /* the nodes enter this together, and so leave it together too */
        CLI_TRY(gate_max(self, &latest));
    uint64_t here = gate_clock() + (self->crowded ? 0 : LINE_UP_NANOSECONDS);
    CLI_TRY(exchange(self, MFL_MAX, &here));
    while (gate_clock() < here)
        continue;
    *start = self->nodes > 1 ? latest : here;
    return CLI_OK;
}
