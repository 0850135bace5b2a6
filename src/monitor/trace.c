#include "monitor/trace.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/setting.h"
#include "base/thread.h"
#include "monitor/trace_events.h"
#include "monitor/trace_file.h"

#define FLUSH_INTERVAL (100 * MFL_MILLISECOND)

/* A large call has hundreds of such waits. They count toward its total, but get no slice. */
#define SHORTEST_WAIT_SHOWN (5 * MFL_MICROSECOND)

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t roster_lock = PTHREAD_MUTEX_INITIALIZER; /* over opening and closing */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t list_emptied = PTHREAD_COND_INITIALIZER;
static mfl_tracer *tracers; /* changes under both locks */
static pthread_t flusher;   /* runs while there are any */
static int opened;

static _Thread_local struct {
    int id;
    uint64_t call_began, call_waited;
} this_thread;

/* ---- Recording ---- */

static void record(mfl_tracer *tracer, mfl_trace_event event, const mfl_subject *subject) {
    if (!this_thread.id)
        this_thread.id = gettid();
    event.thread = this_thread.id;
    event.on_worker = mfl_thread_is_own();
    if (subject) {
        event.subject = *subject;
        memcpy(event.group, subject->group, sizeof event.group);
    }
    pthread_mutex_lock(&tracer->lock);
    tracer->events[tracer->count++] = event;
    if (tracer->count == MFL_COUNT_OF(tracer->events) || event.status != MFL_OK)
        mfl_trace_flush(tracer);
    pthread_mutex_unlock(&tracer->lock);
}

void mfl_trace_begin(mfl_tracer *tracer, const mfl_subject *subject) {
    this_thread.call_began = mfl_now();
    this_thread.call_waited = 0;
    record(tracer, (mfl_trace_event){MFL_PHASE_BEGIN, .time = this_thread.call_began}, subject);
}

void mfl_trace_end(mfl_tracer *tracer, mfl_status status) {
    const uint64_t now = mfl_now();
    record(tracer,
           (mfl_trace_event){MFL_PHASE_END, .status = status, .time = now,
                             .length = now - this_thread.call_began,
                             .waited = this_thread.call_waited},
           NULL);
}

static void hear_of_wait(void *tracer, uint64_t start, uint64_t end) {
    this_thread.call_waited += end - start;
    if (end - start >= SHORTEST_WAIT_SHOWN)
        record(tracer, (mfl_trace_event){MFL_PHASE_WAIT, .time = start, .length = end - start},
               NULL);
}

void mfl_trace_post(mfl_tracer *tracer, const mfl_subject *subject, const void *key) {
    record(tracer, (mfl_trace_event){MFL_PHASE_POST, .time = mfl_now(), .key = (uintptr_t)key},
           subject);
}

void mfl_trace_retire(mfl_tracer *tracer, const void *key) {
    record(tracer, (mfl_trace_event){MFL_PHASE_RETIRE, .time = mfl_now(), .key = (uintptr_t)key},
           NULL);
}

/* ---- The process's tracers ---- */

static void flush(mfl_tracer *tracer) {
    pthread_mutex_lock(&tracer->lock);
    mfl_trace_flush(tracer);
    pthread_mutex_unlock(&tracer->lock);
}

static void *flush_regularly(void *unused) {
    pthread_mutex_lock(&list_lock);
    while (tracers) {
        const struct timespec next = mfl_timespec(mfl_now() + FLUSH_INTERVAL);
        (void)pthread_cond_clockwait(&list_emptied, &list_lock, CLOCK_MONOTONIC, &next);
        for (mfl_tracer *tracer = tracers; tracer; tracer = tracer->next)
            flush(tracer);
    }
    pthread_mutex_unlock(&list_lock);
    return unused;
}

/* A child starts afresh: the events are its parent's, and the locks may be held by nobody. */
static void forget_in_child(void) {
    roster_lock = list_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    list_emptied = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    tracers = NULL;
    opened = this_thread.id = 0;
    mfl_trace_file_forget();
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_in_child);
}

/* For programs that exit without destroying their meshes. */
__attribute__((destructor)) static void flush_at_exit(void) {
    pthread_mutex_lock(&list_lock);
    for (mfl_tracer *tracer = tracers; tracer; tracer = tracer->next)
        flush(tracer);
    if (tracers)
        mfl_trace_file_leave();
    pthread_mutex_unlock(&list_lock);
}

/* With both locks held. */
static mfl_status enlist(mfl_tracer *tracer, const char *path) {
    if (!tracers) {
        MFL_TRY(mfl_trace_file_join(path, tracer->job->nodes[tracer->job->rank]));
        const int error = mfl_thread_start(&flusher, "meshfold-trace", flush_regularly, NULL);
        if (error) {
            mfl_trace_file_leave();
            return mfl_fail_thread(error, "for MESHFOLD_TRACE");
        }
    }
    tracer->serial = opened++;
    if (tracer->serial == 0)
        mfl_trace_name_process(tracer);
    tracer->next = tracers;
    tracers = tracer;
    return MFL_OK;
}

static void discard(mfl_tracer *tracer) {
    if (tracer->text)
        fclose(tracer->text);
    free(tracer);
}

mfl_status mfl_tracer_open(mfl_job *job, const mfl_journal_title *title, mfl_tracer **out) {
    *out = NULL;
    const char *path = mfl_setting_text("MESHFOLD_TRACE");
    if (!path)
        return MFL_OK;
    mfl_tracer *tracer = calloc(1, sizeof *tracer);
    if (!tracer)
        return mfl_fail(MFL_NO_MEMORY, "allocating a trace buffer");
    tracer->job = job;
    tracer->title = *title;
    tracer->pid = getpid();
    pthread_mutex_init(&tracer->lock, NULL);
    tracer->text = fmemopen(tracer->buffer, sizeof tracer->buffer, "w");

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&roster_lock);
    pthread_mutex_lock(&list_lock);
    const mfl_status status =
        tracer->text ? enlist(tracer, path) : mfl_fail(MFL_NO_MEMORY, "allocating a trace buffer");
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_unlock(&roster_lock);
    if (status != MFL_OK) {
        discard(tracer);
        return status;
    }
    job->wait_listener = (mfl_wait_listener){hear_of_wait, tracer};
    *out = tracer;
    return MFL_OK;
}

void mfl_tracer_close(mfl_tracer *tracer) {
    if (!tracer)
        return;
    tracer->job->wait_listener = (mfl_wait_listener){0};
    flush(tracer);
    pthread_mutex_lock(&roster_lock);
    pthread_mutex_lock(&list_lock);
    mfl_tracer **link = &tracers;
    while (*link != tracer)
        link = &(*link)->next;
    *link = tracer->next;
    pthread_mutex_unlock(&list_lock);
    if (!tracers) {
        pthread_cond_signal(&list_emptied);
        pthread_join(flusher, NULL);
        mfl_trace_file_leave();
    }
    pthread_mutex_unlock(&roster_lock);
    discard(tracer);
}
