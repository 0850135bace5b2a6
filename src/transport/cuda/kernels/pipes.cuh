/* Large messages go through pipes: rings of slots in the receiver's segment.
 *
 * The bytes for each peer are dealt out in chunks to lanes. A lane is a team of threads with pipes
 * of its own, which deals only with the same lane of other ranks. Within a launch, blocks wait only
 * for the greeting that block 0 posts as it starts. Each block holds two teams; while one waits,
 * the other keeps memory busy.
 *
 * In round k a lane fills chunk k for its peers and empties their chunk k - 1. One thread for each
 * route waits for both at the round's start and announces both after one fence at its end. A call's
 * last chunk is handed back only when the next call starts, which saves its last round the fence.
 */
#pragma once

#include <meshfold/detail/copy.cuh>

#include "transport/cuda/kernels/greetings.cuh"

namespace mfl::detail {

/* One round's work on one route, in one direction. */
struct Task {
    size_t offset;    /* in the caller's buffer, or the stream */
    uintptr_t remote; /* the slot; in a direct call, the distance to the peer's buffer */
    uint32_t bytes;
};

/* A team's state. Route threads work it out and leave it in shared memory, so that it costs the
 * copying neither arithmetic nor registers. */
struct LaneState {
    Task sends[MFL_MAX_RANKS], receives[MFL_MAX_RANKS];
    struct Pipe {
        int to, from;
        uint32_t sends, receives; /* chunks in this call */
        uint64_t sent, received;  /* before it */
    } pipes[MFL_MAX_RANKS];
};

/* The remote address of each route's task, but for the own rank's. */
struct Places {
    const Task *tasks;
    uintptr_t offset;
    const char *own;
    int self;
    int first, end;

    __device__ char *operator[](int index) const {
        return index == self ? const_cast<char *>(own)
                             : reinterpret_cast<char *>(tasks[index].remote + offset);
    }
};

/* With nothing to stage, a direct call's rounds can be long. */
constexpr uint32_t direct_chunk = 256 * 1024;

class Lane {
public:
    /* `blocks` is the most that any rank's launch has. */
    __device__ Lane(const Ticket &ticket, uint32_t blocks, LaneState (&states)[MFL_GPU_TEAMS])
        : state(states[team_in_block()]), ticket(ticket), blocks(blocks) {}

    LaneState &state;

    __device__ static ThreadGroup team() { return ThreadGroup::half_block(); }
    /* Consecutive lanes are in different blocks, so that a short message spreads over the chip. */
    __device__ uint32_t index() const { return team_in_block() * blocks + blockIdx.x; }
    __device__ uint32_t count() const { return MFL_GPU_TEAMS * blocks; }

    /* How many chunks of a run of bytes fall to this lane. */
    __device__ uint32_t chunks_in(size_t bytes, uint32_t most) const {
        const uint32_t chunk = chunk_for(bytes, count(), most);
        const size_t first = size_t{index()} * chunk;
        if (bytes <= first + size_t{count()} * chunk) /* mostly, and without a division */
            return bytes > first;
        return static_cast<uint32_t>(mfl_divide_up(bytes - first, size_t{count()} * chunk));
    }

    /* Points a task at this lane's chunk of a span, cut as if it had `bytes`. There is no round -1.
     */
    __device__ void assign(Task &task, mfl_span span, size_t bytes, uint32_t most,
                           uint32_t round) const {
        const uint32_t chunk = chunk_for(bytes, count(), most);
        const size_t offset = (size_t{round} * count() + index()) * chunk;
        task.offset = span.offset + offset;
        task.bytes = round == UINT32_MAX ? 0 : clip(span.bytes, offset, chunk);
    }

    /* By the thread of each route. This rank and nobody need no pipe. */
    __device__ void open(int to, uint32_t sends, int from, uint32_t receives) const {
        LaneState::Pipe pipe = {to, from, is_peer(to) ? sends : 0, is_peer(from) ? receives : 0,
                                0,  0};
        pipe.sent = pipe.sends ? ring(to).sent() : 0;
        pipe.received = pipe.receives ? ring(from).received() : 0;
        if (pipe.receives) /* no fence: whatever read these chunks has ended */
            ring(from).post_emptied(pipe.received);
        state.pipes[team().rank()] = pipe;
    }

    /* By the thread of each route, before round 1: corrects a guess, other than 0, given to open.
     */
    __device__ void expect(uint32_t receives) const {
        LaneState::Pipe &pipe = state.pipes[team().rank()];
        pipe.receives = is_peer(pipe.from) ? receives : 0;
    }

    /* Waits for this round's slots and puts them in the tasks. False, for the team, on failure. */
    __device__ bool begin_round(int routes, uint32_t round) const {
        const int route = team().rank();
        bool ok = true;
        if (route < routes) {
            const LaneState::Pipe &pipe = state.pipes[route];
            if (round - 1 < pipe.receives) {
                const uint64_t chunk = pipe.received + round - 1;
                state.receives[route].remote = slot(group().rank, pipe.from, chunk);
                ok = ticket.poll_until(pipe.from, [&] { return ring(pipe.from).holds(chunk); });
            }
            if (ok && round < pipe.sends) {
                const uint64_t chunk = pipe.sent + round;
                state.sends[route].remote = slot(pipe.to, group().rank, chunk);
                ok = ticket.poll_until(pipe.to, [&] { return ring(pipe.to).has_room_for(chunk); });
            }
        }
        return team().all(ok);
    }

