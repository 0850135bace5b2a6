/* The longer operations of mfl::Pipes. Not stable.
 *
 * Every lane of a message carries at least one chunk, if only an empty one, so that each receiving
 * group learns the message's size from its own envelope. */
#pragma once

#include <meshfold/detail/channel.cuh>
#include <meshfold/detail/copy.cuh>
#include <meshfold/device/pipes.cuh>

namespace mfl {
namespace detail {

__device__ inline size_t total_of(const Piece *pieces, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += pieces[i].bytes;
    return bytes;
}

/* Calls work(address in a piece, offset in the chunk, length) for the chunk at `offset`. */
template <class Work>
__device__ void for_each_piece(const Piece *pieces, int count, size_t offset, uint32_t bytes,
                               Work work) {
    uint32_t done = 0;
    for (int i = 0; i < count && done < bytes; i++) {
        const uint32_t length = clip(pieces[i].bytes, offset, bytes - done);
        if (length)
            work(static_cast<char *>(pieces[i].data) + offset, done, length);
        offset = length ? 0 : offset - pieces[i].bytes;
        done += length;
    }
}

} // namespace detail

__device__ inline auto Pipes::channel(const ThreadGroup &group, int peer) const {
    const size_t bytes = handle.lanes_in_channel * detail::ChannelLane::bytes(handle.chunk_bytes);
    return detail::ChannelLane(handle.channels + rank() * handle.stride + peer * bytes,
                               handle.channels + peer * handle.stride + rank() * bytes,
                               handle.chunk_bytes, handle.first_lane + group.index());
}

__device__ inline bool Pipes::send_pieces(const ThreadGroup &group, int peer, const Piece *pieces,
                                          int count, const Timeout &timeout) const {
    if (!check_channel(peer, MFL_CALL_DEVICE_SEND))
        return false;
    if (group.index() >= lanes())
        return true;
    const detail::DeviceCall call = {MFL_CALL_DEVICE_SEND, detail::total_of(pieces, count),
                                     sharers(group)};
    const uint32_t chunk = detail::chunk_for(call.bytes, call.groups, handle.chunk_bytes);
    const detail::ChannelLane lane = channel(group, peer);
    const Handshake handshake = lane.handshake(peer);
    size_t offset = size_t{chunk} * group.index();
    do {
        if (!handshake.wait_ready_to_send(group, timeout, call))
            return false;
        const int slot = handshake.send_slot();
        if (group.is_leader())
            lane.outgoing_envelope(slot) = call.signature();
        detail::Dealer dealer(group);
        detail::for_each_piece(pieces, count, offset, detail::clip(call.bytes, offset, chunk),
                               [&](const char *src, uint32_t at, uint32_t bytes) {
                                   dealer.copy<detail::Buffer::unmarked>(lane.outgoing(slot) + at,
                                                                         src, bytes);
                               });
        handshake.mark_ready_to_recv(group);
    } while ((offset += size_t{chunk} * call.groups) < call.bytes);
    return true;
}

__device__ inline bool Pipes::receive(const ThreadGroup &group, int peer, const Piece *pieces,
                                      int count, bool exact, size_t &bytes,
                                      const Timeout &timeout) const {
    bytes = 0;
    if (!check_channel(peer, MFL_CALL_DEVICE_RECV))
        return false;
    if (group.index() >= lanes())
        return true;
    const detail::DeviceCall call = {MFL_CALL_DEVICE_RECV, detail::total_of(pieces, count),
                                     sharers(group)};
    const detail::ChannelLane lane = channel(group, peer);
    const Handshake handshake = lane.handshake(peer);
    if (!handshake.wait_ready_to_recv(group, timeout, call))
        return false;
    const mfl_signature envelope = lane.incoming_envelope(handshake.recv_slot());
    bytes = exact ? call.bytes : envelope.count;
    if (!detail::same_signature(
            envelope, detail::DeviceCall{MFL_CALL_DEVICE_SEND, bytes, call.groups}.signature()))
        return detail::fail_signatures(handle.watch, peer, call, envelope);
    if (bytes > call.bytes)
        return detail::give_up(handle.watch, MFL_CAUSE_CAPACITY, peer, bytes, call.bytes,
                               detail::DeviceCall{call.kind});

    const uint32_t chunk = detail::chunk_for(bytes, call.groups, handle.chunk_bytes);
    for (size_t offset = size_t{chunk} * group.index();;) {
        const char *slot = lane.incoming(handshake.recv_slot());
        detail::Dealer dealer(group);
        detail::for_each_piece(pieces, count, offset, detail::clip(bytes, offset, chunk),
                               [&](char *dst, uint32_t at, uint32_t length) {
                                   dealer.copy<detail::Buffer::unmarked>(dst, slot + at, length);
                               });
        handshake.mark_ready_to_send(group);
        if ((offset += size_t{chunk} * call.groups) >= bytes)
            return true;
        if (!handshake.wait_ready_to_recv(group, timeout, call))
            return false;
    }
}

__device__ inline bool Pipes::put(const ThreadGroup &group, const mfl_window &window, int peer,
                                  void *dst, const void *src, size_t bytes) const {
    if (!check_below(peer, size(), MFL_CAUSE_NO_PEER, MFL_CALL_DEVICE_PUT))
        return false;
    const size_t start = static_cast<char *>(dst) - window.own;
    if (bytes && (start > window.bytes || bytes > window.bytes - start))
        return detail::give_up(handle.watch, MFL_CAUSE_DST_BOUNDS, peer, start + bytes,
                               window.bytes, detail::DeviceCall{MFL_CALL_DEVICE_PUT});
    if (!group.all(
            detail::is_sound(handle.breaker))) /* also completes what the group wrote to src */
        return false;
    char *there = remote(window, static_cast<char *>(dst), peer);
    const uint32_t share = group.size() / warp_threads * detail::tile_bytes;
    for (size_t at = size_t{share} * group.index(); at < bytes; at += size_t{share} * group.count())
        detail::Dealer(group).copy<detail::Buffer::unmarked>(
            there + at, static_cast<const char *>(src) + at, detail::clip(bytes, at, share));
    return true;
}

/* One lane of an all-to-all-v. In round k it sends chunk k to every peer and takes chunk k - 1 from
 * each. Its threads wait for a peer each, so one fence a round serves them all. */
class Pipes::Exchange {
public:
    const Pipes &pipes;
    const ThreadGroup &group;
    Blocks sent, received;
    size_t row_bytes;

