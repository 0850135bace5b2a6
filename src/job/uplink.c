#include "job/uplink.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { TAGS_THAT_MPI_PROMISES = 32768, TROUBLE_BYTES = 256 };

struct mfl_uplink {
    mfl_network network;
    mfl_endpoint endpoint;
    pthread_mutex_t lock;
    int next_tag;
    bool knows_of_failure;
    struct {
        mfl_status status;
        char reason[TROUBLE_BYTES];
    } troubles[MFL_MAX_RANKS]; /* why a transfer with each rank broke; see note */
};

static const char *reason_for(const mfl_network *network, mfl_status status) {
    const char *reason = network->explain ? network->explain(network->context) : NULL;
    return reason ? reason : mfl_status_name(status);
}

static mfl_status check_endpoint(const mfl_endpoint *endpoint, const mfl_identity *identity) {
    const int rank = endpoint->rank;
    const int size = endpoint->size;
    if (size < 1 || size > MFL_MAX_RANKS)
        return mfl_fail(MFL_INVALID, "the network has %d ranks; need 1 to %d", size, MFL_MAX_RANKS);
    if (rank < 0 || rank >= size)
        return mfl_fail(MFL_INVALID, "the network's rank is %d; need 0 to %d", rank, size - 1);
    if (identity->size && (rank != identity->rank || size != identity->size))
        return mfl_fail(MFL_INVALID, "the options say rank %d of %d, but the network rank %d of %d",
                        identity->rank, identity->size, rank, size);
    return endpoint->tags > MFL_REMOTE_TAG
               ? MFL_OK
               : mfl_fail(MFL_INVALID, "the network has %d tags", endpoint->tags);
}

/* A rank without memory still needs one, to tell the others so. */
static mfl_uplink spare;
static atomic_flag spare_is_taken = ATOMIC_FLAG_INIT;

mfl_status mfl_uplink_open(const mfl_network *network, double timeout, mfl_identity *identity,
                           mfl_uplink **out) {
    mfl_endpoint endpoint = {.struct_size = sizeof endpoint,
                             .timeout = timeout,
                             .rank = identity->rank,
                             .size = identity->size,
                             .tags = TAGS_THAT_MPI_PROMISES,
                             .state = network->context};
    mfl_status status = network->open(network->context, &endpoint);
    if (status != MFL_OK)
        return mfl_fail(status, "opening the network: %s", reason_for(network, status));
    mfl_uplink *uplink = malloc(sizeof *uplink);
    if (!uplink && !atomic_flag_test_and_set(&spare_is_taken))
        uplink = &spare;
    if (!uplink) {
        if (network->close)
            network->close(endpoint.state, true);
        return mfl_fail(MFL_NO_MEMORY, "allocating a mesh");
    }
    *uplink = (mfl_uplink){
        .network = *network,
        .endpoint = endpoint,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .next_tag = MFL_REMOTE_TAG + 1,
    };
    status = check_endpoint(&endpoint, identity);
    if (status != MFL_OK) {
        mfl_uplink_close(uplink, true);
        return status;
    }
    identity->rank = endpoint.rank;
    identity->size = endpoint.size;
    *out = uplink;
    return MFL_OK;
}

void mfl_uplink_close(mfl_uplink *uplink, bool mesh_has_failed) {
    if (uplink && uplink->network.close)
        uplink->network.close(uplink->endpoint.state, mesh_has_failed);
    if (uplink == &spare)
        atomic_flag_clear(&spare_is_taken);
    else
        free(uplink);
}

void mfl_uplink_report_failure(mfl_uplink *uplink) {
    if (!uplink || !uplink->network.fail)
        return;
    pthread_mutex_lock(&uplink->lock);
    if (!uplink->knows_of_failure)
        uplink->network.fail(uplink->endpoint.state);
    uplink->knows_of_failure = true;
    pthread_mutex_unlock(&uplink->lock);
}

uint64_t mfl_uplink_node(const mfl_uplink *uplink) {
    return uplink->endpoint.node;
}

