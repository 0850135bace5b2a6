/* Waits of which no log knows: in a replayed graph, for a message, or in the program's own kernel.
 * They show in the pulses of job/pulse.h, which take two looks. */
#ifndef MFL_MONITOR_PULSES_H
#define MFL_MONITOR_PULSES_H

#include "job/scene.h"

/* The first look. */
typedef struct mfl_pulses {
    const mfl_board_views *views;
    uint64_t (*ranks)[MFL_MAX_RANKS]; /* those of each view in turn */
} mfl_pulses;

/* Pauses afterwards, unless no kernel has ever waited. */
mfl_status mfl_pulses_take(const mfl_board_views *views, mfl_pulses *out);
void mfl_pulses_free(mfl_pulses *pulses);

/* The second: whom an actor's kernels are still waiting for. Returns how many waits those are. */
int mfl_pulses_waits(const mfl_pulses *pulses, mfl_scene *scene, int actor,
                     mfl_notice out[MFL_NOTICES]);

#endif
