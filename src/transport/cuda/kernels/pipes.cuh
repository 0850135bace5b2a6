/* Large collectives go through pipes: rings of slots in the receiver's segment.
 *
 * The bytes for each peer are dealt out in pieces to lanes. A lane is a team of threads with pipes
 * of its own, which deals only with the same lane of other ranks, so no block waits for another of
 * its launch. Each block holds more than one team; while one waits, the others keep memory busy.
 *
 * In round k a lane fills piece k for its peers and empties their piece k - 1. One thread for each
 * route waits for both at the round's start and announces both after one fence at its end. */
#pragma once

#include "transport/cuda/kernels/call.cuh"
#include "transport/cuda/kernels/tiles.cuh"

namespace meshfold {

static_assert(MFL_GPU_TEAM_THREADS >= MFL_MAX_RANKS, "a team has a thread for each route");

/* A team's state, in shared memory, where it costs the tiles no registers. */
struct LaneState {
    uintptr_t outgoing[MFL_MAX_RANKS], incoming[MFL_MAX_RANKS]; /* this round's slots, by route */
    struct {
        int to, from;
        uint32_t sends, receives;
        uint64_t sent, received; /* before this call */
    } routes[MFL_MAX_RANKS];
};

class Lane {
public:
    __device__ Lane(const mfl_gpu_call &call, Ticket ticket, LaneState (&states)[MFL_GPU_TEAMS])
        : state(states[threadIdx.x / MFL_GPU_TEAM_THREADS]), call(call), ticket(ticket) {}

    LaneState &state;

    __device__ static Team team() { return Team::of(MFL_GPU_TEAM_THREADS); }
    /* Consecutive lanes are in different blocks, so that a short message spreads over the chip. */
    __device__ uint32_t index() const {
        return threadIdx.x / MFL_GPU_TEAM_THREADS * call.group.blocks + blockIdx.x;
    }
    __device__ uint32_t count() const { return MFL_GPU_TEAMS * call.group.blocks; }

    __device__ uint32_t piece_for(size_t bytes, uint32_t most) const {
        return mfl_gpu_piece_for(bytes, count(), most);
    }

    __device__ uint32_t pieces_in(size_t bytes, uint32_t piece) const {
        const size_t first = size_t{index()} * piece;
        return bytes <= first
                   ? 0
                   : static_cast<uint32_t>(mfl_divide_up(bytes - first, size_t{count()} * piece));
    }

    /* The tile `at` bytes into this lane's piece of a round; empty beyond the piece or the bytes.
     */
    __device__ mfl_span tile(size_t bytes, uint32_t piece, uint32_t round, uint32_t at,
                             uint32_t length) const {
        const size_t offset = (size_t{round} * count() + index()) * piece + at;
        return {offset, mfl_clip(bytes, offset, mfl_clip(piece, at, length))};
    }

    /* By the thread of each route. This rank and nobody need no pipe. */
    __device__ void open(int to, uint32_t sends, int from, uint32_t receives) const {
        auto &route = state.routes[team().rank];
        route.to = to;
        route.from = from;
        route.sends = to == MFL_NOBODY || to == call.group.rank ? 0 : sends;
        route.receives = from == MFL_NOBODY || from == call.group.rank ? 0 : receives;
        route.sent = route.sends ? end(call.group.rank, to).sent : 0;
        route.received = route.receives ? end(call.group.rank, from).received : 0;
    }

    /* Waits for this round's slots and puts them in `state`. False, for the whole team, on failure.
     */
    __device__ bool begin_round(int routes, uint32_t round) const {
        const int self = call.group.rank;
        bool ok = true;
        if (team().rank < routes) {
            const auto &route = state.routes[team().rank];
            /* Both acquires pair with the fence in the peer's end_round. */
            if (round - 1 < route.receives) {
                const uint64_t piece = route.received + round - 1;
                state.incoming[team().rank] = slot(self, route.from, piece);
                ok = wait_until(occasion_of(call, ticket), route.from, [&] {
                    return reached(load_acquire(&end(self, route.from).filled), piece + 1);
                });
            }
            if (ok && round < route.sends) {
                const uint64_t piece = route.sent + round;
                state.outgoing[team().rank] = slot(route.to, self, piece);
                ok = wait_until(occasion_of(call, ticket), route.to, [&] {
                    return reached(load_acquire(&end(self, route.to).emptied),
                                   piece + 1 - MFL_GPU_SLOTS);
                });
            }
        }
        return team().all(ok);
    }

