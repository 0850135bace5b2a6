/* Setting up, and the operations that wait for nobody. */
#include <stdlib.h>
#include <string.h>

#include "hierarchy/cpu/link.h"
#include "job/hearsay.h"
#include "job/remote.h"
#include "job/segment.h"

#define MESSAGE_SLOTS_BUDGET (8 * MFL_MIB)
#define MOST_MESSAGE_SLOT_BYTES (256 * MFL_KIB)

static mfl_status open_port(mfl_hierarchy_port *port) {
    (void)port; /* the job has the network already */
    return MFL_OK;
}

static mfl_status check(mfl_hierarchy_port *port) {
    mfl_remote_listen(port->job);
    MFL_TRY(mfl_job_check(port->job));
    mfl_hearsay_exchange(port->job, mfl_now());
    return MFL_OK;
}

static mfl_status open_link(mfl_hierarchy_link *link, size_t lane_bytes) {
    const mfl_members *members = link->members;
    const size_t lanes = link->placement.widest;
    /* A batch has two hops, each both ways, for each lane and node. */
    const size_t most_flights = 4 * lanes * link->placement.nodes;
    mfl_cpu_link *cpu = link->state = calloc(1, sizeof *cpu + most_flights * sizeof *cpu->flights);
    if (!cpu)
        return mfl_fail(MFL_NO_MEMORY, "allocating a group");
    MFL_TRY(mfl_kernels_choose(&cpu->kernels));

    const size_t slots = (size_t)members->size * 2 * MFL_MESSAGE_SLOTS;
    cpu->slot_bytes =
        mfl_round_down(mfl_min(MESSAGE_SLOTS_BUDGET / slots, MOST_MESSAGE_SLOT_BYTES), MFL_PAGE);
    const size_t staging_at = mfl_round_up(sizeof *cpu->hall, MFL_PAGE);
    const size_t slots_at = staging_at + lanes * lane_bytes;
    const size_t slots_bytes = slots * cpu->slot_bytes;
    MFL_TRY(mfl_members_map_segment(&link->local, "meshfold-staging",
                                    slots_at + link->local.size * slots_bytes,
                                    (void **)&cpu->hall));
    link->staging = (char *)cpu->hall + staging_at;
    link->lane_stride = lane_bytes;
    cpu->message_slots = (char *)cpu->hall + slots_at + link->local.rank * slots_bytes;

    int tag;
    MFL_TRY(mfl_uplink_take_tags(members->job->uplink, MFL_GROUP_TAGS, &tag));
    return mfl_members_gather(members, &tag, sizeof tag, cpu->tags);
}

static bool abandon_all(mfl_uplink *uplink, mfl_flight *flights, size_t count) {
    bool let_go = true;
    for (size_t i = 0; i < count; i++)
        let_go &= mfl_uplink_abandon(uplink, &flights[i]);
    return let_go;
}

static void close_link(mfl_hierarchy_link *link) {
    mfl_cpu_link *cpu = link->state;
    mfl_uplink *uplink = link->port->job->uplink;
    bool let_go = abandon_all(uplink, cpu->flights, cpu->flight_count);
    for (int peer = 0; peer < link->members->size; peer++)
        for (int sends = 0; sends < 2; sends++)
            let_go &= abandon_all(uplink, cpu->ends[peer][sends].flights, MFL_MESSAGE_SLOTS);
    if (let_go)
        mfl_segment_unmap(cpu->hall);
    free(cpu);
}

static mfl_status begin(mfl_hierarchy_link *link, const mfl_call *call, void *stream) {
    (void)stream;
    mfl_cpu_link *cpu = link->state;
    const mfl_kind kind = call->signature.kind;
    const bool has_blocks = kind == MFL_CALL_ALL_GATHER || kind == MFL_CALL_ALL_TO_ALL;
    cpu->call = call;
    cpu->streams = call->bytes * (has_blocks ? link->members->size : 1) >= MFL_STREAMING_BYTES;
    return mfl_cpu_catch_up(link->port->job, &cpu->listened);
}

static mfl_status end(mfl_hierarchy_link *link, mfl_status status) {
    if (((mfl_cpu_link *)link->state)->streams)
        mfl_stream_fence();
    return status == MFL_OK ? mfl_job_check(link->port->job) : status;
}

static void write_bytes(mfl_hierarchy_link *link, void *dst, const void *data, size_t bytes) {
    (void)link;
    memcpy(dst, data, bytes);
}

static void copy(mfl_hierarchy_link *link, void *dst, const void *src, size_t bytes) {
    const mfl_cpu_link *cpu = link->state;
    const bool is_result =
        (uintptr_t)dst - (uintptr_t)link->staging >= link->placement.widest * link->lane_stride;
    if (!src)
        memset(dst, 0, bytes);
    else if (cpu->streams && is_result)
        cpu->kernels->stream(dst, src, bytes);
    else
        cpu->kernels->copy(dst, src, bytes, bytes);
}

static void fold(mfl_hierarchy_link *link, const mfl_folding *folding) {
    mfl_fold(((mfl_cpu_link *)link->state)->kernels, folding);
}

static mfl_status start(mfl_hierarchy_link *link) {
    (void)link; /* each transfer has left as it was added */
    return MFL_OK;
}

static mfl_status compare_signatures(mfl_hierarchy_link *link, const mfl_statements *signatures) {
    const mfl_members *members = link->members;
    const mfl_signature *ours = &((mfl_cpu_link *)link->state)->call->signature;
    for (int i = 0; i < signatures->count; i++)
        if (memcmp(ours, signatures->places[i], sizeof *ours) != 0)
            return mfl_job_fail(
                members->job,
                mfl_fail_signatures(members->job->rank, ours, members->ranks[signatures->ranks[i]],
                                    signatures->places[i], link->calls, members->name));
    return MFL_OK;
}

static mfl_status compare_counts(mfl_hierarchy_link *link, const mfl_statements *counts) {
    const mfl_members *members = link->members;
    const mfl_signature *signature = &((mfl_cpu_link *)link->state)->call->signature;
    for (int receiver = 0; receiver < members->size; receiver++) {
        const uint64_t *expected = (const uint64_t *)counts->places[receiver] + members->size;
        for (int sender = 0; sender < members->size; sender++) {
            const uint64_t sent = ((const uint64_t *)counts->places[sender])[receiver];
            if (sent != expected[sender])
                return mfl_job_fail(members->job,
                                    mfl_fail_counts(members->ranks[receiver], expected[sender],
                                                    members->ranks[sender], sent, signature,
                                                    link->calls, members->name));
        }
    }
    return MFL_OK;
}

const mfl_engine mfl_engine_cpu = {
    .node = &mfl_transport_shm,
    .round_bytes = 512 * MFL_KIB,
    .open = open_port,
    .check = check,
    .open_link = open_link,
    .close_link = close_link,
    .begin = begin,
    .end = end,
    .write = write_bytes,
    .copy = copy,
    .fold = fold,
    .meet = mfl_cpu_meet,
    .send = mfl_cpu_send,
    .receive = mfl_cpu_receive,
    .start = start,
    .finish = mfl_cpu_finish,
    .compare_signatures = compare_signatures,
    .compare_counts = compare_counts,
    .advance = mfl_cpu_advance,
    .judge = mfl_cpu_judge,
};
