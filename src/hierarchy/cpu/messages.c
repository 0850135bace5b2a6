/* Sends and receives. Between nodes a message is an envelope of fixed size, which holds all of it
 * if it is short, and then its chunks. The receiver asks for those only once the envelope has shown
 * that both mean the same sizes. */
#include <string.h>

#include "hierarchy/cpu/link.h"

typedef struct envelope {
    mfl_signature signature;
    char contents[MFL_KIB - sizeof(mfl_signature)];
} envelope;

/* The envelope is part 0. */
typedef struct part {
    mfl_span span; /* of the message */
    char *slot;
    char *contents;
    size_t bytes; /* on the wire */
    mfl_flight *flight;
} part;

static mfl_cpu_link *cpu_of(const mfl_message *message) {
    return ((const mfl_hierarchy_link *)message->link)->state;
}

static mfl_message_end *end_of(const mfl_message *message) {
    return &cpu_of(message)->ends[message->peer][message->is_send];
}

static const mfl_members *members_of(const mfl_message *message) {
    return ((const mfl_hierarchy_link *)message->link)->members;
}

static size_t part_count(const mfl_message *message) {
    const bool is_short = message->bytes <= sizeof((envelope *)0)->contents;
    return is_short ? 1 : 1 + mfl_divide_up(message->bytes, cpu_of(message)->slot_bytes);
}

static part part_of(const mfl_message *message, size_t index) {
    const mfl_cpu_link *cpu = cpu_of(message);
    const size_t end = 2 * (size_t)message->peer + message->is_send;
    const size_t turn = index % MFL_MESSAGE_SLOTS;
    char *slot = cpu->message_slots + (end * MFL_MESSAGE_SLOTS + turn) * cpu->slot_bytes;
    mfl_flight *flight = &end_of(message)->flights[turn];
    if (index == 0)
        return (part){{0, part_count(message) == 1 ? message->bytes : 0},
                      slot,
                      ((envelope *)slot)->contents,
                      sizeof(envelope),
                      flight};
    const size_t offset = (index - 1) * cpu->slot_bytes;
    const size_t bytes = mfl_clip(message->bytes, offset, cpu->slot_bytes);
    return (part){{offset, bytes}, slot, slot, bytes, flight};
}

static mfl_signature signature_of(const mfl_message *message, bool is_send) {
    return mfl_message_signature(is_send ? MFL_CALL_SEND : MFL_CALL_RECV, message->dtype,
                                 message->bytes);
}

static mfl_phrase describe(const mfl_message *message) {
    const mfl_signature signature = signature_of(message, message->is_send);
    return mfl_describe_call(&signature, 0, members_of(message)->name);
}

static void start_part(const mfl_message *message, size_t index) {
    const mfl_members *members = members_of(message);
    const int *tags = cpu_of(message)->tags;
    const int peer = members->ranks[message->peer];
    const part next = part_of(message, index);
    if (!message->is_send) {
        *next.flight = mfl_uplink_receive(members->job->uplink, next.slot, next.bytes, peer,
                                          tags[members->rank] + MFL_MESSAGE_TAG);
        return;
    }
    if (index == 0)
        ((envelope *)next.slot)->signature = signature_of(message, true);
    if (next.span.bytes)
        memcpy(next.contents, (const char *)message->buffer + next.span.offset, next.span.bytes);
    *next.flight = mfl_uplink_send(members->job->uplink, next.slot, next.bytes, peer,
                                   tags[message->peer] + MFL_MESSAGE_TAG);
}

static mfl_status take_part(const mfl_message *message, size_t index) {
    const mfl_members *members = members_of(message);
    const part arrived = part_of(message, index);
    const mfl_signature wanted = signature_of(message, true);
    if (index == 0 && memcmp(arrived.slot, &wanted, sizeof wanted) != 0) {
        const mfl_signature ours = signature_of(message, false);
        return mfl_job_fail(
            members->job,
            mfl_fail_signatures(members->job->rank, &ours, members->ranks[message->peer],
                                &((envelope *)arrived.slot)->signature, 0, members->name));
    }
    if (arrived.span.bytes)
        memcpy((char *)message->buffer + arrived.span.offset, arrived.contents, arrived.span.bytes);
    return MFL_OK;
}

static mfl_status advance_across_nodes(mfl_transit *transit, bool *moved) {
    const mfl_message *message = &transit->message;
    mfl_job *job = members_of(message)->job;
    mfl_message_end *end = end_of(message);
    const size_t parts = part_count(message);
    const size_t ahead = message->is_send || end->finished > 0 ? MFL_MESSAGE_SLOTS : 1;
    transit->polled = true;
    if (end->started == 0)
        MFL_TRY(mfl_cpu_catch_up(job, &end->listened));
    for (; end->started < mfl_min(parts, end->finished + ahead); *moved = true)
        start_part(message, end->started++);

    const part oldest = part_of(message, end->finished);
    if (!mfl_uplink_test(job->uplink, oldest.flight))
        return oldest.flight->broken
                   ? mfl_cpu_fail_flight(job, oldest.flight, describe(message).text)
                   : MFL_OK;
    if (!message->is_send)
        MFL_TRY(take_part(message, end->finished));
    transit->bytes_moved += oldest.span.bytes;
    transit->finished = ++end->finished == parts;
    if (transit->finished)
        end->started = end->finished = 0;
    *moved = true;
    return MFL_OK;
}

static mfl_transit within_node(mfl_transit transit) {
    transit.message = mfl_message_within_node(transit.message);
    return transit;
}

mfl_status mfl_cpu_advance(mfl_transit *transit, bool *moved) {
    if (mfl_message_leaves_node(&transit->message))
        return advance_across_nodes(transit, moved);
    mfl_transit local = within_node(*transit);
    const mfl_status status = mfl_transport_shm.advance(&local, moved);
    transit->bytes_moved = local.bytes_moved;
    transit->finished = local.finished;
    return status;
}

mfl_status mfl_cpu_judge(const mfl_transit *transit, const mfl_wait *wait) {
    const mfl_message *message = &transit->message;
    if (mfl_message_leaves_node(message))
        return mfl_wait_judge(wait, &members_of(message)->ranks[message->peer], 1,
                              describe(message).text);
    const mfl_transit local = within_node(*transit);
    return mfl_transport_shm.judge(&local, wait);
}
