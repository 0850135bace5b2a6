/* Sends and receives of which some leave the node.
 *
 * NCCL takes the caller's buffers as they are, and each message's signature travels as an envelope.
 * If envelopes went ahead of the contents, a batch's sends would wait for its receives. So the two
 * have a wire and a stream each, beside the caller's, which takes the messages within the node.
 *
 * Contents of the wrong size can stall or break their wire, but NCCL writes no more than a receive
 * has asked for, and the envelope tells what has happened. */
#include "hierarchy/cuda/bridge.h"
#include "transport/cuda/kernels/kernels.h"

typedef struct batch {
    const mfl_message *messages;
    size_t count;
    cudaStream_t stream;
} batch;

static bool crosses(const mfl_message *message, const mfl_hierarchy_link *link) {
    return message->link == link && mfl_message_leaves_node(message);
}

static mfl_signature signature_of(const mfl_message *message) {
    return mfl_message_signature(message->is_send ? MFL_CALL_SEND : MFL_CALL_RECV, message->dtype,
                                 message->bytes);
}

static mfl_status follow(cudaStream_t follower, cudaStream_t leader, cudaEvent_t event) {
    const char *doing = "ordering sends and receives";
    MFL_TRY(mfl_cuda(cudaEventRecord(event, leader), doing));
    return mfl_cuda(cudaStreamWaitEvent(follower, event, cudaEventWaitDefault), doing);
}

/* ---- One group's messages to and from other nodes ---- */

/* Should they be late, the first receive is named, or else the first send. */
static mfl_status carry(const batch *all, mfl_hierarchy_link *link, int wire) {
    mfl_bridge *bridge = link->state;
    mfl_signature *envelopes = bridge->writer.script.scene.tally->envelopes;
    const mfl_message *named = NULL;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const mfl_message *message = &all->messages[i];
        if (!crosses(message, link) || (wire == MFL_CONTENTS_WIRE && message->bytes == 0))
            continue;
        bridge->transfers[count++] = (mfl_nccl_transfer){
            .data = wire == MFL_MAIN_WIRE ? &envelopes[i] : message->buffer,
            .bytes = wire == MFL_MAIN_WIRE ? sizeof envelopes[i] : message->bytes,
            .peer = message->peer,
            .is_send = message->is_send,
        };
        if (!named || (named->is_send && !message->is_send))
            named = message;
    }
    if (!named)
        return MFL_OK;
    const mfl_signature signature = signature_of(named);
    const mfl_errand errand =
        mfl_errand_for(bridge->transfers, count, &signature, mfl_bridge_limit(link, 0));
    return mfl_wire_carry(&bridge->wires[wire], &bridge->writer, bridge->transfers, count, errand);
}

static mfl_status exchange_envelopes(const batch *all, mfl_hierarchy_link *link) {
    mfl_writer *writer = &((mfl_bridge *)link->state)->writer;
    mfl_signature *envelopes = writer->script.scene.tally->envelopes;
    for (size_t i = 0; i < all->count; i++) {
        const mfl_signature ours = signature_of(&all->messages[i]);
        if (crosses(&all->messages[i], link) && all->messages[i].is_send)
            mfl_writer_write(writer, &envelopes[i], &ours, sizeof ours);
    }
    MFL_TRY(carry(all, link, MFL_MAIN_WIRE));
    for (size_t i = 0; i < all->count; i++) {
        const mfl_message *message = &all->messages[i];
        if (!crosses(message, link) || message->is_send)
            continue;
        const mfl_compare_step step = {{.kind = MFL_STEP_COMPARE_SIGNATURES, .count = 1},
                                       signature_of(message)};
        const mfl_statement theirs = {&envelopes[i], link->members->ranks[message->peer]};
        mfl_writer_add(writer, &step.head, sizeof step, &theirs, sizeof theirs, 0);
    }
    return MFL_OK;
}

static mfl_status branch_off(const batch *all, mfl_hierarchy_link *link) {
    mfl_bridge *bridge = link->state;
    MFL_TRY(mfl_order_before(mfl_order_of(link), all->stream));
    for (int wire = 0; wire < MFL_WIRES; wire++) {
        const mfl_branch *branch = &bridge->branches[wire];
        MFL_TRY(follow(branch->stream, all->stream, branch->event));
        mfl_writer_begin(&bridge->writer, branch->stream);
        MFL_TRY(wire == MFL_MAIN_WIRE ? exchange_envelopes(all, link) : carry(all, link, wire));
        MFL_TRY(mfl_writer_flush(&bridge->writer));
    }
    return MFL_OK;
}

static mfl_status rejoin(const batch *all, mfl_hierarchy_link *link) {
    const mfl_bridge *bridge = link->state;
    for (int wire = 0; wire < MFL_WIRES; wire++)
        MFL_TRY(follow(all->stream, bridge->branches[wire].stream, bridge->branches[wire].event));
    /* In a graph, the order needs the call to end in a single node. */
    if (bridge->wires[MFL_MAIN_WIRE].captured)
        MFL_TRY(mfl_cuda(mfl_gpu_launch_zero(NULL, 0, all->stream), "ending sends and receives"));
    return mfl_order_after(mfl_order_of(link), all->stream);
}

/* So that closing the group waits for whatever was launched before a failure. */
static mfl_status break_off(const batch *all, mfl_hierarchy_link *link) {
    const mfl_bridge *bridge = link->state;
    for (const mfl_branch *it = bridge->branches; it < bridge->branches + MFL_WIRES; it++)
        if (cudaEventRecord(it->event, it->stream) == cudaSuccess)
            (void)cudaStreamWaitEvent(all->stream, it->event, cudaEventWaitDefault);
    mfl_order_break_off(mfl_order_of(link), all->stream);
    return MFL_OK;
}

/* ---- The batch ---- */

typedef mfl_status group_step(const batch *all, mfl_hierarchy_link *link);

static mfl_status for_each_crossing_group(const batch *all, group_step *step) {
    for (size_t i = 0; i < all->count; i++) {
        mfl_hierarchy_link *link = all->messages[i].link;
        size_t first = 0;
        while (first <= i && !crosses(&all->messages[first], link))
            first++;
        if (first == i)
            MFL_TRY(step(all, link));
    }
    return MFL_OK;
}

static mfl_status launch(const mfl_hierarchy_port *port, const batch *all) {
    mfl_message local[MFL_MAX_TRANSFERS];
    size_t local_count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (!mfl_message_leaves_node(&all->messages[i]))
            local[local_count++] = mfl_message_within_node(all->messages[i]);
    MFL_TRY(for_each_crossing_group(all, branch_off));
    if (local_count)
        MFL_TRY(mfl_cuda_messages(port->node_port, local, local_count, all->stream));
    return for_each_crossing_group(all, rejoin);
}

mfl_status mfl_bridge_messages(void *state, const mfl_message *messages, size_t count,
                               void *stream) {
    const mfl_hierarchy_port *port = state;
    const batch all = {messages, count, stream};
    MFL_TRY(mfl_cuda_check(port->node_port));
    int previous;
    mfl_status status = mfl_gpu_enter(port->settings->gpu, &previous);
    if (status == MFL_OK)
        status = launch(port, &all);
    if (status != MFL_OK)
        (void)for_each_crossing_group(&all, break_off);
    return mfl_cuda_conclude(port->node_port, status, stream, previous);
}
