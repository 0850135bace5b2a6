/* A collective as a kernel sees it: its arguments, its number, its greetings and its routes. */
#pragma once

#include <algorithm>

#include "transport/cuda/kernels/kernels.h"
#include "transport/cuda/kernels/patience.cuh"

namespace meshfold {

/* A kernel's arguments. Launching takes longer the larger they are, so there are three sizes. */
template <int Capacity>
struct Launch : mfl_gpu_call {
    mfl_gpu_operand operands[Capacity];
};

constexpr int few_operands = 16;

template <int Capacity>
using Kernel = void (*)(Launch<Capacity>);

struct KernelSizes {
    Kernel<1> one;
    Kernel<few_operands> few;
    Kernel<MFL_GPU_OPERANDS> many;

    cudaError_t load() const {
        cudaFuncAttributes unused;
        cudaError_t error = cudaFuncGetAttributes(&unused, one);
        error = error ? error : cudaFuncGetAttributes(&unused, few);
        return error ? error : cudaFuncGetAttributes(&unused, many);
    }

    cudaError_t launch(const mfl_gpu_call &call, const mfl_gpu_operand *operands, size_t blocks,
                       size_t threads, cudaStream_t stream) const {
        const auto with = [&](auto kernel, auto arguments) {
            static_cast<mfl_gpu_call &>(arguments) = call;
            std::copy_n(operands, call.operand_count, arguments.operands);
            void *pointer = &arguments;
            return cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), &pointer, 0, stream);
        };
        if (call.operand_count <= 1)
            return with(one, Launch<1>{});
        if (call.operand_count <= few_operands)
            return with(few, Launch<few_operands>{});
        return with(many, Launch<MFL_GPU_OPERANDS>{});
    }
};

cudaError_t load_packets(), load_pipe_copy(), load_pipe_reduce(), load_messages();

__host__ __device__ inline mfl_kind kind_of(const mfl_gpu_call &call) {
    return static_cast<mfl_kind>(call.greeting.signature.kind);
}

template <class Item>
__device__ Item *in_segment(const mfl_gpu_group &group, int owner, size_t offset) {
    return reinterpret_cast<Item *>(group.base + owner * group.stride + offset);
}

/* ---- The call's number ---- */

struct Ticket {
    uint64_t call;
    bool failed; /* the mesh had failed before this launch */

    __device__ uint32_t set() const { return call & 1; }
    /* Never 0, which is what fresh and used packets hold, and never the same as two calls ago. */
    __device__ uint32_t flag() const { return static_cast<uint32_t>(call) | 0x80000000U; }
};

__device__ inline mfl_gpu_home &home_of(const mfl_gpu_call &call) {
    return *in_segment<mfl_gpu_home>(call.group, call.group.rank, 0);
}

__device__ inline Ticket read_ticket(const mfl_gpu_call &call) {
    const uint64_t unit = uint64_t{call.follows} << MFL_GPU_TICKET_SHIFT;
    return {(load_relaxed(&home_of(call).ticket) - unit) >> MFL_GPU_TICKET_SHIFT,
            load_relaxed(&call.group.breaker->open) != 0};
}

/* Once in each block, after a barrier behind all its threads' reads of the ticket. */
__device__ inline void return_ticket(const mfl_gpu_call &call) {
    const unsigned long long share =
        blockIdx.x ? 1 : (1U << MFL_GPU_TICKET_SHIFT) - (gridDim.x - 1);
    if (threadIdx.x == 0 && !call.follows)
        atomicAdd(reinterpret_cast<unsigned long long *>(&home_of(call).ticket), share);
}

__device__ inline Occasion occasion_of(const mfl_gpu_call &call, Ticket ticket) {
    return {&home_of(call).watch, &call.greeting.signature, ticket.call};
}

/* ---- Greetings ---- */

constexpr int greeting_words = sizeof(mfl_gpu_greeting) / sizeof(uint64_t);

union Greetings {
    mfl_gpu_greeting from[MFL_MAX_RANKS];
    uint64_t words[MFL_MAX_RANKS * greeting_words];
};

__device__ inline Packet *greeting_packets(const mfl_gpu_group &group, int owner, Ticket ticket) {
    return in_segment<Packet>(group, owner, MFL_GPU_GREETINGS_AT) +
           ticket.set() * group.size * greeting_words;
}

template <int Capacity>
__device__ void post_greetings(Team team, const Launch<Capacity> &call, Ticket ticket) {
    constexpr int dst_word = offsetof(mfl_gpu_greeting, offer.dst) / sizeof(uint64_t);
    constexpr int sent_word = offsetof(mfl_gpu_greeting, sent_bytes) / sizeof(uint64_t);
    const mfl_gpu_group &group = call.group;
#pragma unroll 1
    for (int i = team.rank; i < group.size * greeting_words; i += team.size) {
        const int peer = i / greeting_words;
        const int index = i % greeting_words;
        uint64_t word = reinterpret_cast<const uint64_t *>(&call.greeting)[index];
        if (kind_of(call) == MFL_CALL_ALL_TO_ALL_V && index == dst_word)
            word += call.operands[peer].dst - call.dst;
        if (kind_of(call) == MFL_CALL_ALL_TO_ALL_V && index == sent_word)
            word = call.operands[peer].bytes;
        if (call.greeting.offer.key) /* hands over our buffers; pairs with read_greetings' fence */
            system_fence();
        store_relaxed(greeting_packets(group, peer, ticket) + group.rank * greeting_words + index,
                      Packet::wrap(word, ticket.flag()));
    }
}

