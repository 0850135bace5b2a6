/* The inside of a tracer. */
#ifndef MFL_MONITOR_TRACE_EVENTS_H
#define MFL_MONITOR_TRACE_EVENTS_H

#include <stdio.h>

#include "monitor/trace.h"

typedef enum mfl_phase {
    MFL_PHASE_BEGIN,
    MFL_PHASE_END,
    MFL_PHASE_WAIT,
    MFL_PHASE_POST,
    MFL_PHASE_RETIRE,
} mfl_phase;

typedef struct mfl_trace_event {
    mfl_phase phase;
    int thread;
    bool on_worker;
    mfl_status status;
    uint64_t time;
    uint64_t length, waited; /* of a wait, or of the call that ends */
    uintptr_t key;
    mfl_subject subject; /* whose group may be gone by the time this is printed */
    char group[MFL_GROUP_NAME_BYTES];
} mfl_trace_event;

struct mfl_tracer {
    mfl_tracer *next;
    mfl_job *job;
    mfl_journal_title title;
    int pid;
    int serial; /* among the process's */

    pthread_mutex_t lock; /* over the rest */
    size_t count;
    mfl_trace_event events[1024];

    bool told_failure;
    int named_threads[16]; /* the latest that the file has a name for */
    size_t named_count;
    FILE *text; /* writes into `buffer` */
    char buffer[64 * MFL_KIB];
};

/* Gives the process's row of the timeline a name. */
void mfl_trace_name_process(mfl_tracer *tracer);

/* With the lock held: empties the tracer into the file. */
void mfl_trace_flush(mfl_tracer *tracer);

#endif
