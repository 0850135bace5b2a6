/* Attention with its rows sharded: gather the pair bias, attend locally, scatter its gradient.
 *
 * The workspace holds the whole pair bias, its whole gradient in f32, and the local pass's scratch.
 * The first two have their query axis outermost and padded to equal shares, so that each rank's
 * share is one block of an in-place collective and the local pass needs only strides. */
#include "attention/backend.h"
#include "attention/copy.h"
#include "attention/sharded/rank.h"
#include "base/error.h"
#include "collective/purpose.h"

#include <string.h>

/* The pair bias or its gradient. */
typedef struct pair_tensor {
    bool present;
    mfl_array share; /* the caller's */
    mfl_view whole;
    size_t block_count; /* elements for each rank */
    size_t bytes;       /* of the workspace */
} pair_tensor;

typedef struct sharded_pass {
    mfl_attention given;
    mfl_pass direction;
    pair_tensor bias, gradient;
    size_t local_bytes;
    mfl_attention_pass local;
} sharded_pass;

/* The workspace's address, for as long as only its alignment counts. */
static _Alignas(MFL_WORKSPACE_ALIGNMENT) char nowhere[1];

static size_t workspace_bytes(const sharded_pass *pass) {
    return pass->bias.bytes + pass->gradient.bytes + pass->local_bytes;
}

static pair_tensor lay_out(const mfl_group *group, const mfl_attention *call, const char *name,
                           mfl_view given, mfl_dtype whole_dtype) {
    if (!given.data && !given.dtype)
        return (pair_tensor){0};
    const size_t own = mfl_axial_share(group, mfl_group_rank(group), call->queries).count;
    const size_t per_query = call->batch * call->heads * call->keys;
    const size_t block_count = mfl_axial_share(group, 0, call->queries).count * per_query;
    const size_t bytes = mfl_group_size(group) * block_count * mfl_element_bytes(whole_dtype);
    return (pair_tensor){
        .present = true,
        .share = {name, given, .extents = {call->batch, call->heads, own, call->keys, 1}},
        .whole = {.data = nowhere,
                  .dtype = whole_dtype,
                  .strides = {[MFL_PAIR_QUERY] = (int64_t)per_query,
                              [MFL_PAIR_BATCH] = (int64_t)(call->heads * call->keys),
                              [MFL_PAIR_HEAD] = (int64_t)call->keys,
                              [MFL_PAIR_KEY] = 1}},
        .block_count = block_count,
        .bytes = mfl_round_up(mfl_max(bytes, 1), MFL_WORKSPACE_ALIGNMENT),
    };
}

/* This rank's block of the whole, shaped as its share. */
static mfl_array own_block(const mfl_group *group, const pair_tensor *tensor) {
    mfl_array block = tensor->share;
    block.view = tensor->whole;
    block.view.data = (char *)block.view.data + mfl_group_rank(group) * tensor->block_count *
                                                    mfl_element_bytes(block.view.dtype);
    return block;
}

/* ---- Validating ---- */

static mfl_status describe_local(sharded_pass *pass, void *scratch) {
    mfl_attention call = pass->given;
    call.pair_bias = pass->bias.whole;
    call.d_pair_bias = pass->gradient.whole;
    call.workspace = scratch;
    MFL_TRY(mfl_pass_describe(&call, pass->direction, &pass->local));
    MFL_TRY(mfl_pass_workspace(&pass->local, &pass->local_bytes));
    pass->local.call.workspace_bytes = pass->local_bytes;
    return MFL_OK;
}

static mfl_status describe(const mfl_group *group, const mfl_attention *attention,
                           mfl_pass direction, sharded_pass *pass) {
    const mfl_attention *call = &pass->given;
    MFL_TRY(mfl_read_struct("attention", "mfl_attention", attention, &pass->given, sizeof *call));
    if (call->device != mfl_rank_device(group))
        return mfl_fail(MFL_INVALID, "device is %d, but this mesh needs %s", (int)call->device,
                        mfl_rank_device(group) == MFL_DEVICE_CPU ? "MFL_DEVICE_CPU"
                                                                 : "MFL_DEVICE_CUDA");
    const mfl_view d_pair_bias = direction == MFL_BACKWARD ? call->d_pair_bias : (mfl_view){0};
    pass->direction = direction;
    pass->bias = lay_out(group, call, "pair_bias", call->pair_bias, call->pair_bias.dtype);
    pass->gradient = lay_out(group, call, "d_pair_bias", d_pair_bias, MFL_F32);
    pass->gradient.share.written = true;
    MFL_TRY(describe_local(pass, nowhere));
    if (pass->gradient.present)
        MFL_TRY(mfl_check_bias_gradient("d_pair_bias", d_pair_bias, pass->bias.whole));
    MFL_TRY(mfl_array_check(&pass->bias.share));
    return mfl_array_check(&pass->gradient.share);
}