__device__ inline bool same_signature(const mfl_signature &a, const mfl_signature &b) {
    const auto *ours = reinterpret_cast<const uint64_t *>(&a);
    const auto *theirs = reinterpret_cast<const uint64_t *>(&b);
    static_assert(sizeof a == 3 * sizeof *ours);
    return ours[0] == theirs[0] && ours[1] == theirs[1] && ours[2] == theirs[2];
}

/* Waits for everyone's greeting and compares it with ours. False, for the whole team, on failure.
 */
template <int Capacity>
__device__ bool read_greetings(Team team, const Launch<Capacity> &call, Ticket ticket,
                               Greetings &greetings) {
    const mfl_gpu_group &group = call.group;
    const Occasion occasion = occasion_of(call, ticket);
    bool ok = true;
#pragma unroll 1
    for (int i = team.rank; i < group.size * greeting_words && ok; i += team.size) {
        Packet packet;
        ok = wait_until(occasion, i / greeting_words, [&] {
            packet = load_relaxed(greeting_packets(group, group.rank, ticket) + i);
            return packet.has(ticket.flag());
        });
        greetings.words[i] = packet.data();
        if (call.greeting.offer.key)
            system_fence();
    }
    if (!team.all(ok))
        return false;

#pragma unroll 1
    for (int peer = team.rank; peer < group.size && ok; peer += team.size) {
        const mfl_gpu_greeting &theirs = greetings.from[peer];
        ok = same_signature(call.greeting.signature, theirs.signature);
        if (!ok) {
            give_up(occasion, MFL_MISMATCH, peer, &theirs.signature);
        } else if (kind_of(call) == MFL_CALL_ALL_TO_ALL_V) {
            const uint64_t expected = call.operands[peer].received_bytes;
            ok = theirs.sent_bytes == expected;
            if (!ok)
                give_up(occasion, MFL_MISMATCH, peer, nullptr, expected, theirs.sent_bytes);
        }
    }
    ok = team.all(ok);
    if (!ok || kind_of(call) != MFL_CALL_ALL_TO_ALL_V)
        return ok;

    uint64_t balance = 0;
#pragma unroll 1
    for (int peer = 0; peer < group.size; peer++)
        balance += greetings.from[peer].balance;
    /* Otherwise two other ranks disagree, and the receiver among them is about to say so. */
    return balance == 0 || wait_until(occasion, group.rank, [] { return false; });
}

/* ---- Routes ---- */

/* What a call sends to one rank and receives from one. The own rank at both ends is a local copy.
 */
struct Route {
    int to, from;
    bool zeroes; /* dst is filled with zeros instead of received */
    int operand; /* the one to use; MFL_NOBODY for the whole stream */
    size_t src_shift, dst_shift;
    size_t send_bytes, receive_bytes;
};

__host__ __device__ inline int route_count(const mfl_gpu_call &call) {
    const bool single =
        kind_of(call) == MFL_CALL_PERMUTE ||
        (kind_of(call) == MFL_CALL_BROADCAST && call.greeting.signature.root != call.group.rank);
    return single ? 1 : call.group.size;
}

template <int Capacity>
__device__ Route route_of(const Launch<Capacity> &call, int index) {
    const size_t bytes = call.bytes;
    const int stream = Capacity == 1 ? 0 : MFL_NOBODY;
    const int root = call.greeting.signature.root;
    switch (kind_of(call)) {
    case MFL_CALL_ALL_GATHER: return {index, index, false, 0, 0, index * bytes, bytes, bytes};
    case MFL_CALL_BROADCAST:
        if (root != call.group.rank)
            return {MFL_NOBODY, root, false, 0, 0, 0, 0, bytes};
        return {index, index == root ? root : MFL_NOBODY, false, 0, 0, 0,
                bytes, index == root ? bytes : 0};
    case MFL_CALL_PERMUTE:
        return {call.target,
                call.source,
                call.source == MFL_NOBODY,
                stream,
                0,
                0,
                call.target == MFL_NOBODY ? 0 : bytes,
                bytes};
    case MFL_CALL_ALL_TO_ALL_V: {
        /* Each pair chooses by its own size: the first launch has the packets, the second the rest.
         */
        const auto here = [&](size_t block) {
            return (block > call.group.packet_limit) == call.follows ? block : 0;
        };
        const mfl_gpu_operand &block = call.operands[index];
        return {index, index, false, index, 0, 0, here(block.bytes), here(block.received_bytes)};
    }
    default: return {index, index, false, 0, index * bytes, index * bytes, bytes, bytes};
    }
}

/* The last operand that starts at or before `offset` in the stream. */
template <int Capacity>
__device__ int operand_at(const Launch<Capacity> &call, size_t offset) {
    int first = 0;
    for (int count = Capacity == 1 ? 1 : call.operand_count; count > 1; count -= count / 2)
        if (call.operands[first + count / 2].start <= offset)
            first += count / 2;
    return first;
}

} // namespace meshfold
