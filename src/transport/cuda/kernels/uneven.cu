/* All-to-all-v. Each block works out the routes from the counts, wherever those are, and each pair
 * of ranks chooses by the size of its own block between packets and pipes.
 *
 * The greetings carry the senders' counts. Where receivers state theirs too, only the greeter has
 * to wait for them; in the packed form every block does, after it has sent its packets. */
#include "transport/cuda/kernels/packets.cuh"
#include "transport/cuda/kernels/pipe_copy.cuh"

namespace mfl::detail {
namespace {

/* One direction's blocks, in rows. Those that the host knows are in the launch's table. */
struct Side {
    const size_t *counts, *offsets;
    size_t capacity;
};

template <int Ranks>
struct Uneven : Launch<1> {
    Side sending, receiving;
    size_t *packed_counts, *packed_offsets;
    size_t row_bytes;
    uint32_t blocks;
    bool on_device;
    struct {
        mfl_span sent, received;
    } table[Ranks];
};

constexpr int few_ranks = 8;

/* By the thread of each peer; only the greeter's write. */
template <int Ranks>
__device__ void report_packed(const Uneven<Ranks> &call, int peer, size_t count, size_t offset) {
    if (is_greeter() && call.packed_counts)
        call.packed_counts[peer] = count;
    if (is_greeter() && call.packed_offsets)
        call.packed_offsets[peer] = offset;
}

/* The kernel's shared memory, and what the block does to fill it. */
template <int Ranks>
struct Plan {
    Route routes[MFL_MAX_RANKS];                           /* in bytes */
    mfl_span sent[MFL_MAX_RANKS], received[MFL_MAX_RANKS]; /* in rows, as stated */

    /* By the thread of each peer. All loads are issued before any is used. */
    __device__ void load(const Uneven<Ranks> &call, int peer) {
        const auto from_device = [&](const Side &side) {
            return mfl_span{side.offsets ? side.offsets[peer] : 0,
                            side.counts ? side.counts[peer] : 0};
        };
        const mfl_span out = call.on_device ? from_device(call.sending) : call.table[peer].sent;
        const mfl_span in =
            call.on_device ? from_device(call.receiving) : call.table[peer].received;
        sent[peer] = out;
        received[peer] = in;
    }

    /* Where a peer's block starts if each follows the one before. Sums too large for any buffer
     * stop growing, so that they cannot wrap round to a valid one. */
    __device__ static size_t start_of(const mfl_span *blocks, int peer) {
        size_t start = 0;
#pragma unroll 1
        for (int earlier = 0; earlier < peer; earlier++)
            start += mfl_min(blocks[earlier].bytes, size_t{1} << 56);
        return start;
    }

    /* By the thread of each peer, once all have loaded. */
    __device__ bool place(const Uneven<Ranks> &call, const Ticket &ticket, int peer) {
        const auto in_bytes = [&](const mfl_span *blocks, const Side &side, mfl_gpu_cause cause,
                                  mfl_span &out) {
            const size_t count = blocks[peer].bytes;
            const size_t offset =
                call.on_device && !side.offsets ? start_of(blocks, peer) : blocks[peer].offset;
            out = {offset * call.row_bytes, count * call.row_bytes};
            return count == 0 || (count <= side.capacity && offset <= side.capacity - count) ||
                   give_up(ticket.watch(), cause, peer, offset + count, side.capacity, ticket);
        };
        Route &route = routes[peer];
        route.to = route.from = peer;
        return in_bytes(sent, call.sending, MFL_CAUSE_SRC_BOUNDS, route.sent) &&
               in_bytes(received, call.receiving, MFL_CAUSE_DST_BOUNDS, route.received) &&
               /* The own block is copied without waiting for the greetings that compare counts. */
               (peer != call.group.rank || call.packed_counts ||
                route.sent.bytes == route.received.bytes ||
                give_up(ticket.watch(), MFL_CAUSE_COUNTS, peer, route.sent.bytes,
                        route.received.bytes, ticket));
    }

    /* By the whole block: expects just what is sent, one block after another. */
    __device__ bool pack(const Uneven<Ranks> &call, const Ticket &ticket,
                         const Greetings &greetings) {
        const int peer = threadIdx.x;
        bool ok = true;
        if (peer < call.group.size) {
            size_t start = 0;
            size_t total = 0;
#pragma unroll 1
            for (int sender = 0; sender < call.group.size; sender++) {
                start = sender == peer ? total : start;
                total += greetings.of[sender].sent_rows;
            }
            const size_t count = greetings.of[peer].sent_rows;
            routes[peer].received = {start * call.row_bytes, count * call.row_bytes};
            ok = total <= call.receiving.capacity ||
                 give_up(ticket.watch(), MFL_CAUSE_CAPACITY, peer, total, call.receiving.capacity,
                         ticket);
            if (ok)
                report_packed(call, peer, count, start);
        }
        return ThreadGroup::block().all(ok);
    }

