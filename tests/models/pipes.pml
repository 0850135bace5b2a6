/* Large collectives on a GPU: the Lane of src/transport/cuda/kernels/pipes.cuh, as pipe_copy_kernel
 * and pipe_reduce_kernel drive it. Each block is a lane. Lanes meet only in the greetings and in
 * failure, so long messages are searched with one lane, and two lanes with a short one.
 *
 * Each rank chooses each call for itself: an exchange, with or without an offer of its buffers, a
 * broadcast, or a small call, of which only the greeting matters here.
 * With DIRECT_ONLY, both always offer.
 *
 * size  -DLANES=1 -DCHUNKS=3 -DCALLS=3 -DFAULTS=0
 * guard credit            wrong_data
 * guard ring_acquire      wrong_data
 * guard ring_fence        wrong_data
 * guard late_credit       deadlock         Lane::open hands back the last call's last chunk
 * guard verify_late       missed_mismatch  a rank without an offer reads the greetings as well
 * guard compare           missed_mismatch
 * guard two_sets          deadlock
 * guard unanimity         deadlock         a call is direct only if both have made an offer
 * guard greeting_acquire  wrong_data       read_greetings acquires before a direct call
 * guard finish_fence      wrong_data       finish_directly fences before its flag
 * guard finish_wait       wrong_data       and waits for the peer's
 * guard look_again        false_alarm
 *
 * size  -DLANES=1 -DCHUNKS=3 -DCALLS=2 -DFAULTS=1
 * guard any_alarm         wrong_data
 * guard heed_failure      deadlock
 * guard heed_death        deadlock
 *
 * size  -DLANES=2 -DCHUNKS=1 -DCALLS=1 -DFAULTS=0
 * size  -DLANES=2 -DCHUNKS=1 -DCALLS=1 -DFAULTS=1 -DDIRECT_ONLY
 */
#define AGENTS 4
#define WORDS 14
#define me (2 * rank + lane)

/* Each lane has two slots and a part of dst, and each rank a src. */
#define SLOT(owner, chunk) (2 * (2 * (owner) + lane) + (chunk) % 2)
#define DST(owner) (8 + 2 * (owner) + lane)
#define SRC(owner) (12 + (owner))
#define MAY_LOAD(agent, word) (word >= 12 || agent == (word < 8 -> word / 2 : word - 8))

#include "parts/guards.pml"
#include "parts/memory.pml"
#include "parts/kernel.pml"

#define ours ends[me]
#define theirs ends[2 * peer + lane]
#include "parts/ring.pml"

mtype = { late_credit, verify_late, unanimity, greeting_acquire, finish_fence, finish_wait };
mtype = { small, exchange, broadcast };

RingEnd ends[AGENTS];

#define DATA(chunk) (1 + 3 * call + (chunk))

/* Of the chunks in this call. */
#define FROM(sender) ((kind == exchange || (sender) == 0) * CHUNKS)
#define SENDS FROM(rank)
#define RECEIVES FROM(peer)

inline begin_round() {
    await(((round > 0 && round <= RECEIVES && !holds(ours.received)) ||
           (round < SENDS && !has_room_for(ours.sent))) << peer,
          acquire_if(with(ring_acquire)); move())
}

inline move() {
    if
    :: round < SENDS -> store(SLOT(peer, ours.sent), DATA(round))
    :: else
    fi;
    if
    :: round > 0 && round <= RECEIVES -> consume(SLOT(rank, ours.received), DATA(round - 1))
    :: else
    fi
}

#define FILLED (round < SENDS)
#define EMPTIED (round > 0 && round < RECEIVES)

inline end_round() {
    d_step {
        release_if((FILLED || EMPTIED) && with(ring_fence));
        ours.sent = ours.sent + FILLED;
        theirs.filled = ours.sent
    };
    d_step {
        ours.received = ours.received + (round > 0 && round <= RECEIVES);
        theirs.emptied = (EMPTIED -> ours.received : theirs.emptied);
        round++
    }
}

#define VERIFIES (round == 1 && lane == 0 && !offers && with(verify_late))

inline open() {
    theirs.emptied = (RECEIVES && with(late_credit) -> ours.received : theirs.emptied)
}

inline stage() {
    do
    :: round > CHUNKS -> break
    :: VERIFIES -> read_greetings(skip); begin_round(); end_round()
    :: else -> begin_round(); end_round()
    od
}

inline reduce_directly() {
    consume(SRC(peer), DATA(0));
    store(DST(peer), (misled[me] -> GARBAGE : DATA(0)))
}

inline finish_directly() {
    d_step {
        release_if(with(finish_fence));
        theirs.finished = call + 1
    };
    await((ours.finished != call + 1 && with(finish_wait)) << peer,
          acquire_if(true); consume(DST(rank), DATA(0)))
}

/* What both blocks do once the greetings are on their way. */
inline run_lane() {
    if
    :: offers -> /* open_call */
        read_greetings(acquire_if(with(greeting_acquire));
                       direct = GREETING(rank).offer || !with(unanimity))
    :: kind == small && lane == 0 -> read_greetings(skip)
    :: else
    fi;
    if
    :: direct -> atomic { reduce_directly() }; finish_directly()
    :: !direct && kind != small -> open(); stage()
    :: kind == small
    fi
}

inline end_block() {
    release_if(true);
    round = 0;
    direct = false
}

/* The stream's other work is in kernels of its own, whose ends release. */
inline fill_src(value) {
    store(SRC(rank), value);
    release_if(true)
}

active [RANKS] proctype first_block() {
    byte rank = _pid % RANKS, lane = 0, call, round;
    mtype kind;
    bool offers, direct;

    do
    :: atomic {
           may_launch ->
           if
#ifndef DIRECT_ONLY
           :: kind = small
           :: kind = broadcast
           :: kind = exchange
#endif
           :: kind = exchange; offers = true; fill_src(DATA(0))
           fi;
           launch();
           launches[rank].running = LANES > 1
       };
       atomic { may_die(); post_greetings() };
       run_lane();
       goto die;
give_up:
       open_breaker();
die:
       atomic { end_block() };
       atomic {
           !launches[rank].running -> mfl_cuda_check(misled[me] || misled[me + 1]);
           if
           :: !(killed & BIT(rank)) -> fill_src(GARBAGE) /* the buffer is the caller's again */
           :: else
           fi
       }
    :: else -> break
    od;
    leave()
}

active [RANKS] proctype second_block() {
    byte rank = _pid % RANKS, lane = 1, call, round;
    mtype kind;
    bool offers, direct;

end:
    do
    :: atomic { start_block() };
       run_lane();
       goto die;
give_up:
       open_breaker();
die:
       atomic { end_block(); finish_block() }
    od
}