    __device__ void end_round(int routes, uint32_t round) const {
        team().sync(); /* a slot changes hands only when the whole team is done with it */
        if (team().rank() >= routes)
            return;
        const LaneState::Pipe &pipe = state.pipes[team().rank()];
        const bool filled = round < pipe.sends;
        const bool emptied = round > 0 && round < pipe.receives;
        if (filled || emptied)
            system_fence();
        if (filled)
            ring(pipe.to).post_filled(pipe.sent + round + 1);
        if (emptied)
            ring(pipe.from).post_emptied(pipe.received + round);
        else if (round > 0 && round == pipe.receives)
            ring(pipe.from).note_received(pipe.received + round);
    }

    /* Ends a direct call: tells the peers whose buffers this lane has used, and waits for those
     * that use this rank's. They are the receivers if it has `pushed`, and otherwise the senders.
     */
    __device__ void finish_directly(int routes, bool pushed) const {
        const uint64_t mark = ticket.number | uint64_t{1} << 63;
        team().sync();
        if (team().rank() >= routes)
            return;
        const LaneState::Pipe &pipe = state.pipes[team().rank()];
        if (pushed ? pipe.sends : pipe.receives) {
            system_fence(); /* pairs with the peer's acquire below */
            store_relaxed(&ring(pushed ? pipe.to : pipe.from).theirs->finished, mark);
        }
        const int user = pushed ? pipe.from : pipe.to;
        if (pushed ? pipe.receives : pipe.sends)
            ticket.poll_until(user,
                              [&] { return load_acquire(&ring(user).ours->finished) == mark; });
    }

    /* By the warp that has read these bytes of a slot: nobody needs them, so the cache need not
     * keep them or write them back. */
    __device__ void forget(uintptr_t slot, uint32_t bytes) const {
#if __CUDA_ARCH__ >= 800
        constexpr uint32_t line = 128;
        static_assert(tile_bytes <= warp_threads * line);
        __syncwarp();
        if (!group().through_host && thread_in_warp() * line < bytes)
            asm volatile("discard.global.L2 [%0], 128;"
                         :
                         : "l"(slot + thread_in_warp() * line)
                         : "memory");
#endif
    }

private:
    __device__ static uint32_t team_in_block() {
        return threadIdx.x >= blockDim.x / MFL_GPU_TEAMS;
    }
    __device__ const mfl_gpu_group &group() const {
        return ticket.call.group;
    }

    __device__ bool is_peer(int rank) const {
        return rank != MFL_NOBODY && rank != group().rank;
    }

    __device__ Ring ring(int peer) const {
        const auto end = [&](int owner, int other) {
            return in_segment<mfl_gpu_ring_end>(group(), owner, group().pipe_ends_at) +
                   index() * group().size + other;
        };
        return {end(group().rank, peer), end(peer, group().rank), MFL_GPU_SLOTS};
    }

    __device__ uintptr_t slot(int owner, int sender, uint64_t chunk) const {
        const uint32_t number =
            (index() * group().size + sender) * MFL_GPU_SLOTS + chunk % MFL_GPU_SLOTS;
        return reinterpret_cast<uintptr_t>(in_segment<char>(
            group(), owner, group().pipe_slots_at + number * 2 * group().pipe_chunk));
    }

    const Ticket &ticket;
    const uint32_t blocks;
};

static_assert(MFL_GPU_TEAMS == 2 && MFL_GPU_THREADS / MFL_GPU_TEAMS >= MFL_MAX_RANKS,
              "a team is half a block, with a thread for each route");

enum class Way { failed, staged, direct };

/* Opens the call, for the whole block. Only a rank with an offer has to hear from everyone before
 * it can start; the others leave that to verify_late. */
__device__ inline Way open_call(const Ticket &ticket, Greetings &greetings) {
    const ThreadGroup block = ThreadGroup::block();
    if (!block.all(ticket.sound))
        return Way::failed;
    ticket.give_back();
    if (blockIdx.x == 0)
        post_greetings(block, ticket, PlainGreeting{ticket.call});
    if (!ticket.call.offer.key)
        return Way::staged;
    if (!read_greetings(block, ticket, greetings))
        return Way::failed;
    return offers_agree(ticket.call, greetings) ? Way::direct : Way::staged;
}

/* After a lane's first round, when it would be waiting for the peers' chunks anyway. */
__device__ inline bool verify_late(const Ticket &ticket, const Lane &lane, Greetings &greetings) {
    return lane.index() != 0 || ticket.call.offer.key ||
           read_greetings(Lane::team(), ticket, greetings);
}

/* Calls work(operand, offset in it, offset in the task, bytes) for each operand's part of a tile.
 */
template <int Capacity, class Work>
__device__ void for_each_part(const Launch<Capacity> &call, const Task &task, uint32_t at,
                              uint32_t bytes, Work work) {
    const size_t start = task.offset + at;
    if constexpr (Capacity == 1) {
        work(call.operands[0], start, at, bytes);
    } else {
#pragma unroll 1
        for (int index = operand_at(call, start);
             index < call.operand_count && call.operands[index].start < start + bytes; index++) {
            const mfl_gpu_operand &part = call.operands[index];
            const size_t from = mfl_max(part.start, start);
            const size_t to = mfl_min(part.start + part.bytes, start + bytes);
            if (from < to)
                work(part, from - part.start, static_cast<uint32_t>(from - task.offset),
                     static_cast<uint32_t>(to - from));
        }
    }
}

inline size_t blocks_for(size_t bytes, uint32_t most_chunk, size_t most_blocks) {
    return std::clamp<size_t>(mfl_divide_up(bytes, mfl_min(MFL_GPU_LEAST_CHUNK, most_chunk)), 1,
                              most_blocks);
}

} // namespace mfl::detail
