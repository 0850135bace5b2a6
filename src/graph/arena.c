#include "graph/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/error.h"

#define BLOCK_BYTES (64 * MFL_KIB)

typedef struct mfl_arena_block {
    struct mfl_arena_block *previous;
    max_align_t data[];
} mfl_arena_block;

static void *add_block(mfl_arena *arena, size_t bytes) {
    mfl_arena_block *block = calloc(1, sizeof *block + bytes);
    if (!block) {
        mfl_message_set("out of memory for %zu bytes of a program", bytes);
        return NULL;
    }
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *mfl_arena_allocate(mfl_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        mfl_message_set("out of memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    bytes = mfl_round_up(mfl_max(bytes, 1), alignof(max_align_t));
    if (bytes > BLOCK_BYTES / 4) /* a block of its own keeps the current one's room usable */
        return add_block(arena, bytes);
    if (bytes > arena->room) {
        char *data = add_block(arena, BLOCK_BYTES);
        if (!data)
            return NULL;
        arena->next = data;
        arena->room = BLOCK_BYTES;
    }
    arena->room -= bytes;
    arena->next += bytes;
    return arena->next - bytes;
}

void *mfl_arena_copy(mfl_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = mfl_arena_allocate(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

/* A list's capacity is the least power of two that holds it, so it need not be stored. */
void *mfl_arena_grow(mfl_arena *arena, void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    void *larger = mfl_arena_allocate(arena, mfl_max(2 * count, 1), size);
    return larger && count ? memcpy(larger, items, count * size) : larger;
}

void mfl_arena_release(mfl_arena *arena) {
    for (mfl_arena_block *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (mfl_arena){0};
}
