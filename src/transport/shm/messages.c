/* Sends and receives. A message is one or more chunks in its pair's lane. */
#include <string.h>

#include "transport/shm/link.h"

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
mfl_status mfl_shm_advance(mfl_transit *transit, bool *moved) {
    const mfl_message *message = &transit->message;
    mfl_shm_link *link = message->link;
    mfl_lane *lane = &link->lanes[lane_index(link, message)];
    mfl_lane_end *end = lane_end(link, message);
    const uint64_t number = end->count + 1;
    mfl_envelope *envelope = &lane->envelopes[number % MFL_LANE_CHUNKS];
    const size_t bytes = mfl_clip(message->bytes, transit->bytes_moved, link->chunk_bytes);
    char *chunk = message->bytes <= sizeof envelope->tiny
                      ? envelope->tiny
                      : link->chunks + (lane_index(link, message) * MFL_LANE_CHUNKS +
                                        number % MFL_LANE_CHUNKS) *
                                           link->chunk_bytes;
    if (message->is_send) {
        if (!has_credit(lane, end))
            return MFL_OK;
        if (bytes)
            memcpy(chunk, (const char *)message->buffer + transit->bytes_moved, bytes);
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
            memcpy((char *)message->buffer + transit->bytes_moved, chunk, bytes);
        atomic_store_explicit(&lane->taken, number, memory_order_release);
    }
    mfl_bell_ring(&link->port->job->board->seats[mesh_rank_of_peer(message)].bell);
    end->count = number;
    transit->bytes_moved += bytes;
    transit->finished = transit->bytes_moved == message->bytes;
    *moved = true;
    return MFL_OK;
}

mfl_status mfl_shm_judge(const mfl_transit *transit, const mfl_wait *wait) {
    const mfl_message *message = &transit->message;
    const mfl_shm_link *link = message->link;
    const int peer = mesh_rank_of_peer(message);
    const mfl_signature signature = mfl_message_signature(
        message->is_send ? MFL_CALL_SEND : MFL_CALL_RECV, message->dtype, message->bytes);
    return mfl_wait_judge(wait, &peer, 1,
                          mfl_describe_call(&signature, 0, link->members->name).text);
}
