/* Large reductions. Each rank folds one slice of the stream, from all ranks in group order.
 *
 * A slot's first half holds a chunk of the receiver's slice, for it to fold. In an all-reduce or a
 * reduce, the second half holds the sender's result for the chunk before, so scattering, folding
 * and gathering share their rounds. In a direct call a rank reads its slice from all sources and
 * writes it to all destinations. */
#include "transport/cuda/kernels/fold.cuh"

namespace mfl::detail {
namespace {

__host__ __device__ bool scatters(const mfl_gpu_call &call) {
    return kind_of(call) == MFL_CALL_REDUCE_SCATTER;
}

__host__ __device__ size_t slice_bytes(const mfl_gpu_call &call) {
    return scatters(call) ? call.bytes
                          : mfl_round_up(mfl_divide_up(call.bytes, call.group.size), row_bytes);
}

template <int Capacity>
class Reducer {
public:
    __device__ Reducer(const Launch<Capacity> &call, const Lane &lane, bool direct)
        : call(call), lane(lane), direct(direct) {}

    /* By the thread of each route. The own route's receiving task is the chunk to fold. */
    __device__ void assign(int peer, size_t slice, uint32_t most, uint32_t round) const {
        const mfl_span span = {peer * slice,
                               scatters(call) ? slice : mfl_clip(call.bytes, peer * slice, slice)};
        const bool is_own = peer == call.group.rank;
        const bool gathers =
            !direct && round >= 2 &&
            (kind_of(call) == MFL_CALL_ALL_REDUCE ||
             (kind_of(call) == MFL_CALL_REDUCE && call.signature.root == call.group.rank));
        constexpr uint32_t never = UINT32_MAX;
        lane.assign(lane.state.sends[peer], span, slice, most, is_own || direct ? never : round);
        lane.assign(lane.state.receives[peer], span, slice, most,
                    is_own    ? round - !direct
                    : gathers ? round - 2
                              : never);
    }

    __device__ void work() const {
        Dealer dealer(Lane::team());
#pragma unroll 1
        for (int peer = 0; peer < call.group.size; peer++)
            dealer.deal(lane.state.sends[peer].bytes,
                        [&](uint32_t at, uint32_t bytes) { scatter(peer, at, bytes); });
        dealer.deal<fold_tile_bytes>(lane.state.receives[call.group.rank].bytes,
                                     [&](uint32_t at, uint32_t bytes) { fold(at, bytes); });
#pragma unroll 1
        for (int peer = 0; peer < call.group.size; peer++)
            if (peer != call.group.rank)
                dealer.deal(lane.state.receives[peer].bytes,
                            [&](uint32_t at, uint32_t bytes) { gather(peer, at, bytes); });
    }

private:
    __device__ void scatter(int peer, uint32_t at, uint32_t bytes) const {
        const Task &task = lane.state.sends[peer];
        for_each_part(
            call, task, at, bytes,
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t length) {
                copy_tile<Buffer::is_source>(
                    operand.src + offset, OneSink{reinterpret_cast<char *>(task.remote + within)},
                    length);
            });
    }

    __device__ void gather(int peer, uint32_t at, uint32_t bytes) const {
        const Task &task = lane.state.receives[peer];
        for_each_part(
            call, task, at, bytes,
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t length) {
                const auto *result =
                    reinterpret_cast<const char *>(task.remote + call.group.pipe_chunk + within);
                copy_tile<Buffer::is_sink>(result, OneSink{operand.dst + offset}, length);
            });
        lane.forget(task.remote + call.group.pipe_chunk + at, bytes);
    }

    __device__ void fold(uint32_t at, uint32_t bytes) const {
        const int self = call.group.rank;
        const bool to_all = kind_of(call) == MFL_CALL_ALL_REDUCE;
        const int first = to_all ? 0 : scatters(call) ? self : call.signature.root;
        const int end = to_all ? call.group.size : first + 1;
        for_each_part(
            call, lane.state.receives[self], at, bytes,
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t length) {
                const char *src = operand.src + offset;
                const char *dst = operand.dst + offset - (scatters(call) ? self * call.bytes : 0);
                const uintptr_t from = direct ? reinterpret_cast<uintptr_t>(src) : within;
                const uintptr_t to =
                    direct ? reinterpret_cast<uintptr_t>(dst) : call.group.pipe_chunk + within;
                fold_tile({lane.state.receives, from, src, self, 0, call.group.size},
                          {lane.state.sends, to, dst, self, first, end}, operand.dtype, op_of(call),
                          length);
            });
#pragma unroll 1
        for (int peer = 0; peer < call.group.size && !direct; peer++)
            if (peer != self)
                lane.forget(lane.state.receives[peer].remote + at, bytes);
    }

    const Launch<Capacity> &call;
    const Lane &lane;
    const bool direct;
};

template <int Capacity>
__global__ void __launch_bounds__(MFL_GPU_THREADS, 2)
    pipe_reduce_kernel(const __grid_constant__ Launch<Capacity> call) {
    __shared__ Greetings greetings;
    __shared__ LaneState states[MFL_GPU_TEAMS];
    __shared__ size_t slice;
    assume_full_blocks();
    const Ticket ticket(call);
    if (threadIdx.x == 0)
        slice = slice_bytes(call);
    const Way way = open_call(ticket, greetings);
    if (way == Way::failed)
        return;

    const Lane lane(ticket, call.group.blocks, states);
    const bool direct = way == Way::direct;
    const int peer = Lane::team().rank();
    const int size = call.group.size;
    const uint32_t most = direct ? direct_chunk : call.group.pipe_chunk;
    const uint32_t chunks = lane.chunks_in(slice, most);
    const uint32_t slots = chunks + (chunks && !scatters(call)); /* that pass through each pipe */
    if (peer < size)
        lane.open(peer, slots, peer, slots);
    if (peer < size && direct) {
        lane.state.receives[peer].remote = greetings.of[peer].offer.src - call.offer.src;
        lane.state.sends[peer].remote = greetings.of[peer].offer.dst - call.offer.dst;
    }

    const Reducer<Capacity> reducer(call, lane, direct);
#pragma unroll 1
    for (uint32_t round = 0; round < (direct ? chunks : slots + 1); round++) {
        if (peer < size)
            reducer.assign(peer, slice, most, round);
        if (!lane.begin_round(direct ? 0 : size, round))
            return;
        reducer.work();
        lane.end_round(direct ? 0 : size, round);
        if (round == 0 && !verify_late(ticket, lane, greetings))
            return;
    }
    if (direct)
        lane.finish_directly(size, true);
}

const KernelSizes kernels = {pipe_reduce_kernel<1>, pipe_reduce_kernel<few_operands>,
                             pipe_reduce_kernel<MFL_GPU_OPERANDS>};

} // namespace

cudaError_t load_pipe_reduce() {
    return kernels.load();
}

} // namespace mfl::detail

extern "C" cudaError_t mfl_gpu_launch_pipe_reduce(const mfl_gpu_call *call,
                                                  const mfl_gpu_operand *operands,
                                                  cudaStream_t stream) {
    using namespace mfl::detail;
    return kernels.launch(
        *call, operands, blocks_for(slice_bytes(*call), call->group.pipe_chunk, call->group.blocks),
        MFL_GPU_THREADS, stream);
}
