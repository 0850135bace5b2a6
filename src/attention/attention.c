/* Attention on one device: validate once, and hand the pass to a back end. */
#include "attention/backend.h"
#include "attention/copy.h"
#include "attention/pass.h"
#include "base/error.h"

static mfl_status find_backend(mfl_device device, const mfl_attention_backend **backend) {
#ifdef MFL_HAS_CUDA
    *backend = device == MFL_DEVICE_CUDA ? &mfl_attention_cuda : &mfl_attention_cpu;
#else
    if (device == MFL_DEVICE_CUDA)
        return mfl_fail(MFL_UNSUPPORTED, "device is MFL_DEVICE_CUDA, but this build has no CUDA");
    *backend = &mfl_attention_cpu;
#endif
    return MFL_OK;
}

/* Without a score every sum is empty, and a backward pass may have been asked for nothing. */
static bool has_work(const mfl_attention_pass *pass) {
    const mfl_attention *call = &pass->call;
    bool writes = false;
    for (size_t i = 0; i < pass->array_count; i++)
        writes |= pass->arrays[i].written;
    return writes && call->batch && call->rows && call->heads && call->queries && call->keys;
}

mfl_status mfl_pass_workspace(const mfl_attention_pass *pass, size_t *bytes) {
    const mfl_attention_backend *backend;
    MFL_TRY(find_backend(pass->call.device, &backend));
    *bytes = 0;
    return has_work(pass) ? backend->workspace(&pass->call, pass->direction, bytes) : MFL_OK;
}

mfl_status mfl_pass_run(const mfl_attention_pass *pass, void *stream) {
    const mfl_attention_backend *backend;
    MFL_TRY(find_backend(pass->call.device, &backend));
    if (has_work(pass))
        return backend->run(&pass->call, pass->direction, stream);
    for (size_t i = 0; i < pass->array_count; i++)
        if (pass->arrays[i].written)
            MFL_TRY(mfl_array_clear(&pass->arrays[i], pass->call.device, stream));
    return MFL_OK;
}

mfl_status mfl_attention_workspace(const mfl_attention *attention, mfl_pass pass, size_t *bytes) {
    if (!bytes)
        return mfl_fail(MFL_INVALID, "attention workspace: bytes is NULL");
    *bytes = 0;
    mfl_attention_pass described;
    mfl_status status = mfl_pass_describe(attention, pass, &described);
    if (status == MFL_OK)
        status = mfl_pass_workspace(&described, bytes);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "attention");
}

static mfl_status run(const mfl_attention *attention, mfl_pass direction, void *stream) {
    mfl_attention_pass pass;
    size_t needed;
    MFL_TRY(mfl_pass_describe(attention, direction, &pass));
    MFL_TRY(mfl_pass_workspace(&pass, &needed));
    MFL_TRY(mfl_pass_check_memory(&pass, needed, stream));
    return mfl_pass_run(&pass, stream);
}

mfl_status mfl_attention_forward(const mfl_attention *attention, void *stream) {
    const mfl_status status = run(attention, MFL_FORWARD, stream);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "attention forward");
}

mfl_status mfl_attention_backward(const mfl_attention *attention, void *stream) {
    const mfl_status status = run(attention, MFL_BACKWARD, stream);
    return status == MFL_OK ? MFL_OK : mfl_context(status, "attention backward");
}

#ifndef MFL_HAS_CUDA
const char *mfl_attention_family(void) {
    mfl_message_set("this build has no CUDA, and so no kernel family");
    return NULL;
}
#endif
