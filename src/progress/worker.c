#include "progress/worker.h"

#include "base/clock.h"
#include "base/thread.h"

#define SHORTEST_NAP (32 * MFL_MICROSECOND)
#define LONGEST_NAP (1024 * MFL_MICROSECOND)

static void nap(mfl_worker *worker, uint64_t length) {
    const struct timespec end = mfl_timespec(mfl_now() + length);
    if (!worker->hurried)
        (void)pthread_cond_clockwait(&worker->alarm, &worker->lock, CLOCK_MONOTONIC, &end);
    worker->hurried = false;
}

static void *serve(void *argument) {
    mfl_worker *worker = argument;
    mfl_thread_mark_own();
    pthread_mutex_lock(&worker->lock);
    for (uint64_t length = SHORTEST_NAP; !worker->stopping;) {
        worker->has_news = false;
        nap(worker, length);
        pthread_mutex_unlock(&worker->lock);
        const mfl_findings findings = worker->chore(worker->context);
        pthread_mutex_lock(&worker->lock);
        if (findings == MFL_FOUND_WORK) {
            length = SHORTEST_NAP;
        } else if (length < LONGEST_NAP) {
            length *= 2;
        } else if (findings == MFL_FOUND_NOTHING && !worker->has_news) {
            for (worker->asleep = true; worker->asleep && !worker->stopping;)
                pthread_cond_wait(&worker->alarm, &worker->lock);
            length = SHORTEST_NAP;
        }
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

mfl_status mfl_worker_expect(mfl_worker *worker) {
    if (!worker->running) {
        const int error = mfl_thread_start(&worker->thread, "meshfold-worker", serve, worker);
        if (error)
            return mfl_fail_thread(error, "for started calls");
        worker->running = true;
    }
    if (worker->asleep)
        pthread_cond_signal(&worker->alarm);
    worker->asleep = false;
    worker->has_news = true;
    return MFL_OK;
}

void mfl_worker_hurry(mfl_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->hurried = true;
    pthread_cond_signal(&worker->alarm);
    pthread_mutex_unlock(&worker->lock);
}

void mfl_worker_stop(mfl_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    const bool running = worker->stopping = worker->running;
    pthread_cond_signal(&worker->alarm);
    pthread_mutex_unlock(&worker->lock);
    if (!running)
        return;
    pthread_join(worker->thread, NULL);
    pthread_mutex_lock(&worker->lock);
    worker->running = worker->asleep = worker->stopping = false;
    pthread_mutex_unlock(&worker->lock);
}
