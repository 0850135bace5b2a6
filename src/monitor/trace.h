/* MESHFOLD_TRACE: a timeline in the Trace Event format, which Perfetto opens.
 *
 * A rank gathers events in a buffer of fixed size, and puts them in words only when that is full,
 * when a call fails, and ten times a second on a thread of the process's. So a rank that is killed
 * loses a tenth of a second, and the call that it hung in is there, without an end. */
#ifndef MFL_MONITOR_TRACE_H
#define MFL_MONITOR_TRACE_H

#include "job/job.h"
#include "transport/call.h"

typedef struct mfl_tracer mfl_tracer;

/* What a slice of the timeline is about. */
typedef struct mfl_subject {
    mfl_signature signature;
    uint64_t number; /* of a collective */
    const char *group;
    int peer, messages; /* of a batch, with its first message's signature and peer */
} mfl_subject;

/* Such as "send of 8 f32 to rank 2". */
mfl_phrase mfl_subject_describe(const mfl_subject *subject);

/* Gives NULL if the variable is not set. The tracer listens to the job's waits. */
mfl_status mfl_tracer_open(mfl_job *job, const mfl_journal_title *title, mfl_tracer **out);
void mfl_tracer_close(mfl_tracer *tracer);

/* A call on this thread. */
void mfl_trace_begin(mfl_tracer *tracer, const mfl_subject *subject);
void mfl_trace_end(mfl_tracer *tracer, mfl_status status);

/* A posted batch, which belongs to no thread; `key` pairs the two. */
void mfl_trace_post(mfl_tracer *tracer, const mfl_subject *subject, const void *key);
void mfl_trace_retire(mfl_tracer *tracer, const void *key);

#endif
