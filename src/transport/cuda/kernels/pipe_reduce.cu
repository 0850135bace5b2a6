/* Large reductions. Each rank folds one slice of the stream, from all ranks in group order.
 *
 * A slot's first half holds a piece of the receiver's slice, for it to fold. In an all-reduce or a
 * reduce, the second half holds the sender's result for the piece before, so scattering, folding
 * and gathering share their rounds. In a direct call a rank reads its slice from all sources and
 * writes it to all destinations. */
#include "transport/cuda/kernels/arithmetic.cuh"
#include "transport/cuda/kernels/pipes.cuh"

namespace meshfold {
namespace {

constexpr int fold_rows = tile_rows / fold_batch;
constexpr uint32_t fold_tile_bytes = fold_rows * row_bytes;

/* The tuned loop: sums and means of whole rows at aligned addresses. Returns the bytes it has done.
 */
template <class Element, class Accumulator>
__device__ uint32_t sum_rows(const Places &sources, const Places &sinks, mfl_op op,
                             uint32_t bytes) {
    constexpr int rows =
        sizeof(Element) < 4 && fold_rows > 1 ? fold_rows / 2 : fold_rows; /* as registers allow */
    uint32_t start = 0;
#pragma unroll 1
    for (; start + rows * row_bytes <= bytes; start += rows * row_bytes) {
        const uint32_t at = start + thread_in_warp() * sizeof(uint4);
        Total<uint4, Element, Accumulator> totals[rows];
#pragma unroll
        for (int row = 0; row < rows; row++)
            totals[row].start_sum();
#pragma unroll 1
        for (int first = 0; first < sources.end; first += fold_batch) {
            uint4 words[fold_batch][rows];
#pragma unroll
            for (int i = 0; i < fold_batch; i++) {
                /* Past the last rank, load that one's again rather than make the load conditional.
                 */
                const auto *from =
                    reinterpret_cast<const uint4 *>(sources[min(first + i, sources.end - 1)] + at);
#pragma unroll
                for (int row = 0; row < rows; row++)
                    words[i][row] = __ldcg(from + row * warp_threads);
            }
#pragma unroll
            for (int i = 0; i < fold_batch; i++)
#pragma unroll
                for (int row = 0; row < rows; row++)
                    if (first + i < sources.end)
                        totals[row].add(MFL_SUM, words[i][row]);
        }
        uint4 results[rows];
#pragma unroll
        for (int row = 0; row < rows; row++)
            results[row] = totals[row].finish(op, sources.end);
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++) {
            auto *to = reinterpret_cast<uint4 *>(sinks[sink] + at);
#pragma unroll
            for (int row = 0; row < rows; row++)
                __stcg(to + row * warp_threads, results[row]);
        }
    }
    return start;
}

/* Any addresses, type and reduction, eight bytes at a time. */
__device__ __noinline__ void fold_anyhow(Places sources, Places sinks, mfl_dtype dtype, mfl_op op,
                                         uint32_t start, uint32_t bytes) {
#pragma unroll 1
    for (uint32_t at = start + thread_in_warp() * sizeof(uint64_t); at < bytes;
         at += warp_threads * sizeof(uint64_t)) {
        Partial partial = {};
#pragma unroll 1
        for (Batch batch = {{}, 0, sources.end}; batch.first < batch.ranks;
             batch.first += fold_batch) {
#pragma unroll
            for (int i = 0; i < fold_batch; i++)
                if (batch.first + i < batch.ranks)
                    batch.words[i] = load_word(sources[batch.first + i] + at, bytes - at);
            partial = fold_batch_of(partial, batch, dtype, op);
        }
#pragma unroll 1
        for (int sink = sinks.first; sink < sinks.end; sink++)
            store_word(sinks[sink] + at, partial.low, bytes - at);
    }
}

__device__ void fold_tile(const Places &sources, const Places &sinks, mfl_dtype dtype, mfl_op op,
                          uint32_t bytes) {
    uint32_t done = 0;
    if ((op == MFL_SUM || op == MFL_MEAN) &&
        (sources.address_bits() | sinks.address_bits()) % sizeof(uint4) == 0) {
        if (dtype == MFL_F32)
            done = sum_rows<float, float>(sources, sinks, op, bytes);
        else if (dtype == MFL_BF16)
            done = sum_rows<__nv_bfloat16, float>(sources, sinks, op, bytes);
        else if (dtype == MFL_F16)
            done = sum_rows<__half, float>(sources, sinks, op, bytes);
    }
    if (done < bytes)
        fold_anyhow(sources, sinks, dtype, op, done, bytes);
}

template <int Capacity>
class Reducer {
public:
    __device__ Reducer(const Launch<Capacity> &call, const Lane &lane)
        : call(call), lane(lane), slice(mfl_gpu_slice_bytes(&call)),
          piece(lane.piece_for(slice, call.group.pipe_piece)),
          pieces(lane.pieces_in(slice, piece)) {}

    /* How many slots pass through each pipe. */
    __device__ uint32_t messages() const { return pieces + (pieces && !scatters()); }

