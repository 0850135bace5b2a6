/* Collectives on the CPU: src/transport/shm/exchange.c, with the algorithms of reduce.c.
 *
 * Each rank chooses each call for itself, so they may differ: a small one, whose payload takes the
 * offer's place, or a large one of two chunks, with or without an offer of its buffers. Staged, a
 * large one is reduced whole, or with SLICES by slices. Streaming stores count as plain ones.
 *
 * size  -DRANKS=2 -DCALLS=4 -DFAULTS=0
 * guard two_slots         wrong_data       steps use a rank's slots in turn
 * guard post_release      wrong_data       post_and_wait stores the step with release
 * guard arrival_acquire   wrong_data       strike_off_arrivals loads it with acquire
 * guard compare           missed_mismatch  open_call compares the signatures
 * guard unanimity         wrong_data       a call is direct only if all have made an offer
 * guard realign           wrong_data       after unequal offers, two more hand-offs and not one
 * guard closing_hand_off  wrong_data       a direct call ends with a hand-off
 * guard look_again        false_alarm
 *
 * size  -DRANKS=2 -DCALLS=3 -DFAULTS=1
 * guard last_check        wrong_data       the failure word is read after the last read
 * guard heed_failure      deadlock
 * guard heed_death        deadlock
 *
 * size  -DRANKS=3 -DCALLS=1 -DFAULTS=1
 *
 * size  -DRANKS=2 -DCALLS=2 -DFAULTS=1 -DSLICES=1
 * guard last_slices       wrong_data       the last chunk's results get a hand-off of their own
 */
#ifndef SLICES
#define SLICES 0
#endif
#define SLOT_WORDS (3 + SLICES * (RANKS - 1))
#define AGENTS RANKS
#define WORDS (RANKS * (2 * SLOT_WORDS + 1 + RANKS))
#define me rank

#include "parts/guards.pml"
#include "parts/memory.pml"
#include "parts/faults.pml"

mtype = { two_slots, post_release, arrival_acquire, compare, unanimity, realign, closing_hand_off,
          last_check, last_slices };
mtype = { small, large };

#define SLOT(owner, step) (2 * (owner) + with(two_slots) * ((step) % 2))
#define SIGNATURE(owner, step) (SLOT_WORDS * SLOT(owner, step))
#define OFFER(owner, step) (SLOT_WORDS * SLOT(owner, step) + 1)
#define PAYLOAD(owner, step) (SLOT_WORDS * SLOT(owner, step) + 1 + (kind == large))
#define CELL(owner, step, cell) (PAYLOAD(owner, step) + (cell))
#define SRC(owner) (2 * SLOT_WORDS * RANKS + (owner))
#define DST(owner, slice) (SRC(RANKS) + (owner) * RANKS + (slice))
#define DATA(chunk) (10 + 2 * call + (chunk))
#define RESULT(chunk) (DATA(chunk) + 2 * CALLS)

byte posted[2 * RANKS];

/* Without two slots a peer could run past a step, which is not the fault to be shown. */
#define has_posted(peer) \
    (with(two_slots) -> posted[SLOT(peer, step + 1)] == step + 1 : posted[2 * (peer)] > step)
#define lags(peer) (has_posted((peer) % RANKS) -> 0 : BIT((peer) % RANKS))

#define for_each_peer(action) atomic { for (peer : 0 .. RANKS - 1) { action }; peer = 0 }
#define for_each_other(action) for_each_peer(if :: peer != rank -> action :: else fi)

inline post_and_wait() {
    atomic {
        release_if(with(post_release));
        posted[SLOT(rank, step + 1)] = step + 1
    };
    await(lags(0) | lags(1) | lags(2), acquire_if(with(arrival_acquire)); step++)
}

inline read_header() {
    load(SIGNATURE(peer, step), seen);
    if
    :: seen != kind && with(compare) -> goto give_up
    :: else
    fi;
    if
    :: kind == large -> load(OFFER(peer, step), seen); unanimous = unanimous && seen == offers
    :: else
    fi;
    seen = 0
}

inline open_call() {
    atomic {
        store(SIGNATURE(rank, step + 1), kind);
        if
        :: kind == large -> store(OFFER(rank, step + 1), offers)
        :: else
        fi;
        unanimous = true
    };
    post_and_wait();
    for_each_peer(read_header());
    opened = true
}

inline spare_hand_off() {
    if
    :: with(realign) -> post_and_wait()
    :: else
    fi
}

inline mfl_hand_off() {
    if
    :: !opened ->
        open_call();
        if
        :: !unanimous -> spare_hand_off(); post_and_wait()
        :: else
        fi
    :: else -> post_and_wait()
    fi
}

/* reduce_directly: folds this rank's slice from all sources into all destinations. */
inline reduce_directly() {
    for_each_peer(consume(SRC(peer), DATA(0)));
    for_each_peer(store(DST(peer, rank), (misled[me] -> GARBAGE : DATA(0))));
    if
    :: with(closing_hand_off) -> post_and_wait()
    :: else
    fi;
    for_each_peer(consume(DST(rank, peer), DATA(0)))
}

inline reduce_whole() {
    for (chunk : 0 .. (kind == large)) {
        store(PAYLOAD(rank, step + 1), DATA(chunk));
        mfl_hand_off();
        for_each_peer(consume(PAYLOAD(peer, step), DATA(chunk)))
    }
}

/* A hand-off carries the slices of one chunk, and the results of the chunk before. */
inline reduce_by_slices() {
    for (chunk : 0 .. 2) {
        if
        :: chunk < 2 ->
            for_each_other(store(CELL(rank, step + 1, peer), DATA(chunk)));
            mfl_hand_off();
            for_each_other(consume(CELL(peer, step, rank), DATA(chunk)));
            store(CELL(rank, step + 1, rank), (misled[me] -> GARBAGE : RESULT(chunk)))
        :: chunk == 2 && with(last_slices) -> mfl_hand_off()
        :: else
        fi;
        if
        :: chunk > 0 -> for_each_other(consume(CELL(peer, step, peer), RESULT(chunk - 1)))
        :: else
        fi
    }
}

inline reduce_staged() {
    if
    :: SLICES && kind == large -> reduce_by_slices()
    :: else -> reduce_whole()
    fi
}

active [RANKS] proctype mfl_shm_collective() {
    byte rank = _pid % RANKS, call, step, chunk, peer, seen;
    mtype kind;
    bool offers, opened, unanimous;

    do
    :: atomic {
           call < CALLS && !failed ->
           may_die();
           if
           :: kind = small
           :: kind = large
           :: kind = large; offers = true; store(SRC(rank), DATA(0))
           fi;
           make_call(kind)
       };
       if
       :: offers -> /* mfl_try_direct */
           open_call();
           if
           :: unanimous || !with(unanimity) -> reduce_directly()
           :: else -> spare_hand_off(); reduce_staged()
           fi
       :: else -> reduce_staged()
       fi;
       finish_loads();
       atomic {
           if
           :: failed && with(last_check) -> goto give_up
           :: else -> report_success(misled[me])
           fi;
           store(SRC(rank), GARBAGE); /* the buffer is the caller's again */
           call++;
           kind = 0; chunk = 0; offers = false; opened = false; unanimous = false
       }
    :: else -> goto die
    od;

give_up:
    atomic {
        fail_mesh();
        store(SRC(rank), GARBAGE)
    };
die:
    atomic {
        leave();
        call = 0; step = 0; chunk = 0; peer = 0; seen = 0; kind = 0;
        offers = false; opened = false; unanimous = false
    }
}
