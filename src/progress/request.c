#include "progress/request.h"

#include <stdlib.h>

#include "progress/courier.h"
#include "progress/queue.h"

/* ---- The mesh's stock of requests ---- */

static size_t block_length(int block) {
    return (size_t)8 << block;
}

static void add_block(mfl_progress *progress) {
    int block = 0;
    while (block < MFL_REQUEST_BLOCKS && atomic_load(&progress->request_blocks[block]))
        block++;
    mfl_request *requests =
        block < MFL_REQUEST_BLOCKS ? calloc(block_length(block), sizeof *requests) : NULL;
    if (!requests)
        return;
    for (size_t i = block_length(block); i-- > 0;) {
        requests[i].progress = progress;
        requests[i].next = progress->spare_requests;
        progress->spare_requests = &requests[i];
    }
    atomic_store(&progress->request_blocks[block], requests);
}

mfl_status mfl_request_obtain(mfl_progress *progress, mfl_request **out) {
    MFL_TRY(mfl_progress_check_owner(progress));
    pthread_mutex_lock(&progress->lock);
    if (!progress->spare_requests)
        add_block(progress);
    mfl_request *request = progress->spare_requests;
    if (request) {
        progress->spare_requests = request->next;
        progress->holders++;
    }
    pthread_mutex_unlock(&progress->lock);
    if (!request)
        return mfl_fail(MFL_NO_MEMORY, "allocating a request");
    request->outcome.status = MFL_OK;
    atomic_store(&request->state, MFL_REQUEST_DONE);
    *out = request;
    return MFL_OK;
}

static void give_back(mfl_request *request) {
    mfl_progress *progress = request->progress;
    atomic_store(&request->state, MFL_REQUEST_SPARE);
    pthread_mutex_lock(&progress->lock);
    request->next = progress->spare_requests;
    progress->spare_requests = request;
    pthread_mutex_unlock(&progress->lock);
    mfl_progress_release(progress);
}

void mfl_requests_free(mfl_progress *progress) {
    for (int block = 0; block < MFL_REQUEST_BLOCKS; block++) {
        mfl_request *requests = atomic_load(&progress->request_blocks[block]);
        for (size_t i = 0; requests && i < block_length(block); i++)
            free(requests[i].copies);
        free(requests);
    }
}

static bool is_in_stock(const mfl_progress *progress, const void *address) {
    for (int block = 0; block < MFL_REQUEST_BLOCKS; block++) {
        const mfl_request *requests = atomic_load(&progress->request_blocks[block]);
        if (!requests)
            break;
        const uintptr_t offset = (uintptr_t)address - (uintptr_t)requests;
        if (offset < block_length(block) * sizeof *requests)
            return offset % sizeof *requests == 0;
    }
    return false;
}

/* ---- One call ---- */

mfl_status mfl_request_claim(mfl_progress *progress, void *address, mfl_request **out) {
    mfl_request_state found = MFL_REQUEST_SPARE;
    if (is_in_stock(progress, address)) {
        *out = address;
        found = MFL_REQUEST_DONE;
        if (atomic_compare_exchange_strong(&(*out)->state, &found, MFL_REQUEST_PENDING))
            return MFL_OK;
    }
    return mfl_fail(MFL_INVALID,
                    found == MFL_REQUEST_PENDING
                        ? "stream is a request whose earlier call is not done"
                        : "stream must be NULL on a CPU mesh, or a request of that mesh");
}

void mfl_request_complete(mfl_request *request, mfl_status status) {
    if (atomic_load(&request->state) == MFL_REQUEST_UNOWNED) {
        give_back(request);
        return;
    }
    mfl_verdict_record(&request->outcome, status);
    /* Release: pairs with the load in mfl_request_is_done, and publishes the buffers too. */
    atomic_store_explicit(&request->state, MFL_REQUEST_DONE, memory_order_release);
}

bool mfl_request_is_done(const mfl_request *request) {
    return !request || atomic_load(&request->state) != MFL_REQUEST_PENDING;
}

static bool is_done(const void *request) {
    return mfl_request_is_done(request);
}

static void await(mfl_request *request, uint64_t deadline) {
    mfl_progress *progress = request->progress;
    if (mfl_request_is_done(request) || mfl_progress_is_inherited(progress))
        return;
    /* Count first and look again: either mfl_progress_destroy waits for us, or we see it done. */
    atomic_fetch_add(&progress->visitors, 1);
    if (!mfl_request_is_done(request)) {
        if (!request->queue)
            mfl_courier_help(progress, is_done, request, deadline);
        else if (deadline == UINT64_MAX)
            mfl_queue_await_turn(request->queue, request->ticket + 1);
        else /* a collective, once begun, could not be left in time */
            mfl_queue_watch(request->queue, request, deadline);
    }
    atomic_fetch_sub(&progress->visitors, 1);
}

bool mfl_request_wait_for(mfl_request *request, double seconds) {
    const double for_ever = 1e9;
    if (request && seconds > 0)
        await(request,
              seconds < for_ever ? mfl_now() + (uint64_t)(seconds * MFL_SECOND) : UINT64_MAX);
    return mfl_request_is_done(request);
}

mfl_status mfl_request_finish(mfl_request *request) {
    if (!request)
        return mfl_fail(MFL_INVALID, "request is NULL");
    if (!mfl_request_is_done(request))
        MFL_TRY(mfl_progress_check_owner(request->progress));
    await(request, UINT64_MAX);
    return request->outcome.status == MFL_OK ? MFL_OK : mfl_verdict_adopt(&request->outcome);
}

void mfl_request_destroy(mfl_request *request) {
    if (!request || mfl_progress_is_inherited(request->progress))
        return;
    await(request, UINT64_MAX);
    give_back(request);
}
