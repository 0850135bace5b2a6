/* A rank's use of the network that its mesh was given: one callback at a time, from any thread.
 *
 * Nothing here waits, and only the functions that return a status touch the thread's message. */
#ifndef MFL_JOB_UPLINK_H
#define MFL_JOB_UPLINK_H

#include <meshfold/network.h>

#include "job/identity.h"

typedef struct mfl_uplink mfl_uplink;

/* The tag of job/remote.h. Each rank hands out the others, for what it will receive. */
enum { MFL_REMOTE_TAG = 0 };

/* One transfer. All zero is one that is over. */
typedef struct mfl_flight {
    void *handle;
    int peer;     /* a mesh rank */
    bool pending; /* the network holds the buffer */
    bool broken;  /* it will never be done */
} mfl_flight;

/* Sets the identity's rank and size. */
mfl_status mfl_uplink_open(const mfl_network *network, double timeout, mfl_identity *identity,
                           mfl_uplink **out);
void mfl_uplink_close(mfl_uplink *uplink, bool mesh_has_failed);

/* Lets the network know, the first time. `uplink` may be NULL. */
void mfl_uplink_report_failure(mfl_uplink *uplink);

uint64_t mfl_uplink_node(const mfl_uplink *uplink);

/* The first of `count` tags that have never been used, so that no stale message has them. */
mfl_status mfl_uplink_take_tags(mfl_uplink *uplink, int count, int *first);

mfl_flight mfl_uplink_send(mfl_uplink *uplink, const void *data, size_t bytes, int peer, int tag);
mfl_flight mfl_uplink_receive(mfl_uplink *uplink, void *data, size_t bytes, int peer, int tag);

/* Whether the transfer is done. If not, it may have broken. */
bool mfl_uplink_test(mfl_uplink *uplink, mfl_flight *flight);

/* The same for one that this thread can do without, and that stays as it is if the network does
 * not serve this thread. */
bool mfl_uplink_peek(mfl_uplink *uplink, mfl_flight *flight);

/* Ends a transfer in any state. False if its buffer must never be freed or reused. */
bool mfl_uplink_abandon(mfl_uplink *uplink, mfl_flight *flight);

/* Sets this thread's message for a broken transfer, and returns the status that goes with it. */
mfl_status mfl_uplink_explain(mfl_uplink *uplink, const mfl_flight *flight, const char *doing);

#endif