    /* Shares out a round among the team's warps; in a direct call, all rounds. */
    __device__ void work(uint32_t round, bool direct) const {
        const uint32_t fold_tiles = (piece + fold_tile_bytes - 1) / fold_tile_bytes;
        const uint32_t tiles = (piece + tile_bytes - 1) / tile_bytes;
        const uint32_t peers = call.group.size - 1;
        const uint32_t folds = direct ? pieces * fold_tiles : round - 1 < pieces ? fold_tiles : 0;
        const uint32_t sends = !direct && round < pieces ? peers * tiles : 0;
        const uint32_t gathers = !direct && round >= 2 && gets_all() ? peers * tiles : 0;
#pragma unroll 1
        for (uint32_t item = Lane::team().warp(); item < sends + gathers + folds;
             item += Lane::team().warps()) {
            if (item >= sends + gathers) {
                const uint32_t index = item - sends - gathers;
                fold(direct ? index / fold_tiles : round - 1, index % fold_tiles * fold_tile_bytes,
                     direct);
                continue;
            }
            const bool is_send = item < sends;
            const uint32_t index = is_send ? item : item - sends;
            const int peer = index / tiles + (static_cast<int>(index / tiles) >= call.group.rank);
            move(peer, is_send ? round : round - 2, index % tiles * tile_bytes, is_send);
        }
    }

private:
    __device__ bool scatters() const {
        return kind_of(call) == MFL_CALL_REDUCE_SCATTER;
    }
    __device__ bool gets_all() const {
        return kind_of(call) == MFL_CALL_ALL_REDUCE ||
               (kind_of(call) == MFL_CALL_REDUCE &&
                call.greeting.signature.root == call.group.rank);
    }

    /* A tile of `owner`'s slice, as a span of the sources. */
    __device__ mfl_span tile_of(int owner, uint32_t round, uint32_t at, uint32_t length) const {
        const size_t start = owner * slice;
        const mfl_span tile = lane.tile(scatters() ? slice : mfl_clip(call.bytes, start, slice),
                                        piece, round, at, length);
        return {start + tile.offset, tile.bytes};
    }

    /* Sends a tile of the peer's slice, or takes in a tile of its result. */
    __device__ void move(int peer, uint32_t round, uint32_t at, bool is_send) const {
        for_each_part(
            call, MFL_NOBODY, tile_of(peer, round, at, tile_bytes),
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t bytes) {
                if (is_send)
                    copy_tile<Buffer::is_source>(operand.src + offset,
                                                 Places::only(reinterpret_cast<char *>(
                                                     lane.state.outgoing[peer] + at + within)),
                                                 bytes);
                else
                    copy_tile<Buffer::is_sink>(reinterpret_cast<char *>(lane.state.incoming[peer] +
                                                                        call.group.pipe_piece + at +
                                                                        within),
                                               Places::only(operand.dst + offset), bytes);
            });
    }

    __device__ void fold(uint32_t round, uint32_t at, bool direct) const {
        const int self = call.group.rank;
        const bool to_all = kind_of(call) == MFL_CALL_ALL_REDUCE;
        const int first = to_all ? 0 : scatters() ? self : call.greeting.signature.root;
        const int end = to_all ? call.group.size : first + 1;
        for_each_part(
            call, MFL_NOBODY, tile_of(self, round, at, fold_tile_bytes),
            [&](const mfl_gpu_operand &operand, size_t offset, uint32_t within, uint32_t bytes) {
                const char *src = operand.src + offset;
                const char *dst = operand.dst + offset - (scatters() ? self * slice : 0);
                const uintptr_t from = direct ? reinterpret_cast<uintptr_t>(src) : at + within;
                const uintptr_t to =
                    direct ? reinterpret_cast<uintptr_t>(dst) : call.group.pipe_piece + at + within;
                fold_tile({lane.state.incoming, from, src, self, 0, call.group.size},
                          {lane.state.outgoing, to, dst, self, first, end}, operand.dtype,
                          static_cast<mfl_op>(call.greeting.signature.op), bytes);
            });
    }

    const Launch<Capacity> &call;
    const Lane &lane;
    const size_t slice;
    const uint32_t piece, pieces;
};

template <int Capacity>
__global__ void __launch_bounds__(MFL_GPU_THREADS, X_MIN_BLOCKS)
    pipe_reduce_kernel(const __grid_constant__ Launch<Capacity> call) {
    __shared__ Greetings greetings;
    __shared__ LaneState states[MFL_GPU_TEAMS];
    const Ticket ticket = read_ticket(call);
    const Lane lane(call, ticket, states);
    const Team team = Lane::team();
    const int size = call.group.size;
    const Reducer<Capacity> reducer(call, lane);
    if (team.rank < size)
        lane.open(team.rank, reducer.messages(), team.rank, reducer.messages());
    const Way way = open_call(call, ticket, greetings);
    if (way == Way::failed)
        return;

    const bool direct = way == Way::direct;
    if (direct) {
        if (team.rank < size) {
            const mfl_offer &theirs = greetings.from[team.rank].offer;
            lane.state.incoming[team.rank] = theirs.src - call.greeting.offer.src;
            lane.state.outgoing[team.rank] = theirs.dst - call.greeting.offer.dst;
        }
        team.sync();
    }
    /* One loop for both ways keeps a single copy of the tile code. */
#pragma unroll 1
    for (uint32_t round = 0; round <= reducer.messages(); round++) {
        if (!direct && !lane.begin_round(size, round))
            return;
        reducer.work(round, direct);
        if (direct)
            return lane.finish_directly(size);
        lane.end_round(size, round);
        if (round == 0 && !verify_late(call, ticket, lane, greetings))
            return;
    }
}

const KernelSizes kernels = {pipe_reduce_kernel<1>, pipe_reduce_kernel<few_operands>,
                             pipe_reduce_kernel<MFL_GPU_OPERANDS>};

} // namespace

cudaError_t load_pipe_reduce() {
    return kernels.load();
}

} // namespace meshfold

extern "C" cudaError_t mfl_gpu_launch_pipe_reduce(const mfl_gpu_call *call,
                                                  const mfl_gpu_operand *operands,
                                                  cudaStream_t stream) {
    const size_t blocks =
        meshfold::blocks_for(call->group, mfl_gpu_slice_bytes(call), call->group.pipe_piece);
    return meshfold::kernels.launch(*call, operands, blocks, MFL_GPU_THREADS, stream);
}
