/* How a scenario becomes a row of the conformance table. */
#ifndef TESTS_COLLECTIVE_CONFORMANCE_H
#define TESTS_COLLECTIVE_CONFORMANCE_H

#include "support/scenario.h"

/* A row of the table. Sizes are the bytes of a rank's larger buffer. */
typedef struct coverage {
    const char *axes; /* the group, unless there is a list */
    const int *list;
    int list_size;
    size_t sizes_from, sizes_to;
    int growth;                /* from one size to the next; default 2 */
    int variants;              /* cases for each call and size, up to 8 */
    size_t reduction_sizes[3]; /* every type with every reduction, at each of these */
    size_t long_list_sizes[2]; /* hundreds of operands and messages, at each of these */
} coverage;

/* The body of every row, whose argument is a `coverage`. */
void conform(rank *self);

#define ROW(title, where, ranks, mesh_shape, arena, ...)                                           \
    .name = "conformance/" title, .body = conform, .platforms = (where), .size = (ranks),          \
    .shape = (mesh_shape), .arena_bytes = (arena), .mesh_memory = true,                            \
    .argument = &(const coverage) {                                                                \
        __VA_ARGS__                                                                                \
    }

#endif
