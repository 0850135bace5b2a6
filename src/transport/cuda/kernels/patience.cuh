/* Waiting for a peer inside a kernel: with a deadline, an eye on the board, and a report at the
 * end. */
#pragma once

#include "transport/cuda/kernels/memory.cuh"
#include "transport/cuda/layout.h"

namespace meshfold {

/* What a thread is waiting in, should it have to say. */
struct Occasion {
    const mfl_gpu_watch *watch;
    const mfl_signature *signature;
    uint64_t call;
};

/* Records the failure unless another thread is doing so, and returns when the board has it. MFL_OK
 * stands for a failure that the board has already. */
static __device__ __noinline__ void give_up(Occasion occasion, mfl_status status, int peer,
                                            const mfl_signature *theirs = nullptr,
                                            uint64_t expected_bytes = 0, uint64_t sent_bytes = 0) {
    const mfl_gpu_watch &watch = *occasion.watch;
    if (atomicExch(&watch.breaker->claimed, 1)) {
        while (!load_relaxed(
            &watch.breaker->open)) /* the claimant is running, and waits for nothing */
            __nanosleep(200);
        return;
    }
    if (status != MFL_OK) {
        mfl_gpu_fault &fault = *watch.fault;
        fault.status = status;
        fault.peer = watch.ranks[peer];
        fault.number =
            ((occasion.call - watch.first_step) & UINT64_MAX >> MFL_GPU_TICKET_SHIFT) + 1;
        fault.timeout = watch.timeout;
        fault.ours = *occasion.signature;
        fault.theirs = theirs ? *theirs : *occasion.signature;
        fault.expected_bytes = expected_bytes;
        fault.sent_bytes = sent_bytes;
#pragma unroll 1
        for (int i = 0; i < MFL_GROUP_NAME_BYTES; i++)
            fault.group[i] = watch.group[i];
        system_fence(); /* pairs with the host's acquire of `written` */
        store_relaxed(&fault.written, 1);
        system_fence(); /* pairs with the host's acquire of the alarm */
        store_relaxed(watch.alarm, 1);
        system_fence(); /* so that no kernel returns, and is found finished, ahead of the alarm */
    }
    if (watch.trap)
        __trap();
    store_relaxed(&watch.breaker->open, 1);
}

/* One wait of one thread. Call `holds` after every poll that came up empty. */
class Patience {
public:
    /* False once the mesh has failed, for this wait or any other reason. */
    __device__ bool holds(const Occasion &occasion, int peer) {
        if (++polls % polls_per_review != 0)
            return true;
        const mfl_gpu_watch &watch = *occasion.watch;
        if (load_relaxed(&watch.breaker->open))
            return false;
        const uint64_t now = nanoseconds();
        if (start == 0)
            start = now;
        const uint32_t period = static_cast<uint32_t>((now - start) >> board_period_shift);
        if (period == last_period)
            return true;
        last_period = period;

        mfl_status status = MFL_OK;
        if (!load_relaxed(watch.alarm)) {
            /* A peer seen gone has done all it will; it is lost only if a later poll still fails.
             */
            if (gone == peer)
                status = MFL_PEER_LOST;
            else if (watch.timeout && now > start && now - start >= watch.timeout)
                status = MFL_TIMEOUT;
            else {
                if (load_relaxed(&watch.presence[watch.ranks[peer]]) >= watch.gone_from)
                    gone = peer;
                return true;
            }
        }
        give_up(occasion, status, peer);
        return false;
    }

private:
    static constexpr uint32_t polls_per_review = 256;
    /* The board is host memory, a microsecond away, so look about once a millisecond. */
    static constexpr int board_period_shift = 20;

    uint32_t polls = 0;
    uint32_t last_period = 0;
    int gone = MFL_NOBODY;
    uint64_t start = 0;
};

template <class Condition>
__device__ bool wait_until(const Occasion &occasion, int peer, Condition arrived) {
    for (Patience patience; !arrived();)
        if (!patience.holds(occasion, peer))
            return false;
    return true;
}

} // namespace meshfold
