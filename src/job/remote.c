#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "job/hearsay.h"
#include "job/inquiry.h"
#include "job/packet.h"
#include "job/socket.h"
#include "job/wait.h"

/* A rank that destroys its mesh waits at most this long for its last packets to leave. */
#define LINGER_TIME MFL_SECOND

/* A spell of patience is a hundredth of the timeout, within these. */
#define SHORTEST_SPELL (8 * MFL_REVIEW_INTERVAL)
#define LONGEST_SPELL (500 * MFL_MILLISECOND)

/* Pouches that a network would not let go of. They last as long as the process does. */
static _Atomic(mfl_pouch *) orphans;

static void discard(mfl_job *job, mfl_pouch *pouch) {
    if (mfl_uplink_abandon(job->uplink, &pouch->flight))
        free(pouch);
    else
        pouch->next = atomic_exchange(&orphans, pouch);
}

static void discard_all(mfl_job *job, mfl_pouch *pouch) {
    for (mfl_pouch *next; pouch; pouch = next) {
        next = pouch->next;
        discard(job, pouch);
    }
}

void mfl_packet_dispatch(mfl_job *job, mfl_pouch *pouch, int to) {
    pouch->flight =
        mfl_uplink_send(job->uplink, &pouch->packet, sizeof pouch->packet, to, MFL_REMOTE_TAG);
}

static void post(mfl_job *job, mfl_pouch *pouch, int to, const mfl_packet *packet) {
    *pouch = (mfl_pouch){.next = job->remote->leaving, .packet = *packet};
    mfl_packet_dispatch(job, pouch, to);
    job->remote->leaving = pouch;
}

static mfl_status send_copy(mfl_job *job, int to, const mfl_packet *packet) {
    mfl_pouch *pouch = mfl_reserve_allocate(&job->remote->spares, sizeof *pouch);
    if (!pouch)
        return mfl_fail(MFL_NO_MEMORY, "allocating a letter");
    post(job, pouch, to, packet);
    return MFL_OK;
}

void mfl_packet_expect(mfl_job *job, int from) {
    mfl_pouch *inbox = job->remote->inboxes[from];
    inbox->flight =
        mfl_uplink_receive(job->uplink, &inbox->packet, sizeof inbox->packet, from, MFL_REMOTE_TAG);
}

const mfl_flight *mfl_packet_still_leaving(mfl_job *job, int to) {
    const mfl_flight *found = NULL;
    for (mfl_pouch **link = &job->remote->leaving; *link;) {
        mfl_pouch *pouch = *link;
        if (pouch->flight.peer == to && mfl_uplink_test(job->uplink, &pouch->flight)) {
            *link = pouch->next;
            free(pouch);
        } else {
            found = pouch->flight.peer == to ? &pouch->flight : found;
            link = &pouch->next;
        }
    }
    return found;
}

bool mfl_packet_offer(mfl_job *job, int to, const mfl_packet *packet) {
    mfl_pouch *pouch = malloc(sizeof *pouch);
    if (!pouch)
        return false;
    post(job, pouch, to, packet);
    /* A network may turn this thread away, which must not count against a later letter. */
    if (pouch->flight.broken) {
        job->remote->leaving = pouch->next;
        free(pouch);
        return false;
    }
    (void)mfl_packet_still_leaving(job, to);
    return true;
}

void mfl_packet_broadcast(mfl_job *job, const mfl_packet *packet) {
    for (int rank = 0; rank < job->size; rank++)
        if (mfl_job_is_remote(job, rank))
            (void)mfl_packet_offer(job, rank, packet);
}

static bool is_flushed(mfl_job *job) {
    bool flushed = true;
    for (mfl_pouch *pouch = job->remote->leaving; pouch; pouch = pouch->next)
        flushed &= mfl_uplink_test(job->uplink, &pouch->flight) || pouch->flight.broken;
    return flushed;
}

void mfl_remote_close(mfl_job *job) {
    mfl_remote *remote = job->remote;
    if (!remote)
        return;
    /* The mesh may have failed on a thread that the network does not serve. */
    for (mfl_pouch *pouch = remote->leaving; pouch; pouch = pouch->next)
        if (pouch->packet.status != MFL_OK && pouch->flight.broken && !pouch->flight.pending)
            mfl_packet_dispatch(job, pouch, pouch->flight.peer);
    const uint64_t closing_time = mfl_now() + LINGER_TIME;
    while (!is_flushed(job) && mfl_now() < closing_time)
        mfl_socket_poll(-1, MFL_MILLISECOND);
    discard_all(job, remote->leaving);
    discard_all(job, remote->arrived);
    for (int rank = 0; rank < job->size; rank++) {
        discard_all(job, remote->inboxes[rank]);
        free(remote->farewells[rank]);
        free(remote->answers[rank]);
        free(remote->lapses[rank]);
    }
    mfl_reserve_clear(&remote->spares);
    free(remote);
    job->remote = NULL;
}

/* Where a packet that has come from that rank is kept. */
static mfl_pouch **place_for(mfl_remote *remote, int from, mfl_packet_kind kind) {
    if (kind != MFL_PACKET_LETTER)
        return kind == MFL_PACKET_ANSWER ? &remote->answers[from] : &remote->lapses[from];
    mfl_pouch **last = &remote->arrived;
    while (*last)
        last = &(*last)->next;
    return last;
}

