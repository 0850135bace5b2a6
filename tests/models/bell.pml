/* Sleeping and waking: mfl_wait_pause_longer and mfl_bell_ring of src/job/wait.h, as post_and_wait
 * uses them. Only a rank that has seen all arrive rings. A lane's sender, which rings as soon as it
 * has posted, is the rank that comes last.
 *
 * Every store goes through its rank's store buffer, which drains at any time. The futex has no
 * timeout here, so a lost wake-up is a deadlock; in the library it would cost up to 10 ms.
 *
 * size  -DRANKS=2 -DSTEPS=3
 * guard ring_fence    deadlock  mfl_bell_ring fences before it looks for sleepers
 * guard arm_fence     deadlock  a sleeper fences after it has counted itself
 * guard last_look     deadlock  and looks once more before it sleeps
 * guard count_rings   deadlock  mfl_bell_wake changes the futex
 * guard rings_first   deadlock  a sleeper reads the futex before it looks, not after
 *
 * size  -DRANKS=3 -DSTEPS=2
 */
#include "parts/guards.pml"

mtype = { ring_fence, arm_fence, last_look, count_rings, rings_first };

byte posted[RANKS], sleepers, rings;
byte asleep; /* a set of ranks */

/* The store buffers. */
byte buffered_step[RANKS];
bool buffered_sleeper[RANKS];

inline drain_step(owner) {
    posted[owner] = (buffered_step[owner] -> buffered_step[owner] : posted[owner]);
    buffered_step[owner] = 0
}

inline drain_sleeper(owner) {
    sleepers = sleepers + buffered_sleeper[owner];
    buffered_sleeper[owner] = false
}

inline fence_if(wanted) {
    d_step {
        if
        :: wanted -> drain_step(rank); drain_sleeper(rank)
        :: else
        fi
    }
}

#define arrived(peer) ((peer) % RANKS == rank || posted[(peer) % RANKS] >= step)

inline futex_wait() {
    atomic {
        asleep = asleep | (rings == rings_seen || !with(rings_first) -> BIT(rank) : 0);
        !(asleep & BIT(rank))
    }
}

inline mfl_wait_pause_longer() {
    if
    :: armed -> futex_wait()
    :: else ->
        atomic { buffered_sleeper[rank] = true; armed = true };
        fence_if(with(arm_fence));
        if
        :: !with(last_look) -> rings_seen = rings; futex_wait()
        :: else
        fi
    fi;
    rings_seen = rings
}

inline mfl_wait_end() {
    d_step {
        drain_sleeper(rank);
        sleepers = sleepers - armed;
        armed = false;
        rings_seen = 0
    }
}

inline mfl_bell_ring() {
    fence_if(with(ring_fence));
    if
    :: sleepers -> rings = rings + with(count_rings); asleep = 0
    :: else
    fi
}

active [RANKS] proctype post_and_wait() {
    byte rank = _pid, step, rings_seen;
    bool armed;

    for (step : 1 .. STEPS) {
        d_step { drain_step(rank); buffered_step[rank] = step };
        do
        :: arrived(0) && arrived(1) && arrived(2) -> break
        :: else -> mfl_wait_pause_longer()
        od;
        mfl_wait_end();
        mfl_bell_ring()
    }
}

active [RANKS] proctype store_buffer() {
end:
    do
    :: d_step { buffered_step[_pid - RANKS] -> drain_step(_pid - RANKS) }
    :: d_step { buffered_sleeper[_pid - RANKS] -> drain_sleeper(_pid - RANKS) }
    od
}
