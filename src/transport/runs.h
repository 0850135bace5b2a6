/* Walking a span of a call's stream, one operand's part at a time. */
#ifndef MFL_TRANSPORT_RUNS_H
#define MFL_TRANSPORT_RUNS_H

#include "transport/call.h"

/* Where the last walk stopped, since the next is seldom far. It starts at the first operand. */
typedef struct mfl_cursor {
    const mfl_operand *operand;
    size_t start; /* of that operand, in the stream */
} mfl_cursor;

typedef struct mfl_run {
    mfl_span span;
    size_t next; /* in the stream */
    /* The current part: */
    const mfl_operand *operand;
    size_t offset; /* within the operand */
    size_t at;     /* within the span */
    size_t bytes;
} mfl_run;

static inline mfl_run mfl_runs_of(mfl_span span) {
    return (mfl_run){.span = span, .next = span.offset};
}

static inline size_t mfl_padded_bytes(const mfl_operand *operand) {
    return mfl_round_up(mfl_operand_bytes(operand), MFL_OPERAND_ALIGNMENT);
}

/* The span starts at a multiple of MFL_OPERAND_ALIGNMENT, so never within padding. */
static inline bool mfl_next_run(mfl_cursor *cursor, mfl_run *run) {
    const size_t end = run->span.offset + run->span.bytes;
    if (run->next >= end)
        return false;
    while (run->next < cursor->start)
        cursor->start -= mfl_padded_bytes(--cursor->operand);
    while (run->next >= cursor->start + mfl_padded_bytes(cursor->operand))
        cursor->start += mfl_padded_bytes(cursor->operand++);
    run->operand = cursor->operand;
    run->offset = run->next - cursor->start;
    run->at = run->next - run->span.offset;
    run->bytes = mfl_min(mfl_operand_bytes(run->operand) - run->offset, end - run->next);
    run->next = cursor->start + mfl_padded_bytes(run->operand);
    return true;
}

static inline const char *mfl_run_src(const mfl_run *run) {
    return (const char *)run->operand->src + run->offset;
}

static inline char *mfl_run_dst(const mfl_run *run) {
    return (char *)run->operand->dst + run->offset;
}

#endif
