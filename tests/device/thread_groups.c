/* Thread groups: who is in which, how they are partitioned, and their barrier and vote. */
#include "device/script.h"

#include <string.h>

enum { MOST_GROUPS = 64 };

static const struct {
    launch_shape shape;
    int group_size;
} launches[] = {
    {{WARP, {1, 1, 1}, {32, 1, 1}, 0}, 32},     {{WARP, {3, 1, 2}, {8, 6, 2}, 0}, 32},
    {{WARPS, {5, 1, 1}, {64, 1, 1}, 0}, 64},    {{WARPS, {1, 2, 2}, {32, 3, 2}, 0}, 64},
    {{WARPS, {2, 1, 1}, {960, 1, 1}, 0}, 64},   {{BLOCK, {7, 1, 1}, {32, 1, 1}, 0}, 32},
    {{BLOCK, {2, 3, 2}, {4, 8, 5}, 0}, 160},    {{BLOCK, {4, 1, 1}, {64, 1, 1}, 2}, 64},
    {{CLUSTER, {5, 1, 1}, {96, 1, 1}, 0}, 96},  {{CLUSTER, {6, 1, 1}, {64, 1, 1}, 2}, 128},
    {{CLUSTER, {8, 2, 2}, {16, 2, 3}, 4}, 384},
};

static bool expect_position(rank *self, const char *name, int thread, position got,
                            position wanted) {
    return expect(self, memcmp(&got, &wanted, sizeof got) == 0,
                  "thread %d, %s: rank %d of %d in group %d of %d; wanted %d of %d in %d of %d",
                  thread, name, got.rank, got.size, got.index, got.count, wanted.rank, wanted.size,
                  wanted.index, wanted.count);
}

/* Groups are runs of consecutive threads. Their numbering is free, as long as it is one. */
static void check_findings(rank *self, const finding *findings, int groups, int size, int parts) {
    bool seen[MOST_GROUPS] = {false};
    for (int thread = 0; thread < groups * size; thread++) {
        const finding *found = &findings[thread];
        const int place = thread % size;
        const int index = findings[thread - place].whole.index;
        if (!expect(self, index >= 0 && index < groups && seen[index] == (place > 0),
                    "thread %d is in group %d, which is taken or is not among the %d", thread,
                    index, groups))
            return;
        seen[index] = true;
        const int in_part = groups / parts + (index % parts < groups % parts);
        if (!expect_position(self, "whole", thread, found->whole,
                             (position){place, size, index, groups}) ||
            !expect_position(self, "partitioned", thread, found->part,
                             (position){place, size, index / parts, in_part}) ||
            !expect_position(self, "alone", thread, found->alone, (position){place, size, 0, 1}) ||
            !expect(self, found->part_number == index % parts && found->is_leader == (place == 0),
                    "thread %d, of group %d: part %d, leader %d", thread, index, found->part_number,
                    found->is_leader) ||
            !expect(self, !found->stale_reads && !found->wrong_votes,
                    "thread %d: %d stale reads after a sync, %d wrong votes", thread,
                    found->stale_reads, found->wrong_votes))
            return;
    }
}

static void survey(rank *self, const launch_shape *shape, int group_size, int parts) {
    const int threads = threads_of(shape);
    buffers_reset(self);
    arena *memory = &self->private_memory;
    buffer *findings = buffer_take(self, memory, "findings", MFL_U8, threads * sizeof(finding), 0);
    buffer *scratch = buffer_take(self, memory, "scratch", MFL_I32, threads, 0);
    buffers_upload(self);
    require_cuda(self, launch_survey(shape, parts, (finding *)findings->data, (int *)scratch->data,
                                     self->stream));
    require_ok(self, outcome(self, MFL_OK));
    copy_now(self, findings->host, findings->data, findings->count);
    check_findings(self, (const finding *)findings->host, threads / group_size, group_size, parts);
}

static void groups_cover_the_grid(rank *self) {
    bool has_clusters;
    require_cuda(self, load_script_kernel(&has_clusters));
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        const launch_shape *shape = &launches[i].shape;
        const int groups = threads_of(shape) / launches[i].group_size;
        if (shape->cluster && !has_clusters)
            continue;
        for (int parts = 1; parts <= 3 && parts <= groups; parts++) {
            rank_label(self, "launch %zu, by %s, in %d parts", i, scope_name(shape->kind), parts);
            survey(self, shape, launches[i].group_size, parts);
        }
    }
}

const scenario thread_group_scenarios[] = {
    {"thread-groups/survey", groups_cover_the_grid, GPU_THREADS, 1, .origin = MESH_LEFT_TO_BODY},
    {0},
};
