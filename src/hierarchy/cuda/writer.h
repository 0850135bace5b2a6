/* Collects steps into scripts, and launches them. */
#ifndef MFL_HIERARCHY_CUDA_WRITER_H
#define MFL_HIERARCHY_CUDA_WRITER_H

#include "hierarchy/cuda/script.h"

typedef struct mfl_writer {
    mfl_gpu_script script;
    int max_blocks;
    cudaStream_t stream;
    cudaError_t error; /* the first; nothing is launched after it */

    /* The steps at the end that are of one kind. */
    mfl_step_kind run_kind;
    uint32_t run_start;
    size_t run_bytes;
} mfl_writer;

/* Starts afresh, dropping whatever a failed call has left. */
void mfl_writer_begin(mfl_writer *writer, cudaStream_t stream);

/* Appends a step, whose head has its kind and count, and the list that follows it. `work_bytes` is
 * how much a copy or a fold reads, and otherwise 0. */
void mfl_writer_add(mfl_writer *writer, const mfl_step *step, size_t step_bytes, const void *list,
                    size_t list_bytes, size_t work_bytes);

/* For a step without a list. */
#define MFL_WRITER_ADD(writer, step) mfl_writer_add(writer, &(step).head, sizeof(step), NULL, 0, 0)

/* `bytes` is a multiple of 8. */
void mfl_writer_write(mfl_writer *writer, void *dst, const void *data, size_t bytes);

/* Launches what has been added. */
mfl_status mfl_writer_flush(mfl_writer *writer);

#endif