mfl_status mfl_uplink_take_tags(mfl_uplink *uplink, int count, int *first) {
    pthread_mutex_lock(&uplink->lock);
    *first = uplink->next_tag;
    const bool enough = count <= uplink->endpoint.tags - *first;
    uplink->next_tag += enough ? count : 0;
    pthread_mutex_unlock(&uplink->lock);
    return enough
               ? MFL_OK
               : mfl_fail(MFL_UNSUPPORTED, "this mesh's groups have used up the network's %d tags",
                          uplink->endpoint.tags);
}

/* With the lock held, after a callback. */
static void note(mfl_uplink *uplink, mfl_flight *flight, mfl_status status) {
    flight->broken = status != MFL_OK;
    /* A thread that was turned away says nothing of what befalls the others later. */
    const mfl_status known = uplink->troubles[flight->peer].status;
    if (status == MFL_OK || (known != MFL_OK && known != MFL_UNSUPPORTED))
        return;
    uplink->troubles[flight->peer].status = status;
    snprintf(uplink->troubles[flight->peer].reason, TROUBLE_BYTES, "%s",
             reason_for(&uplink->network, status));
}

mfl_flight mfl_uplink_send(mfl_uplink *uplink, const void *data, size_t bytes, int peer, int tag) {
    mfl_flight flight = {.peer = peer};
    pthread_mutex_lock(&uplink->lock);
    note(uplink, &flight,
         uplink->network.send(uplink->endpoint.state, data, bytes, peer, tag, &flight.handle));
    pthread_mutex_unlock(&uplink->lock);
    flight.pending = !flight.broken;
    return flight;
}

mfl_flight mfl_uplink_receive(mfl_uplink *uplink, void *data, size_t bytes, int peer, int tag) {
    mfl_flight flight = {.peer = peer};
    pthread_mutex_lock(&uplink->lock);
    note(uplink, &flight,
         uplink->network.receive(uplink->endpoint.state, data, bytes, peer, tag, &flight.handle));
    pthread_mutex_unlock(&uplink->lock);
    flight.pending = !flight.broken;
    return flight;
}

static bool test(mfl_uplink *uplink, mfl_flight *flight, bool is_needed) {
    if (flight->pending && !flight->broken) {
        bool done = false;
        pthread_mutex_lock(&uplink->lock);
        const mfl_status status =
            uplink->network.test(uplink->endpoint.state, flight->handle, &done);
        if (is_needed || status != MFL_UNSUPPORTED)
            note(uplink, flight, status);
        pthread_mutex_unlock(&uplink->lock);
        flight->pending = status != MFL_OK || !done;
    }
    return !flight->pending && !flight->broken;
}

bool mfl_uplink_test(mfl_uplink *uplink, mfl_flight *flight) {
    return test(uplink, flight, true);
}

bool mfl_uplink_peek(mfl_uplink *uplink, mfl_flight *flight) {
    return test(uplink, flight, false);
}

bool mfl_uplink_abandon(mfl_uplink *uplink, mfl_flight *flight) {
    bool let_go = true;
    if (flight->pending) {
        pthread_mutex_lock(&uplink->lock);
        let_go = uplink->network.abandon(uplink->endpoint.state, flight->handle);
        pthread_mutex_unlock(&uplink->lock);
    }
    *flight = (mfl_flight){0};
    return let_go;
}

mfl_status mfl_uplink_explain(mfl_uplink *uplink, const mfl_flight *flight, const char *doing) {
    pthread_mutex_lock(&uplink->lock);
    const mfl_status status = uplink->troubles[flight->peer].status;
    char reason[TROUBLE_BYTES];
    memcpy(reason, uplink->troubles[flight->peer].reason, sizeof reason);
    pthread_mutex_unlock(&uplink->lock);
    const int rank = uplink->endpoint.rank;
    if (status == MFL_INVALID || status == MFL_UNSUPPORTED)
        return mfl_fail(status, "rank %d cannot use the network for %s: %s", rank, doing, reason);
    return mfl_fail(MFL_PEER_LOST, "the network lost rank %d during %s (seen by rank %d): %s",
                    flight->peer, doing, rank, reason);
}
