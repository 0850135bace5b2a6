#include "stress/worker.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIST_GROUPS = 2 };

/* A burst ends once it has taken this much of an arena, so that the next call is sure to fit. */
#define BURST_BYTES (2 * MIB)

/* ---- Setting up ---- */

/* A request keeps room for the longest list that it has held, which would pass for a leak. */
static mfl_request *make_grown_request(rank *self, const group *on) {
    mfl_transfer longest[MFL_MAX_TRANSFERS];
    for (int i = 0; i < MFL_MAX_TRANSFERS; i++)
        longest[i] = i % 2 ? mfl_make_recv(on->handle, NULL, 0, MFL_U8, on->rank)
                           : mfl_make_send(on->handle, NULL, 0, MFL_U8, on->rank);
    mfl_request *request = NULL;
    require_ok(self, mfl_request_create(self->mesh, &request));
    require_ok(self, mfl_send_recv(longest, MFL_MAX_TRANSFERS, request));
    require_ok(self, mfl_request_finish(request));
    return request;
}

worker *worker_create(rank *owner, int index, int workers, uint64_t seed, int rarity) {
    worker *work = calloc(1, sizeof *work);
    require(owner, work, "out of memory");
    work->self = *owner;
    work->index = index;
    work->rarity = rarity;
    work->seed = mix(seed, index);
    work->whims.seed = mix(~work->seed, owner->index);

    rank *self = &work->self;
    const size_t bytes = BURST_BYTES + DRAWN_BYTES;
    const char *problem = self->device->create_stream(&self->stream);
    if (!problem)
        problem = arena_create(&self->private_memory, self->device, bytes, true);
    if (!problem)
        problem = arena_create(&self->mesh_memory, self->device, bytes, false);
    require(self, !problem, "making a stream and buffers: %s", problem);

    /* The same axes give the same group, so each goes to one worker. */
    static const char *const axes[] = {"x,y", "y,x", "x", "y", ""};
    for (size_t i = index; i < COUNT_OF(axes); i += workers)
        work->groups[work->axis_groups++] = group_by_axes(self, axes[i]);
    work->group_count = work->axis_groups + LIST_GROUPS;
    for (int i = 0; i < LONGEST_BURST && !on_gpu(self); i++)
        work->pending[i].request = make_grown_request(self, work->groups);
    return work;
}

void worker_destroy(worker *work) {
    rank *self = &work->self;
    for (int i = 0; i < LONGEST_BURST; i++)
        mfl_request_destroy(work->pending[i].request);
    arena_destroy(&self->private_memory, self->device);
    arena_destroy(&self->mesh_memory, self->device);
    self->device->destroy_stream(self->stream);
    free(work);
}

void worker_equip(worker *work) {
    rank *self = &work->self;
    void *memory = NULL;
    require_ok(self, mfl_mesh_alloc(self->mesh, self->mesh_memory.capacity, &memory));
    arena_adopt(&self->mesh_memory, self->device, memory);

    dice luck = {.seed = mix(work->seed, ~(uint64_t)work->next)};
    for (int i = work->axis_groups; i < work->group_count; i++) {
        int members[MFL_MAX_RANKS];
        const int size = draw_members(&luck, self->size, members);
        work->groups[i] = group_by_list(self, members, size);
    }
}

void worker_unequip(worker *work) {
    for (int i = work->axis_groups; i < work->group_count; i++)
        mfl_group_destroy(work->groups[i].handle);
    require_ok(&work->self, mfl_mesh_free(work->self.mesh, work->self.mesh_memory.memory));
}

/* ---- A burst of calls ---- */

static void prepare_next(worker *work) {
    rank *self = &work->self;
    const long number = work->next++;
    dice luck = {.seed = mix(work->seed, number)};
    const group *on = &work->groups[roll(&luck, work->group_count)];
    if (!on->handle)
        return;
    pending_call *next = &work->pending[work->pending_count++];
    next->number = number;
    next->on = on;
    next->drawn = draw_call(&luck, on->size, work->rarity, on_gpu(self));
    if (next->drawn.is_uneven)
        next->uneven = uneven_prepare(self, on, &next->drawn.uneven);
    else
        call_prepare(self, on, &next->drawn.plain, &next->plain);
    const bool is_one_call = next->drawn.is_uneven || next->drawn.plain.kind != SEND_RECV_CHAIN;
    next->starts = next->request && is_one_call && one_in(&work->whims, work->rarity);
}

static bool burst_has_room(const worker *work) {
    const arena *own = &work->self.private_memory;
    const arena *shared = &work->self.mesh_memory;
    return own->used + shared->used < BURST_BYTES &&
           own->buffer_count + shared->buffer_count < DRAWN_BUFFERS;
}

/* Peers spin through a yield, yield through the short sleep, and sleep through the long one. */
static void dawdle(worker *work) {
    if (!one_in(&work->whims, work->rarity))
        return;
    if (!one_in(&work->whims, 8 * work->rarity))
        sched_yield();
    else
        sleep_seconds(one_in(&work->whims, 8 * work->rarity) ? 4e-3 : 1e-6);
}

static mfl_status issue(worker *work, const pending_call *next) {
    void *stream = next->starts ? next->request : work->self.stream;
    return next->drawn.is_uneven
               ? mfl_all_to_all_uneven(next->on->handle, &next->uneven.exchange, stream)
               : call_issue(&next->plain, stream);
}

/* In any order, and some only after a wait that may run out. */
static mfl_status finish_requests(worker *work) {
    const int first = roll(&work->whims, LONGEST_BURST);
    mfl_status status = MFL_OK;
    for (int i = 0; i < work->pending_count && status == MFL_OK; i++) {
        mfl_request *request = work->pending[(first + i) % work->pending_count].request;
        if (one_in(&work->whims, 8))
            mfl_request_wait_for(request, 20e-6);
        status = mfl_request_finish(request);
    }
    return status;
}

static void list_burst(worker *work) {
    rank *self = &work->self;
    for (int i = 0; i < work->pending_count; i++) {
        const pending_call *made = &work->pending[i];
        if (made->drawn.is_uneven)
            uneven_label(self, &made->drawn.uneven);
        else
            call_describe(&made->drawn.plain, self->label, sizeof self->label);
        printf("  rank %d, worker %d, call %ld, as %d of %d: %s%s\n", self->index, work->index,
               made->number, made->on->rank, made->on->size, self->label,
               made->starts ? " started" : "");
    }
}

static void run_burst(worker *work) {
    rank *self = &work->self;
    const int length = 1 + roll(&work->whims, LONGEST_BURST);
    buffers_reset(self);
    work->pending_count = 0;
    while (work->next < work->end && work->pending_count < length && burst_has_room(work))
        prepare_next(work);
    buffers_upload(self);

    mfl_status status = MFL_OK;
    for (int i = 0; i < work->pending_count && status == MFL_OK; i++) {
        dawdle(work);
        status = issue(work, &work->pending[i]);
    }
    if (status == MFL_OK && !on_gpu(self))
        status = finish_requests(work);
    status = outcome(self, status);
    if (expect_ok(self, status) && buffers_verify(self))
        return;
    if (status != MFL_ABORTED) /* by the rank whose burst matters */
        list_burst(work);
    rank_stop(self);
}

static void *run(void *argument) {
    worker *work = argument;
    while (work->next < work->end)
        run_burst(work);
    return NULL;
}

void worker_start(worker *work, long calls) {
    work->end = work->next + calls;
    require(&work->self, pthread_create(&work->thread, NULL, run, work) == 0,
            "cannot start a worker");
}

void worker_join(worker *work) {
    pthread_join(work->thread, NULL);
}
