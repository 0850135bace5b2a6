/* Sends and receives on the CPU: one lane of src/transport/shm/messages.c, from rank 0 to rank 1.
 *
 * Each end chooses for itself whether a message has one chunk or three. A finished send says
 * nothing about its receive, so only the receiver reports success.
 *
 * size  -DLANE_CHUNKS=8 -DCALLS=4 -DFAULTS=0
 * guard credit          wrong_data       the sender waits for has_credit
 * guard number_release  wrong_data       it stores the envelope's number with release
 * guard number_acquire  wrong_data       the receiver loads that with acquire
 * guard taken_release   wrong_data       and stores `taken` with release, after its last read
 * guard compare         missed_mismatch  it compares the envelope with its own call
 * guard look_again      false_alarm
 *
 * size  -DLANE_CHUNKS=2 -DCALLS=4 -DFAULTS=1
 * guard heed_failure    deadlock
 * guard heed_death      deadlock
 */
#define RANKS 2
#define AGENTS 2
#define WORDS (2 * LANE_CHUNKS)
#define me rank

#include "parts/guards.pml"
#include "parts/memory.pml"
#include "parts/faults.pml"

mtype = { credit, number_release, number_acquire, taken_release, compare };
mtype = { one_chunk, three_chunks };

#define SENDER 0
#define RECEIVER 1
#define NEXT ((count + 1) % LANE_CHUNKS)
#define ENVELOPE (2 * NEXT)
#define CHUNK (2 * NEXT + 1)
#define DATA (1 + 3 * call + chunk)

byte number[LANE_CHUNKS], taken;

inline send_chunk() {
    if
    :: count - known_taken == LANE_CHUNKS && with(credit) ->
        await((count - taken == LANE_CHUNKS) << RECEIVER, known_taken = taken; acquire_if(true))
    :: else
    fi;
    atomic { store(CHUNK, DATA); store(ENVELOPE, kind) };
    atomic {
        release_if(with(number_release));
        number[NEXT] = count + 1
    }
}

inline receive_chunk() {
    await((number[NEXT] != count + 1) << SENDER, acquire_if(with(number_acquire)));
    atomic {
        load(ENVELOPE, seen);
        if
        :: seen != kind && with(compare) -> goto give_up
        :: else -> seen = 0
        fi;
        consume(CHUNK, DATA)
    };
    atomic {
        release_if(with(taken_release));
        taken = count + 1
    }
}

active [RANKS] proctype lane_end() {
    byte rank = _pid % RANKS, call, chunk, count, known_taken, seen;
    mtype kind;

    do
    :: atomic {
           call < CALLS && !failed ->
           may_die();
           if
           :: kind = one_chunk
           :: kind = three_chunks
           fi;
           make_call(kind)
       };
       for (chunk : 0 .. (kind == one_chunk -> 0 : 2)) { /* mfl_shm_advance */
           if
           :: rank == SENDER -> send_chunk()
           :: else -> receive_chunk()
           fi;
           count++
       }
       atomic {
           if
           :: rank == RECEIVER -> report_success(misled[me])
           :: else
           fi;
           call++; chunk = 0; kind = 0
       }
    :: else -> goto die
    od;

give_up:
    fail_mesh();
die:
    leave()
}
