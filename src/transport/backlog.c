#include "transport/backlog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "transport/call.h"

typedef struct mfl_backlog_rank queues;

static int index_of(const queues *rank, uint64_t identity) {
    for (int index = 0; index < MFL_LOGS; index++)
        if (rank->logs[index].identity == identity)
            return index;
    return MFL_NOBODY;
}

const mfl_log_copy *mfl_backlog_log(const mfl_backlog *backlog, int rank, uint64_t identity) {
    const int index = index_of(&backlog->ranks[rank], identity);
    return index == MFL_NOBODY ? NULL : &backlog->ranks[rank].logs[index];
}

/* Whether the group's next call has been issued, and has no other group's before it in its stream.
 */
static bool has_arrived(const queues *rank, int index) {
    if (rank->stuck_at[index] > rank->logs[index].issued)
        return false;
    const mfl_logged_call *call = mfl_log_find(&rank->logs[index], rank->stuck_at[index]);
    for (int other = 0; call && other < MFL_LOGS; other++) {
        const mfl_log_copy *log = &rank->logs[other];
        for (int i = 0; log->identity && i < MFL_LOGGED_CALLS; i++)
            if (log->numbers[i] >= rank->stuck_at[other] && log->calls[i].stream == call->stream &&
                log->calls[i].order < call->order)
                return false;
    }
    return true;
}

static bool find_missing(const mfl_backlog *backlog, uint64_t identity, mfl_rank_set *missing) {
    bool any = false;
    *missing = (mfl_rank_set){0};
    for (int rank = 0; rank < backlog->size; rank++) {
        const int index = index_of(&backlog->ranks[rank], identity);
        if (index != MFL_NOBODY && !has_arrived(&backlog->ranks[rank], index)) {
            mfl_rank_set_add(missing, rank);
            any = true;
        }
    }
    return any;
}

static bool run_next_call(mfl_backlog *backlog, uint64_t identity) {
    mfl_rank_set missing;
    if (find_missing(backlog, identity, &missing))
        return false;
    for (int rank = 0; rank < backlog->size; rank++) {
        const int index = index_of(&backlog->ranks[rank], identity);
        if (index != MFL_NOBODY)
            backlog->ranks[rank].stuck_at[index]++;
    }
    return true;
}

/* Calls that all members have issued and forgotten are taken to have run. */
static uint64_t first_remembered(const mfl_backlog *backlog, uint64_t identity) {
    uint64_t least = UINT64_MAX;
    for (int rank = 0; rank < backlog->size; rank++) {
        const mfl_log_copy *log = mfl_backlog_log(backlog, rank, identity);
        least = log ? mfl_min(least, log->issued) : least;
    }
    return least > MFL_LOGGED_CALLS ? least - MFL_LOGGED_CALLS + 1 : 1;
}

mfl_backlog *mfl_backlog_read(const mfl_board *board, int size) {
    mfl_backlog *backlog = calloc(1, sizeof *backlog + size * sizeof *backlog->ranks);
    if (!backlog)
        return NULL;
    backlog->size = size;
    queues *const end = backlog->ranks + size;
    for (int rank = 0; rank < size; rank++)
        for (int index = 0; index < MFL_LOGS; index++)
            mfl_log_read(&board->journals[rank].logs[index], &backlog->ranks[rank].logs[index]);
    for (queues *rank = backlog->ranks; rank < end; rank++)
        for (int index = 0; index < MFL_LOGS; index++)
            if (rank->logs[index].identity)
                rank->stuck_at[index] = first_remembered(backlog, rank->logs[index].identity);
    for (bool ran = true; ran;) {
        ran = false;
        for (queues *rank = backlog->ranks; rank < end; rank++)
            for (int index = 0; index < MFL_LOGS; index++)
                if (rank->logs[index].identity && has_arrived(rank, index))
                    ran |= run_next_call(backlog, rank->logs[index].identity);
    }
    return backlog;
}

int mfl_backlog_witness(const void *context, int rank, mfl_notice out[MFL_NOTICES]) {
    const mfl_backlog *backlog = context;
    int count = 0;
    for (int index = 0; rank < backlog->size && index < MFL_LOGS && count < MFL_NOTICES; index++) {
        const queues *own = &backlog->ranks[rank];
        const mfl_log_copy *log = &own->logs[index];
        mfl_notice *notice = &out[count];
        if (!log->identity || !has_arrived(own, index) ||
            !find_missing(backlog, log->identity, &notice->missing))
            continue;
        const uint64_t number = own->stuck_at[index];
        const mfl_logged_call *call = mfl_log_find(log, number);
        if (call) {
            snprintf(notice->doing, sizeof notice->doing, "%s",
                     mfl_describe_call(&call->signature, number, log->title.name).text);
        } else { /* the host has run far ahead; it has waited at least as long as the oldest */
            snprintf(notice->doing, sizeof notice->doing, "call %" PRIu64 " of %s", number,
                     log->title.name);
            call = &log->calls[(log->issued + 1) % MFL_LOGGED_CALLS];
        }
        notice->since = notice->renewed = call->time;
        count++;
    }
    return count;
}