    __device__ uint64_t greeting_word(const Uneven<Ranks> &call, int peer, int word) const {
        switch (word * sizeof(uint64_t)) {
        case offsetof(mfl_gpu_greeting, offer.src):
            return call.offer.src + routes[peer].sent.offset;
        case offsetof(mfl_gpu_greeting, sent_bytes): return routes[peer].sent.bytes;
        case offsetof(mfl_gpu_greeting, balance):
            return call.packed_counts ? sent[peer].bytes : balance(call);
        default: return PlainGreeting{call}(peer, word);
        }
    }

    __device__ uint64_t balance(const Uneven<Ranks> &call) const {
        uint64_t sum = 0;
#pragma unroll 1
        for (int peer = 0; peer < call.group.size; peer++)
            sum += mfl_block_hash(call.group.rank, peer, routes[peer].sent.bytes) -
                   mfl_block_hash(peer, call.group.rank, routes[peer].received.bytes);
        return sum;
    }

    /* By the whole block. */
    __device__ bool counts_agree(const Uneven<Ranks> &call, const Ticket &ticket,
                                 const Greetings &greetings) const {
        const int peer = threadIdx.x;
        bool ok = true;
        if (peer < call.group.size) {
            uint64_t total = 0;
#pragma unroll 1
            for (int rank = 0; rank < call.group.size; rank++)
                total += greetings.of[rank].balance;
            const size_t theirs = greetings.of[peer].sent_bytes;
            if (theirs != routes[peer].received.bytes)
                ok = give_up(ticket.watch(), MFL_CAUSE_COUNTS, peer, theirs,
                             routes[peer].received.bytes, ticket);
            else if (total != 0) /* another pair disagrees, and its receiver is about to say so */
                ok = ticket.poll_until(call.group.rank, [] { return false; });
        }
        return ThreadGroup::block().all(ok);
    }
};

struct Longest {
    size_t small = 0, large = 0;

    __host__ __device__ void add(size_t bytes, size_t limit) {
        small = bytes <= limit ? mfl_max(small, bytes) : small;
        large = bytes > limit ? mfl_max(large, bytes) : large;
    }

