/* Lays out working memory: the constants, and then the temporaries by first fit. A temporary holds
 * its bytes from the first step that names it to the last. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "graph/exec/plan.h"

/* Far beyond any machine, and far enough from SIZE_MAX that no sum here overflows. */
#define MOST_BYTES ((size_t)1 << 56)

typedef struct gap {
    size_t start, end;
} gap;

/* The free ranges, in order and never touching. The last one has no end. */
typedef struct heap {
    gap *gaps;
    size_t count;
    size_t high_water;
} heap;

typedef struct lifetime {
    size_t uses_left;
    bool placed;
} lifetime;

static size_t padded(const mfl_buffer *buffer) {
    return mfl_round_up(buffer->bytes, MFL_BUFFER_ALIGNMENT);
}

static void remove_gap(heap *h, size_t index) {
    memmove(&h->gaps[index], &h->gaps[index + 1], (--h->count - index) * sizeof *h->gaps);
}

static mfl_status take(heap *h, mfl_buffer *buffer) {
    size_t i = 0;
    while (h->gaps[i].end - h->gaps[i].start < padded(buffer))
        i++;
    buffer->where = h->gaps[i].start;
    h->gaps[i].start += padded(buffer);
    h->high_water = mfl_max(h->high_water, h->gaps[i].start);
    if (h->gaps[i].start == h->gaps[i].end)
        remove_gap(h, i);
    if (h->high_water > MOST_BYTES)
        return mfl_fail(MFL_NO_MEMORY, "the program needs over 2^56 bytes of working memory");
    return MFL_OK;
}

static void give_back(heap *h, const mfl_buffer *buffer) {
    gap freed = {buffer->where, buffer->where + padded(buffer)};
    size_t i = 0;
    while (h->gaps[i].start < freed.end)
        i++;
    if (i > 0 && h->gaps[i - 1].end == freed.start) {
        freed.start = h->gaps[--i].start;
        remove_gap(h, i);
    }
    if (h->gaps[i].start == freed.end) {
        h->gaps[i].start = freed.start;
        return;
    }
    memmove(&h->gaps[i + 1], &h->gaps[i], (h->count++ - i) * sizeof *h->gaps);
    h->gaps[i] = freed;
}

static mfl_status assign(mfl_plan *plan, heap *h, lifetime *lifetimes) {
    mfl_buffer *buffers = plan->buffers.items;
    const mfl_plan_step *steps = plan->steps.items;
    h->gaps[h->count++] = (gap){0, SIZE_MAX};
    for (size_t b = 0; b < plan->buffers.count; b++)
        if (buffers[b].storage == MFL_STORAGE_CONSTANT)
            MFL_TRY(take(h, &buffers[b]));
    for (size_t s = 0; s < plan->steps.count; s++)
        for (size_t p = 0; p < steps[s].place_count; p++)
            lifetimes[steps[s].places[p].buffer].uses_left++;

    for (size_t s = 0; s < plan->steps.count; s++) {
        /* Place before freeing, so that a step's output never lands on one of its inputs. */
        for (size_t p = 0; p < steps[s].place_count; p++) {
            const size_t b = steps[s].places[p].buffer;
            if (buffers[b].storage == MFL_STORAGE_TEMPORARY && !lifetimes[b].placed) {
                MFL_TRY(take(h, &buffers[b]));
                lifetimes[b].placed = true;
            }
        }
        for (size_t p = 0; p < steps[s].place_count; p++) {
            const size_t b = steps[s].places[p].buffer;
            if (--lifetimes[b].uses_left == 0 && lifetimes[b].placed)
                give_back(h, &buffers[b]);
        }
    }
    plan->memory_bytes = h->high_water;
    return MFL_OK;
}

mfl_status mfl_plan_assign_memory(mfl_plan *plan) {
    heap h = {.gaps = calloc(plan->buffers.count + 1, sizeof *h.gaps)};
    lifetime *lifetimes = calloc(plan->buffers.count + 1, sizeof *lifetimes);
    const mfl_status status = h.gaps && lifetimes
                                  ? assign(plan, &h, lifetimes)
                                  : mfl_fail(MFL_NO_MEMORY, "out of memory for a table of buffers");
    free(lifetimes);
    free(h.gaps);
    return status;
}
