/* The channel that carries messages between two ranks of a group. Not stable.
 *
 * A channel has lanes, each a ring of its own, worked by one thread group at either end. A message
 * is dealt out to the lanes in chunks, and each chunk's envelope describes the whole message. */
#pragma once

#include <meshfold/device/handshake.cuh>

namespace mfl::detail {

/* As many lanes as pay, and then chunks as large as fit. */
__host__ __device__ inline uint32_t chunk_for(size_t bytes, uint32_t lanes, uint32_t most) {
    if (bytes >= size_t{lanes} * most)
        return most;
    const uint32_t units = lanes * MFL_GPU_LEAST_CHUNK;
    const uint32_t even = (static_cast<uint32_t>(bytes) + units - 1) / units * MFL_GPU_LEAST_CHUNK;
    const uint32_t chunk = even ? even : uint32_t{MFL_GPU_LEAST_CHUNK};
    return chunk < most ? chunk : most;
}

__device__ inline bool same_signature(const mfl_signature &a, const mfl_signature &b) {
    uint64_t ours[3], theirs[3];
    static_assert(sizeof a == sizeof ours);
    memcpy(ours, &a, sizeof a);
    memcpy(theirs, &b, sizeof b);
    return ours[0] == theirs[0] && ours[1] == theirs[1] && ours[2] == theirs[2];
}

template <class Describe>
__device__ bool fail_signatures(const mfl_gpu_watch *watch, int peer, Describe describe,
                                const mfl_signature &theirs) {
    return give_up(watch, MFL_CAUSE_SIGNATURES, peer, 0, 0, [&](mfl_gpu_fault &fault) {
        describe(fault);
        fault.theirs = theirs;
    });
}

class ChannelLane {
public:
    /* `ours` and `theirs` are lane 0 at each end. */
    __device__ ChannelLane(char *ours, char *theirs, uint32_t slot_bytes, int lane)
        : ours(end_of(ours, slot_bytes, lane)), theirs(end_of(theirs, slot_bytes, lane)),
          slot_bytes(slot_bytes) {}

    __device__ Ring ring() const { return {&ours->ring, &theirs->ring, MFL_GPU_SLOTS}; }
    __device__ Handshake handshake(int peer) const {
        return {&ours->ring, &theirs->ring, peer, MFL_GPU_SLOTS};
    }

    __device__ char *outgoing(uint64_t chunk) const { return slot(theirs, chunk); }
    __device__ const char *incoming(uint64_t chunk) const { return slot(ours, chunk); }
    __device__ mfl_signature &outgoing_envelope(uint64_t chunk) const {
        return theirs->envelopes[chunk % MFL_GPU_SLOTS];
    }
    __device__ const mfl_signature &incoming_envelope(uint64_t chunk) const {
        return ours->envelopes[chunk % MFL_GPU_SLOTS];
    }

    __host__ __device__ static size_t bytes(uint32_t slot_bytes) {
        return sizeof(mfl_gpu_channel_end) + size_t{MFL_GPU_SLOTS} * slot_bytes;
    }

private:
    __device__ static mfl_gpu_channel_end *end_of(char *channel, uint32_t slot_bytes, int lane) {
        return reinterpret_cast<mfl_gpu_channel_end *>(channel + lane * bytes(slot_bytes));
    }
    __device__ char *slot(mfl_gpu_channel_end *end, uint64_t chunk) const {
        return reinterpret_cast<char *>(end + 1) + chunk % MFL_GPU_SLOTS * slot_bytes;
    }

    mfl_gpu_channel_end *ours, *theirs;
    uint32_t slot_bytes;
};

} // namespace mfl::detail
