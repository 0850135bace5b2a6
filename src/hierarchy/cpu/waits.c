/* Waiting for this node's members, and for the network.
 *
 * When a rank is missing, the whole group is soon waiting, most of it for ranks that are waiting
 * themselves. So that the first verdict names the right one, a wait is the more patient the further
 * it may be from the cause: not at all for a neighbour that is not on the network, a spell more for
 * each batch that the call has had, and most for a neighbour that is on the network. */
#include <stdio.h>

#include "hierarchy/cpu/link.h"
#include "job/remote.h"

/* One spell for each step of a greeting among the most nodes there can be, and one for the rest. */
enum { MOST_PATIENCE_WITH_NETWORK = 8 };

/* No bell rings for the network. A nap of this fraction of the time waited delays by no more. */
enum { NAPS_IN_A_WAIT = 32 };

static mfl_phrase describe(const mfl_hierarchy_link *link) {
    const mfl_cpu_link *cpu = link->state;
    return mfl_describe_call(&cpu->call->signature, link->calls, link->members->name);
}

/* ---- Meetings ---- */

static bool has_come(const mfl_cpu_link *cpu, int place) {
    /* Acquire: pairs with the store in mfl_cpu_meet, which publishes what the member has done. */
    return atomic_load_explicit(&cpu->hall->places[place].meetings, memory_order_acquire) >=
           cpu->meetings;
}

/* A member that has been stopped no longer renews its excuse. */
static bool is_excused(const mfl_cpu_link *cpu, int place, const mfl_wait *wait) {
    const uint64_t renewed = atomic_load(&cpu->hall->places[place].awaits_network);
    return renewed > wait->reviewed - mfl_notice_life(wait->job);
}

static mfl_status judge_absentees(const mfl_hierarchy_link *link, const mfl_wait *wait) {
    const mfl_cpu_link *cpu = link->state;
    int missing[2][MFL_MAX_RANKS];
    int counts[2] = {0};
    for (int place = 0; place < link->local.size; place++) {
        const bool excused = is_excused(cpu, place, wait);
        if (!has_come(cpu, place))
            missing[excused][counts[excused]++] = link->local.ranks[place];
    }
    const mfl_phrase doing = describe(link);
    MFL_TRY(mfl_wait_judge(wait, missing[false], counts[false], doing.text));
    return mfl_remote_judge(wait, MOST_PATIENCE_WITH_NETWORK + 1, missing[true], counts[true],
                            doing.text);
}

mfl_status mfl_cpu_meet(mfl_hierarchy_link *link) {
    mfl_cpu_link *cpu = link->state;
    mfl_hall *hall = cpu->hall;
    atomic_store_explicit(&hall->places[link->local.rank].meetings, ++cpu->meetings,
                          memory_order_release);
    mfl_wait wait = mfl_wait_begin(link->port->job, &hall->bell);
    mfl_status status = MFL_OK;
    int come = 0;
    for (bool due = false; status == MFL_OK; due = mfl_wait_pause(&wait)) {
        while (come < link->local.size && has_come(cpu, come))
            come++;
        if (come == link->local.size)
            break;
        if (due)
            status = judge_absentees(link, &wait);
    }
    mfl_wait_end(&wait);
    mfl_bell_ring(&hall->bell); /* the last to come sees all, and wakes the sleepers */
    return status;
}

/* ---- The wire ---- */

void mfl_cpu_send(mfl_hierarchy_link *link, int peer, const void *data, size_t bytes) {
    mfl_cpu_link *cpu = link->state;
    cpu->flights[cpu->flight_count++] =
        mfl_uplink_send(link->port->job->uplink, data, bytes, link->members->ranks[peer],
                        cpu->tags[peer] + MFL_COLLECTIVE_TAG);
}

