#include "mesh/options.h"

#include <meshfold/request.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/setting.h"

enum { DEFAULT_TIMEOUT = 600, LEAST_BLOCKS = 2, MOST_BLOCKS = 32 };

static const mfl_options defaults = {
    .device = MFL_DEVICE_CPU,
    .timeout = -1,
    .port = {.gpu = -1},
};

static mfl_status require(const mfl_options *options) {
    return options ? MFL_OK : mfl_fail(MFL_INVALID, "options is NULL");
}

mfl_status mfl_options_create(mfl_options **out) {
    if (!out)
        return mfl_fail(MFL_INVALID, "out is NULL");
    *out = malloc(sizeof **out);
    if (!*out)
        return mfl_fail(MFL_NO_MEMORY, "allocating options");
    **out = defaults;
    return MFL_OK;
}

void mfl_options_destroy(mfl_options *options) {
    free(options);
}

mfl_status mfl_options_set_rank(mfl_options *options, int rank, int size) {
    MFL_TRY(require(options));
    if (size < 1 || size > MFL_MAX_RANKS)
        return mfl_fail(MFL_INVALID, "size is %d; need 1 to %d", size, MFL_MAX_RANKS);
    if (rank < 0 || rank >= size)
        return mfl_fail(MFL_INVALID, "rank is %d; need 0 to %d", rank, size - 1);
    options->identity.rank = rank;
    options->identity.size = size;
    return MFL_OK;
}

mfl_status mfl_options_set_job(mfl_options *options, const char *job) {
    MFL_TRY(require(options));
    if (!job || !*job || strlen(job) >= sizeof options->identity.job)
        return mfl_fail(MFL_INVALID, "job must be a name of 1 to %d bytes", MFL_JOB_NAME_BYTES - 1);
    memcpy(options->identity.job, job, strlen(job) + 1);
    return MFL_OK;
}

mfl_status mfl_options_set_device(mfl_options *options, mfl_device device) {
    MFL_TRY(require(options));
    if (device != MFL_DEVICE_CPU && device != MFL_DEVICE_CUDA)
        return mfl_fail(MFL_INVALID, "device is %d, which is no mfl_device", (int)device);
    options->device = device;
    return MFL_OK;
}

mfl_status mfl_options_set_timeout(mfl_options *options, double seconds) {
    MFL_TRY(require(options));
    if (!isfinite(seconds) || seconds < 0)
        return mfl_fail(MFL_INVALID, "timeout is %g seconds; need a positive number, or 0 for none",
                        seconds);
    options->timeout = seconds;
    return MFL_OK;
}

mfl_status mfl_options_set_gpu(mfl_options *options, int ordinal) {
    MFL_TRY(require(options));
    if (ordinal < 0)
        return mfl_fail(MFL_INVALID, "the GPU's ordinal is %d; need 0 or more", ordinal);
    options->port.gpu = ordinal;
    return MFL_OK;
}

mfl_status mfl_options_set_max_blocks(mfl_options *options, int blocks) {
    MFL_TRY(require(options));
    if (blocks < LEAST_BLOCKS || blocks > MOST_BLOCKS)
        return mfl_fail(MFL_INVALID, "blocks is %d; need %d to %d", blocks, LEAST_BLOCKS,
                        MOST_BLOCKS);
    options->port.max_blocks = blocks;
    return MFL_OK;
}

mfl_status mfl_options_set_trap(mfl_options *options, bool trap) {
    MFL_TRY(require(options));
    options->port.trap = trap;
    return MFL_OK;
}

mfl_status mfl_options_set_interrupt(mfl_options *options, bool (*interrupted)(void *context),
                                     void *context) {
    MFL_TRY(require(options));
    options->interrupt = (mfl_interrupt){interrupted, context};
    return MFL_OK;
}

mfl_status mfl_options_set_network(mfl_options *options, const mfl_network *network) {
    MFL_TRY(require(options));
    if (network && network->struct_size != sizeof *network)
        return mfl_fail(MFL_INVALID, "struct_size is %zu, not sizeof(mfl_network)",
                        network->struct_size);
    if (network &&
        !(network->open && network->send && network->receive && network->test && network->abandon))
        return mfl_fail(MFL_INVALID, "a network needs open, send, receive, test and abandon");
    options->network = network ? *network : (mfl_network){0};
    return MFL_OK;
}

mfl_status mfl_options_resolve(const mfl_options *given, mfl_options *resolved) {
    *resolved = given ? *given : defaults;
    if (resolved->timeout < 0) {
        resolved->timeout = DEFAULT_TIMEOUT;
        MFL_TRY(mfl_setting_seconds("MESHFOLD_TIMEOUT", &resolved->timeout));
    }
    if (resolved->device == MFL_DEVICE_CPU)
        resolved->port.gpu = -1;
    if (!resolved->port.max_blocks) {
        resolved->port.max_blocks = MOST_BLOCKS;
        MFL_TRY(mfl_setting_int("MESHFOLD_MAX_BLOCKS", LEAST_BLOCKS, MOST_BLOCKS,
                                &resolved->port.max_blocks));
    }
    int peer_access = 1;
    MFL_TRY(mfl_setting_int("MESHFOLD_PEER_ACCESS", 0, 1, &peer_access));
    resolved->port.through_host = !peer_access;
    return mfl_setting_u64("MESHFOLD_DEBUG_FIRST_STEP", 0, UINT64_MAX, &resolved->port.first_step);
}
