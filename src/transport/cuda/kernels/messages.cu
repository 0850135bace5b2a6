/* A batch of sends and receives. A block is one lane of every channel, and has a thread to watch
 * each transfer. In each round the block moves a chunk of whichever transfers are ready, so none
 * waits for another of a different channel. */
#include <meshfold/detail/copy.cuh>

#include "transport/cuda/kernels/call.cuh"

namespace mfl::detail {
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
        : transfer(transfer), chunk(chunk_for(transfer.bytes, lanes, transfer.chunk)),
          stride(lanes * chunk), offset(size_t{blockIdx.x} * chunk) {}

    /* Lane 0 carries even an empty message, for the sake of its envelope. */
    __device__ bool finished() const { return offset >= transfer.bytes && offset > 0; }

    /* Fills in `move` if the next chunk can go. Sets `ok` to false if it is not what was expected.
     */
    __device__ bool poll(Move &move, bool &ok) const {
        const uint32_t bytes = clip(transfer.bytes, offset, chunk);
        const uint64_t number = transfer.is_send ? lane().ring().sent() : lane().ring().received();
        if (!(transfer.is_send ? lane().ring().has_room_for(number) : lane().ring().holds(number)))
            return false;
        if (transfer.is_send) {
            lane().outgoing_envelope(number) = signature(MFL_CALL_SEND);
            move = {transfer.buffer + offset, lane().outgoing(number), bytes, true};
            return true;
        }
        move = {lane().incoming(number), transfer.buffer + offset, bytes, false};
        const mfl_signature &envelope = lane().incoming_envelope(number);
        return ok = same_signature(envelope, signature(MFL_CALL_SEND)) ||
                    fail_signatures(transfer.watch, transfer.peer, *this, envelope);
    }

    /* After the whole block has finished the move. */
    __device__ void advance() {
        const Ring ring = lane().ring();
        system_fence();
        transfer.is_send ? ring.post_filled(ring.sent() + 1)
                         : ring.post_emptied(ring.received() + 1);
        offset += stride;
    }

    __device__ void operator()(mfl_gpu_fault &fault) const {
        fault.ours = signature(transfer.is_send ? MFL_CALL_SEND : MFL_CALL_RECV);
    }

private:
    __device__ ChannelLane lane() const {
        return {transfer.ours, transfer.theirs, transfer.chunk, static_cast<int>(blockIdx.x)};
    }

    __device__ mfl_signature signature(mfl_kind kind) const {
        return mfl_message_signature(kind, static_cast<mfl_dtype>(transfer.dtype), transfer.bytes);
    }

    const mfl_gpu_transfer &transfer;
    const uint32_t chunk, stride;
    size_t offset;
};

__device__ void make_moves(const Move *moves, int count) {
    Dealer dealer(ThreadGroup::block());
#pragma unroll 1
    for (const Move *move = moves; move < moves + count; move++)
        move->is_send ? dealer.copy<Buffer::is_source>(move->dst, move->src, move->bytes)
                      : dealer.copy<Buffer::is_sink>(move->dst, move->src, move->bytes);
}

template <int Capacity>
__global__ void __launch_bounds__(threads, 2)
    messages_kernel(const __grid_constant__ Transfers<Capacity> batch) {
    __shared__ Move moves[Capacity];
    __shared__ bool cleared[Capacity]; /* this transfer and all before it in its channel are done */
    __shared__ int move_count;
    const ThreadGroup block = ThreadGroup::block();
    const bool watches = block.rank() < batch.count;
    const mfl_gpu_transfer &transfer = batch.transfers[watches ? block.rank() : 0];
    Cursor cursor(transfer, batch.lanes);
    bool my_turn = transfer.after == MFL_NOBODY;
    bool ok = is_sound(batch.breaker);

    for (Patience patience;;) {
        if (watches)
            cleared[block.rank()] = my_turn && cursor.finished();
        if (block.rank() == 0)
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
                ok = patience.holds({transfer.watch, 0, 0}, transfer.peer, cursor);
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
        blocks = mfl_max(blocks, mfl_divide_up(transfer->bytes,
                                               chunk_for(transfer->bytes, lanes, transfer->chunk)));
    void *pointer = &batch;
    return cudaLaunchKernel(reinterpret_cast<const void *>(messages_kernel<Capacity>),
                            dim3(mfl_min(blocks, lanes)), dim3(threads), &pointer, 0, stream);
}

} // namespace

cudaError_t load_messages() {
    cudaFuncAttributes unused;
    const cudaError_t error = cudaFuncGetAttributes(&unused, messages_kernel<few_transfers>);
    return error ? error : cudaFuncGetAttributes(&unused, messages_kernel<MFL_MAX_TRANSFERS>);
}

} // namespace mfl::detail

extern "C" cudaError_t mfl_gpu_launch_messages(const mfl_gpu_transfer *transfers, int count,
                                               uint32_t lanes, mfl_gpu_breaker *breaker,
                                               cudaStream_t stream) {
    using namespace mfl::detail;
    return count <= few_transfers
               ? launch<few_transfers>(transfers, count, lanes, breaker, stream)
               : launch<MFL_MAX_TRANSFERS>(transfers, count, lanes, breaker, stream);
}
