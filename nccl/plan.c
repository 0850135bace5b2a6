#include "plan.h"

#include <stdlib.h>

#define UNPLACED SIZE_MAX

/* Gives the calls of calls[first].comm a lane, and turns within it.
 *
 * A message's turn says how many came before it from the same sender to the same receiver, and then
 * how far apart those two are, so both ends give it the same turn. When there are more than a batch
 * holds, ranks cut their lists at different places. That cannot deadlock: the earliest unfinished
 * message is in the running batch at both its ends. */
static void place_lane(call *calls, size_t count, size_t first) {
    ncclComm_t comm = calls[first].comm;
    const int size = comm->size;
    size_t sent[MFL_MAX_RANKS] = {0};
    size_t received[MFL_MAX_RANKS] = {0};
    for (size_t i = first; i < count; i++) {
        call *self = &calls[i];
        if (self->comm != comm)
            continue;
        self->lane = first;
        if (self->kind == CALL_SEND)
            self->turn =
                count + sent[self->peer]++ * size + (self->peer - comm->rank + size) % size;
        else if (self->kind == CALL_RECV)
            self->turn =
                count + received[self->peer]++ * size + (comm->rank - self->peer + size) % size;
        else
            self->turn = i;
    }
}

static int compare_places(const void *first, const void *second) {
    const call *a = first;
    const call *b = second;
    if (a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    if (a->turn != b->turn)
        return a->turn < b->turn ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

void plan_sort(call *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        calls[i].lane = UNPLACED;
    for (size_t i = 0; i < count; i++)
        if (calls[i].lane == UNPLACED)
            place_lane(calls, count, i);
    if (count > 1)
        qsort(calls, count, sizeof *calls, compare_places);
}

/* A turn has at most a send and a receive, which must stay together: all ranks may be sending. */
static size_t batch_length(const call *calls, size_t count) {
    const size_t most = MFL_MAX_TRANSFERS;
    if (count <= most)
        return count;
    return calls[most - 1].turn == calls[most].turn ? most - 1 : most;
}

static bool can_bundle(const call *self) {
    return self->kind <= CALL_BROADCAST && self->how.adjust == ADJUST_NOTHING &&
           plan_whole_bytes(self) <= PLAN_SMALL_BYTES;
}

static bool are_alike(const call *a, const call *b) {
    return a->kind == b->kind && a->how.op == b->how.op && a->peer == b->peer;
}

size_t plan_step(const call *calls, size_t count) {
    if (call_is_transfer(calls))
        return batch_length(calls, count);
    size_t run = 0;
    while (run < count && run < PLAN_MOST_BUNDLED && can_bundle(&calls[run]) &&
           are_alike(&calls[run], calls))
        run++;
    const size_t fewest = calls->kind == CALL_ALL_REDUCE ? 2 : PLAN_FEWEST_PACKED;
    return run >= fewest ? run : 1;
}
