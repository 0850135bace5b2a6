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
    uint32_t small_bytes; /* the largest block that goes by packets */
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

/* How the blocks divide between packets and pipes. */
struct Extent {
    uint32_t words; /* of the longest small block */
    bool has_large;
};

/* The kernel's shared memory, and what the block does to fill it. Until the first packet leaves,
 * every instruction adds to the call's latency, so whatever can be is done by a thread for each
 * peer. */
template <int Ranks>
struct Plan {
    mfl_span sent[MFL_MAX_RANKS], received[MFL_MAX_RANKS]; /* in rows, as stated */
    Route routes[MFL_MAX_RANKS];                           /* in bytes */
    Route small_routes[MFL_MAX_RANKS];                     /* the same, without the large blocks */
    Extent extents[MFL_MAX_RANKS];
    uint64_t balances[MFL_MAX_RANKS];

    __device__ void set_route(const Uneven<Ranks> &call, int peer, Route route) {
        routes[peer] = route;
        const bool sends_large = route.sent.bytes > call.small_bytes;
        const bool receives_large = route.received.bytes > call.small_bytes;
        route.sent.bytes = sends_large ? 0 : route.sent.bytes;
        route.received.bytes = receives_large ? 0 : route.received.bytes;
        small_routes[peer] = route;
        extents[peer] = {max(words_in(route.sent.bytes), words_in(route.received.bytes)),
                         sends_large || receives_large};
    }

    __device__ Extent extent(int size) const {
        Extent all = {0, false};
#pragma unroll 4
        for (int peer = 0; peer < size; peer++)
            all = {max(all.words, extents[peer].words),
                   static_cast<bool>(all.has_large | extents[peer].has_large)};
        return all;
    }

    /* By the whole block: leaves only the large blocks in `routes`, and returns the longest. */
    __device__ size_t keep_large(int size) {
        if (const int peer = threadIdx.x; peer < size) {
            routes[peer].sent.bytes -= small_routes[peer].sent.bytes;
            routes[peer].received.bytes -= small_routes[peer].received.bytes;
        }
        ThreadGroup::block().sync();
        size_t longest = 0;
#pragma unroll 1
        for (int peer = 0; peer < size; peer++)
            longest =
                mfl_max(longest, mfl_max(routes[peer].sent.bytes, routes[peer].received.bytes));
        return longest;
    }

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
        const auto in_rows = [&](const mfl_span *blocks, const Side &side) {
            return mfl_span{call.on_device && side.counts && !side.offsets ? start_of(blocks, peer)
                                                                           : blocks[peer].offset,
                            blocks[peer].bytes};
        };
        const auto fits = [](mfl_span rows, const Side &side) {
            return rows.bytes == 0 ||
                   (rows.bytes <= side.capacity && rows.offset <= side.capacity - rows.bytes);
        };
        const mfl_span out = in_rows(sent, call.sending);
        const mfl_span in = in_rows(received, call.receiving);
        const Route route = {peer,
                             peer,
                             {out.offset * call.row_bytes, out.bytes * call.row_bytes},
                             {in.offset * call.row_bytes, in.bytes * call.row_bytes}};
        set_route(call, peer, route);
        if (is_greeter())
            balances[peer] = mfl_block_hash(call.group.rank, peer, route.sent.bytes) -
                             mfl_block_hash(peer, call.group.rank, route.received.bytes);

