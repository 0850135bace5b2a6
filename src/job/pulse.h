/* A kernel that has waited for some milliseconds keeps writing its *pulse* to its rank's journal,
 * and never clears it. So it takes two looks to tell the waits that go on. */
#ifndef MFL_JOB_PULSE_H
#define MFL_JOB_PULSE_H

#include "job/journal.h"

/* Between the looks. Processes that share a GPU take turns of a few milliseconds. */
#define MFL_PULSE_PAUSE (50 * MFL_MILLISECOND)

/* Whether a pulse can be that group's. Groups made alike have the same name. */
static inline bool mfl_pulse_fits(uint64_t pulse, const char *group) {
    return mfl_pulse_label(group) == pulse >> 32 << 32;
}

/* For the pulses that have changed since `before`, in a mesh of `size`: a notice for each group,
 * the longest wait first. Returns how many. */
int mfl_pulse_waits(const mfl_journal *journal, int size, const uint64_t *before,
                    mfl_notice out[MFL_NOTICES]);

#endif
