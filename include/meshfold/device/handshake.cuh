/* Handing the slots of a ring of chunks back and forth between two ranks. */
#pragma once

#include <meshfold/device/thread_group.cuh>
#include <meshfold/device/timeout.cuh>

namespace mfl {

/* One rank's end of a handshake, in memory that the peer can reach. Zeroed to begin with; it then
 * carries on from kernel to kernel, and from one replay of a graph to the next. */
using HandshakeState = mfl_gpu_ring_end;

namespace detail {

/* The handshake's steps for a single thread, so that a group can make them for many peers at once.
 * Chunks are numbered from 0. A post needs a system_fence before it, which pairs with the acquire
 * in the peer's test. */
struct Ring {
    HandshakeState *ours, *theirs;
    uint32_t slots;

    __device__ uint64_t sent() const { return load_relaxed(&ours->sent); }
    __device__ uint64_t received() const { return load_relaxed(&ours->received); }

    __device__ bool has_room_for(uint64_t chunk) const {
        return reached(load_acquire(&ours->emptied), chunk + 1 - slots);
    }
    __device__ bool holds(uint64_t chunk) const {
        return reached(load_acquire(&ours->filled), chunk + 1);
    }

    __device__ void post_filled(uint64_t chunks) const {
        store_relaxed(&theirs->filled, chunks);
        store_relaxed(&ours->sent, chunks);
    }
    __device__ void note_received(uint64_t chunks) const { store_relaxed(&ours->received, chunks); }
    __device__ void post_emptied(uint64_t chunks) const {
        store_relaxed(&theirs->emptied, chunks);
        note_received(chunks);
    }

    /* Whether a rising counter has got to `goal`, even if it has wrapped on the way. */
    __device__ static bool reached(uint64_t counter, uint64_t goal) {
        return static_cast<int64_t>(counter - goal) >= 0;
    }
};

} // namespace detail

/* Flow control for chunks that you copy yourself, into `slots` slots on the receiver:
 *
 *     sender                              receiver
 *     wait_ready_to_send                  wait_ready_to_recv
 *     write the peer's send_slot()        read your own recv_slot()
 *     mark_ready_to_recv                  mark_ready_to_send
 *
 * The two directions are independent. One thread group uses each at a time. */
class Handshake {
public:
    /* `theirs` is the peer's state, from Pipes::remote; `peer` is its rank, for error messages. */
    __device__ Handshake(HandshakeState *ours, HandshakeState *theirs, int peer, int slots)
        : ring{ours, theirs, static_cast<uint32_t>(slots)}, peer(peer) {}

    /* Until the peer has emptied the slot that the next chunk goes to. */
    [[nodiscard]] __device__ bool
    wait_ready_to_send(const ThreadGroup &group, const Timeout &timeout,
                       detail::DeviceCall call = {MFL_CALL_DEVICE_WAIT_TO_SEND}) const {
        return by_leader(group, timeout, call, [&] { return ring.has_room_for(ring.sent()); });
    }

    /* Hands the chunk over, with all else that the group has written. */
    __device__ void mark_ready_to_recv(const ThreadGroup &group) const {
        if (releases(group))
            ring.post_filled(ring.sent() + 1);
    }

    /* Until the peer has filled the next slot. */
    [[nodiscard]] __device__ bool
    wait_ready_to_recv(const ThreadGroup &group, const Timeout &timeout,
                       detail::DeviceCall call = {MFL_CALL_DEVICE_WAIT_TO_RECV}) const {
        return by_leader(group, timeout, call, [&] { return ring.holds(ring.received()); });
    }

    /* Hands the slot back, once the whole group is done with it. */
    __device__ void mark_ready_to_send(const ThreadGroup &group) const {
        if (releases(group))
            ring.post_emptied(ring.received() + 1);
    }

    /* Between a wait and its mark: the slot to use, from 0 to `slots` - 1. */
    __device__ int send_slot() const { return static_cast<int>(ring.sent() % ring.slots); }
    __device__ int recv_slot() const { return static_cast<int>(ring.received() % ring.slots); }

private:
    template <class Condition>
    __device__ bool by_leader(const ThreadGroup &group, const Timeout &timeout,
                              detail::DeviceCall call, Condition ready) const {
        return group.all(!group.is_leader() || (detail::is_sound(timeout.watch->breaker) &&
                                                detail::poll_until(timeout, peer, call, ready)));
    }

    __device__ static bool releases(const ThreadGroup &group) {
        group.sync();
        if (group.is_leader())
            detail::system_fence();
        return group.is_leader();
    }

    detail::Ring ring;
    int peer;
};

} // namespace mfl
