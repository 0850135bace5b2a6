/* A batch of sends and receives. A block is one lane of every channel, and has a thread to watch
 * each transfer. In each round the block moves a piece of whichever transfers are ready, so none
 * waits for another of a different channel. */
#undef X_LOADS
#define X_LOADS 4
#include "transport/cuda/kernels/call.cuh"
#include "transport/cuda/kernels/tiles.cuh"

namespace meshfold {
namespace {

constexpr int threads = MFL_MAX_TRANSFERS;

template <int Capacity>
struct Transfers {
    mfl_gpu_breaker *breaker;
    uint32_t lanes;
    int count;
    mfl_gpu_transfer transfers[Capacity];
};

struct Move {
    const char *src;
    char *dst;
    uint32_t bytes;
    bool is_send;
};

/* One transfer in one lane, as its watching thread keeps it. */
class Cursor {
public:
    __device__ Cursor(const mfl_gpu_transfer &transfer, uint32_t lanes)
        : transfer(transfer), piece(mfl_gpu_piece_for(transfer.bytes, lanes, transfer.piece)),
          stride(lanes * piece), offset(size_t{blockIdx.x} * piece) {}

    /* Lane 0 carries even an empty message, for the sake of its envelope. */
    __device__ bool finished() const { return offset >= transfer.bytes && offset > 0; }

    /* Fills in `move` if the next piece can go. Sets `ok` to false if it is not what was expected.
     */
    __device__ bool poll(Move &move, bool &ok) const {
        mfl_gpu_channel_end &ours = end(transfer.ours);
        const uint32_t bytes = static_cast<uint32_t>(mfl_clip(transfer.bytes, offset, piece));
        /* Both acquires pair with the fence in the peer's advance. */
        if (transfer.is_send) {
            const uint64_t number = ours.counts.sent;
            if (!reached(load_acquire(&ours.counts.emptied), number + 1 - MFL_GPU_SLOTS))
                return false;
            end(transfer.theirs).envelopes[number % MFL_GPU_SLOTS] = {transfer.bytes,
                                                                      transfer.dtype};
            move = {transfer.buffer + offset, slot(transfer.theirs, number), bytes, true};
            return true;
        }
        const uint64_t number = ours.counts.received;
        if (!reached(load_acquire(&ours.counts.filled), number + 1))
            return false;
        const auto envelope = ours.envelopes[number % MFL_GPU_SLOTS];
        if (envelope.bytes != transfer.bytes || envelope.dtype != transfer.dtype) {
            const mfl_signature own = signature();
            const mfl_signature sent = mfl_message_signature(
                MFL_CALL_SEND, static_cast<mfl_dtype>(envelope.dtype), envelope.bytes);
            give_up({transfer.watch, &own, 0}, MFL_MISMATCH, transfer.peer, &sent);
            ok = false;
            return false;
        }
        move = {slot(transfer.ours, number), transfer.buffer + offset, bytes, false};
        return true;
    }

    /* After the whole block has finished the move. */
    __device__ void advance() {
        mfl_gpu_pipe_end &ours = end(transfer.ours).counts;
        mfl_gpu_pipe_end &theirs = end(transfer.theirs).counts;
        system_fence();
        if (transfer.is_send)
            store_relaxed(&theirs.filled, ++ours.sent);
        else
            store_relaxed(&theirs.emptied, ++ours.received);
        offset += stride;
    }

    __device__ mfl_signature signature() const {
        return mfl_message_signature(transfer.is_send ? MFL_CALL_SEND : MFL_CALL_RECV,
                                     static_cast<mfl_dtype>(transfer.dtype), transfer.bytes);
    }

private:
    __device__ mfl_gpu_channel_end &end(char *channel) const {
        return *reinterpret_cast<mfl_gpu_channel_end *>(
            channel + blockIdx.x * mfl_gpu_channel_bytes(transfer.piece));
    }

    __device__ char *slot(char *channel, uint64_t number) const {
        return reinterpret_cast<char *>(&end(channel) + 1) +
               number % MFL_GPU_SLOTS * transfer.piece;
    }