        /* The own block is copied without waiting for the greetings that compare counts. */
        const bool own_agrees =
            peer != call.group.rank || call.packed_counts || out.bytes == in.bytes;
        if (__builtin_expect(fits(out, call.sending) && fits(in, call.receiving) && own_agrees,
                             true))
            return true;
        if (!fits(out, call.sending))
            return give_up(ticket.watch(), MFL_CAUSE_SRC_BOUNDS, peer, out.offset + out.bytes,
                           call.sending.capacity, ticket);
        if (!fits(in, call.receiving))
            return give_up(ticket.watch(), MFL_CAUSE_DST_BOUNDS, peer, in.offset + in.bytes,
                           call.receiving.capacity, ticket);
        return give_up(ticket.watch(), MFL_CAUSE_COUNTS, peer, route.sent.bytes,
                       route.received.bytes, ticket);
    }

    /* By the whole block: expects just what is sent, one block after another. */
    __device__ bool pack(const Uneven<Ranks> &call, const Ticket &ticket,
                         const Greetings &greetings) {
        const int peer = threadIdx.x;
        bool ok = true;
        if (peer < call.group.size) {
            size_t start = 0;
            size_t total = 0;
#pragma unroll 4
            for (int sender = 0; sender < call.group.size; sender++) {
                start = sender == peer ? total : start;
                total += greetings.of[sender].sent_rows;
            }
            const size_t count = greetings.of[peer].sent_rows;
            set_route(
                call, peer,
                {peer, peer, routes[peer].sent, {start * call.row_bytes, count * call.row_bytes}});
            ok = total <= call.receiving.capacity ||
                 give_up(ticket.watch(), MFL_CAUSE_CAPACITY, peer, total, call.receiving.capacity,
                         ticket);
            if (ok)
                report_packed(call, peer, count, start);
        }
        return ThreadGroup::block().all(ok);
    }

    /* Chooses among words that are all worked out, so that a warp's threads stay together. */
    __device__ uint64_t greeting_word(const Uneven<Ranks> &call, int peer, int word) const {
        uint64_t balance = 0;
#pragma unroll 4
        for (int other = 0; other < call.group.size; other++)
            balance += balances[other];
        const mfl_span block = routes[peer].sent;
        const uint64_t last = call.packed_counts ? sent[peer].bytes : balance;
        const size_t at = word * sizeof(uint64_t);
        return PlainGreeting{call}(peer, word) +
               (at == offsetof(mfl_gpu_greeting, offer.src) ? block.offset : 0) +
               (at == offsetof(mfl_gpu_greeting, sent_bytes) ? block.bytes : 0) +
               (at == offsetof(mfl_gpu_greeting, balance) ? last : 0);
    }

    /* By the whole block. */
    __device__ bool counts_agree(const Uneven<Ranks> &call, const Ticket &ticket,
                                 const Greetings &greetings) const {
        const int peer = threadIdx.x;
        bool ok = true;
        if (peer < call.group.size) {
            uint64_t total = 0;
#pragma unroll 4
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
        /* So that after a failure, later kernels stay in bounds. */
        report_packed(call, block.rank(), 0, 0);
    }
    if (call.on_device)
        block.sync();
    if (!block.all(ticket.sound && (!has_peer || plan.place(call, ticket, block.rank()))))
        return;
    ticket.give_back();

    const auto small_route = [&](int peer) { return plan.small_routes[peer]; };
    if (is_greeter())
        post_greetings(block, ticket,
                       [&](int peer, int word) { return plan.greeting_word(call, peer, word); });
    Extent extent = plan.extent(group.size);
    if (!is_greeter())
        send_packets<1>(call, ticket, extent.words, small_route);

    if (is_greeter() || call.packed_counts || (call.offer.key && extent.has_large))
        if (!read_greetings(block, ticket, greetings) ||
            !(call.packed_counts ? plan.pack(call, ticket, greetings)
                                 : plan.counts_agree(call, ticket, greetings)))
            return;
    if (call.packed_counts)
        extent = plan.extent(group.size);
    const bool received =
        is_greeter() || receive_packets<1>(call, ticket, extent.words, small_route);
    if (!extent.has_large || !block.all(received))
        return;

    const size_t longest = plan.keep_large(group.size);
    const bool direct = call.offer.key && offers_agree(call, greetings);
    const Lane lane(ticket, call.blocks, states);
    if (const int peer = Lane::team().rank(); direct && peer < group.size) {
        /* From an offset in our dst to the same byte of the peer's src, measured as the offer is.
         */
        const char *ours = call.operands[0].src ? call.operands[0].src : call.operands[0].dst;
        lane.state.receives[peer].remote = reinterpret_cast<uintptr_t>(ours) +
                                           (greetings.of[peer].offer.src - call.offer.src) -
                                           plan.routes[peer].received.offset;
    }
    Copier<1>(call, lane, plan.routes, direct ? Carriage::pulled : Carriage::staged)
        .run(longest, [] { return true; });
}

struct Shape {
    size_t blocks, threads;
    unsigned cluster_size;
};

template <int Ranks>
Shape shape_of(const Uneven<Ranks> &call, const mfl_uneven &given) {
    size_t longest = 0;
    for (int peer = 0; peer < call.group.size && !call.on_device; peer++)
        longest = std::max({longest, call.table[peer].sent.bytes, call.table[peer].received.bytes});
    longest *= call.row_bytes;
    /* With the counts at hand, a small call can do with a small grid. */
    if (!call.on_device && !call.packed_counts && longest <= call.small_bytes && !given.threads &&
        given.cluster_size <= 1) {
        const PacketGrid grid(size_t{words_in(longest)} * call.group.size, call.blocks);
        return {grid.blocks, grid.threads, 1};
    }
    const unsigned by_default =
        call.blocks % 2 ? 1 : 2; /* pairs gain a little; fours lose it again */
    return {call.blocks,
            given.threads ? static_cast<size_t>(given.threads) : size_t{MFL_GPU_THREADS},
            given.cluster_size ? static_cast<unsigned>(given.cluster_size) : by_default};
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
        static_cast<uint32_t>(mfl_gpu_small_bytes(&call.group, MFL_CALL_ALL_TO_ALL_V)),
        given.counts_on_device,
        {},
    };
    for (int peer = 0; peer < call.group.size && !given.counts_on_device; peer++) {
        arguments.table[peer].sent = {given.send_offsets[peer], given.send_counts[peer]};
        if (!given.packed_counts)
            arguments.table[peer].received = {given.recv_offsets[peer], given.recv_counts[peer]};
    }

    const Shape shape = shape_of(arguments, given);
    cudaLaunchAttribute cluster[2] = {};
    cluster[0].id = cudaLaunchAttributeClusterDimension;
    cluster[0].val.clusterDim = {shape.cluster_size, 1, 1};
    cluster[1].id = cudaLaunchAttributeClusterSchedulingPolicyPreference;
    cluster[1].val.clusterSchedulingPolicyPreference = cudaClusterSchedulingPolicySpread;
    const cudaLaunchConfig_t launch = {dim3(shape.blocks),
                                       dim3(shape.threads),
                                       0,
                                       stream,
                                       cluster,
                                       shape.cluster_size > 1 ? 2U : 0U};
    return cudaLaunchKernelEx(&launch, uneven_kernel<Ranks>, arguments);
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
