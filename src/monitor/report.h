/* One look at a running mesh, ready to be printed. */
#ifndef MFL_MONITOR_REPORT_H
#define MFL_MONITOR_REPORT_H

#include <stdio.h>

#include "job/blame.h"

enum { MFL_REPORTED_CALLS = 16 };

typedef struct mfl_reported_call {
    uint64_t order, number; /* a message has no number */
    bool is_running;
    char text[256];
    char group[MFL_GROUP_NAME_BYTES];
} mfl_reported_call;

typedef struct mfl_rank_report {
    int pid;           /* 0 for a rank that is not on this board */
    const char *state; /* one word */
    bool is_held_up;   /* by its waits, rather than having merely started them */
    int wait_count;
    mfl_notice waits[MFL_NOTICES];
    int call_count;
    mfl_reported_call calls[MFL_REPORTED_CALLS]; /* latest first */
    uint64_t arrivals, last_arrivals, waited;
} mfl_rank_report;

typedef struct mfl_report {
    mfl_journal_title title; /* empty while the ranks meet */
    uint64_t now;
    mfl_verdict failure;
    mfl_scene *scene; /* whose actors the waits and the chain are in terms of */
    mfl_chain chain;  /* to the cause of the longest wait, if there is one */
    int usually_last; /* a rank, or -1 */
    int pacemaker;    /* a rank that has waited far less than all others, or -1 */
    uint64_t margin;  /* ... and by how much */
    int size;
    mfl_rank_report ranks[];
} mfl_report;

static inline double mfl_report_seconds_since(const mfl_report *report, uint64_t time) {
    return (double)mfl_before(report->now, time) / MFL_SECOND;
}

void mfl_report_print_text(const mfl_report *report, bool with_calls, FILE *file);
void mfl_report_print_json(const mfl_report *report, FILE *file);

#endif
