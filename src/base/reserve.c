#include "base/reserve.h"

#include <stdlib.h>

bool mfl_reserve_fill(mfl_reserve *reserve, size_t count, size_t bytes) {
    for (; reserve->count < count; reserve->count++) {
        void **block = malloc(bytes);
        if (!block)
            return false;
        *block = reserve->first;
        reserve->first = (void *)block;
    }
    return true;
}

static void *take(mfl_reserve *reserve) {
    void *block = reserve->first;
    if (block) {
        reserve->first = *(void **)block;
        reserve->count--;
    }
    return block;
}

void *mfl_reserve_allocate(mfl_reserve *reserve, size_t bytes) {
    void *block = malloc(bytes);
    return block ? block : take(reserve);
}

void mfl_reserve_clear(mfl_reserve *reserve) {
    while (reserve->first)
        free(take(reserve));
}
