#include "hierarchy/cuda/wire.h"

#include <stdio.h>

#include "gpu/capture.h"
#include "job/lookout.h"
#include "job/obituary.h"
#include "job/remote.h"

/* NCCL has 2048 records for what its network thread has yet to do, one for each channel of each
 * transfer. When they run out it spins, in a way that no abort ends. Calls wait before that. */
enum { MOST_RECORDS = 1024, MOST_CHANNELS = 4 };
#define CHANNEL_BYTES (64 * MFL_KIB)

/* How long closing waits for NCCL. That is futile while a graph of it lives. */
#define LINGER (5 * MFL_SECOND)
#define SHORT_LINGER (2 * MFL_SECOND)

static mfl_beacon *beacon_of(const mfl_wire *wire) {
    return wire->beacon.host;
}

mfl_status mfl_wire_open(mfl_wire *wire, const mfl_members *members,
                         const mfl_port_settings *settings) {
    const mfl_members alone = {.job = members->job, .size = 1, .ranks = {members->job->rank}};
    wire->members = members;
    MFL_TRY(mfl_mapping_create_on_host(&alone, sizeof(mfl_beacon), &wire->beacon));
    return mfl_communicator_open(members, settings, &wire->communicator);
}

void mfl_wires_close(mfl_wire *wires, int count, const mfl_job *job) {
    const bool failed = atomic_load(&job->board->alarm);
    for (const mfl_wire *wire = wires; wire < wires + count && wire->communicator; wire++) {
        if (failed)
            (void)mfl_communicator_halt(wire->communicator);
        mfl_communicator_retire(wire->communicator);
    }
    const uint64_t start = mfl_now();
    for (const mfl_wire *wire = wires; wire < wires + count; wire++) {
        if (wire->communicator)
            mfl_communicator_close(wire->communicator,
                                   start + (wire->captured ? SHORT_LINGER : LINGER));
        mfl_mapping_destroy(&wire->beacon);
    }
}

/* ---- Launching ---- */

mfl_errand mfl_errand_for(const mfl_nccl_transfer *transfers, size_t count,
                          const mfl_signature *signature, uint64_t limit) {
    bool receives = false;
    for (size_t i = 0; i < count; i++)
        receives |= !transfers[i].is_send;
    mfl_errand errand = {.signature = *signature, .limit = limit};
    for (size_t i = 0; i < count; i++)
        if (transfers[i].is_send != receives || transfers[i].bytes > CHANNEL_BYTES)
            errand.awaited[transfers[i].peer / 64] |= UINT64_C(1) << transfers[i].peer % 64;
    return errand;
}

/* It has no deadline, since the stream may be busy with anything; the kernels ahead have theirs. */
static mfl_status take_ticket(mfl_wire *wire, const mfl_nccl_transfer *transfers, size_t count,
                              cudaStream_t stream) {
    size_t records = 0;
    for (size_t i = 0; i < count; i++)
        records += mfl_min(mfl_divide_up(transfers[i].bytes, CHANNEL_BYTES), MOST_CHANNELS);
    const uint64_t most_ahead = MOST_RECORDS - mfl_min(records, MOST_RECORDS);
    mfl_wait wait = mfl_wait_begin(wire->members->job, NULL);
    while (wire->ticket - __atomic_load_n(&beacon_of(wire)->retired, __ATOMIC_RELAXED) >
           most_ahead) {
        mfl_wait_for_socket(&wait, -1);
        MFL_TRY(mfl_job_check(wait.job));
        const cudaError_t error = cudaStreamQuery(stream);
        MFL_TRY(mfl_cuda(error == cudaErrorNotReady ? cudaSuccess : error,
                         "waiting for the group's earlier calls"));
    }
    wire->ticket += records;
    return MFL_OK;
}

/* NCCL refuses a launch for what has gone wrong earlier too, and that is the watchdog's to word. */
static mfl_status explain_refusal(const mfl_wire *wire, mfl_status status) {
    mfl_job *job = wire->members->job;
    char reason[MFL_MESSAGE_BYTES];
    snprintf(reason, sizeof reason, "%s", mfl_last_error());
    const uint64_t deadline = mfl_now() + 2 * mfl_remote_spell(job);
    for (mfl_wait wait = mfl_wait_begin(job, NULL); mfl_now() < deadline;) {
        MFL_TRY(mfl_job_check(job));
        mfl_wait_for_socket(&wait, -1);
    }
    return mfl_fail(status, "%s", reason);
}

