/* What a process holds, for seeing that it stays flat. */
#ifndef TESTS_STRESS_USAGE_H
#define TESTS_STRESS_USAGE_H

#include "support/rank.h"

typedef struct usage {
    size_t resident; /* levels off once every page of the buffers and the staging has been used */
    size_t heap;     /* from malloc; 0 under a sanitizer */
    size_t device;   /* see memory_in_use */
    int descriptors;
} usage;

usage usage_now(const rank *self);

void usage_print_heading(const rank *self);
void usage_print(usage now, long calls, double seconds);

void usage_expect_flat(rank *self, usage first, usage now);

#endif
