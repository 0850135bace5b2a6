/* Blocks of one size, set aside for a step that must not fail for want of memory. They come from
 * malloc and go back to free. A reserve starts as zero, and its user locks it. */
#ifndef MFL_BASE_RESERVE_H
#define MFL_BASE_RESERVE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct mfl_reserve {
    void *first; /* each block begins with the address of the next */
    size_t count;
} mfl_reserve;

/* Tops it up to `count` blocks, and tells whether there was memory for that. */
bool mfl_reserve_fill(mfl_reserve *reserve, size_t count, size_t bytes);

/* As malloc, and only if that fails a block of the reserve. */
void *mfl_reserve_allocate(mfl_reserve *reserve, size_t bytes);

void mfl_reserve_clear(mfl_reserve *reserve);

#endif
