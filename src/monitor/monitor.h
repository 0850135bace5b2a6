/* Every call passes through here on its way to the transport. It goes into its group's log on the
 * board, always; into the trace, if there is one; and on a GPU into an NVTX range. */
#ifndef MFL_MONITOR_MONITOR_H
#define MFL_MONITOR_MONITOR_H

#include "monitor/trace.h"
#include "transport/transport.h"

/* A mesh's. All zeros can be closed. */
typedef struct mfl_monitor {
    const mfl_transport *transport;
    mfl_journal *journal;
    mfl_tracer *tracer; /* NULL unless MESHFOLD_TRACE is set */

    pthread_mutex_t lock; /* over the rest, and the logs' titles */
    struct mfl_company {
        uint64_t tag, groups; /* how many groups these same ranks have made */
    } * companies;
    size_t company_count;
} mfl_monitor;

/* A group's. All zeros can be closed. */
typedef struct mfl_logbook {
    mfl_log *log; /* on the board, or `spare` if that is full */
    mfl_monitor *monitor;
    const mfl_members *members;
    mfl_log *spare;
} mfl_logbook;

/* `terms` describes the mesh. */
mfl_status mfl_monitor_open(mfl_monitor *monitor, mfl_job *job, const mfl_transport *transport,
                            const char *job_name, const char *terms);
void mfl_monitor_close(mfl_monitor *monitor);

mfl_status mfl_logbook_open(mfl_logbook *book, mfl_monitor *monitor, const mfl_members *members);
void mfl_logbook_close(mfl_logbook *book);

/* ---- Collectives, each in its group's turn ---- */

static inline uint64_t mfl_log_collective(const mfl_logbook *book, const mfl_signature *signature,
                                          uint64_t time, uint64_t stream) {
    mfl_log *log = book->log;
    const uint64_t number = atomic_load_explicit(&log->issued, memory_order_relaxed) + 1;
    const mfl_logged_call call = {
        *signature, mfl_tally(&book->monitor->journal->order, 1), time, {.stream = stream}};
    mfl_record_write(log->calls[number % MFL_LOGGED_CALLS], number, &call, sizeof call);
    atomic_store_explicit(&log->issued, number, memory_order_release);
    return number;
}

/* Where there are no streams. */
static inline mfl_status mfl_monitor_run(const mfl_logbook *book, void *link,
                                         const mfl_call *call) {
    const mfl_monitor *monitor = book->monitor;
    const uint64_t number = mfl_log_collective(book, &call->signature, 0, 0);
    if (monitor->tracer)
        mfl_trace_begin(monitor->tracer, &(mfl_subject){call->signature, number,
                                                        book->members->name, MFL_NOBODY, 0});
    const mfl_status status = monitor->transport->collective(link, call, NULL);
    atomic_store_explicit(&book->log->ended, number, memory_order_relaxed);
    if (monitor->tracer)
        mfl_trace_end(monitor->tracer, status);
    return status;
}

/* Where there are. */
mfl_status mfl_monitor_queue(const mfl_logbook *book, void *link, const mfl_call *call,
                             void *stream);

/* ---- Messages, from any thread ---- */

void mfl_log_message(const mfl_logbook *book, const mfl_message *message);

/* A batch is known by its first message. */
mfl_subject mfl_batch_subject(const mfl_logbook *book, const mfl_message *first, size_t count);

/* Around a batch that is not posted. */
void mfl_monitor_begin_batch(const mfl_logbook *book, const mfl_message *first, size_t count);
void mfl_monitor_end_batch(const mfl_logbook *book, mfl_status status);

#endif
