/* Small collectives. A thread loads eight bytes, stores them as a packet in its peers' segments and
 * polls for its counterparts', so the data crosses once and there is no fence on the way.
 *
 * The reader zeroes each packet. No stale one is ever left for a wrapped flag to match.
 *
 * The last block does nothing but exchange greetings. The others may write dst before it has
 * compared them, but the launch ends only with its verdict. */
#include "transport/cuda/kernels/arithmetic.cuh"
#include "transport/cuda/kernels/call.cuh"
#include "transport/cuda/kernels/words.cuh"

namespace meshfold {
namespace {

constexpr int most_threads = 512;
constexpr uint32_t word_bytes = sizeof(uint64_t);

/* The packets from `sender` in `owner`'s segment. */
__device__ Packet *packets(const mfl_gpu_group &group, int owner, int sender, Ticket ticket) {
    return in_segment<Packet>(group, owner, group.packets_at) +
           (ticket.set() * group.size + sender) * (group.packet_limit / word_bytes);
}

/* Where a word of the stream lies in the caller's buffers. */
struct Place {
    const mfl_gpu_operand &operand;
    size_t offset;
    size_t bytes; /* from here to the operand's end; 0 in padding */

    __device__ uint64_t load(size_t shift) const {
        return load_word(operand.src + shift + offset, bytes);
    }
    __device__ void store(size_t shift, uint64_t word) const {
        store_word(operand.dst + shift + offset, word, bytes);
    }
};

template <int Capacity>
__device__ Place place_of(const Launch<Capacity> &call, int operand, size_t bytes, uint32_t word) {
    const size_t offset = word * word_bytes;
    if (Capacity == 1 || operand != MFL_NOBODY)
        return {call.operands[Capacity == 1 ? 0 : operand], offset, bytes - offset};
    const mfl_gpu_operand &found = call.operands[operand_at(call, offset)];
    return {found, offset - found.start, mfl_clip(found.bytes, offset - found.start, word_bytes)};
}

/* The data blocks' threads stride over the items together. */
struct Share {
    uint32_t first = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t step = (gridDim.x - 1) * blockDim.x;
};

__host__ __device__ uint32_t word_count(const mfl_gpu_call &call) {
    return (static_cast<uint32_t>(call.bytes) + word_bytes - 1) / word_bytes;
}

/* An item is one word of one route. The thread that sends it also receives it, so in-place works.
 */
template <int Capacity>
__device__ void send_along_routes(const Launch<Capacity> &call, Ticket ticket, bool copies_own) {
    const mfl_gpu_group &group = call.group;
    const uint32_t words = word_count(call);
    const Share share;
#pragma unroll 1
    for (uint32_t item = share.first; item < words * route_count(call); item += share.step) {
        const Route route = route_of(call, item / words);
        const uint32_t word = item % words;
        if (word * word_bytes >= route.send_bytes)
            continue;
        const Place place = place_of(call, route.operand, route.send_bytes, word);
        const uint64_t data = place.load(route.src_shift);
        if (ticket.failed) /* asked only now, so that the ticket and the data load together */
            return;
        if (route.to != group.rank)
            store_relaxed(packets(group, route.to, group.rank, ticket) + word,
                          Packet::wrap(data, ticket.flag()));
        else if (copies_own &&
                 place.operand.src + route.src_shift != place.operand.dst + route.dst_shift)
            place.store(route.dst_shift, data);
    }
}

template <int Capacity>
__device__ void receive_along_routes(const Launch<Capacity> &call, Ticket ticket) {
    const mfl_gpu_group &group = call.group;
    const uint32_t words = word_count(call);
    const Share share;
#pragma unroll 1
    for (uint32_t item = share.first; item < words * route_count(call); item += share.step) {
        const Route route = route_of(call, item / words);
        const uint32_t word = item % words;
        if (word * word_bytes >= route.receive_bytes || route.from == group.rank)
            continue;
        const Place place = place_of(call, route.operand, route.receive_bytes, word);
        Packet packet = {};
        if (!route.zeroes) {
            Packet *address = packets(group, group.rank, route.from, ticket) + word;
            if (!wait_until(occasion_of(call, ticket), route.from,
                            [&] { return (packet = load_relaxed(address)).has(ticket.flag()); }))
                return;
            store_relaxed(address, Packet{});
        }
        place.store(route.dst_shift, packet.data());
    }
}

/* In an all-reduce or a reduce, one load serves every peer that folds. */
template <int Capacity>
__device__ void send_to_folders(const Launch<Capacity> &call, Ticket ticket) {
    const mfl_gpu_group &group = call.group;
    const bool to_all = kind_of(call) == MFL_CALL_ALL_REDUCE;
    const int first = to_all ? 0 : call.greeting.signature.root;
    const int end = to_all ? group.size : first + 1;
    const Share share;
#pragma unroll 1
    for (uint32_t word = share.first; word < word_count(call); word += share.step) {
        const uint64_t data = place_of(call, MFL_NOBODY, call.bytes, word).load(0);
        if (ticket.failed)
            return;
#pragma unroll 1
        for (int peer = first; peer < end; peer++)
            if (peer != group.rank)
                store_relaxed(packets(group, peer, group.rank, ticket) + word,
                              Packet::wrap(data, ticket.flag()));
    }
}

/* Takes in one word from each rank of a batch, polling them together so that their latencies
 * overlap. This rank's own is `own`. */
__device__ bool receive_batch(const mfl_gpu_call &call, Ticket ticket, uint32_t word, uint64_t own,
                              Batch &batch) {
    const mfl_gpu_group &group = call.group;
    Packet *first = packets(group, group.rank, batch.first, ticket) + word;
    const uint32_t stride = group.packet_limit / word_bytes;
    const auto is_peer = [&](int i) {
        return batch.first + i < group.size && batch.first + i != group.rank;
    };
    for (Patience patience;;) {
        Packet received[fold_batch];
#pragma unroll
        for (int i = 0; i < fold_batch; i++)
            received[i] =
                is_peer(i) ? load_relaxed(first + i * stride) : Packet::wrap(own, ticket.flag());
        int missing = MFL_NOBODY;
#pragma unroll
        for (int i = 0; i < fold_batch; i++) {
            missing = received[i].has(ticket.flag()) ? missing : batch.first + i;
            batch.words[i] = received[i].data();
        }
        if (missing == MFL_NOBODY)
            break;
        if (!patience.holds(occasion_of(call, ticket), missing))
            return false;
    }
#pragma unroll
    for (int i = 0; i < fold_batch; i++)
        if (is_peer(i))
            store_relaxed(first + i * stride, Packet{});
    return true;
}

template <int Capacity>
__device__ void receive_and_fold(const Launch<Capacity> &call, Ticket ticket) {
    const size_t shift =
        kind_of(call) == MFL_CALL_REDUCE_SCATTER ? call.group.rank * call.bytes : 0;
    const auto op = static_cast<mfl_op>(call.greeting.signature.op);
    const Share share;
#pragma unroll 1
    for (uint32_t word = share.first; word < word_count(call); word += share.step) {
        const Place place = place_of(call, MFL_NOBODY, call.bytes, word);
        const uint64_t own = place.load(shift);
        Partial partial = {};
#pragma unroll 1
        for (Batch batch = {{}, 0, call.group.size}; batch.first < batch.ranks;
             batch.first += fold_batch) {
            if (!receive_batch(call, ticket, word, own, batch))
                return;
            partial = fold_batch_of(partial, batch, place.operand.dtype, op);
        }
        place.store(0, partial.low);
    }
}

template <bool Reduces, int Capacity>
__global__ void __launch_bounds__(most_threads, 2)
    packets_kernel(const __grid_constant__ Launch<Capacity> call) {
    const Ticket ticket = read_ticket(call);
    if (blockIdx.x == gridDim.x - 1) {
        __shared__ Greetings greetings;
        if (Team::block().all(!ticket.failed)) {
            post_greetings(Team::block(), call, ticket);
            read_greetings(Team::block(), call, ticket, greetings);
        }
    } else if constexpr (Reduces) {
        if (kind_of(call) == MFL_CALL_REDUCE_SCATTER)
            send_along_routes(call, ticket, false);
        else
            send_to_folders(call, ticket);
        if (!ticket.failed &&
            (kind_of(call) != MFL_CALL_REDUCE || call.greeting.signature.root == call.group.rank))
            receive_and_fold(call, ticket);
    } else {
        send_along_routes(call, ticket, true);
        if (!ticket.failed)
            receive_along_routes(call, ticket);
    }
    Team::block().sync();
    return_ticket(call);
}

const KernelSizes copying = {packets_kernel<false, 1>, packets_kernel<false, few_operands>,
                             packets_kernel<false, MFL_GPU_OPERANDS>};
const KernelSizes reducing = {packets_kernel<true, 1>, packets_kernel<true, few_operands>,
                              packets_kernel<true, MFL_GPU_OPERANDS>};

} // namespace

cudaError_t load_packets() {
    const cudaError_t error = copying.load();
    return error ? error : reducing.load();
}

} // namespace meshfold

extern "C" cudaError_t mfl_gpu_launch_packets(const mfl_gpu_call *call,
                                              const mfl_gpu_operand *operands,
                                              cudaStream_t stream) {
    using namespace meshfold;
    const bool reduces = mfl_kind_reduces(kind_of(*call));
    const bool by_route = !reduces || kind_of(*call) == MFL_CALL_REDUCE_SCATTER;
    const size_t items = size_t{word_count(*call)} * (by_route ? route_count(*call) : 1);
    /* Many small blocks reach more multiprocessors' load and store units than a few large ones. */
    const size_t most = call->group.blocks - 1;
    const size_t threads = std::clamp<size_t>(
        mfl_round_up(mfl_divide_up(items, most), warp_threads), 128, most_threads);
    const size_t blocks = mfl_min(mfl_divide_up(items, threads), most) + 1;
    return (reduces ? reducing : copying).launch(*call, operands, blocks, threads, stream);
}
