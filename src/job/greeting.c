/* The first meeting of ranks on a network, before any node has a board. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "job/boards.h"
#include "job/packet.h"
#include "job/socket.h"
#include "job/venue.h"
#include "job/wait.h"

#define DOING "mfl_mesh_create"

mfl_status mfl_remote_decline(mfl_uplink *uplink, int rank, int size, mfl_status status) {
    static mfl_packet packet; /* not on the stack, since the network may never let go of it */
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_taken))
        return status;
    const mfl_verdict regrets = mfl_regrets_of(rank, status);
    packet = (mfl_packet){.status = regrets.status, .greeting = {.protocol = MFL_PROTOCOL}};
    snprintf(packet.greeting.terms, MFL_TERMS_BYTES, "%.*s", MFL_TERMS_BYTES - 1, regrets.message);
    mfl_flight flights[MFL_MAX_RANKS] = {0};
    for (int peer = 0; peer < size; peer++)
        if (peer != rank)
            flights[peer] = mfl_uplink_send(uplink, &packet, sizeof packet, peer, MFL_REMOTE_TAG);
    const uint64_t closing_time = mfl_now() + MFL_LINGER_TIME;
    bool let_go = true;
    for (mfl_flight *flight = flights; flight < flights + size; flight++) {
        while (!mfl_uplink_test(uplink, flight) && !flight->broken && mfl_now() < closing_time)
            mfl_socket_poll(-1, MFL_MILLISECOND);
        let_go &= mfl_uplink_abandon(uplink, flight);
    }
    if (let_go)
        atomic_flag_clear(&is_taken);
    return status;
}

/* All that can fail comes before the first greeting, so that a rank can still decline instead.
 * That leaves an empty pouch for each peer among those that are leaving. */
static mfl_status prepare(mfl_job *job, const char *terms) {
    mfl_remote *remote = job->remote = malloc(sizeof *remote);
    if (!remote)
        return mfl_fail(MFL_NO_MEMORY, "allocating a job");
    *remote = (mfl_remote){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int rank = 0; rank < job->size; rank++)
        if (!(remote->inboxes[rank] = calloc(1, sizeof(mfl_pouch))) ||
            !(remote->farewells[rank] = malloc(sizeof(mfl_pouch))))
            return mfl_fail(MFL_NO_MEMORY, "allocating a letter");
    mfl_pouch **last = &remote->leaving;
    for (int peers = job->size - 1; peers > 0; peers--, last = &(*last)->next)
        if (!(*last = calloc(1, sizeof **last)))
            return mfl_fail(MFL_NO_MEMORY, "allocating a letter");
    mfl_packet *ours = &remote->inboxes[job->rank]->packet;
    ours->greeting.protocol = MFL_PROTOCOL;
    ours->greeting.node = mfl_uplink_node(job->uplink);
    ours->greeting.process = mfl_own_process();
    snprintf(ours->greeting.terms, sizeof ours->greeting.terms, "%s", terms);
    if (getrandom(&ours->greeting.nonce, sizeof(uint64_t), 0) != sizeof(uint64_t))
        return mfl_fail_errno("naming the job");
    return MFL_OK;
}

static mfl_status greet_all(mfl_job *job, const char *terms) {
    const mfl_status status = prepare(job, terms);
    if (status != MFL_OK) {
        mfl_remote_close(job);
        return mfl_remote_decline(job->uplink, job->rank, job->size, status);
    }
    int peer = job->rank;
    for (mfl_pouch *pouch = job->remote->leaving; pouch; pouch = pouch->next) {
        peer = (peer + 1) % job->size;
        mfl_packet_expect(job, peer);
        pouch->packet = job->remote->inboxes[job->rank]->packet;
        mfl_packet_dispatch(job, pouch, peer);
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
    if (theirs->status != MFL_OK)
        return mfl_fail((mfl_status)theirs->status, "%.*s", MFL_TERMS_BYTES - 1,
                        theirs->greeting.terms);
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
        const bool has_come = mfl_uplink_test(job->uplink, coming);
        if (has_come && job->remote->inboxes[rank]->packet.status != MFL_OK)
            return vet(job, rank); /* one that declines takes no greeting */
        const mfl_flight *flight = has_come ? mfl_packet_still_leaving(job, rank) : coming;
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
    MFL_TRY(greet_all(job, terms));
    MFL_TRY(vet_arrivals(job, await_greetings(job)));
    number_nodes(job, nonce);
    for (int rank = 0; rank < job->size; rank++) {
        if (mfl_job_is_remote(job, rank)) {
            job->remote->processes[rank] = job->remote->inboxes[rank]->packet.greeting.process;
            mfl_packet_expect(job, rank);
        } else {
            free(job->remote->inboxes[rank]);
            job->remote->inboxes[rank] = NULL;
        }
    }
    return MFL_OK;
}

void mfl_remote_seat_all(mfl_job *job) {
    for (int rank = 0; job->remote && rank < job->size; rank++)
        job->board->seats[rank].remote = job->remote->processes[rank];
}
