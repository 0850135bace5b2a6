/* Small messages. A thread loads eight bytes, stores them as a packet in its peer's segment and
 * polls for its counterpart's, so the data crosses once and there is no fence on the way.
 *
 * The reader zeroes each packet. No stale one is ever left for a wrapped flag to match.
 *
 * A launch's last block takes no part; it exchanges the greetings. The others may write dst before
 * it has compared them, but the launch ends only with its verdict. */
#pragma once

#include "transport/cuda/kernels/greetings.cuh"
#include "transport/cuda/kernels/words.cuh"

namespace mfl::detail {

constexpr uint32_t word_bytes = sizeof(uint64_t);

__host__ __device__ inline uint32_t words_in(size_t bytes) {
    return (static_cast<uint32_t>(bytes) + word_bytes - 1) / word_bytes;
}

/* The packets from `sender` in `owner`'s segment. */
__device__ inline Packet *packets(const Ticket &ticket, int owner, int sender) {
    const mfl_gpu_group &group = ticket.call.group;
    return in_segment<Packet>(group, owner, group.packets_at) +
           (ticket.set() * group.size + sender) * (group.packet_limit / word_bytes);
}

__device__ inline bool is_greeter() {
    return blockIdx.x == gridDim.x - 1;
}

/* The other blocks' threads stride over the items together. */
struct Share {
    uint32_t first = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t step = (gridDim.x - 1) * blockDim.x;
};

/* Many small blocks reach more multiprocessors' load and store units than a few large ones. */
struct PacketGrid {
    size_t threads, blocks;

    PacketGrid(size_t items, size_t most_blocks)
        : threads(
              std::clamp<size_t>(mfl_round_up(mfl_divide_up(items, most_blocks - 1), warp_threads),
                                 128, MFL_GPU_THREADS)),
          blocks(mfl_min(mfl_divide_up(items, threads), most_blocks - 1) + 1) {}
};

/* Where a word of a span lies in the caller's buffers. */
struct Place {
    const mfl_gpu_operand &operand;
    size_t offset;
    size_t bytes; /* from here to the operand's end; 0 in padding */

    __device__ const char *src() const { return operand.src + offset; }
    __device__ char *dst() const { return operand.dst + offset; }
};

template <int Capacity>
__device__ Place place_of(const Launch<Capacity> &call, mfl_span span, uint32_t word) {
    const size_t offset = word * word_bytes;
    if (Capacity == 1)
        return {call.operands[0], span.offset + offset, span.bytes - offset};
    const mfl_gpu_operand &found = call.operands[operand_at(call, offset)];
    return {found, offset - found.start, mfl_clip(found.bytes, offset - found.start, word_bytes)};
}

/* An item is one of `words` words of one route. The thread that sends it also receives it, so this
 * works in place. */
template <int Capacity, class Routes>
__device__ void send_packets(const Launch<Capacity> &call, const Ticket &ticket, uint32_t words,
                             Routes route_at) {
    const Share share;
#pragma unroll 1
    for (uint32_t item = share.first; item < words * route_count(call); item += share.step) {
        const Route route = route_at(item / words);
        const uint32_t word = item % words;
        if (word * word_bytes >= route.sent.bytes || route.to == call.group.rank)
            continue;
        const Place place = place_of(call, route.sent, word);
        const uint64_t data = load_word(place.src(), place.bytes);
        if (!ticket.sound) /* asked only now, so that the ticket and the data load together */
            return;
        store_relaxed(packets(ticket, route.to, call.group.rank) + word,
                      Packet::wrap(data, ticket.flag()));
    }
}

/* The own route is copied here, while the others' packets are on their way. */
template <int Capacity, class Routes>
__device__ bool receive_packets(const Launch<Capacity> &call, const Ticket &ticket, uint32_t words,
                                Routes route_at) {
    const Share share;
#pragma unroll 1
    for (uint32_t item = share.first; item < words * route_count(call); item += share.step) {
        const Route route = route_at(item / words);
        const uint32_t word = item % words;
        if (word * word_bytes >= route.received.bytes)
            continue;
        const Place place = place_of(call, route.received, word);
        uint64_t data = 0;
        if (route.from == call.group.rank) {
            const char *own = place.src() + (route.sent.offset - route.received.offset);
            if (own == place.dst())
                continue;
            data = load_word(own, place.bytes);
        } else if (route.from != MFL_NOBODY) {
            Packet *address = packets(ticket, call.group.rank, route.from) + word;
            Packet packet;
            if (!ticket.poll_until(route.from, [&] {
                    return (packet = load_relaxed(address)).has(ticket.flag());
                }))
                return false;
            store_relaxed(address, Packet{});
            data = packet.data();
        }
        store_word(place.dst(), data, place.bytes);
    }
    return true;
}

} // namespace mfl::detail
