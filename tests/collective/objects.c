/* The lives of groups and allocations. */
#include "collective/scenarios.h"
#include "support/sequence.h"

#include <string.h>

static const call_case small_sum = {ALL_REDUCE, MFL_F32, .count = 8};
static const call_case mesh_sum = {ALL_REDUCE, MFL_F32, 200000, .memory = MESH_BUFFERS};

static void mesh_describes_itself(rank *self) {
    expect(self, mfl_mesh_rank(self->mesh) == self->index, "rank %d", mfl_mesh_rank(self->mesh));
    expect(self, mfl_mesh_size(self->mesh) == self->size, "size %d", mfl_mesh_size(self->mesh));
    expect(self, mfl_mesh_gpu(self->mesh) == (on_gpu(self) ? 0 : -1), "GPU %d",
           mfl_mesh_gpu(self->mesh));
}

/* Only the first request is collective, so one rank may ask again by itself. */
static void same_axes_give_the_same_group(rank *self) {
    const group along_y = group_by_axes(self, "y");
    const group along_none = group_by_axes(self, "");
    const group transposed = group_by_axes(self, "y,x");
    const group all = group_by_axes(self, NULL);
    if (self->index == 1) {
        expect(self, group_by_axes_alone(self, "y").handle == along_y.handle, "a second \"y\"");
        expect(self, group_by_axes_alone(self, "x,y").handle == all.handle, "\"x,y\" is not all");
        mfl_group_destroy(along_y.handle);
        mfl_group_destroy(NULL);
    }
    call_check(self, &along_y, &small_sum);
    call_check(self, &transposed, &small_sum);
    call_check(self, &along_none, &small_sum);
}

/* Rank 0 takes no part. The members' lists are equal, yet each gives a group of its own. */
static void listed_groups_come_and_go(rank *self) {
    static const int members[] = {2, 1};
    const group kept = group_by_list(self, members, 2);
    for (uint64_t round = 0; round < 3; round++) {
        const group brief = group_by_list(self, members, 2);
        if (brief.handle) {
            expect(self, brief.handle != kept.handle, "a list gave a group that already existed");
            call_check(self, &brief, &(call_case){ALL_GATHER, MFL_U8, 50, .seed = round});
            call_check(self, &kept, &small_sum);
        }
        rank_meet(self);
        mfl_group_destroy(brief.handle);
    }
}

/* Set-up messages that overtook each other, or were taken for a closed socket, would show only
 * about once in some thousands. */
static void many_groups_in_a_row(rank *self) {
    for (int made = 0; made < 3000; made++) {
        mfl_group *all;
        require_ok(self, mfl_group_create(self->mesh, (const int[]){0, 1, 2, 3}, 4, &all));
        mfl_group_destroy(all);
    }
}

static void expect_zeroed(rank *self, const void *memory, size_t bytes) {
    buffers_reset(self);
    buffer *copy = buffer_take(self, &self->private_memory, "allocation", MFL_U8, bytes, 0);
    memset(copy->wanted, 0, bytes);
    buffers_upload(self);
    copy_now(self, copy->data, memory, bytes);
    buffers_verify(self);
}

/* Each round dirties its allocation, so memory that came back unwiped would show in the next. */
static void allocations_come_and_go(rank *self) {
    const group all = group_by_axes(self, NULL);
    const size_t bytes = 2 * MIB + 5; /* room for mesh_sum, and no multiple of a page */
    for (int round = 0; round < 3; round++) {
        void *memory = NULL;
        require_ok(self, mfl_mesh_alloc(self->mesh, bytes, &memory));
        expect(self, (uintptr_t)memory % 4096 == 0, "%p is not aligned", memory);
        expect_zeroed(self, memory, bytes);
        arena_adopt(&self->mesh_memory, self->device, memory);
        rank_meet(self);
        call_check(self, &all, &mesh_sum);
        rank_meet(self);
        expect_ok(self, mfl_mesh_free(self->mesh, memory));
        rank_meet(self);
    }
    expect_ok(self, mfl_mesh_free(self->mesh, NULL));
}

static void ranks_use_different_allocations(rank *self) {
    const group all = group_by_axes(self, NULL);
    void *memory = NULL;
    require_ok(self, mfl_mesh_alloc(self->mesh, self->mesh_memory.capacity, &memory));
    if (self->index == 1)
        arena_adopt(&self->mesh_memory, self->device, memory);
    rank_meet(self);
    call_check(self, &all, &mesh_sum);
    call_check(self, &all, &(call_case){ALL_TO_ALL, MFL_U8, 300000, .memory = MESH_BUFFERS});
}

/* Rank 0's thread makes everything for one rank after another, and on a GPU issues every call. */
static void one_thread_serves_all_ranks(rank *self) {
    enum { RANKS = 4 };
    static group groups[RANKS];
    static sequence sequences[RANKS];
    for (int i = RANKS - 1; self->index == 0 && i >= 0; i--) {
        rank *served = rank_peer(self, i);
        void *memory = NULL;
        groups[i] = group_by_axes_alone(served, "y,x");
        require_ok(self, mfl_mesh_alloc(served->mesh, served->mesh_memory.capacity, &memory));
        arena_adopt(&served->mesh_memory, served->device, memory);
    }
    rank_meet(self);

    sequence *calls = &sequences[self->index];
    *calls = sequence_create(self, MIXTURE_LENGTH, self->stream);
    sequence_prepare_mixture(self, calls, &groups[self->index], 0, 0);
    buffers_upload(self);
    rank_meet(self);
    if (!on_gpu(self))
        expect_ok(self, sequence_issue(calls));
    else if (self->index == 0)
        for (int i = 0; i < MIXTURE_LENGTH; i++)
            for (int j = 0; j < RANKS; j++)
                expect_ok(self, call_issue(&sequences[j].calls[i], sequences[j].stream));
    rank_meet(self);
    if (expect_ok(self, outcome(self, MFL_OK)))
        buffers_verify(self);
    sequence_destroy(calls);
}

const scenario object_scenarios[] = {
    {"objects/mesh", mesh_describes_itself, BOTH_BACK_ENDS, .size = 3},
    {"objects/groups-by-axes", same_axes_give_the_same_group, BOTH_BACK_ENDS, 4,
     .shape = "x=2,y=2"},
    {"objects/groups-by-list", listed_groups_come_and_go, BOTH_BACK_ENDS, .size = 3},
    {"objects/groups-by-list-at-once", listed_groups_come_and_go, CPU_THREADS, 3,
     .origin = MESH_ALL_AT_ONCE},
    {"objects/many-groups", many_groups_in_a_row, CPU_PROCESSES, .size = 4},
    {"objects/allocations", allocations_come_and_go, BOTH_BACK_ENDS, 3, .mesh_memory = true},
    {"objects/different-allocations", ranks_use_different_allocations, BOTH_BACK_ENDS, 3,
     .mesh_memory = true},
    {"objects/one-thread", one_thread_serves_all_ranks, AS_THREADS, 4, .shape = "x=2,y=2",
     .origin = MESH_ALL_AT_ONCE, .arena_bytes = MIXTURE_BYTES, .mesh_memory = true},
    {0},
};
