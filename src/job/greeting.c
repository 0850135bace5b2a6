/* The first meeting of ranks on a network, before any node has a board. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "job/packet.h"
#include "job/socket.h"
#include "job/wait.h"

#define DOING "mfl_mesh_create"

static mfl_status greet_all(mfl_job *job, const char *terms) {
    mfl_pouch **inboxes = job->remote->inboxes;
    for (int rank = 0; rank < job->size; rank++)
        if (!(inboxes[rank] = calloc(1, sizeof **inboxes)) ||
            !(job->remote->farewells[rank] = malloc(sizeof(mfl_pouch))))
            return mfl_fail(MFL_NO_MEMORY, "allocating a letter");
    mfl_packet *ours = &inboxes[job->rank]->packet;
    ours->greeting.protocol = MFL_PROTOCOL;
    ours->greeting.node = mfl_uplink_node(job->uplink);
    snprintf(ours->greeting.terms, sizeof ours->greeting.terms, "%s", terms);
    if (getrandom(&ours->greeting.nonce, sizeof(uint64_t), 0) != sizeof(uint64_t))
        return mfl_fail_errno("naming the job");
    for (int i = 1; i < job->size; i++) {
        const int peer = (job->rank + i) % job->size;
        mfl_packet_expect(job, peer);
        MFL_TRY(mfl_packet_send(job, peer, ours));
    }
    return MFL_OK;
}

static mfl_status vet(const mfl_job *job, int peer) {
    const mfl_packet *ours = &job->remote->inboxes[job->rank]->packet;
    const mfl_packet *theirs = &job->remote->inboxes[peer]->packet;
    if (theirs->greeting.protocol != MFL_PROTOCOL)
        return mfl_fail(MFL_MISMATCH,
                        "rank %d's library speaks protocol %d, but rank %d's speaks %d", peer,
                        theirs->greeting.protocol, job->rank, MFL_PROTOCOL);
    if (strncmp(theirs->greeting.terms, ours->greeting.terms, MFL_TERMS_BYTES) != 0)
        return mfl_fail(MFL_MISMATCH, "rank %d makes %s, but rank %d makes %.*s", job->rank,
                        ours->greeting.terms, peer, MFL_TERMS_BYTES - 1, theirs->greeting.terms);
    return MFL_OK;
}

/* Lists the ranks whose greeting has not come or who do not have ours. */
static mfl_status list_missing(mfl_job *job, int *missing, int *count) {
    *count = 0;
    for (int rank = 0; rank < job->size; rank++) {
        mfl_flight *coming = &job->remote->inboxes[rank]->flight;
        const mfl_flight *flight =
            mfl_uplink_test(job->uplink, coming) ? mfl_packet_still_leaving(job, rank) : coming;
        if (flight && flight->broken)
            return mfl_uplink_explain(job->uplink, flight, DOING);
        if (flight)
            missing[(*count)++] = rank;
    }
    return MFL_OK;
}

static mfl_status await_greetings(mfl_job *job) {
    const uint64_t start = mfl_now();
    for (uint64_t asked = start;;) {
        int missing[MFL_MAX_RANKS];
        int count;
        const uint64_t now = mfl_now();
        MFL_TRY(list_missing(job, missing, &count));
        if (count == 0)
            return MFL_OK;
        if (now >= mfl_deadline(start, job->timeout))
            return mfl_fail_timeout(job->rank, missing, count, job->timeout, DOING);
        if (now - asked >= MFL_REVIEW_INTERVAL) {
            asked = now;
            MFL_TRY(mfl_job_heed_interrupt(job));
        }
        mfl_socket_poll(-1, mfl_min((now - start) / 4, MFL_MILLISECOND));
    }
}

/* A disagreement explains more than whatever it has led to. */
static mfl_status vet_arrivals(const mfl_job *job, mfl_status status) {
    for (int rank = 0; rank < job->size; rank++) {
        const mfl_flight *flight = &job->remote->inboxes[rank]->flight;
        if (!flight->pending && !flight->broken)
            MFL_TRY(vet(job, rank));
    }
    return status;
}

static void number_nodes(mfl_job *job, uint64_t *nonce) {
    mfl_pouch *const *inboxes = job->remote->inboxes;
    for (int rank = 0, count = 0; rank < job->size; rank++) {
        int lowest = 0;
        while (inboxes[lowest]->packet.greeting.node != inboxes[rank]->packet.greeting.node)
            lowest++;
        job->nodes[rank] = lowest == rank ? (uint8_t)count++ : job->nodes[lowest];
        if (rank == job->rank)
            *nonce = inboxes[lowest]->packet.greeting.nonce;
    }
}

mfl_status mfl_remote_open(mfl_job *job, const char *terms, uint64_t *nonce) {
    job->remote = malloc(sizeof *job->remote);
    if (!job->remote)
        return mfl_fail(MFL_NO_MEMORY, "allocating a job");
    *job->remote = (mfl_remote){.lock = PTHREAD_MUTEX_INITIALIZER};
    MFL_TRY(greet_all(job, terms));
    MFL_TRY(vet_arrivals(job, await_greetings(job)));
    number_nodes(job, nonce);
    for (int rank = 0; rank < job->size; rank++) {
        if (mfl_job_is_remote(job, rank)) {
            mfl_packet_expect(job, rank);
        } else {
            free(job->remote->inboxes[rank]);
            job->remote->inboxes[rank] = NULL;
        }
    }
    return MFL_OK;
}