    /* Everyone checks all blocks, so that all reach the same verdict without a vote. */
    __device__ bool check(size_t &longest) const {
        for (int peer = 0; peer < pipes.size(); peer++) {
            if (!fits(sent, peer, MFL_CAUSE_SRC_BOUNDS) ||
                !fits(received, peer, MFL_CAUSE_DST_BOUNDS))
                return false;
            longest = max(longest, max(sent.counts[peer], received.counts[peer]) * row_bytes);
        }
        const int self = pipes.rank();
        return sent.counts[self] == received.counts[self] ||
               detail::fail_signatures(pipes.handle.watch, self, call(received, self),
                                       call(sent, self).signature());
    }

    __device__ bool wait(size_t round, const Timeout &timeout) const {
        bool ok = detail::is_sound(pipes.handle.breaker);
        for (int peer = group.rank(); peer < pipes.size() && ok; peer += group.size()) {
            const detail::ChannelLane lane = pipes.channel(group, peer);
            const detail::Ring ring = lane.ring();
            if (moves(received, peer, round - 1)) {
                const detail::DeviceCall expected = call(received, peer);
                const uint64_t chunk = ring.received();
                ok = detail::poll_until(timeout, peer, expected,
                                        [&] { return ring.holds(chunk); }) &&
                     (detail::same_signature(lane.incoming_envelope(chunk), expected.signature()) ||
                      detail::fail_signatures(timeout.watch, peer, expected,
                                              lane.incoming_envelope(chunk)));
            }
            if (ok && moves(sent, peer, round)) {
                const uint64_t chunk = ring.sent();
                ok = detail::poll_until(timeout, peer, call(sent, peer),
                                        [&] { return ring.has_room_for(chunk); });
                if (ok)
                    lane.outgoing_envelope(chunk) = call(sent, peer).signature();
            }
        }
        return group.all(ok);
    }

