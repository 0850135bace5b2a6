/* Sends and receives. A message is one or more chunks in its pair's lane. A batch is swept over and
 * over, moving whatever can move, so no message waits for another of a different lane. */
#include <string.h>

#include "job/wait.h"
#include "transport/shm/link.h"

typedef struct progress {
    size_t bytes;
    bool finished;
} progress;

static size_t lane_index(const mfl_shm_link *link, const mfl_message *message) {
    return message->is_send ? (size_t)link->rank * link->size + message->peer
                            : (size_t)message->peer * link->size + link->rank;
}

static mfl_lane_end *lane_end(mfl_shm_link *link, const mfl_message *message) {
    return message->is_send ? &link->sending[message->peer] : &link->receiving[message->peer];
}

static int mesh_rank_of_peer(const mfl_message *message) {
    return ((const mfl_shm_link *)message->link)->members->ranks[message->peer];
}

static bool has_credit(mfl_lane *lane, mfl_lane_end *end) {
    if (end->count - end->known_taken == MFL_LANE_CHUNKS)
        /* Acquire: pairs with the receiver's store, made after its last read of the chunk. */
        end->known_taken = atomic_load_explicit(&lane->taken, memory_order_acquire);
    return end->count - end->known_taken < MFL_LANE_CHUNKS;
}

static mfl_status fail_mismatch(const mfl_message *message, const mfl_envelope *envelope) {
    const mfl_members *members = ((const mfl_shm_link *)message->link)->members;
    const mfl_signature ours = mfl_message_signature(MFL_CALL_RECV, message->dtype, message->bytes);
    const mfl_signature theirs =
        mfl_message_signature(MFL_CALL_SEND, (mfl_dtype)envelope->dtype, envelope->bytes);
    return mfl_job_fail(members->job,
                        mfl_fail_signatures(members->job->rank, &ours, mesh_rank_of_peer(message),
                                            &theirs, 0, members->name));
}

/* Moves the message's next chunk, if the lane allows it. */
static mfl_status move_chunk(const mfl_message *message, progress *done, bool *moved) {
    mfl_shm_link *link = message->link;
    mfl_lane *lane = &link->lanes[lane_index(link, message)];
    mfl_lane_end *end = lane_end(link, message);
    const uint64_t number = end->count + 1;
    mfl_envelope *envelope = &lane->envelopes[number % MFL_LANE_CHUNKS];
    const size_t bytes = mfl_clip(message->bytes, done->bytes, link->chunk_bytes);
    char *chunk = message->bytes <= sizeof envelope->tiny
                      ? envelope->tiny
                      : link->chunks + (lane_index(link, message) * MFL_LANE_CHUNKS +
                                        number % MFL_LANE_CHUNKS) *
                                           link->chunk_bytes;
    if (message->is_send) {
        if (!has_credit(lane, end))
            return MFL_OK;
        if (bytes)
            memcpy(chunk, (const char *)message->buffer + done->bytes, bytes);
        envelope->bytes = message->bytes;
        envelope->dtype = message->dtype;
        atomic_store_explicit(&envelope->number, number, memory_order_release);
    } else {
        /* Acquire: pairs with the sender's store just above. */
        if (atomic_load_explicit(&envelope->number, memory_order_acquire) != number)
            return MFL_OK;
        if (envelope->bytes != message->bytes || envelope->dtype != message->dtype)
            return fail_mismatch(message, envelope);
        if (bytes)
            memcpy((char *)message->buffer + done->bytes, chunk, bytes);
        atomic_store_explicit(&lane->taken, number, memory_order_release);
    }
    mfl_bell_ring(&link->port->job->board->seats[mesh_rank_of_peer(message)].bell);
    end->count = number;
    done->bytes += bytes;
    done->finished = done->bytes == message->bytes;
    *moved = true;
    return MFL_OK;
}

/* Gives a turn to the earliest unfinished message of each lane. */
static mfl_status sweep(mfl_shm_port *port, const mfl_message *messages, progress *done,
                        size_t count, size_t *unfinished, bool *moved) {
    const uint64_t this_sweep =
        atomic_fetch_add_explicit(&port->sweeps, 1, memory_order_relaxed) + 1;
    for (size_t i = 0; i < count; i++) {
        mfl_lane_end *end = lane_end(messages[i].link, &messages[i]);
        if (done[i].finished || end->held_in == this_sweep)
            continue;
        MFL_TRY(move_chunk(&messages[i], &done[i], moved));
        if (done[i].finished)
            --*unfinished;
        else
            end->held_in = this_sweep;
    }
    return MFL_OK;
}

static mfl_status judge(const mfl_wait *wait, const mfl_message *messages, const progress *done,
                        size_t count) {
    /* A lost peer explains more than a late one, so look for that first. */
    mfl_wait patient = *wait;
    patient.expired = false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            const mfl_message *message = &messages[i];
            if (done[i].finished)
                continue;
            const int peer = mesh_rank_of_peer(message);
            const mfl_signature signature = mfl_message_signature(
                message->is_send ? MFL_CALL_SEND : MFL_CALL_RECV, message->dtype, message->bytes);
            const mfl_shm_link *link = message->link;
            MFL_TRY(mfl_wait_judge(pass == 0 ? &patient : wait, &peer, 1,
                                   mfl_describe_call(&signature, 0, link->members->name).text));
        }
    }
    return MFL_OK;
}

mfl_status mfl_shm_messages(void *state, const mfl_message *messages, size_t count, void *stream) {
    (void)stream;
    mfl_shm_port *port = state;
    mfl_job *job = port->job;
    MFL_TRY(mfl_job_check(job));
    progress done[MFL_MAX_TRANSFERS];
    memset(done, 0, count * sizeof *done);

    mfl_bell *bell = &job->board->seats[job->rank].bell;
    mfl_wait wait = mfl_wait_begin(job, bell);
    mfl_status status = MFL_OK;
    bool due = false;
    for (size_t unfinished = count; unfinished > 0 && status == MFL_OK;) {
        bool moved = false;
        status = sweep(port, messages, done, count, &unfinished, &moved);
        if (moved) {
            mfl_wait_end(&wait);
            wait = mfl_wait_begin(job, bell);
            due = false;
        } else if (status == MFL_OK) {
            status = due ? judge(&wait, messages, done, count) : MFL_OK;
            due = status == MFL_OK && mfl_wait_pause(&wait);
        }
    }
    mfl_wait_end(&wait);
    return status == MFL_OK ? mfl_job_check(job) : status;
}