/* Checks the caller's own memory, in which the shares take the place of the wholes. */
static mfl_status check_memory(const sharded_pass *pass, void *stream) {
    mfl_attention_pass callers = pass->local;
    callers.call = pass->given;
    for (mfl_array *array = callers.arrays; array < callers.arrays + callers.array_count; array++)
        if (array->view.data == nowhere)
            *array = array->written ? pass->gradient.share : pass->bias.share;
    return mfl_pass_check_memory(&callers, workspace_bytes(pass), stream);
}

/* ---- Running ---- */

static void *take(char **workspace, size_t bytes) {
    if (bytes == 0)
        return NULL;
    *workspace += bytes;
    return *workspace - bytes;
}

/* All that can fail on this rank alone before the gather. */
static mfl_status prepare(const mfl_group *group, const mfl_attention *attention,
                          mfl_pass direction, sharded_pass *pass, void *stream) {
    MFL_TRY(describe(group, attention, direction, pass));
    MFL_TRY(check_memory(pass, stream));
    char *workspace = pass->given.workspace;
    pass->bias.whole.data = take(&workspace, pass->bias.bytes);
    pass->gradient.whole.data = take(&workspace, pass->gradient.bytes);
    MFL_TRY(describe_local(pass, workspace));
    if (!pass->bias.present)
        return MFL_OK;
    const mfl_array block = own_block(group, &pass->bias);
    return mfl_array_copy(&block, &pass->bias.share, pass->given.device, stream);
}

static mfl_purpose purpose_of(const sharded_pass *pass) {
    const mfl_attention *call = &pass->given;
    uint32_t scale;
    memcpy(&scale, &call->scale, sizeof scale);
    const uint64_t shared[] = {call->batch, call->queries,   call->keys,
                               call->heads, call->head_size, scale};
    return mfl_make_purpose(pass->direction == MFL_FORWARD ? MFL_BY_AXIAL_FORWARD
                                                           : MFL_BY_AXIAL_BACKWARD,
                            shared, MFL_COUNT_OF(shared));
}

/* Without a pair bias this moves nothing, but still meets a peer that differs or has refused. */
static mfl_status gather_bias(mfl_group *group, const sharded_pass *pass, void *stream) {
    const pair_tensor *bias = &pass->bias;
    return mfl_all_gather_for(
        purpose_of(pass), group, bias->present ? own_block(group, bias).view.data : NULL,
        bias->whole.data, bias->block_count, bias->present ? bias->whole.dtype : MFL_F32, stream);
}

/* Likewise. It needs no purpose, as the gather has found all ranks in the same pass. */
static mfl_status scatter_gradient(mfl_group *group, const pair_tensor *gradient, void *stream) {
    if (!gradient->present)
        return mfl_reduce_scatter(group, NULL, NULL, 0, MFL_F32, MFL_SUM, stream);
    const mfl_array block = own_block(group, gradient);
    MFL_TRY(mfl_reduce_scatter(group, gradient->whole.data, block.view.data, gradient->block_count,
                               MFL_F32, MFL_SUM, stream));
    return mfl_array_copy(&gradient->share, &block, mfl_rank_device(group), stream);
}

static mfl_status run_entered(mfl_group *group, const mfl_attention *attention, mfl_pass direction,
                              void *stream) {
    sharded_pass pass;
    MFL_TRY(mfl_rank_refuse_on_failure(group, prepare(group, attention, direction, &pass, stream),
                                       stream));
    MFL_TRY(gather_bias(group, &pass, stream));
    const mfl_status status = mfl_pass_run(&pass.local, stream);
    if (direction == MFL_FORWARD)
        return status;
    MFL_TRY(mfl_rank_refuse_on_failure(group, status, stream));
    return scatter_gradient(group, &pass.gradient, stream);
}

static mfl_status run(mfl_group *group, const mfl_attention *attention, mfl_pass direction,
                      void *stream) {
    int previous;
    MFL_TRY(mfl_rank_enter(group, &previous));
    const mfl_status status = run_entered(group, attention, direction, stream);
    mfl_rank_leave(previous);
    return status;
}

mfl_status mfl_axial_attention_forward(mfl_group *group, const mfl_attention *attention,
                                       void *stream) {
    const mfl_status status = run(group, attention, MFL_FORWARD, stream);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "axial attention forward");
}

mfl_status mfl_axial_attention_backward(mfl_group *group, const mfl_attention *attention,
                                        void *stream) {
    const mfl_status status = run(group, attention, MFL_BACKWARD, stream);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "axial attention backward");
}

mfl_status mfl_axial_attention_workspace(const mfl_group *group, const mfl_attention *attention,
                                         mfl_pass pass, size_t *bytes) {
    if (!bytes)
        return mfl_fail(MFL_INVALID, "axial attention workspace: bytes is NULL");
    sharded_pass described;
    int previous;
    mfl_status status = mfl_rank_enter(group, &previous);
    if (status == MFL_OK)
        status = describe(group, attention, pass, &described);
    if (status == MFL_OK)
        status = mfl_rank_load_kernels(group, &described.local);
    mfl_rank_leave(previous);
    *bytes = status == MFL_OK ? workspace_bytes(&described) : 0;
    return status == MFL_OK ? MFL_OK : mfl_context(status, "axial attention");
}
