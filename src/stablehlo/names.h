/* A table from names to things, whose newest entries can be dropped when their scope ends. */
#ifndef MFL_STABLEHLO_NAMES_H
#define MFL_STABLEHLO_NAMES_H

#include "stablehlo/lexer.h"

typedef struct hlo_name {
    hlo_text text;
    void *items;
    size_t count;
    struct hlo_name *same_bucket, *older;
} hlo_name;

typedef struct hlo_names {
    mfl_arena *arena;
    hlo_name **buckets;
    size_t bucket_count;
    hlo_name *newest;
} hlo_names;

/* The table holds any number of names, but is quick only up to about `expected`. */
mfl_status hlo_names_start(hlo_names *names, mfl_arena *arena, size_t expected);
mfl_status hlo_names_add(hlo_names *names, hlo_text text, void *items, size_t count);

/* NULL if there is none. */
const hlo_name *hlo_names_find(const hlo_names *names, hlo_text text);

/* Drops all that were added since `newest` was. */
void hlo_names_drop_after(hlo_names *names, const hlo_name *newest);

#endif
