/* A *script* is all that a rank does on its GPU between two of NCCL's kernels: a list of steps,
 * which one kernel takes as its argument and works through. So a small collective costs one launch
 * of ours for each of NCCL's, and one more. Only a long run of copies or of folds gets a launch of
 * its own, with many blocks.
 *
 * Every counter lives on the device, so a captured script can be replayed as it is. */
#ifndef MFL_HIERARCHY_CUDA_SCRIPT_H
#define MFL_HIERARCHY_CUDA_SCRIPT_H

#include <cuda_runtime_api.h>

#include "transport/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Memory ---- */

/* What a rank keeps to itself about a group, in device memory. */
typedef struct mfl_gpu_tally {
    uint64_t calls, meetings;
    mfl_signature envelopes[MFL_MAX_TRANSFERS]; /* of a batch of messages, sent and received */
} mfl_gpu_tally;

/* What one of NCCL's kernels is launched for. */
typedef struct mfl_errand {
    mfl_signature signature;
    uint64_t awaited[MFL_MAX_RANKS / 64]; /* a bit for each group rank that would be to blame */
    uint64_t limit;                       /* nanoseconds; 0 for none */
} mfl_errand;

/* How the scripts around NCCL's kernels and the watchdog keep each other informed, in host memory.
 * The errand has no fence, since it matters only once it has stood for a long time. */
typedef struct mfl_beacon {
    uint64_t departure; /* differs from one kernel to the next; 0 while none is due or running */
    uint64_t number;    /* of the call */
    mfl_errand errand;
    uint64_t retired; /* the ticket of the latest kernel that has ended */
    uint64_t halted;  /* set by the host: NCCL sends nothing more */
} mfl_beacon;

/* ---- Steps ---- */

typedef enum mfl_step_kind {
    MFL_STEP_COUNT_CALL,
    MFL_STEP_WRITE,
    MFL_STEP_COPY,
    MFL_STEP_FOLD,
    MFL_STEP_PAUSE, /* only ends a run, so that what follows may depend on it */
    MFL_STEP_MEET,
    MFL_STEP_COMPARE_SIGNATURES,
    MFL_STEP_COMPARE_COUNTS,
    MFL_STEP_DEPART, /* just before a kernel of NCCL's */
    MFL_STEP_RETURN, /* just after it */
} mfl_step_kind;

/* The start of every step. Some are followed by a list of `count` entries. */
typedef struct mfl_step {
    uint16_t kind;
    uint16_t words; /* to the next step */
    uint32_t count;
} mfl_step;

typedef struct mfl_write_step { /* and the words */
    mfl_step head;
    uint64_t *dst;
} mfl_write_step;

typedef struct mfl_copy_step {
    mfl_step head;
    char *dst;
    const char *src; /* NULL for zeros */
    size_t bytes;
} mfl_copy_step;

typedef struct mfl_fold_step { /* and the sources' addresses */
    mfl_step head;
    char *dst;
    size_t elements;
    uint8_t dtype, op;
    bool to_partials;
    int ranks;
} mfl_fold_step;

typedef struct mfl_meet_step {
    mfl_step head;
    uint64_t limit; /* nanoseconds; 0 for none */
} mfl_meet_step;

typedef struct mfl_statement {
    const void *place;
    int rank; /* in the mesh */
} mfl_statement;

typedef struct mfl_compare_step { /* and the statements */
    mfl_step head;
    mfl_signature ours;
} mfl_compare_step;

typedef struct mfl_depart_step {
    mfl_step head;
    mfl_beacon *beacon;
    mfl_errand errand;
} mfl_depart_step;

typedef struct mfl_return_step {
    mfl_step head;
    mfl_beacon *beacon;
    uint64_t ticket; /* 0 in a graph */
} mfl_return_step;

/* ---- Scripts ---- */

/* What all of a group's scripts start with. */
typedef struct mfl_gpu_scene {
    const mfl_gpu_watch *watch; /* that of the members on this node, so its peers are places */
    const mfl_gpu_breaker *breaker;
    mfl_gpu_tally *tally;
    char *flags; /* place 0's: how many meetings each place has come to */
    size_t flags_stride;
    int place, places;
    mfl_signature signature;
} mfl_gpu_scene;

enum { MFL_SCRIPT_WORDS = 320 };

typedef struct mfl_gpu_script {
    mfl_gpu_scene scene;
    uint32_t first, end;
    uint64_t words[MFL_SCRIPT_WORDS];
} mfl_gpu_script;

/* More than one block is for a single run of copies or of folds. */
cudaError_t mfl_gpu_launch_script(const mfl_gpu_script *script, int blocks, cudaStream_t stream);
cudaError_t mfl_gpu_load_script_kernel(void);

#ifdef __cplusplus
}
#endif

#endif
