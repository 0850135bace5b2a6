/* Random calls. Ranks that roll the same dice draw the same call. */
#ifndef TESTS_STRESS_DRAW_H
#define TESTS_STRESS_DRAW_H

#include "support/uneven.h"
#include "support/values.h"

typedef struct dice {
    uint64_t seed, rolls;
} dice;

/* From 0 to `sides` - 1. */
static inline int roll(dice *self, int sides) {
    return (int)(mix(self->seed, self->rolls++) % (uint64_t)sides);
}

static inline bool one_in(dice *self, int sides) {
    return roll(self, sides) == 0;
}

typedef struct drawn_call {
    bool is_uneven;
    union {
        call_case plain;
        uneven_case uneven;
    };
} drawn_call;

/* No call takes more of an arena. */
#define DRAWN_BYTES (20 * MIB)
enum { DRAWN_BUFFERS = 600 };

/* Sizes come in four classes, each `rarity` times rarer than the one before. */
drawn_call draw_call(dice *luck, int group_size, int rarity, bool on_gpu);

/* Puts some of `ranks` ranks in `members`, in any order, and returns how many. */
int draw_members(dice *luck, int ranks, int *members);

#endif
