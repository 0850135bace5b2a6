/* A rank's connections to the others of its group, for use inside a kernel. */
#pragma once

#include <meshfold/device.h>
#include <meshfold/device/handshake.cuh>
#include <meshfold/device/signal.cuh>

namespace mfl {

/* One of several buffers that travel as one message, end to end. */
struct Piece {
    void *data;
    size_t bytes;
};

/* The blocks of one side of an all-to-all-v, in rows; each array has an entry for every rank. */
struct Blocks {
    const size_t *counts, *offsets;
    size_t capacity;
};

/* Made from mfl_group_pipes on the host, and passed to a kernel by value. Peers are group ranks.
 *
 * A message is shared among the group.count() thread groups that call with it, of which the first
 * lanes() do the work, group i on lane i. Both ends need the same number, though not the same kind.
 * Each group returns when its own part is done, so src must be complete beforehand for all of them,
 * and dst is complete only when all have returned. Where each group has data of its own, give it a
 * lane to itself: `pipes.lane(group.index()).send(group.alone(), ...)`.
 *
 * Groups that wait for each other must be on the GPU at the same time. */
class Pipes {
public:
    __host__ __device__ Pipes(const mfl_pipes &handle) : handle(handle) {}

    __device__ int rank() const { return handle.rank; }
    __device__ int size() const { return handle.size; }
    __device__ int lanes() const { return handle.lanes; }

    /* These pipes with only `count` of their lanes, from `first` on. */
    __device__ Pipes lane(int first, int count = 1) const {
        Pipes part = *this;
        part.handle.first_lane += first;
        part.handle.lanes = count;
        return part;
    }

    /* Call once, as the kernel starts: all its waits must end within `milliseconds`; 0 for no
     * limit. */
    __device__ Timeout start_timeout(uint32_t milliseconds) const {
        return {handle.watch, detail::nanoseconds(), uint64_t{milliseconds} * 1000000};
    }

    /* ---- Messages, of any size, from and to any memory ----
     *
     * A send returns when src is free, which for more than two chunks a lane takes the receive. So
     * ranks that send to each other partition their groups, or use all_to_all_v. */

    [[nodiscard]] __device__ bool send(const ThreadGroup &group, int peer, const void *src,
                                       size_t bytes, const Timeout &timeout) const {
        const Piece whole = {const_cast<void *>(src), bytes};
        return send_pieces(group, peer, &whole, 1, timeout);
    }

    /* A message of another size fails the mesh with MFL_MISMATCH. */
    [[nodiscard]] __device__ bool recv(const ThreadGroup &group, int peer, void *dst, size_t bytes,
                                       const Timeout &timeout) const {
        const Piece whole = {dst, bytes};
        return recv_pieces(group, peer, &whole, 1, timeout);
    }

    /* A message whose size only the sender knows. Every group that has a lane learns it in `bytes`.
     * More than `capacity` is MFL_MISMATCH, and nothing is written. */
    [[nodiscard]] __device__ bool recv_up_to(const ThreadGroup &group, int peer, void *dst,
                                             size_t capacity, size_t &bytes,
                                             const Timeout &timeout) const {
        const Piece room = {dst, capacity};
        return receive(group, peer, &room, 1, false, bytes, timeout);
    }

    /* The two ends may cut a message into pieces differently. */
    [[nodiscard]] __device__ bool send_pieces(const ThreadGroup &group, int peer,
                                              const Piece *pieces, int count,
                                              const Timeout &timeout) const;
    [[nodiscard]] __device__ bool recv_pieces(const ThreadGroup &group, int peer,
                                              const Piece *pieces, int count,
                                              const Timeout &timeout) const {
        size_t bytes;
        return receive(group, peer, pieces, count, true, bytes, timeout);
    }

    /* Sends block r of src to rank r and receives block r of dst from it, for all ranks at once, so
     * it cannot deadlock. The buffers do not overlap. Counts that disagree are MFL_MISMATCH, and a
     * block beyond its capacity MFL_INVALID. */
    [[nodiscard]] __device__ bool all_to_all_v(const ThreadGroup &group, const void *src,
                                               Blocks sent, void *dst, Blocks received,
                                               size_t row_bytes, const Timeout &timeout) const;

    /* ---- Mesh-allocated memory ---- */

    /* The peer's counterpart of an address in this rank's part of the window. */
    template <class Item>
    __device__ Item *remote(const mfl_window &window, Item *own, int peer) const {
        const ptrdiff_t offset = reinterpret_cast<const char *>(own) - window.own;
        return reinterpret_cast<Item *>(window.base + handle.watch->ranks[peer] * window.stride +
                                        offset);
    }

    /* Copies src to the peer's counterpart of `dst`, shared among all the groups that call, with no
     * limit on their number. It waits for nothing: follow it with a signal from each group. Bytes
     * outside the allocation are MFL_INVALID, and nothing is written. */
    [[nodiscard]] __device__ bool put(const ThreadGroup &group, const mfl_window &window, int peer,
                                      void *dst, const void *src, size_t bytes) const;

    /* ---- Signals: MFL_SIGNALS counters from each rank to each; see Signal ---- */

    [[nodiscard]] __device__ bool signal(const ThreadGroup &group, int peer, int id, SignalOp op,
                                         uint64_t value) const {
        if (!group.all(check_signal(peer, id, MFL_CALL_DEVICE_SIGNAL) &&
                       detail::is_sound(handle.breaker)))
            return false;
        Signal(counter(peer, rank(), id), peer).signal(group, op, value);
        return true;
    }

    /* Waits on counter `id` from `peer`. */
    [[nodiscard]] __device__ bool wait_until(const ThreadGroup &group, int peer, int id,
                                             Compare compare, uint64_t value,
                                             const Timeout &timeout) const {
        return check_signal(peer, id, MFL_CALL_DEVICE_WAIT_UNTIL) &&
               Signal(counter(rank(), peer, id), peer).wait_until(group, compare, value, timeout);
    }

private:
    class Exchange;

    __device__ bool receive(const ThreadGroup &group, int peer, const Piece *pieces, int count,
                            bool exact, size_t &bytes, const Timeout &timeout) const;

    __device__ bool check_below(int value, int limit, mfl_gpu_cause cause, mfl_kind kind) const {
        return (value >= 0 && value < limit) ||
               detail::give_up(handle.watch, cause, -1, value, limit, detail::DeviceCall{kind});
    }
    __device__ bool check_signal(int peer, int id, mfl_kind kind) const {
        return check_below(peer, size(), MFL_CAUSE_NO_PEER, kind) &&
               check_below(id, MFL_SIGNALS, MFL_CAUSE_NO_SIGNAL, kind);
    }
    __device__ bool check_channel(int peer, mfl_kind kind) const {
        return check_below(peer, size(), MFL_CAUSE_NO_PEER, kind) &&
               check_below(handle.first_lane, handle.lanes_in_channel, MFL_CAUSE_NO_LANE, kind) &&
               check_below(lanes() > 0 ? handle.first_lane + lanes() - 1 : -1,
                           handle.lanes_in_channel, MFL_CAUSE_NO_LANE, kind);
    }

    __device__ uint64_t *counter(int owner, int sender, int id) const {
        return reinterpret_cast<uint64_t *>(handle.signals + owner * handle.stride) +
               sender * MFL_SIGNALS + id;
    }

    __device__ int sharers(const ThreadGroup &group) const { return min(group.count(), lanes()); }
    __device__ auto channel(const ThreadGroup &group, int peer) const;

    mfl_pipes handle;
};

} // namespace mfl

#include <meshfold/detail/pipes.cuh>