    const mfl_gpu_transfer &transfer;
    const uint32_t piece, stride;
    size_t offset;
};

__device__ void make_moves(const Move *moves, int count) {
    const Team block = Team::block();
    uint32_t tile = block.warp();
    for (const Move *move = moves; move < moves + count; move++) {
        const uint32_t tiles = (move->bytes + tile_bytes - 1) / tile_bytes;
#pragma unroll 1
        for (; tile < tiles; tile += block.warps()) {
            const uint32_t at = tile * tile_bytes;
            const uint32_t bytes = min(tile_bytes, move->bytes - at);
            if (move->is_send)
                copy_tile<Buffer::is_source>(move->src + at, Places::only(move->dst + at), bytes);
            else
                copy_tile<Buffer::is_sink>(move->src + at, Places::only(move->dst + at), bytes);
        }
        tile -= tiles;
    }
}

template <int Capacity>
__global__ void __launch_bounds__(threads, 2)
    messages_kernel(const __grid_constant__ Transfers<Capacity> batch) {
    __shared__ Move moves[Capacity];
    __shared__ bool cleared[Capacity]; /* this transfer and all before it in its channel are done */
    __shared__ int move_count;
    const Team block = Team::block();
    const bool watches = block.rank < batch.count;
    const mfl_gpu_transfer &transfer = batch.transfers[watches ? block.rank : 0];
    Cursor cursor(transfer, batch.lanes);
    const mfl_signature signature = cursor.signature();
    bool my_turn = transfer.after == MFL_NOBODY;
    bool ok = !load_relaxed(&batch.breaker->open);

    for (Patience patience;;) {
        if (watches)
            cleared[block.rank] = my_turn && cursor.finished();
        if (block.rank == 0)
            move_count = 0;
        if (block.all(!watches || cursor.finished()))
            return;

        my_turn = my_turn || cleared[transfer.after];
        bool ready = false;
        if (ok && watches && my_turn && !cursor.finished()) {
            Move move;
            ready = cursor.poll(move, ok);
            if (ready)
                moves[atomicAdd(&move_count, 1)] = move;
            else if (ok)
                ok = patience.holds({transfer.watch, &signature, 0}, transfer.peer);
        }
        if (!block.all(ok))
            return;

        make_moves(moves, move_count);
        block.sync();
        if (ready) {
            cursor.advance();
            patience = {};
        }
    }
}

constexpr int few_transfers = 8;

template <int Capacity>
cudaError_t launch(const mfl_gpu_transfer *transfers, int count, uint32_t lanes,
                   mfl_gpu_breaker *breaker, cudaStream_t stream) {
    Transfers<Capacity> batch = {breaker, lanes, count, {}};
    std::copy_n(transfers, count, batch.transfers);
    size_t blocks = 1;
    for (const mfl_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++)
        blocks = mfl_max(blocks,
                         mfl_divide_up(transfer->bytes,
                                       mfl_gpu_piece_for(transfer->bytes, lanes, transfer->piece)));
    void *pointer = &batch;
    return cudaLaunchKernel(messages_kernel<Capacity>, dim3(mfl_min(blocks, lanes)), dim3(threads),
                            &pointer, 0, stream);
}

} // namespace

cudaError_t load_messages() {
    cudaFuncAttributes unused;
    const cudaError_t error = cudaFuncGetAttributes(&unused, messages_kernel<few_transfers>);
    return error ? error : cudaFuncGetAttributes(&unused, messages_kernel<MFL_MAX_TRANSFERS>);
}

} // namespace meshfold

extern "C" cudaError_t mfl_gpu_launch_messages(const mfl_gpu_transfer *transfers, int count,
                                               uint32_t lanes, mfl_gpu_breaker *breaker,
                                               cudaStream_t stream) {
    using namespace meshfold;
    return count <= few_transfers
               ? launch<few_transfers>(transfers, count, lanes, breaker, stream)
               : launch<MFL_MAX_TRANSFERS>(transfers, count, lanes, breaker, stream);
}
