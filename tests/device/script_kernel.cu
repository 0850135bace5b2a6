#include "device/launch.cuh"

namespace {

using mfl::Pipes, mfl::ThreadGroup, mfl::Timeout;

static_assert(sizeof(mfl::HandshakeState) <= sizeof(mailbox::handshake));

__device__ void copy(const ThreadGroup &group, void *dst, const void *src, size_t bytes) {
#pragma unroll 1
    for (size_t i = group.rank(); i < bytes; i += group.size())
        static_cast<char *>(dst)[i] = static_cast<const char *>(src)[i];
}

__device__ uint64_t now() {
    uint64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

__device__ void pause(uint64_t milliseconds) {
    for (const uint64_t end = now() + milliseconds * 1000000; now() < end;)
        __nanosleep(10000);
}

__device__ bool message(Pipes pipes, ThreadGroup group, const step &next, const Timeout &timeout) {
    __shared__ char shared[SHARED_BYTES];
    char *buffer = static_cast<char *>(next.what == SEND ? next.src : next.dst);
    if (next.lanes)
        pipes = pipes.lane(next.first_lane, next.lanes);
    if (next.own_lane) {
        buffer += group.index() * next.bytes;
        pipes = pipes.lane(group.index());
        group = group.alone();
    }
    char *data = next.through_shared ? shared : buffer;

    if (next.what == SEND) {
        if (next.through_shared) {
            copy(group, shared, buffer, next.bytes);
            group.sync();
        }
        return pipes.send(group, next.peer, data, next.bytes, timeout);
    }
    if (!pipes.recv(group, next.peer, data, next.bytes, timeout))
        return false;
    if (next.through_shared)
        copy(group, buffer, shared, next.bytes);
    return true;
}

__device__ bool receive_up_to(const Pipes &pipes, const ThreadGroup &group, const step &next,
                              const Timeout &timeout) {
    size_t bytes;
    if (!pipes.recv_up_to(group, next.peer, next.dst, next.bytes, bytes, timeout))
        return false;
    if (next.sizes && group.index() < pipes.lanes() && group.rank() == group.size() - 1)
        next.sizes[group.index()] = bytes;
    return true;
}

__device__ bool pieces(const Pipes &pipes, const ThreadGroup &group, const step &next,
                       const Timeout &timeout) {
    mfl::Piece list[MAX_PIECES];
    for (int i = 0; i < MAX_PIECES; i++)
        list[i] = {next.pieces[i].data, next.pieces[i].bytes};
    return next.what == SEND_PIECES
               ? pipes.send_pieces(group, next.peer, list, next.piece_count, timeout)
               : pipes.recv_pieces(group, next.peer, list, next.piece_count, timeout);
}

__device__ bool signal(const Pipes &pipes, const mfl_window &window, const ThreadGroup &group,
                       const step &next) {
    const mfl::SignalOp op = next.what == SET_SIGNAL ? mfl::SignalOp::set : mfl::SignalOp::add;
    if (!next.box)
        return pipes.signal(group, next.peer, next.id, op, next.value);
    mfl::Signal(pipes.remote(window, &next.box->counter, next.peer), next.peer)
        .signal(group, op, next.value);
    return true;
}

__device__ mfl::Compare translate(comparison compare) {
    switch (compare) {
    case EQUAL: return mfl::Compare::equal;
    case NOT_EQUAL: return mfl::Compare::not_equal;
    case LESS: return mfl::Compare::less;
    case LESS_EQUAL: return mfl::Compare::less_equal;
    case GREATER: return mfl::Compare::greater;
    default: return mfl::Compare::greater_equal;
    }
}

__device__ bool wait_until(const Pipes &pipes, const ThreadGroup &group, const step &next,
                           const Timeout &timeout) {
    const mfl::Compare compare = translate(next.compare);
    return next.box ? mfl::Signal(&next.box->counter, next.peer)
                          .wait_until(group, compare, next.value, timeout)
                    : pipes.wait_until(group, next.peer, next.id, compare, next.value, timeout);
}

__device__ bool through_mailbox(const Pipes &pipes, const mfl_window &window,
                                const ThreadGroup &group, const step &next,
                                const Timeout &timeout) {
    mailbox *ours = next.box, *theirs = pipes.remote(window, ours, next.peer);
    const mfl::Handshake handshake(reinterpret_cast<mfl::HandshakeState *>(ours->handshake),
                                   reinterpret_cast<mfl::HandshakeState *>(theirs->handshake),
                                   next.peer, MAIL_SLOTS);
    for (size_t at = 0; at < next.bytes; at += MAIL_BYTES) {
        const size_t bytes = min(next.bytes - at, size_t{MAIL_BYTES});
        if (next.what == HANDSHAKE_SEND) {
            if (!handshake.wait_ready_to_send(group, timeout))
                return false;
            copy(group, theirs->slots[handshake.send_slot()], static_cast<char *>(next.src) + at,
                 bytes);
            handshake.mark_ready_to_recv(group);
        } else {
            if (!handshake.wait_ready_to_recv(group, timeout))
                return false;
            copy(group, static_cast<char *>(next.dst) + at, ours->slots[handshake.recv_slot()],
                 bytes);
            handshake.mark_ready_to_send(group);
        }
    }
    return true;
}

__device__ bool take(const script &program, const ThreadGroup &group, const step &next,
                     const Timeout &timeout) {
    const Pipes pipes = program.pipes;
    const mfl_uneven &all = program.exchange;
    switch (next.what) {
    case SEND:
    case RECV: return message(pipes, group, next, timeout);
    case RECV_UP_TO: return receive_up_to(pipes, group, next, timeout);
    case SEND_PIECES:
    case RECV_PIECES: return pieces(pipes, group, next, timeout);
    case EXCHANGE:
        return pipes.all_to_all_v(
            group, all.src, {all.send_counts, all.send_offsets, all.src_capacity}, all.dst,
            {all.recv_counts, all.recv_offsets, all.dst_capacity}, program.row_bytes, timeout);
    case PUT: return pipes.put(group, program.window, next.peer, next.dst, next.src, next.bytes);
    case SET_SIGNAL:
    case ADD_SIGNAL: return signal(pipes, program.window, group, next);
    case WAIT_UNTIL: return wait_until(pipes, group, next, timeout);
    case HANDSHAKE_SEND:
    case HANDSHAKE_RECV: return through_mailbox(pipes, program.window, group, next, timeout);
    case COPY: copy(group, next.dst, next.src, next.bytes); return true;
    default: pause(next.value); return true;
    }
}

__global__ void __launch_bounds__(MOST_THREADS_IN_BLOCK, 2)
    script_kernel(scope kind, const __grid_constant__ script program) {
    const Timeout timeout = Pipes(program.pipes).start_timeout(program.milliseconds);
    const auto [number, group] = group_of(kind).partition(max(program.parts, 1));
    bool ok = true;
#pragma unroll 1
    for (int i = 0; ok && i < MAX_STEPS && program.steps[i].what != END; i++)
        if (program.steps[i].part == number)
            ok = take(program, group, program.steps[i], timeout);
    atomicAdd(ok ? &program.threads->finished : &program.threads->stopped, 1);
}

} // namespace

cudaError_t launch_script(const launch_shape *shape, const script *program, cudaStream_t stream) {
    return launch(script_kernel, *shape, stream, *program);
}

cudaError_t load_script_kernel(bool *has_clusters) {
    cudaFuncAttributes attributes = {};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, script_kernel);
    *has_clusters = attributes.ptxVersion >= 90;
    return error;
}
