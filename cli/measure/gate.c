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

/* The others open rank 0's file through /proc, so it stays open until they have. */
static int share_slots(gate *self, mfl_group *everyone) {
    char path[64] = "";
    int file = -1;
    if (self->rank == 0) {
        file = memfd_create("meshfold-gate", MFD_CLOEXEC);
        if (file < 0 || ftruncate(file, GATE_BYTES) != 0)
            return cli_error(CLI_FAILED, "making shared memory: %s", strerror(errno));
        snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), file);
    }
    int status = cli_check(mfl_broadcast(everyone, path, path, sizeof path, MFL_U8, 0, NULL));
    if (status == CLI_OK && self->rank != 0)
        file = open(path, O_RDWR | O_CLOEXEC);
    if (status == CLI_OK)
        status = map_slots(self, file);
    if (status == CLI_OK)
        status = cli_check(mfl_barrier(everyone, NULL));
    if (file >= 0)
        close(file);
    return status;
}

int gate_open(gate *self, mfl_mesh *control) {
    *self =
        (gate){.control = control, .rank = mfl_mesh_rank(control), .ranks = mfl_mesh_size(control)};
    mfl_group *everyone;
    CLI_TRY(cli_check(mfl_mesh_group(control, NULL, &everyone)));

    cpu_set_t usable;
    CPU_ZERO(&usable);
    sched_getaffinity(0, sizeof usable, &usable);
    CLI_TRY(
        cli_check(mfl_all_reduce(everyone, &usable, &usable, sizeof usable, MFL_U8, MFL_OR, NULL)));
    self->crowded = CPU_COUNT(&usable) < self->ranks;
    return share_slots(self, everyone);
}

void gate_close(gate *self) {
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

static int exchange(gate *self, uint64_t value, uint64_t *most, uint64_t *sum) {
    const uint64_t turn = ++self->turn;
    self->slots[self->rank].values[turn % 2] = value;
    atomic_store_explicit(&self->slots[self->rank].turn, turn, memory_order_release);
    *most = *sum = 0;
    for (const struct gate_slot *slot = self->slots; slot < self->slots + self->ranks; slot++) {
        CLI_TRY(await(self, slot));
        *sum += slot->values[turn % 2];
        if (slot->values[turn % 2] > *most)
            *most = slot->values[turn % 2];
    }
    return CLI_OK;
}

int gate_max(gate *self, uint64_t *value) {
    uint64_t sum;
    return exchange(self, *value, value, &sum);
}

int gate_sum(gate *self, uint64_t *value) {
    uint64_t most;
    return exchange(self, *value, &most, value);
}

int gate_wait(gate *self) {
    uint64_t nothing = 0;
    return gate_max(self, &nothing);
}

int gate_line_up(gate *self, uint64_t *start) {
    CLI_TRY(gate_wait(self)); /* brings back those that have waited long enough to yield */
    *start = gate_clock() + (self->crowded ? 0 : LINE_UP_NANOSECONDS);
    CLI_TRY(gate_max(self, start));
    while (gate_clock() < *start)
        continue;
    return CLI_OK;
}
