/* Sends and receives on a GPU: one lane of a channel from rank 0 to rank 1, as messages_kernel of
 * src/transport/cuda/kernels/messages.cu works it. The device API's Handshake takes the same steps.
 *
 * At each end one thread watches the ring, and the rest of its block, here one more process, moves
 * the data. Barriers order a block's accesses, so it is one agent. As in lanes.pml, each end
 * chooses its messages' lengths, and only the receiver reports success.
 *
 * size  -DCALLS=4 -DFAULTS=1
 * guard credit         wrong_data
 * guard ring_acquire   wrong_data
 * guard ring_fence     wrong_data
 * guard block_barrier  wrong_data       a slot changes hands only once the block is done with it
 * guard compare        missed_mismatch  Cursor::poll compares the envelope with its own call
 * guard heed_failure   deadlock
 * guard heed_death     deadlock
 * guard look_again     false_alarm
 */
#define RANKS 2
#define AGENTS 2
#define WORDS 4
#define me rank
#define peer (1 - rank)
#define ours ends[rank]
#define theirs ends[peer]

#include "parts/guards.pml"
#include "parts/memory.pml"
#include "parts/faults.pml"
#include "parts/ring.pml"

mtype = { block_barrier, compare };
mtype = { one_chunk, three_chunks };

#define SENDER 0
#define NUMBER (ours.sent + ours.received) /* at either end, one of them stays 0 */
#define ENVELOPE (2 * (NUMBER % SLOTS))

RingEnd ends[RANKS];

typedef Move { byte slot, data }; /* no data: none to make */
Move moves[RANKS];

inline poll() {
    await((rank == SENDER -> !has_room_for(NUMBER) : !holds(NUMBER)) << peer,
          acquire_if(with(ring_acquire)));
    atomic {
        if
        :: rank == SENDER -> store(ENVELOPE, kind)
        :: else ->
            load(ENVELOPE, seen);
            if
            :: seen != kind && with(compare) -> goto give_up
            :: else -> seen = 0
            fi
        fi
    }
}

inline advance() {
    atomic {
        release_if(with(ring_fence));
        if
        :: rank == SENDER -> ours.sent++; theirs.filled = ours.sent
        :: else -> ours.received++; theirs.emptied = ours.received
        fi
    }
}

active [RANKS] proctype watcher() {
    byte rank = _pid % RANKS, call, chunk, seen;
    mtype kind;

    do
    :: atomic {
           call < CALLS ->
           if
           :: kind = one_chunk
           :: kind = three_chunks
           fi;
           make_call(kind)
       };
       for (chunk : 0 .. (kind == one_chunk -> 0 : 2)) {
           poll();
           d_step {
               !moves[rank].data ->
               moves[rank].slot = ENVELOPE + 1;
               moves[rank].data = 1 + 3 * call + chunk
           };
           !moves[rank].data || !with(block_barrier);
           advance()
       }
       atomic { /* the kernel has ended; mfl_cuda_check */
           !moves[rank].data ->
           if
           :: rank != SENDER && !failed -> report_success(misled[me])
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

active [RANKS] proctype make_moves() {
    byte rank = _pid % RANKS;

end:
    do
    :: atomic {
           moves[rank].data ->
           if
           :: rank == SENDER -> store(moves[rank].slot, moves[rank].data)
           :: else -> consume(moves[rank].slot, moves[rank].data)
           fi;
           moves[rank].data = 0
       }
    od
}