void mfl_cpu_receive(mfl_hierarchy_link *link, int peer, void *data, size_t bytes) {
    mfl_cpu_link *cpu = link->state;
    cpu->flights[cpu->flight_count++] =
        mfl_uplink_receive(link->port->job->uplink, data, bytes, link->members->ranks[peer],
                           cpu->tags[link->members->rank] + MFL_COLLECTIVE_TAG);
}

mfl_status mfl_cpu_catch_up(mfl_job *job, uint64_t *listened) {
    const uint64_t now = mfl_now();
    if (now - *listened >= MFL_REVIEW_INTERVAL) {
        *listened = now;
        mfl_remote_listen(job);
    }
    return mfl_job_check(job);
}

mfl_status mfl_cpu_fail_flight(mfl_job *job, const mfl_flight *flight, const char *doing) {
    mfl_remote_listen(job);
    return mfl_job_fail(job, mfl_uplink_explain(job->uplink, flight, doing));
}

/* Leaves in the batch only the transfers that are not done. */
static mfl_status strike_off_arrivals(mfl_hierarchy_link *link) {
    mfl_cpu_link *cpu = link->state;
    mfl_job *job = link->port->job;
    for (size_t i = 0; i < cpu->flight_count;) {
        mfl_flight *flight = &cpu->flights[i];
        if (mfl_uplink_test(job->uplink, flight))
            *flight = cpu->flights[--cpu->flight_count];
        else if (flight->broken)
            return mfl_cpu_fail_flight(job, flight, describe(link).text);
        else
            i++;
    }
    return MFL_OK;
}

static mfl_status judge_batch(const mfl_hierarchy_link *link, const mfl_wait *wait) {
    const mfl_cpu_link *cpu = link->state;
    const mfl_placement *placement = &link->placement;
    mfl_rank_set awaited = {0};
    for (size_t i = 0; i < cpu->flight_count; i++)
        mfl_rank_set_add(&awaited, cpu->flights[i].peer);
    int missing[MFL_MAX_RANKS];
    int count = 0;
    bool has_neighbours = false;
    for (int member = 0; member < link->members->size; member++) {
        if (!mfl_rank_set_has(&awaited, link->members->ranks[member]))
            continue;
        missing[count++] = link->members->ranks[member];
        has_neighbours |= mfl_members_on(placement, placement->node_of[member]) > 1;
    }
    char doing[MFL_MESSAGE_BYTES / 2];
    snprintf(doing, sizeof doing, "%s%s", describe(link).text,
             has_neighbours ? ", or is held up by a rank on its own node" : "");
    return mfl_remote_judge(wait, cpu->batches, missing, count, doing);
}

mfl_status mfl_cpu_finish(mfl_hierarchy_link *link) {
    mfl_cpu_link *cpu = link->state;
    mfl_job *job = link->port->job;
    _Atomic uint64_t *awaits_network = &cpu->hall->places[link->local.rank].awaits_network;
    cpu->batches += cpu->batches < MOST_PATIENCE_WITH_NETWORK;
    mfl_wait wait = mfl_wait_begin(job, &job->board->seats[job->rank].bell);
    wait.spins = 0; /* a test costs as much as a yield, and the peer may need this very core */
    mfl_status status = MFL_OK;
    atomic_store_explicit(awaits_network, mfl_now(), memory_order_relaxed);
    for (bool due = false; status == MFL_OK; due = mfl_wait_pause(&wait)) {
        status = strike_off_arrivals(link);
        if (status != MFL_OK || cpu->flight_count == 0)
            break;
        if (due) {
            atomic_store_explicit(awaits_network, wait.reviewed, memory_order_relaxed);
            status = judge_batch(link, &wait);
        }
        wait.longest_nap = 1 + (wait.reviewed - wait.start) / NAPS_IN_A_WAIT;
    }
    mfl_wait_end(&wait);
    atomic_store_explicit(awaits_network, status == MFL_OK ? 0 : UINT64_MAX, memory_order_relaxed);
    return status;
}