    __device__ void copy(size_t round, const char *src, char *dst) const {
        detail::Dealer dealer(group);
#pragma unroll 1
        for (int task = 0; task < 2 * pipes.size(); task++) {
            const int peer = task / 2;
            const bool sends = task % 2 == 0;
            if (!sends && (round == 0 || peer == pipes.rank()))
                continue;
            const Blocks &blocks = sends ? sent : received;
            const Chunk chunk = chunk_of(blocks, peer, sends ? round : round - 1);
            const size_t offset = blocks.offsets[peer] * row_bytes + chunk.offset;
            const detail::ChannelLane lane = pipes.channel(group, peer);
            dealer.deal(chunk.bytes, [&](uint32_t at, uint32_t length) {
                const char *from = sends ? src + offset : lane.incoming(lane.ring().received());
                char *to = !sends ? dst + offset
                           : peer == pipes.rank()
                               ? dst + received.offsets[peer] * row_bytes + chunk.offset
                               : lane.outgoing(lane.ring().sent());
                detail::copy_tile<detail::Buffer::unmarked>(from + at, detail::OneSink{to + at},
                                                            length);
            });
        }
    }

    __device__ void post(size_t round) const {
        group.sync();
        if (group.rank() < pipes.size())
            detail::system_fence();
        for (int peer = group.rank(); peer < pipes.size(); peer += group.size()) {
            const detail::Ring ring = pipes.channel(group, peer).ring();
            if (moves(sent, peer, round))
                ring.post_filled(ring.sent() + 1);
            if (moves(received, peer, round - 1))
                ring.post_emptied(ring.received() + 1);
        }
    }

private:
    struct Chunk {
        size_t offset;
        uint32_t bytes;
    };

    __device__ detail::DeviceCall call(const Blocks &blocks, int peer) const {
        return {MFL_CALL_DEVICE_ALL_TO_ALL_V, blocks.counts[peer] * row_bytes,
                pipes.sharers(group)};
    }

    __device__ bool fits(const Blocks &blocks, int peer, mfl_gpu_cause cause) const {
        const size_t count = blocks.counts[peer];
        const size_t offset = blocks.offsets[peer];
        return count == 0 || (count <= blocks.capacity && offset <= blocks.capacity - count) ||
               detail::give_up(pipes.handle.watch, cause, peer, offset + count, blocks.capacity,
                               detail::DeviceCall{MFL_CALL_DEVICE_ALL_TO_ALL_V});
    }

    __device__ Chunk chunk_of(const Blocks &blocks, int peer, size_t round) const {
        const size_t bytes = blocks.counts[peer] * row_bytes;
        const uint32_t chunk =
            detail::chunk_for(bytes, pipes.sharers(group), pipes.handle.chunk_bytes);
        const size_t offset = (round * pipes.sharers(group) + group.index()) * chunk;
        return {offset, detail::clip(bytes, offset, chunk)};
    }

    /* Whether a chunk of this round passes through the peer's ring. There is no round -1. */
    __device__ bool moves(const Blocks &blocks, int peer, size_t round) const {
        return peer != pipes.rank() && round != SIZE_MAX &&
               (round == 0 || chunk_of(blocks, peer, round).bytes);
    }
};

__device__ inline bool Pipes::all_to_all_v(const ThreadGroup &group, const void *src, Blocks sent,
                                           void *dst, Blocks received, size_t row_bytes,
                                           const Timeout &timeout) const {
    if (!check_channel(rank(), MFL_CALL_DEVICE_ALL_TO_ALL_V))
        return false;
    if (group.index() >= lanes())
        return true;
    group.sync(); /* the counts may be the group's own work */
    const Exchange exchange = {*this, group, sent, received, row_bytes};
    size_t longest = 1;
    if (!exchange.check(longest))
        return false;
    const size_t last = (longest - 1) / (size_t{handle.chunk_bytes} * sharers(group)) + 1;
    for (size_t round = 0; round <= last; round++) {
        if (!exchange.wait(round, timeout))
            return false;
        exchange.copy(round, static_cast<const char *>(src), static_cast<char *>(dst));
        exchange.post(round);
    }
    group.sync(); /* the next call may have another thread look at a ring's counts */
    return true;
}

} // namespace mfl
