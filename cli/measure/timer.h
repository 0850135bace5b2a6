/* The part of a measurement that depends on the device. Functions return a CLI status. */
#ifndef MESHFOLD_CLI_MEASURE_TIMER_H
#define MESHFOLD_CLI_MEASURE_TIMER_H

#include "measure/rig.h"

/* One side on one workload. A sample makes `calls` calls, each `stride` bytes further into src and
 * dst than the last. */
typedef struct trial {
    const workload *work;
    const side *side;
    char *src, *dst;
    size_t stride, calls;
    void *prepared;
} trial;

typedef struct timer {
    size_t (*calls_per_sample)(size_t stride);

    /* Sets the rig's src and dst, of `bytes` each. `close` follows even if this fails. */
    int (*open)(rig *self, size_t bytes);
    void (*close)(rig *self);

    /* Optional, and collective. `release` follows even if `prepare` fails. */
    int (*prepare)(rig *self, trial *run);
    void (*release)(trial *run);

    /* Writes the pattern from `start` over the first `bytes` of src, and waits for that. */
    int (*refill)(rig *self, const trial *run, size_t start, size_t bytes);

    /* Takes one sample: the time of a call on this rank. */
    int (*sample)(rig *self, const trial *run, uint64_t *picoseconds);

    /* Copies from the host to the rig's device, and waits for that. */
    int (*store)(rig *self, void *to, const void *from, size_t bytes);

    /* Gives a host view of device memory, no larger than dst and valid until the next fetch. */
    int (*fetch)(rig *self, const void *part, size_t bytes, const void **view);
} timer;

#endif
