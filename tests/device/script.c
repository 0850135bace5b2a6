#include "device/script.h"

#include "support/values.h"

#include <string.h>

stage stage_open(rank *self, group on) {
    stage made = {
        .self = self,
        .on = on,
        .next = (on.rank + 1) % on.size,
        .previous = (on.rank + on.size - 1) % on.size,
        .milliseconds = 2000,
    };
    require_ok(self, mfl_group_pipes(on.handle, &made.pipes));
    require_cuda(self, load_script_kernel(&made.has_clusters));
    for (scope kind = 0; kind < SCOPE_COUNT; kind++) {
        buffers_reset(self);
        script_check(&made, shape_of(&made, kind, 2), &(script){0});
    }
    buffers_reset(self);
    rank_meet(self);
    return made;
}

mailbox *stage_add_mailbox(stage *where) {
    rank *self = where->self;
    void *memory = NULL;
    rank_meet(self);
    require_ok(self, mfl_mesh_alloc(self->mesh, sizeof(mailbox), &memory));
    require_ok(self, mfl_mesh_window(self->mesh, memory, &where->window));
    rank_meet(self);
    return memory;
}

launch_shape shape_of(const stage *where, scope kind, int groups) {
    const unsigned pair = groups % 2 ? 1 : 2, rest = groups / pair;
    switch (kind) {
    case WARP: return (launch_shape){kind, {rest, 1, 1}, {32, pair, 1}, 0};
    case WARPS: return (launch_shape){kind, {1, rest, 1}, {16, 2 * WARPS_IN_GROUP, pair}, 0};
    case BLOCK: return (launch_shape){kind, {rest, 1, pair}, {8, 4, 5}, 0};
    default:
        return where->has_clusters ? (launch_shape){kind, {2 * rest, pair, 1}, {96, 1, 1}, 2}
                                   : (launch_shape){kind, {rest, pair, 1}, {96, 1, 1}, 0};
    }
}

int threads_of(const launch_shape *shape) {
    unsigned threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= shape->grid[axis] * shape->block[axis];
    return (int)threads;
}

const char *scope_name(scope kind) {
    static const char *const names[SCOPE_COUNT] = {"warp", "warps", "block", "cluster"};
    return names[kind];
}

buffer *take_sink(const stage *where, size_t bytes, size_t offset, uint64_t seed, int owner) {
    rank *self = where->self;
    buffer *taken = buffer_take(self, &self->private_memory, "dst", MFL_U8, bytes, offset);
    values_fill(taken->wanted, bytes, MFL_U8, seed, where->on.members[owner]);
    return taken;
}

buffer *take_source(const stage *where, size_t bytes, size_t offset, uint64_t seed) {
    buffer *taken = take_sink(where, bytes, offset, seed, where->on.rank);
    taken->name = "src";
    memcpy(taken->host, taken->wanted, bytes);
    return taken;
}

buffer *script_prepare(const stage *where, const launch_shape *shape, script *program) {
    buffer *threads =
        buffer_holding(where->self, "threads {finished, stopped}", MFL_U32, 2, &(tally){0});
    ((tally *)threads->wanted)->finished = threads_of(shape);
    program->pipes = where->pipes;
    program->window = where->window;
    program->milliseconds = where->milliseconds;
    program->threads = (tally *)threads->data;
    return threads;
}

void script_check(const stage *where, launch_shape shape, script *program) {
    rank *self = where->self;
    script_prepare(where, &shape, program);
    buffers_upload(self);
    rank_meet(self); /* or the upload could overwrite a peer's put */
    require_cuda(self, launch_script(&shape, program, self->stream));
    require_ok(self, outcome(self, MFL_OK));
    buffers_verify(self);
}
