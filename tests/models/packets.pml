/* Small collectives on a GPU: packets_kernel, with packets.cuh and greetings.cuh of
 * src/transport/cuda/kernels. Block 0 is the greeter, and block 1 sends and receives a packet.
 *
 * The segments are in host memory, the harder case: there the zeroes that a kernel has written over
 * its packets may still be on their way when it has ended.
 *
 * size  -DCALLS=5 -DFAULTS=0
 * guard greet           deadlock         every call waits for the greetings, a broadcast's root too
 * guard two_sets        deadlock
 * guard compare         missed_mismatch
 * guard zeroing         wrong_data       the reader zeroes a packet, lest a wrapped flag match it
 * guard greeting_fence  deadlock         post_greetings fences, so no zero lands on a later packet
 * guard look_again      false_alarm
 *
 * size  -DCALLS=2 -DFAULTS=1
 * guard heed_failure    deadlock
 * guard heed_death      deadlock
 */
#include "parts/guards.pml"
#include "parts/kernel.pml"

mtype = { greet, zeroing, greeting_fence };
mtype = { barrier, from_0, from_1, all_reduce }; /* the middle two are broadcasts */

#define SENDS(sender) (kind == all_reduce || kind == (sender == 0 -> from_0 : from_1))
#define PACKET(owner) (2 * (owner) + SET)

byte flags[2 * RANKS], data[2 * RANKS];
bool zero_on_its_way[2 * RANKS];
bool misled[RANKS];

inline land_zero(packet) {
    flags[packet] = (zero_on_its_way[packet] -> 0 : flags[packet]);
    data[packet] = (zero_on_its_way[packet] -> 0 : data[packet]);
    zero_on_its_way[packet] = false
}

active [RANKS] proctype greeter() {
    byte rank = _pid % RANKS, call;
    mtype kind;
    bool offers;

    do
    :: atomic {
           may_launch ->
           if
           :: kind = barrier
           :: kind = from_0
           :: kind = from_1
           :: kind = all_reduce
           fi;
           launch()
       };
       atomic {
           may_die();
           if
           :: with(greeting_fence) -> land_zero(2 * rank); land_zero(2 * rank + 1)
           :: else
           fi;
           post_greetings()
       };
       if
       :: with(greet) || SENDS(peer) -> read_greetings(skip)
       :: else
       fi;
       goto die;
give_up:
       open_breaker();
die:
       atomic { !launches[rank].running -> mfl_cuda_check(misled[rank]) }
    :: else -> break
    od;
    leave()
}

active [RANKS] proctype worker() {
    byte rank = _pid % RANKS, call;
    mtype kind;
    bool offers;

end:
    do
    :: atomic {
           start_block();
           may_die();
           if /* send_packets */
           :: SENDS(rank) -> flags[PACKET(peer)] = FLAG; data[PACKET(peer)] = call
           :: else
           fi
       };
       if
       :: SENDS(peer) -> /* receive_packets */
           await((flags[PACKET(rank)] != FLAG) << peer,
                 misled[rank] = misled[rank] || data[PACKET(rank)] != call;
                 zero_on_its_way[PACKET(rank)] = with(zeroing))
       :: else
       fi;
       goto die;
give_up:
       open_breaker();
die:
       atomic { finish_block() }
    od
}

active proctype bus() {
end:
    do
    :: d_step { zero_on_its_way[0] -> land_zero(0) }
    :: d_step { zero_on_its_way[1] -> land_zero(1) }
    :: d_step { zero_on_its_way[2] -> land_zero(2) }
    :: d_step { zero_on_its_way[3] -> land_zero(3) }
    od
}
