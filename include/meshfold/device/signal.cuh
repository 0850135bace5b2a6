/* A counter that one rank changes and another waits on. */
#pragma once

#include <meshfold/device/thread_group.cuh>
#include <meshfold/device/timeout.cuh>

namespace mfl {

enum class SignalOp { set, add };

/* Of the counter with a value, as unsigned numbers. */
enum class Compare { equal, not_equal, less, less_equal, greater, greater_equal };

/* A 64-bit word in the waiting rank's memory. Only one GPU may add to it: additions from several
 * are atomic over NVLink but not over PCIe. */
class Signal {
public:
    /* The sender gives the address from Pipes::remote, and the waiter its own. `peer` is the rank
     * at the other end, for error messages. */
    __device__ Signal(uint64_t *counter, int peer) : counter(counter), peer(peer) {}

    /* Changes the counter once for this group. Whoever sees the change also sees all that the group
     * has written before it. */
    __device__ void signal(const ThreadGroup &group, SignalOp op, uint64_t value) const {
        group.sync();
        if (!group.is_leader())
            return;
        detail::system_fence(); /* pairs with the acquire in wait_until */
        op == SignalOp::set ? detail::store_relaxed(counter, value)
                            : detail::add_relaxed(counter, value);
    }

    [[nodiscard]] __device__ bool wait_until(const ThreadGroup &group, Compare compare,
                                             uint64_t value, const Timeout &timeout) const {
        return group.all(
            !group.is_leader() ||
            (detail::is_sound(timeout.watch->breaker) &&
             detail::poll_until(timeout, peer, detail::DeviceCall{MFL_CALL_DEVICE_WAIT_UNTIL}, [&] {
                 return holds(detail::load_acquire(counter), compare, value);
             })));
    }

private:
    __device__ static bool holds(uint64_t seen, Compare compare, uint64_t value) {
        switch (compare) {
        case Compare::equal: return seen == value;
        case Compare::not_equal: return seen != value;
        case Compare::less: return seen < value;
        case Compare::less_equal: return seen <= value;
        case Compare::greater: return seen > value;
        default: return seen >= value;
        }
    }

    uint64_t *counter;
    int peer;
};

} // namespace mfl
