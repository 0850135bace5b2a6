/* Large collectives that only move data. Through the pipes, a lane sends a piece in the round
 * before it overwrites it, so they work in place. In a direct call the sender writes the receiver's
 * dst. */
#include "transport/cuda/kernels/pipes.cuh"

namespace meshfold {
namespace {

struct PlannedRoute : Route {
    uint32_t send_piece, receive_piece;
};

template <int Capacity>
class Copier {
public:
    __device__ Copier(const Launch<Capacity> &call, const Lane &lane, const PlannedRoute *routes)
        : call(call), lane(lane), routes(routes) {}

    /* Shares out among the team's warps the sending of `rounds` pieces from `round` on, and the
     * receiving of as many from the one before. */
    __device__ void move(uint32_t round, uint32_t rounds, bool direct) const {
        const uint32_t count = route_count(call);
        const uint32_t senders = fans_out() ? 1 : count;
        const uint32_t tasks = senders + (direct && kind_of(call) != MFL_CALL_PERMUTE ? 0 : count);
        const uint32_t tiles =
            (lane.piece_for(call.bytes, X_COPY_PIECE * call.group.pipe_piece) + tile_bytes - 1) /
            tile_bytes;
        uint32_t item = Lane::team().warp();
        for (const uint32_t end = round + rounds; round < end; round++, item -= tasks * tiles) {
#pragma unroll 1
            for (; item < tasks * tiles; item += Lane::team().warps()) {
                const uint32_t task = item / tiles;
                const uint32_t at = item % tiles * tile_bytes;
                if (task < senders)
                    send(task, round, at, direct);
                else if (direct || round > 0)
                    receive(task - senders, direct ? round : round - 1, at, direct);
            }
        }
    }

private:
    /* Whether every route carries the same bytes, so that one load can serve them all. */
    __device__ bool fans_out() const {
        return kind_of(call) == MFL_CALL_ALL_GATHER || kind_of(call) == MFL_CALL_BROADCAST;
    }

    __device__ void send(int index, uint32_t round, uint32_t at, bool direct) const {
        const PlannedRoute &route = routes[index];
        const int self = kind_of(call) != MFL_CALL_PERMUTE ? call.group.rank
                         : route.to == call.group.rank     ? 0
                                                           : MFL_NOBODY;
        const int end = fans_out() ? call.group.size : index + 1;
        const mfl_span tile = lane.tile(route.send_bytes, route.send_piece, round, at, tile_bytes);
        for_each_part(
            call, route.operand, tile,
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t bytes) {
                const char *own =
                    self == MFL_NOBODY ? nullptr : operand.dst + routes[self].dst_shift + offset;
                const uintptr_t shift =
                    direct ? reinterpret_cast<uintptr_t>(operand.dst) + offset : at + within;
                copy_tile<Buffer::is_source>(operand.src + route.src_shift + offset,
                                             {lane.state.outgoing, shift, own, self, index, end},
                                             bytes);
            });
    }

    __device__ void receive(int index, uint32_t round, uint32_t at, bool direct) const {
        const PlannedRoute &route = routes[index];
        if (route.from == call.group.rank || (direct && !route.zeroes))
            return;
        const mfl_span tile =
            lane.tile(route.receive_bytes, route.receive_piece, round, at, tile_bytes);
        for_each_part(
            call, route.operand, tile,
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t bytes) {
                char *dst = operand.dst + route.dst_shift + offset;
                if (route.zeroes)
                    zero_tile(dst, bytes);
                else
                    copy_tile<Buffer::is_sink>(
                        reinterpret_cast<const char *>(lane.state.incoming[index] + at + within),
                        Places::only(dst), bytes);
            });
    }

    const Launch<Capacity> &call;
    const Lane &lane;
    const PlannedRoute *routes;
};

/* From an operand's dst on this rank to where this rank's bytes belong on the route's receiver. */
template <int Capacity>
__device__ uintptr_t distance_along(const Launch<Capacity> &call, const Route &route,
                                    const Greetings &greetings) {
    const uintptr_t between_offers = greetings.from[route.to].offer.dst - call.greeting.offer.dst;
    switch (kind_of(call)) {
    case MFL_CALL_ALL_GATHER:
    case MFL_CALL_ALL_TO_ALL: return between_offers + call.group.rank * call.bytes;
    case MFL_CALL_ALL_TO_ALL_V:
        return between_offers + (call.dst - call.operands[route.operand].dst);
    default: return between_offers;
    }
}

template <int Capacity>
__global__ void __launch_bounds__(MFL_GPU_THREADS, X_MIN_BLOCKS)
    pipe_copy_kernel(const __grid_constant__ Launch<Capacity> call) {
    __shared__ Greetings greetings;
    __shared__ LaneState states[MFL_GPU_TEAMS];
    __shared__ PlannedRoute routes[MFL_MAX_RANKS];
    const Ticket ticket = read_ticket(call);
    const Lane lane(call, ticket, states);
    const Team team = Lane::team();
    const int count = route_count(call);
    const uint32_t most = X_COPY_PIECE * call.group.pipe_piece;
    if (team.rank < count) {
        const Route route = route_of(call, team.rank);
        const PlannedRoute planned = {route, lane.piece_for(route.send_bytes, most),
                                      lane.piece_for(route.receive_bytes, most)};
        lane.open(route.to, lane.pieces_in(route.send_bytes, planned.send_piece), route.from,
                  lane.pieces_in(route.receive_bytes, planned.receive_piece));
        if (threadIdx.x < MFL_GPU_TEAM_THREADS)
            routes[team.rank] = planned;
    }
    const Way way = open_call(call, ticket, greetings);
    if (way == Way::failed)
        return;

    const Copier<Capacity> copier(call, lane, routes);
    const auto rounds =
        static_cast<uint32_t>(mfl_divide_up(call.bytes, size_t{lane.count()} * most));
    const bool direct = way == Way::direct;
    if (direct) {
        if (team.rank < count && routes[team.rank].to != MFL_NOBODY)
            lane.state.outgoing[team.rank] = distance_along(call, routes[team.rank], greetings);
        team.sync();
    }
    /* One loop for both ways keeps a single copy of the tile code. */
#pragma unroll 1
    for (uint32_t round = 0; round <= rounds; round++) {
        if (!direct && !lane.begin_round(count, round))
            return;
        copier.move(round, direct ? rounds : 1, direct);
        if (direct)
            return lane.finish_directly(count);
        lane.end_round(count, round);
        if (round == 0 && !verify_late(call, ticket, lane, greetings))
            return;
    }
}

const KernelSizes kernels = {pipe_copy_kernel<1>, pipe_copy_kernel<few_operands>,
                             pipe_copy_kernel<MFL_GPU_OPERANDS>};

} // namespace

cudaError_t load_pipe_copy() {
    return kernels.load();
}

} // namespace meshfold

extern "C" cudaError_t mfl_gpu_launch_pipe_copy(const mfl_gpu_call *call,
                                                const mfl_gpu_operand *operands,
                                                cudaStream_t stream) {
    const size_t blocks =
        meshfold::blocks_for(call->group, call->bytes, X_COPY_PIECE * call->group.pipe_piece);
    return meshfold::kernels.launch(*call, operands, blocks, MFL_GPU_THREADS, stream);
}