    __device__ static Longest of(const mfl_gpu_group &group, const Route *routes) {
        Longest longest;
#pragma unroll 1
        for (int peer = 0; peer < group.size; peer++) {
            longest.add(routes[peer].sent.bytes, group.packet_limit);
            longest.add(routes[peer].received.bytes, group.packet_limit);
        }
        return longest;
    }
};

/* A route with only its small blocks, or only its large ones. */
__device__ Route restricted(Route route, const mfl_gpu_group &group, bool to_large) {
    route.sent.bytes = (route.sent.bytes > group.packet_limit) == to_large ? route.sent.bytes : 0;
    route.received.bytes =
        (route.received.bytes > group.packet_limit) == to_large ? route.received.bytes : 0;
    return route;
}

template <int Ranks>
__global__ void __launch_bounds__(MFL_GPU_THREADS, 2)
    uneven_kernel(const __grid_constant__ Uneven<Ranks> call) {
    __shared__ Plan<Ranks> plan;
    __shared__ Greetings greetings;
    __shared__ LaneState states[MFL_GPU_TEAMS];
    assume_flat_launch();
    const Ticket ticket(call);
    const ThreadGroup block = ThreadGroup::block();
    const mfl_gpu_group &group = call.group;
    const bool has_peer = block.rank() < group.size;
    if (has_peer) {
        plan.load(call, block.rank());
        report_packed(call, block.rank(), 0,
                      0); /* so that after a failure, later kernels stay in bounds */
    }
    if (call.on_device)
        block.sync();
    if (!block.all(ticket.sound && (!has_peer || plan.place(call, ticket, block.rank()))))
        return;
    ticket.give_back();

    const auto small_route = [&](int peer) { return restricted(plan.routes[peer], group, false); };
    Longest longest = Longest::of(group, plan.routes);
    if (is_greeter())
        post_greetings(block, ticket,
                       [&](int peer, int word) { return plan.greeting_word(call, peer, word); });
    else
        send_packets<1>(call, ticket, words_in(longest.small), small_route);

    const bool greets = is_greeter() || call.packed_counts || (call.offer.key && longest.large);
    if (greets) {
        if (!read_greetings(block, ticket, greetings) ||
            !(call.packed_counts ? plan.pack(call, ticket, greetings)
                                 : plan.counts_agree(call, ticket, greetings)))
            return;
        longest = Longest::of(group, plan.routes);
    }
    const bool received =
        is_greeter() || receive_packets<1>(call, ticket, words_in(longest.small), small_route);
    if (!longest.large || !block.all(received))
        return;

    if (has_peer)
        plan.routes[block.rank()] = restricted(plan.routes[block.rank()], group, true);
    block.sync();
    const bool direct = call.offer.key && offers_agree(call, greetings);
    const Lane lane(ticket, call.blocks, states);
    const int peer = Lane::team().rank();
    if (direct &&
        peer < group.size) /* from an offset in our dst to the same byte of the peer's src */
        lane.state.receives[peer].remote =
            reinterpret_cast<uintptr_t>(call.operands[0].src ? call.operands[0].src
                                                             : call.operands[0].dst) +
            (greetings.of[peer].offer.src - call.offer.src) - plan.routes[peer].received.offset;
    Copier<1>(call, lane, plan.routes, direct ? Carriage::pulled : Carriage::staged)
        .run(longest.large, [] { return true; });
}

/* With the counts at hand, a small call can do with a small grid. */
template <int Ranks>
void fit_grid(const Uneven<Ranks> &call, cudaLaunchConfig_t &shape, bool threads_chosen) {
    Longest longest;
    for (int peer = 0; peer < call.group.size; peer++) {
        longest.add(call.table[peer].sent.bytes * call.row_bytes, call.group.packet_limit);
        longest.add(call.table[peer].received.bytes * call.row_bytes, call.group.packet_limit);
    }
    if (longest.large || threads_chosen)
        return;
    const PacketGrid grid(size_t{words_in(longest.small)} * call.group.size, call.blocks);
    shape.gridDim = dim3(grid.blocks);
    shape.blockDim = dim3(grid.threads);
}

template <int Ranks>
cudaError_t launch_uneven(const mfl_gpu_call &call, const mfl_uneven &given, cudaStream_t stream) {
    Uneven<Ranks> arguments = {
        {call,
         {{static_cast<const char *>(given.src), static_cast<char *>(given.dst), 0, 0,
           given.dtype}}},
        {given.send_counts, given.send_offsets, given.src_capacity},
        {given.recv_counts, given.recv_offsets, given.dst_capacity},
        given.packed_counts,
        given.packed_offsets,
        given.row_length * mfl_element_bytes(given.dtype),
        given.blocks ? static_cast<uint32_t>(given.blocks) : call.group.blocks,
        given.counts_on_device,
        {},
    };
    for (int peer = 0; peer < call.group.size && !given.counts_on_device; peer++) {
        arguments.table[peer].sent = {given.send_offsets[peer], given.send_counts[peer]};
        if (!given.packed_counts)
            arguments.table[peer].received = {given.recv_offsets[peer], given.recv_counts[peer]};
    }

    cudaLaunchAttribute cluster[2] = {};
    cluster[0].id = cudaLaunchAttributeClusterDimension;
    cluster[0].val.clusterDim = {static_cast<unsigned>(given.cluster_size), 1, 1};
    cluster[1].id = cudaLaunchAttributeClusterSchedulingPolicyPreference;
    cluster[1].val.clusterSchedulingPolicyPreference = cudaClusterSchedulingPolicySpread;
    cudaLaunchConfig_t shape = {dim3(arguments.blocks),
                                dim3(given.threads ? given.threads : MFL_GPU_THREADS),
                                0,
                                stream,
                                cluster,
                                given.cluster_size > 1 ? 2U : 0U};
    if (!given.counts_on_device && !given.packed_counts && given.cluster_size <= 1)
        fit_grid(arguments, shape, given.threads != 0);
    return cudaLaunchKernelEx(&shape, uneven_kernel<Ranks>, arguments);
}

} // namespace

cudaError_t load_uneven() {
    return load_kernels(uneven_kernel<few_ranks>, uneven_kernel<MFL_MAX_RANKS>);
}

} // namespace mfl::detail

extern "C" cudaError_t mfl_gpu_launch_uneven(const mfl_gpu_call *call, const mfl_uneven *uneven,
                                             cudaStream_t stream) {
    using namespace mfl::detail;
    return uneven->counts_on_device || call->group.size <= few_ranks
               ? launch_uneven<few_ranks>(*call, *uneven, stream)
               : launch_uneven<MFL_MAX_RANKS>(*call, *uneven, stream);
}
