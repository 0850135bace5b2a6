/* A started call, with copies of all that its caller may take away. */
#ifndef MFL_PROGRESS_REQUEST_H
#define MFL_PROGRESS_REQUEST_H

#include "progress/progress.h"

/* A message and its place in its lane. All but the message and its group's queue starts as zero. */
typedef struct mfl_parcel {
    mfl_transit transit;
    mfl_queue *queue;
    uint64_t ticket;
    bool leads; /* has been seen to be first in its lane */
} mfl_parcel;

typedef struct mfl_batch {
    mfl_parcel *parcels;
    size_t count, unfinished;
} mfl_batch;

typedef enum mfl_request_state {
    MFL_REQUEST_SPARE = 0,
    MFL_REQUEST_DONE,
    MFL_REQUEST_PENDING,
    MFL_REQUEST_UNOWNED, /* carries a refusal, and is spare again after that */
} mfl_request_state;

struct mfl_request {
    _Atomic mfl_request_state state;
    mfl_progress *progress;
    mfl_request *next; /* among the spare, the queued or the posted */

    mfl_queue *queue; /* of a collective; NULL for messages */
    uint64_t ticket;
    mfl_call call;

    mfl_batch batch;
    uint64_t last_moved;
    bool is_stalled; /* has been judged since */

    void *copies; /* grows only for a longer list than ever before */
    size_t copies_bytes;
    mfl_verdict outcome;
};

mfl_status mfl_request_obtain(mfl_progress *progress, mfl_request **out);
void mfl_requests_free(mfl_progress *progress);

/* Makes the request at this address pending. MFL_INVALID if it is not done, or if there is none:
 * the address may be anything. */
mfl_status mfl_request_claim(mfl_progress *progress, void *address, mfl_request **out);

/* Undoes a claim. */
static inline void mfl_request_unclaim(mfl_request *request) {
    atomic_store(&request->state, MFL_REQUEST_DONE);
}

/* Ends the call with `status` and this thread's message. The request is then its owner's again, and
 * may be gone at once. */
void mfl_request_complete(mfl_request *request, mfl_status status);

#endif