mfl_status mfl_wire_carry(mfl_wire *wire, mfl_writer *writer, const mfl_nccl_transfer *transfers,
                          size_t count, mfl_errand errand) {
    mfl_beacon *beacon = (mfl_beacon *)wire->beacon.base;
    const mfl_depart_step depart = {{.kind = MFL_STEP_DEPART}, beacon, errand};
    MFL_WRITER_ADD(writer, depart);
    MFL_TRY(mfl_writer_flush(writer));

    mfl_capture capture;
    MFL_TRY(mfl_capture_find(writer->stream, &capture));
    const bool captured = capture.status != cudaStreamCaptureStatusNone;
    wire->captured |= captured;
    if (!captured)
        MFL_TRY(take_ticket(wire, transfers, count, writer->stream));
    const mfl_status status =
        mfl_communicator_launch(wire->communicator, transfers, count, writer->stream);
    if (status != MFL_OK)
        return explain_refusal(wire, status);

    const mfl_return_step back = {{.kind = MFL_STEP_RETURN}, beacon, captured ? 0 : wire->ticket};
    MFL_WRITER_ADD(writer, back);
    return MFL_OK;
}

/* ---- Watching ---- */

static int list_awaited(const mfl_wire *wire, const mfl_errand *errand, int *ranks) {
    int count = 0;
    for (int member = 0; member < wire->members->size; member++)
        if (errand->awaited[member / 64] >> member % 64 & 1)
            ranks[count++] = wire->members->ranks[member];
    return count;
}

static mfl_phrase describe_errand(const mfl_wire *wire, const mfl_beacon *beacon) {
    return mfl_describe_call(&beacon->errand.signature, beacon->number, wire->members->name);
}

/* A message is no relay: it may have been posted long before anybody needs it. */
static void judge_errand(const mfl_wire *wire, const mfl_beacon *beacon, uint64_t now) {
    const mfl_kind kind = beacon->errand.signature.kind;
    mfl_notice wait = {.since = wire->departure_seen,
                       .renewed = now,
                       .is_relay = kind != MFL_CALL_SEND && kind != MFL_CALL_RECV};
    int ranks[MFL_MAX_RANKS];
    for (int i = list_awaited(wire, &beacon->errand, ranks); i-- > 0;)
        mfl_rank_set_add(&wait.missing, ranks[i]);
    snprintf(wait.doing, sizeof wait.doing, "%s", describe_errand(wire, beacon).text);
    (void)mfl_lookout_judge(wire->members->job, wait, beacon->errand.limit);
}

static int find_dead_member(const mfl_wire *wire) {
    return mfl_obituaries_find(wire->members->job, wire->members->ranks, wire->members->size);
}

/* NCCL does not tell which connection has broken. That can be one on which this rank only sends, so
 * any member's death is the likely cause, and comes first. */
static mfl_status fail_broken(const mfl_wire *wire, mfl_status status) {
    const mfl_members *members = wire->members;
    mfl_job *job = members->job;
    const mfl_beacon beacon = *beacon_of(wire);
    int ranks[MFL_MAX_RANKS];
    const int count = beacon.departure ? list_awaited(wire, &beacon.errand, ranks) : 0;
    if (count == 0)
        mfl_message_prefix("rank %d, in %s", job->rank, members->name);
    else
        mfl_message_prefix("rank %d was waiting for rank %d%s at %s", job->rank, ranks[0],
                           count > 1 ? " and others" : "", describe_errand(wire, &beacon).text);
    const int dead = find_dead_member(wire);
    return dead < 0 ? status : mfl_context(MFL_PEER_LOST, "rank %d has died or exited", dead);
}

/* A rank that fails closes its connections, and messages of different sizes break them. So NCCL's
 * error counts only once a death is known, or after a spell for the real cause to come to light. */
void mfl_wire_inspect(mfl_wire *wire, uint64_t now) {
    mfl_job *job = wire->members->job;
    const mfl_status status = mfl_communicator_check(wire->communicator, "the network failed");
    if (status != MFL_OK && !wire->error_seen)
        wire->error_seen = now;
    if (status != MFL_OK &&
        (find_dead_member(wire) >= 0 || now - wire->error_seen >= mfl_remote_spell(job)))
        (void)mfl_job_fail(job, fail_broken(wire, status));

    /* The errand counts only if it was read between two sightings of the same departure. */
    const mfl_beacon beacon = *beacon_of(wire);
    atomic_thread_fence(memory_order_acquire);
    const uint64_t departure = __atomic_load_n(&beacon_of(wire)->departure, __ATOMIC_RELAXED);
    if (departure != wire->departure) {
        wire->departure = departure;
        wire->departure_seen = now;
    } else if (departure) {
        judge_errand(wire, &beacon, now);
    }
}

void mfl_wire_halt(mfl_wire *wire) {
    if (mfl_communicator_halt(wire->communicator))
        __atomic_store_n(&beacon_of(wire)->halted, 1, __ATOMIC_RELAXED);
}