    __device__ void end_round(int routes, uint32_t round) const {
        const int self = call.group.rank;
        team().sync(); /* a slot changes hands only when the whole team is done with it */
        if (team().rank >= routes)
            return;
        const auto &route = state.routes[team().rank];
        const bool filled = round < route.sends;
        const bool emptied = round - 1 < route.receives;
        if (filled || (emptied && !(X_HINT & 4)))
            system_fence();
        if (filled) {
            store_relaxed(&end(route.to, self).filled, route.sent + round + 1);
            end(self, route.to).sent = route.sent + round + 1;
        }
        if (emptied) {
            store_relaxed(&end(route.from, self).emptied, route.received + round);
            end(self, route.from).received = route.received + round;
        }
    }

    /* Ends a direct call, once the peers' lanes are done with this rank's buffers. */
    __device__ void finish_directly(int routes) const {
        const int self = call.group.rank;
        const uint64_t mark = ticket.call | uint64_t{1} << 63;
        team().sync();
        if (team().rank >= routes)
            return;
        const auto &route = state.routes[team().rank];
        if (route.sends) {
            system_fence(); /* pairs with the peer's acquire below */
            store_relaxed(&end(route.to, self).finished, mark);
        }
        if (route.receives)
            wait_until(occasion_of(call, ticket), route.from,
                       [&] { return load_acquire(&end(self, route.from).finished) == mark; });
    }

private:
    __device__ mfl_gpu_pipe_end &end(int owner, int peer) const {
        return in_segment<mfl_gpu_pipe_end>(
            call.group, owner, call.group.pipe_ends_at)[index() * call.group.size + peer];
    }

    __device__ uintptr_t slot(int owner, int sender, uint64_t piece) const {
        const uint32_t number =
            (sender * count() + index()) * MFL_GPU_SLOTS + piece % MFL_GPU_SLOTS;
        return reinterpret_cast<uintptr_t>(
                   in_segment<char>(call.group, owner, call.group.pipe_slots_at)) +
               size_t{number} * 2 * call.group.pipe_piece;
    }

    const mfl_gpu_call &call;
    const Ticket ticket;
};

enum class Way { failed, staged, direct };

/* Opens the call, for the whole block. Only a rank with an offer has to hear from everyone before
 * it can start; the others leave that to verify_late. */
template <int Capacity>
__device__ Way open_call(const Launch<Capacity> &call, Ticket ticket, Greetings &greetings) {
    const Team block = Team::block();
    if (!block.all(!ticket.failed))
        return Way::failed;
    return_ticket(call);
    if (blockIdx.x == 0 && !call.follows)
        post_greetings(block, call, ticket);
    const uint64_t key = call.greeting.offer.key;
    if (!key)
        return Way::staged;
    if (!read_greetings(block, call, ticket, greetings))
        return Way::failed;
    return block.all(block.rank >= call.group.size || greetings.from[block.rank].offer.key == key)
               ? Way::direct
               : Way::staged;
}

/* After a lane's first round, when it would be waiting for the peers' pieces anyway. */
template <int Capacity>
__device__ bool verify_late(const Launch<Capacity> &call, Ticket ticket, const Lane &lane,
                            Greetings &greetings) {
    if (lane.index() != 0 || call.follows || call.greeting.offer.key)
        return true;
    return read_greetings(Lane::team(), call, ticket, greetings);
}

/* Calls work(operand, offset in it, offset in the tile, bytes) for each operand's part of a tile.
 */
template <int Capacity, class Work>
__device__ void for_each_part(const Launch<Capacity> &call, int operand, mfl_span tile, Work work) {
    const bool whole = Capacity == 1 || operand != MFL_NOBODY;
    const size_t end = tile.offset + tile.bytes;
    if (tile.bytes == 0)
        return;
    int index = Capacity == 1 ? 0 : whole ? operand : operand_at(call, tile.offset);
    do {
        const mfl_gpu_operand &part = call.operands[index];
        const size_t start = whole ? 0 : part.start;
        const size_t from = mfl_max(start, tile.offset);
        const size_t to = whole ? end : mfl_min(start + part.bytes, end);
        if (from < to)
            work(part, from - start, static_cast<uint32_t>(from - tile.offset),
                 static_cast<uint32_t>(to - from));
    } while (!whole && ++index < call.operand_count && call.operands[index].start < end);
}

inline size_t blocks_for(const mfl_gpu_group &group, size_t bytes, uint32_t most) {
    return std::clamp<size_t>(mfl_divide_up(bytes, mfl_min(MFL_GPU_LEAST_PIECE, most)), 1,
                              group.blocks);
}

} // namespace meshfold
