/* Calls that are prepared together and then issued back to back, with no meeting, check or
 * synchronisation between them. */
#ifndef TESTS_SUPPORT_SEQUENCE_H
#define TESTS_SUPPORT_SEQUENCE_H

#include "support/call.h"

#include <pthread.h>

/* Case `number` of an endless mixture: every kind of call, small and large, out of place. Any 24
 * in a row have each kind at both sizes, and fit an arena of MIXTURE_BYTES on up to four ranks. */
call_case mixture_case(int number, uint64_t seed);

enum { MIXTURE_LENGTH = 2 * CALL_KIND_COUNT };
#define MIXTURE_BYTES (16 * MIB)

typedef struct sequence {
    call *calls;
    void *stream;
    pthread_t thread;
    int length;
    mfl_status status; /* of the thread's calls */
} sequence;

/* Room for `length` calls, to be prepared by the caller and issued on `stream`. */
sequence sequence_create(rank *self, int length, void *stream);
void sequence_destroy(sequence *self);

/* Prepares the mixture, from case `first` on. */
void sequence_prepare_mixture(rank *self, sequence *calls, const group *on, int first,
                              uint64_t seed);

/* Stops at the first call that fails. */
mfl_status sequence_issue(const sequence *self);

/* The same on a thread of its own. The message of a failure is to be had from mfl_mesh_check. */
void sequence_start(rank *self, sequence *calls);
mfl_status sequence_finish(sequence *self);

#endif
