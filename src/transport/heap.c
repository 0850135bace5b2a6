#include "transport/heap.h"

static bool holds(const mfl_region *region, const char *buffer) {
    return (uintptr_t)buffer - (uintptr_t)region->own < region->stride;
}

const mfl_region *mfl_heap_find(const mfl_heap *heap, const void *buffer) {
    const mfl_region *region = heap->regions;
    while (region && !holds(region, buffer))
        region = region->next;
    return region;
}

/* The offer gives the first operand's place. The key covers the allocation and where the others lie
 * from there, so between ranks with equal keys one distance serves for all operands. */
static bool locate(const mfl_heap *heap, const mfl_call *call, mfl_sides side, uint64_t *key,
                   int64_t *place) {
    const mfl_region *region = NULL;
    const char *first = NULL;
    for (size_t i = 0; i < call->operand_count; i++) {
        const mfl_operand *operand = &call->operands[i];
        const char *buffer = side == MFL_SRC ? mfl_offered_src(operand) : operand->dst;
        if (operand->count == 0 && !call->uneven)
            continue;
        if (!region) {
            region = mfl_heap_find(heap, buffer);
            first = buffer;
        }
        if (!region || !holds(region, buffer))
            return false;
        *key = mfl_hash(mfl_hash(*key, region->number), (uint64_t)(buffer - first));
    }
    if (region)
        *place = first - region->base;
    return region != NULL;
}

mfl_offer mfl_heap_offer(mfl_heap *heap, const mfl_call *call, int sides) {
    mfl_offer offer = {0};
    if (call->swaps_in_place)
        return offer;
    pthread_mutex_lock(&heap->lock);
    const bool found =
        (!(sides & MFL_SRC) || locate(heap, call, MFL_SRC, &offer.key, &offer.src)) &&
        (!(sides & MFL_DST) || locate(heap, call, MFL_DST, &offer.key, &offer.dst));
    pthread_mutex_unlock(&heap->lock);
    offer.key = found ? offer.key | 1 : 0;
    return offer;
}
