#include "kernels.h"

#include <algorithm>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace {

constexpr unsigned threads = 256;
constexpr size_t most_blocks = 1024;
constexpr size_t most_pieces = 128;

unsigned blocks_for(size_t items) {
    return static_cast<unsigned>(std::min((items + threads - 1) / threads, most_blocks));
}

__device__ size_t first_item() {
    return size_t{blockIdx.x} * threads + threadIdx.x;
}

__device__ size_t item_stride() {
    return size_t{gridDim.x} * threads;
}

/* Multiplies as Wide. Row blockIdx.y is this block's. */
template <class Element, class Wide>
__device__ void scale(void *dst, const strip &src, const scale_factor &factor) {
    Element scalar;
    if (factor.address)
        scalar = *static_cast<const Element *>(factor.address);
    else
        memcpy(static_cast<void *>(&scalar), &factor.bits, sizeof scalar);
    const Element *from = static_cast<const Element *>(src.start) + blockIdx.y * src.pitch;
    Element *to = static_cast<Element *>(dst) + blockIdx.y * src.count;
    for (size_t i = first_item(); i < src.count; i += item_stride())
        to[i] = static_cast<Element>(static_cast<Wide>(from[i]) * static_cast<Wide>(scalar));
}

/* A product that wraps has the same bits whether or not it is signed. */
__global__ void scale_kernel(void *dst, strip src, mfl_dtype dtype, scale_factor factor) {
    switch (dtype) {
    case MFL_I8:
    case MFL_U8: return scale<uint8_t, uint32_t>(dst, src, factor);
    case MFL_I32:
    case MFL_U32: return scale<uint32_t, uint32_t>(dst, src, factor);
    case MFL_I64:
    case MFL_U64: return scale<uint64_t, uint64_t>(dst, src, factor);
    case MFL_F8E4M3: return scale<__nv_fp8_e4m3, float>(dst, src, factor);
    case MFL_F8E5M2: return scale<__nv_fp8_e5m2, float>(dst, src, factor);
    case MFL_F16: return scale<__half, float>(dst, src, factor);
    case MFL_BF16: return scale<__nv_bfloat16, float>(dst, src, factor);
    case MFL_F32: return scale<float, float>(dst, src, factor);
    case MFL_F64: return scale<double, double>(dst, src, factor);
    default: __trap(); /* NCCL has no other type */
    }
}

/* The divisor stays an int, since 128 ranks do not fit in an int8_t. */
template <class Integer>
__device__ void divide(void *elements, size_t count, int divisor) {
    Integer *each = static_cast<Integer *>(elements);
    for (size_t i = first_item(); i < count; i += item_stride())
        each[i] = static_cast<Integer>(each[i] / divisor);
}

__global__ void divide_kernel(void *elements, size_t count, mfl_dtype dtype, int divisor) {
    switch (dtype) {
    case MFL_I8: return divide<int8_t>(elements, count, divisor);
    case MFL_U8: return divide<uint8_t>(elements, count, divisor);
    case MFL_I32: return divide<int32_t>(elements, count, divisor);
    case MFL_U32: return divide<uint32_t>(elements, count, divisor);
    case MFL_I64: return divide<int64_t>(elements, count, divisor);
    case MFL_U64: return divide<uint64_t>(elements, count, divisor);
    default: __trap(); /* NCCL has no other integer */
    }
}

struct Pieces {
    copy_piece each[most_pieces];
};

/* Copies the whole Words of bytes [start, piece.bytes), and returns where they end. */
template <class Word>
__device__ size_t copy_words(const copy_piece &piece, size_t start) {
    const Word *from = static_cast<const Word *>(piece.src);
    Word *to = static_cast<Word *>(piece.dst);
    const size_t end = piece.bytes / sizeof(Word);
    for (size_t i = start / sizeof(Word) + first_item(); i < end; i += item_stride())
        to[i] = from ? from[i] : Word{};
    return end * sizeof(Word);
}

/* Piece blockIdx.y is this block's. */
__global__ void copy_kernel(const __grid_constant__ Pieces pieces) {
    const copy_piece piece = pieces.each[blockIdx.y];
    const uintptr_t addresses =
        reinterpret_cast<uintptr_t>(piece.src) | reinterpret_cast<uintptr_t>(piece.dst);
    copy_words<uint8_t>(piece, addresses % sizeof(uint4) ? 0 : copy_words<uint4>(piece, 0));
}

} // namespace

cudaError_t kernels_load(void) {
    cudaFuncAttributes unused;
    cudaError_t error = cudaFuncGetAttributes(&unused, scale_kernel);
    error = error ? error : cudaFuncGetAttributes(&unused, divide_kernel);
    return error ? error : cudaFuncGetAttributes(&unused, copy_kernel);
}

cudaError_t kernels_scale(void *dst, strip src, mfl_dtype dtype, scale_factor factor,
                          cudaStream_t stream) {
    if (src.count == 0)
        return cudaSuccess;
    const dim3 grid(blocks_for(src.count), src.rows);
    scale_kernel<<<grid, threads, 0, stream>>>(dst, src, dtype, factor);
    return cudaGetLastError();
}

cudaError_t kernels_divide(void *elements, size_t count, mfl_dtype dtype, int divisor,
                           cudaStream_t stream) {
    if (count == 0)
        return cudaSuccess;
    divide_kernel<<<blocks_for(count), threads, 0, stream>>>(elements, count, dtype, divisor);
    return cudaGetLastError();
}

cudaError_t kernels_copy(const copy_piece *pieces, size_t count, cudaStream_t stream) {
    for (size_t next = 0; next < count;) {
        Pieces batch = {};
        unsigned taken = 0;
        size_t longest = 0;
        for (; next < count && taken < most_pieces; next++) {
            if (pieces[next].bytes > 0)
                batch.each[taken++] = pieces[next];
            longest = std::max(longest, pieces[next].bytes);
        }
        const dim3 grid(blocks_for(longest / sizeof(uint4) + 1), taken);
        if (taken > 0)
            copy_kernel<<<grid, threads, 0, stream>>>(batch);
    }
    return cudaGetLastError();
}
