#include "progress/queue.h"

#include <stdlib.h>

#include "progress/courier.h"

/* Takes the first started call if its turn has come and its ticket is below `limit`. */
static mfl_findings take_first(mfl_queue *queue, uint64_t limit, mfl_request **out) {
    pthread_mutex_lock(&queue->worker.lock);
    mfl_request *first = *out = queue->first;
    const bool due = first && first->ticket < limit && mfl_queue_has_served(queue, first->ticket);
    if (due)
        queue->first = first->next;
    pthread_mutex_unlock(&queue->worker.lock);
    return due ? MFL_FOUND_WORK : first ? MFL_FOUND_IN_HAND : MFL_FOUND_NOTHING;
}

static void run(mfl_queue *queue, mfl_request *request) {
    const uint64_t ticket = request->ticket;
    mfl_request_complete(request, mfl_monitor_run(queue->logbook, queue->link, &request->call));
    mfl_queue_end_turn(queue, ticket);
}

static mfl_findings run_all(void *queue) {
    mfl_request *request;
    const mfl_findings findings = take_first(queue, UINT64_MAX, &request);
    for (mfl_findings next = findings; next == MFL_FOUND_WORK;
         next = take_first(queue, UINT64_MAX, &request))
        run(queue, request);
    return findings;
}

/* This wait needs no judgement: the call that has the turn makes its own, and ends with the mesh.
 */
void mfl_queue_await_turn(mfl_queue *queue, uint64_t ticket) {
    mfl_wait wait = mfl_wait_begin(queue->progress->job, &queue->bell);
    for (mfl_request *request; !mfl_queue_has_served(queue, ticket);) {
        if (take_first(queue, ticket, &request) == MFL_FOUND_WORK) {
            mfl_wait_restart(&wait);
            run(queue, request);
        } else {
            (void)mfl_wait_pause(&wait);
        }
    }
    mfl_wait_end(&wait);
}

void mfl_queue_watch(mfl_queue *queue, const mfl_request *request, uint64_t deadline) {
    mfl_worker_hurry(&queue->worker);
    mfl_wait wait = mfl_wait_begin(queue->progress->job, &queue->bell);
    for (uint64_t now; !mfl_request_is_done(request) && (now = mfl_now()) < deadline;) {
        wait.longest_nap = deadline - now;
        (void)mfl_wait_pause(&wait);
    }
    mfl_wait_end(&wait);
}

mfl_status mfl_queue_start(mfl_queue *queue, mfl_request *request) {
    pthread_mutex_lock(&queue->worker.lock);
    const mfl_status status = mfl_worker_expect(&queue->worker);
    if (status == MFL_OK) {
        request->queue = queue;
        request->ticket = atomic_fetch_add_explicit(&queue->turns.issued, 1, memory_order_relaxed);
        request->next = NULL;
        *(queue->first ? &queue->last->next : &queue->first) = request;
        queue->last = request;
    }
    pthread_mutex_unlock(&queue->worker.lock);
    return status;
}

mfl_status mfl_queue_open(mfl_progress *progress, void *link, const mfl_logbook *logbook,
                          mfl_queue **out) {
    *out = NULL;
    if (!progress)
        return MFL_OK;
    pthread_mutex_lock(&progress->lock);
    mfl_queue *queue = progress->queues;
    while (queue && queue->link)
        queue = queue->next;
    if (!queue && (queue = aligned_alloc(_Alignof(mfl_queue), sizeof *queue))) {
        *queue = (mfl_queue){
            .progress = progress, .next = progress->queues, .worker = MFL_WORKER(run_all, queue)};
        progress->queues = queue;
    }
    if (queue) {
        queue->link = link;
        queue->logbook = logbook;
    }
    pthread_mutex_unlock(&progress->lock);
    *out = queue;
    return queue ? MFL_OK
                 : mfl_job_withdraw(progress->job, mfl_fail(MFL_NO_MEMORY, "allocating a group"));
}

static bool has_none_posted(const void *queue) {
    return atomic_load(&((const mfl_queue *)queue)->posted) == 0;
}

void mfl_queue_drain(mfl_queue *queue) {
    if (!queue)
        return;
    mfl_queue_await_turn(queue, atomic_load(&queue->turns.issued));
    mfl_courier_help(queue->progress, has_none_posted, queue, UINT64_MAX);
}

void mfl_queue_close(mfl_queue *queue) {
    if (!queue)
        return;
    mfl_worker_stop(&queue->worker);
    pthread_mutex_lock(&queue->progress->lock);
    queue->link = NULL;
    pthread_mutex_unlock(&queue->progress->lock);
}
