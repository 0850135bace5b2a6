/* Running scripts on the harness's ranks. */
#ifndef TESTS_DEVICE_SCRIPT_H
#define TESTS_DEVICE_SCRIPT_H

#include "device/kernels.h"
#include "support/cuda.h"

extern const scenario failure_scenarios[];
extern const scenario message_scenarios[];
extern const scenario signal_scenarios[];
extern const scenario thread_group_scenarios[];

/* A rank's means of running scripts on one group. */
typedef struct stage {
    rank *self;
    group on;
    int next, previous; /* round a ring */
    mfl_pipes pipes;
    mfl_window window;
    uint32_t milliseconds; /* the scripts' timeout; at first, one that only a fault reaches */
    bool has_clusters;
} stage;

/* By all ranks together. The kernel has then been loaded and run, so that no later launch waits
 * for the context while a peer's kernel waits for the launch. */
stage stage_open(rank *self, group on);

/* Also gives the stage a window on an allocation of its own, which is zeroed. */
mailbox *stage_add_mailbox(stage *where);

/* A launch of so many groups, in two or three dimensions where their number allows. */
launch_shape shape_of(const stage *where, scope kind, int groups);
int threads_of(const launch_shape *shape);
const char *scope_name(scope kind);

/* Bytes that `owner`, a rank of the group, sends for `seed`: as it holds them, and as a buffer that
 * is to receive them. */
buffer *take_source(const stage *where, size_t bytes, size_t offset, uint64_t seed);
buffer *take_sink(const stage *where, size_t bytes, size_t offset, uint64_t seed, int owner);

/* Completes the script with the stage's handles and a buffer for its tally, which wants every
 * thread to finish. Returns that buffer. */
buffer *script_prepare(const stage *where, const launch_shape *shape, script *program);

/* Prepares, uploads, meets the others, launches, and verifies all buffers. If the mesh has failed,
 * the rank stops. */
void script_check(const stage *where, launch_shape shape, script *program);

#endif
