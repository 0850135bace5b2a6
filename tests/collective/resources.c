/* Promises 4 and 5: nothing is left behind, and what a mesh costs does not grow with its calls. */
#include "collective/allocation_count.h"
#include "collective/scenarios.h"
#include "support/process.h"
#include "support/sequence.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MAX_DESCRIPTOR = 1024 };

static void use_everything(rank *self) {
    rank_renew_mesh(self);
    const group backward = group_by_list(self, (const int[]){2, 1, 0}, 3);
    call_check(self, &backward, &(call_case){ALL_REDUCE, MFL_F32, 100000, .memory = MESH_BUFFERS});
    call_check(self, &backward, &(call_case){SEND_RECV_BATCH, MFL_F32, .count = 100000});
    rank_meet(self);
}

typedef struct holdings {
    int descriptors;
    int threads;
    size_t memory;
} holdings;

/* A GPU without peer access stages in host memory, and keeps a little on the card too. */
static size_t memory_held(const rank *self) {
    const bool through_host = on_gpu(self) && needs_peer_access();
    return self->device->memory_in_use() + (through_host ? mapped_library_memory() : 0);
}

/* Threads are counted after a pause, since one that has been joined lingers in /proc briefly. */
static holdings holdings_without_mesh(rank *self) {
    rank_destroy_mesh(self);
    rank_meet(self);
    sleep_seconds(0.05);
    holdings now = {0};
    for (int turn = 0; turn < self->size; turn++) { /* looking takes a descriptor */
        if (turn == self->index)
            now = (holdings){count_entries("/proc/self/fd", "*"),
                             count_entries("/proc/self/task", "*"), memory_held(self)};
        rank_meet(self);
    }
    return now;
}

/* The CUDA driver keeps some of what a first mesh makes it acquire. */
static void destroy_returns_everything(rank *self) {
    if (on_gpu(self))
        use_everything(self);
    const holdings before = holdings_without_mesh(self);
    for (int aborted = 0; aborted < 2; aborted++) {
        use_everything(self);
        if (aborted)
            mfl_mesh_abort(self->mesh, NULL);
        const holdings after = holdings_without_mesh(self);
        expect(self, after.descriptors == before.descriptors, "%d descriptors became %d",
               before.descriptors, after.descriptors);
        expect(self, after.threads <= before.threads, "%d threads became %d", before.threads,
               after.threads);
        expect(self, after.memory <= before.memory, "%zu bytes became %zu", before.memory,
               after.memory);
    }
}

/* What has no name in a file system cannot outlive a killed job, nor fill /dev/shm. */
static void nothing_has_a_name(rank *self) {
    bool inherited[MAX_DESCRIPTOR];
    for (int i = 0; i < MAX_DESCRIPTOR; i++)
        inherited[i] = fcntl(i, F_GETFD) >= 0;
    const char *const shared = "* ???s *";
    const int shared_before = count_mappings(shared);

    use_everything(self);
    const int anonymous = count_mappings("* ???s */memfd:meshfold-*");
    expect(self, anonymous > 0 && count_mappings(shared) == shared_before + anonymous,
           "%d shared mappings are new, and %d are memfds", count_mappings(shared) - shared_before,
           anonymous);
    expect(self, count_entries("/dev/shm", "*meshfold*") == 0, "there is a file in /dev/shm");
    for (int i = 0; i < MAX_DESCRIPTOR; i++) {
        const int flags = fcntl(i, F_GETFD);
        if (flags < 0 || inherited[i])
            continue;
        expect(self, flags & FD_CLOEXEC, "descriptor %d would survive an exec", i);
        struct sockaddr_un address = {0};
        if (getsockname(i, (struct sockaddr *)&address, &(socklen_t){sizeof address - 1}) == 0)
            expect(self, address.sun_family == AF_UNIX && !address.sun_path[0],
                   "socket %d is not abstract: \"%s\"", i, address.sun_path);
    }
}

static size_t memory_in_use(rank *self) {
    rank_meet(self);
    return rank_maximum(self, self->index == 0 ? (long)memory_held(self) : 0);
}

static void staging_is_bounded(rank *self) {
    const size_t allowance = self->size * (on_gpu(self) ? 64 * MIB : 16 * MIB);
    int backward[MFL_MAX_RANKS];
    for (int i = 0; i < self->size; i++)
        backward[i] = self->size - 1 - i;

    const size_t without = memory_in_use(self);
    const group made = group_by_list(self, backward, self->size);
    const size_t with = memory_in_use(self);
    expect(self, with > without && with - without <= allowance,
           "a group took memory from %zu to %zu bytes; it may add %zu", without, with, allowance);

    const size_t count = self->private_memory.capacity / 3;
    call_check(self, &made, &(call_case){ALL_REDUCE, MFL_U8, .count = count});
    call_check(self, &made, &(call_case){SEND_RECV_BATCH, MFL_U8, .count = count});
    const size_t used = memory_in_use(self);
    expect(self, used == with, "calls took memory from %zu to %zu bytes", with, used);
}

static void calls_do_not_allocate(rank *self) {
    const long at_start = allocation_count();
    const group pair = group_by_list(self, (const int[]){1, 0}, 2);
    require(self, allocation_count() > at_start, "the library's allocations are not being counted");

    sequence calls = sequence_create(self, MIXTURE_LENGTH, NULL);
    sequence_prepare_mixture(self, &calls, &pair, 0, 0);
    call long_list;
    call_prepare(self, &pair, &(call_case){PERMUTE, MFL_U8, 9000, .operands = MAX_OPERANDS},
                 &long_list);
    for (int round = 0; round < 3; round++) {
        const long before = allocation_count();
        expect_ok(self, sequence_issue(&calls));
        expect_ok(self, call_issue(&long_list, NULL));
        const long made = allocation_count() - before;
        expect(self, round == 0 || made == 0, "%ld allocations in round %d", made, round);
    }
    sequence_destroy(&calls);
}

const scenario resource_scenarios[] = {
    {"resources/destroy-returns-everything", destroy_returns_everything, BOTH_BACK_ENDS, 3,
     .origin = MESH_LEFT_TO_BODY, .mesh_memory = true},
    {"resources/nothing-has-a-name", nothing_has_a_name, CPU_PROCESSES, 3,
     .origin = MESH_LEFT_TO_BODY, .mesh_memory = true},
    {"resources/staging-2-ranks", staging_is_bounded, BOTH_BACK_ENDS, 2, .arena_bytes = 60 * MIB},
    {"resources/staging-8-ranks", staging_is_bounded, CPU_THREADS | GPU_THREADS, .size = 8},
    {"resources/staging-64-ranks", staging_is_bounded, CPU_THREADS, 64, .arena_bytes = 256 * KIB},
    {"resources/no-allocation", calls_do_not_allocate, ON_CPU, 2, .arena_bytes = MIXTURE_BYTES,
     .mesh_memory = true, .obstacle = allocation_count_obstacle},
    {0},
};
