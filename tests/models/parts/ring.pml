/* The counters of a GPU's ring of two slots: mfl_gpu_ring_end and the Ring of
 * include/meshfold/device/handshake.cuh. `ours` and `theirs` are the two ends. */

#define SLOTS 2

typedef RingEnd { byte filled, emptied, finished, sent, received };

#define has_room_for(chunk) (ours.emptied + SLOTS > (chunk) || !with(credit))
#define holds(chunk) (ours.filled > (chunk))

mtype = {
    credit,       /* a sender waits until has_room_for says yes */
    ring_acquire, /* the counters are loaded with acquire */
    ring_fence    /* a system_fence comes before they are posted */
};