/* Deals with a packet that need not be kept, or returns false. */
static bool take_note(mfl_job *job, int from, const mfl_packet *packet) {
    mfl_remote *remote = job->remote;
    switch (packet->kind) {
    case MFL_PACKET_INQUIRY: mfl_rank_set_add(&remote->inquirers, from); return true;
    case MFL_PACKET_SUMMONS: mfl_rank_set_add(&remote->summoners, from); return true;
    case MFL_PACKET_TESTIMONY: mfl_hearsay_file(job, from, &packet->testimony); return true;
    case MFL_PACKET_OBITUARY:
        mfl_rank_set_add(&remote->dead, (int)(packet->dead % MFL_MAX_RANKS));
        return true;
    default: return false;
    }
}

/* Files the packets that have come from one rank, and stops at a verdict. */
static void take_in(mfl_job *job, int from, mfl_verdict *verdict) {
    mfl_remote *remote = job->remote;
    mfl_pouch *inbox = remote->inboxes[from];
    for (; inbox && mfl_uplink_peek(job->uplink, &inbox->flight); mfl_packet_expect(job, from)) {
        if (inbox->packet.status != MFL_OK) {
            verdict->status = (mfl_status)inbox->packet.status;
            memcpy(verdict->message, inbox->packet.data, sizeof verdict->message);
            remote->has_told = true;
            return;
        }
        if (take_note(job, from, &inbox->packet))
            continue;
        mfl_pouch **place = place_for(remote, from, inbox->packet.kind);
        if (!*place && !(*place = mfl_reserve_allocate(&remote->spares, sizeof **place)))
            return; /* it stays in the inbox */
        inbox->arrival = mfl_now();
        **place = *inbox;
    }
}

void mfl_remote_listen(mfl_job *job) {
    if (!job->remote)
        return;
    mfl_verdict verdict = {.status = MFL_OK};
    pthread_mutex_lock(&job->remote->lock);
    for (int rank = 0; rank < job->size && verdict.status == MFL_OK; rank++)
        take_in(job, rank, &verdict);
    if (verdict.status == MFL_OK)
        mfl_inquiry_answer(job);
    pthread_mutex_unlock(&job->remote->lock);
    if (verdict.status != MFL_OK)
        (void)mfl_job_fail(job, mfl_verdict_adopt(&verdict));
}

void mfl_remote_announce(mfl_job *job, mfl_status status, const char *message) {
    mfl_remote *remote = job->remote;
    if (!remote)
        return;
    mfl_packet packet = {.status = status};
    snprintf(packet.data, sizeof packet.data, "%s", message);
    pthread_mutex_lock(&remote->lock);
    for (int rank = 0; rank < job->size && !remote->has_told; rank++) {
        if (mfl_job_is_remote(job, rank)) {
            post(job, remote->farewells[rank], rank, &packet);
            remote->farewells[rank] = NULL;
        }
    }
    remote->has_told = true;
    (void)is_flushed(job); /* some networks move nothing until they are tested */
    pthread_mutex_unlock(&remote->lock);
}

bool mfl_remote_reserve(mfl_job *job, size_t letters) {
    pthread_mutex_lock(&job->remote->lock);
    const bool is_full = mfl_reserve_fill(&job->remote->spares, letters, sizeof(mfl_pouch));
    pthread_mutex_unlock(&job->remote->lock);
    return is_full;
}

mfl_status mfl_remote_post(mfl_job *job, int to, uint64_t tag, const void *data, size_t bytes) {
    mfl_packet packet = {.tag = tag};
    if (bytes)
        memcpy(packet.data, data, bytes);
    pthread_mutex_lock(&job->remote->lock);
    const mfl_status status = send_copy(job, to, &packet);
    pthread_mutex_unlock(&job->remote->lock);
    return status;
}

mfl_status mfl_remote_take(mfl_job *job, int from, uint64_t tag, void *data, size_t bytes,
                           const char *doing, bool *taken) {
    mfl_remote *remote = job->remote;
    mfl_remote_listen(job);
    pthread_mutex_lock(&remote->lock);
    mfl_pouch **link = &remote->arrived;
    while (*link && ((*link)->flight.peer != from || (*link)->packet.tag != tag))
        link = &(*link)->next;
    mfl_pouch *letter = *link;
    const mfl_flight *awaited = mfl_packet_still_leaving(job, from);
    if (!letter && !(awaited && awaited->broken))
        awaited = &remote->inboxes[from]->flight;
    const bool is_unfiled = !letter && !awaited->pending && !awaited->broken &&
                            remote->inboxes[from]->packet.status == MFL_OK;
    mfl_status status = MFL_OK;
    *taken = letter && !awaited;
    if (*taken) {
        if (bytes)
            memcpy(data, letter->packet.data, bytes);
        *link = letter->next;
        free(letter);
    } else if (awaited->broken) {
        status = mfl_uplink_explain(job->uplink, awaited, doing);
    }
    pthread_mutex_unlock(&remote->lock);
    if (is_unfiled)
        return mfl_job_withdraw(job, mfl_fail(MFL_NO_MEMORY, "%s: allocating a letter", doing));
    return status == MFL_OK ? MFL_OK : mfl_job_fail(job, status);
}

uint64_t mfl_remote_spell(const mfl_job *job) {
    return mfl_min(mfl_max(job->timeout / 100, SHORTEST_SPELL), LONGEST_SPELL);
}
