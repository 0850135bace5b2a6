/* A rank's shards, and their way out of and into the global arrays. */
#include "run.h"

#include <stdlib.h>
#include <string.h>

/* Copies between a dense block and its place in the global array, a row at a time. */
static void copy_block(const mfl_shard *shard, char *block, char *global, bool to_global) {
    const int last = shard->dimensions - 1;
    const size_t size = mfl_dtype_size(shard->dtype);
    const size_t row_bytes = last < 0 ? size : shard->shape[last] * size;
    for (size_t done = 0; done < shard->bytes; done += row_bytes) {
        size_t rest = done / size, offset = 0, stride = size;
        for (int d = last; d >= 0; d--) {
            offset += (shard->offset[d] + rest % shard->shape[d]) * stride;
            rest /= shard->shape[d];
            stride *= shard->global_shape[d];
        }
        if (to_global)
            memcpy(global + offset, block + done, row_bytes);
        else
            memcpy(block + done, global + offset, row_bytes);
    }
}

int run_shards_allocate(run_job *job, int rank, run_shards *shards) {
    *shards = (run_shards){.buffers = calloc(run_job_arrays(job) + 1, sizeof *shards->buffers),
                           .bytes = calloc(run_job_arrays(job) + 1, sizeof *shards->bytes)};
    if (!shards->buffers || !shards->bytes)
        return run_job_fail(job, "out of memory");
    for (size_t i = 0; i < run_job_arrays(job); i++) {
        shards->bytes[i] = run_job_shard(job, i, rank).bytes;
        shards->buffers[i] = aligned_alloc(RUN_ALIGNMENT, run_aligned(shards->bytes[i] + 1));
        if (!shards->buffers[i])
            return run_job_fail(job, "out of memory for a rank's shards");
        shards->count++;
    }
    return CLI_OK;
}

int run_shards_load(run_job *job, int rank, run_shards *shards) {
    CLI_TRY(run_shards_allocate(job, rank, shards));
    for (size_t i = 0; i < job->argument_count; i++) {
        const mfl_shard shard = run_job_shard(job, i, rank);
        copy_block(&shard, shards->buffers[i], job->arrays[i].data, false);
    }
    return CLI_OK;
}

bool run_is_first_holder(const run_job *job, size_t index, int rank) {
    const mfl_shard shard = run_job_shard(job, index, rank);
    for (int lower = 0; lower < rank; lower++) {
        const mfl_shard other = run_job_shard(job, index, lower);
        if (memcmp(other.offset, shard.offset, sizeof other.offset) == 0)
            return false;
    }
    return true;
}

void run_shards_store(const run_job *job, int rank, const run_shards *shards) {
    for (size_t i = job->argument_count; i < run_job_arrays(job); i++) {
        const mfl_shard shard = run_job_shard(job, i, rank);
        if (run_is_first_holder(job, i, rank))
            copy_block(&shard, shards->buffers[i], job->arrays[i].data, true);
    }
}

void run_shards_free(run_shards *shards) {
    for (size_t i = 0; i < shards->count; i++)
        free(shards->buffers[i]);
    free(shards->buffers);
    free(shards->bytes);
}
