/* Each kernel is compiled once a domain and picks its types and function at run time. Those
 * branches are uniform over the grid and cost little beside the memory traffic, while a kernel for
 * every combination would take minutes to compile. */
#include "graph/exec/cuda/kernels.h"

#include "graph/exec/arithmetic.h"
#include "graph/exec/integer_matmul.h"

namespace {

constexpr int THREADS = 256;
constexpr int64_t MOST_BLOCKS = 1 << 16;

struct Buffers {
    void *at[MFL_KERNEL_BUFFERS];
};

/* ---- The domains of element.h, under one set of names ---- */

struct Floats {
    using Value = float;
    static __device__ Value load(const void *array, int64_t index, mfl_dtype dtype) {
        return mfl_load_float(array, index, dtype);
    }
    static __device__ Value evaluate(mfl_function function, mfl_dtype, Value a, Value b, Value c) {
        return mfl_evaluatef(function, a, b, c);
    }
    static __device__ void store(void *array, int64_t index, mfl_dtype dtype, Value value,
                                 mfl_dtype) {
        mfl_store_float(array, index, dtype, value);
    }
};

struct Doubles {
    using Value = double;
    static __device__ Value load(const void *array, int64_t index, mfl_dtype dtype) {
        return mfl_load_double(array, index, dtype);
    }
    static __device__ Value evaluate(mfl_function function, mfl_dtype, Value a, Value b, Value c) {
        return mfl_evaluate(function, a, b, c);
    }
    static __device__ void store(void *array, int64_t index, mfl_dtype dtype, Value value,
                                 mfl_dtype) {
        mfl_store_double(array, index, dtype, value);
    }
};

struct Integers {
    using Value = int64_t;
    static __device__ Value load(const void *array, int64_t index, mfl_dtype dtype) {
        return mfl_load_integer(array, index, dtype);
    }
    static __device__ Value evaluate(mfl_function function, mfl_dtype dtype, Value a, Value b,
                                     Value c) {
        return mfl_evaluate_integer(function, dtype, a, b, c);
    }
    static __device__ void store(void *array, int64_t index, mfl_dtype dtype, Value value,
                                 mfl_dtype source) {
        mfl_store_integer(array, index, dtype, value, source);
    }
};

/* ---- Kernels ---- */

__device__ int64_t first_index() {
    return int64_t{blockIdx.x} * THREADS + threadIdx.x;
}

__device__ int64_t index_step() {
    return int64_t{gridDim.x} * THREADS;
}

/* Where iteration `index` of the nest lies in each buffer. */
template <int BUFFERS>
__device__ void locate(const mfl_loop &loop, int64_t index, int64_t (&offsets)[BUFFERS]) {
#pragma unroll 1
    for (int d = loop.dimensions - 1; d >= 0; d--) {
        const int64_t rest = d ? index / loop.shape[d] : 0;
        const int64_t coordinate = index - rest * loop.shape[d];
#pragma unroll
        for (int b = 0; b < BUFFERS; b++)
            offsets[b] += coordinate * loop.strides[b][d];
        index = rest;
    }
}

template <typename Bits>
__global__ void __launch_bounds__(THREADS)
    copy(const __grid_constant__ mfl_loop loop, const Buffers buffers) {
    for (int64_t i = first_index(); i < loop.count; i += index_step()) {
        int64_t offsets[2] = {};
        locate(loop, i, offsets);
        static_cast<Bits *>(buffers.at[0])[offsets[0]] =
            static_cast<const Bits *>(buffers.at[1])[offsets[1]];
    }
}

template <typename Domain>
__global__ void __launch_bounds__(THREADS)
    map(const __grid_constant__ mfl_loop loop, const Buffers buffers) {
    const mfl_dtype computed = loop.dtypes[loop.buffers - 1];
    for (int64_t i = first_index(); i < loop.count; i += index_step()) {
        int64_t offsets[MFL_KERNEL_BUFFERS] = {};
        locate(loop, i, offsets);
        typename Domain::Value in[MFL_KERNEL_BUFFERS] = {};
#pragma unroll
        for (int b = 1; b < MFL_KERNEL_BUFFERS; b++)
            if (b < loop.buffers)
                in[b] = Domain::load(buffers.at[b], offsets[b], loop.dtypes[b]);
        const auto value = Domain::evaluate(loop.function, computed, in[1], in[2], in[3]);
        Domain::store(buffers.at[0], i, loop.dtypes[0], value, computed);
    }
}

/* Names the seven reductions, so that the other functions are not compiled into the loops. */
template <typename Domain, typename Value>
__device__ Value combine(const mfl_reduction &r, Value a, Value b) {
    switch (r.function) {
    case MFL_FN_ADD: return Domain::evaluate(MFL_FN_ADD, r.dtype, a, b, b);
    case MFL_FN_MULTIPLY: return Domain::evaluate(MFL_FN_MULTIPLY, r.dtype, a, b, b);
    case MFL_FN_MINIMUM: return Domain::evaluate(MFL_FN_MINIMUM, r.dtype, a, b, b);
    case MFL_FN_MAXIMUM: return Domain::evaluate(MFL_FN_MAXIMUM, r.dtype, a, b, b);
    case MFL_FN_AND: return Domain::evaluate(MFL_FN_AND, r.dtype, a, b, b);
    case MFL_FN_OR: return Domain::evaluate(MFL_FN_OR, r.dtype, a, b, b);
    default: return Domain::evaluate(MFL_FN_XOR, r.dtype, a, b, b);
    }
}

/* A team of threads serves each output. `team` is a power of two and at most the length, so every
 * member has an element to start from. Neighbouring threads read neighbouring elements: they are
 * of one team where the reduced dimension is innermost, and of different teams otherwise. */
template <typename Domain>
__global__ void __launch_bounds__(THREADS)
    reduce(const mfl_reduction r, const Buffers buffers, int team) {
    __shared__ typename Domain::Value partial[THREADS];
    const int thread = threadIdx.x, teams = THREADS / team;
    const int member = r.inner == 1 ? thread % team : thread / teams;
    const int my_team = r.inner == 1 ? thread / team : thread % teams;
    const int member_pitch = r.inner == 1 ? 1 : teams;
    const int64_t outputs = r.outer * r.inner;

    for (int64_t base = int64_t{blockIdx.x} * teams; base < outputs;
         base += int64_t{gridDim.x} * teams) {
        const int64_t output = base + my_team;
        const bool active = output < outputs;
        typename Domain::Value total = 0;
        if (active) {
            const int64_t first = output / r.inner * r.length * r.inner + output % r.inner;
            total = Domain::load(buffers.at[1], first + member * r.inner, r.dtype);
            for (int64_t i = member + team; i < r.length; i += team)
                total = combine<Domain>(r, total,
                                        Domain::load(buffers.at[1], first + i * r.inner, r.dtype));
        }
        for (int half = team / 2; half > 0; half /= 2) {
            partial[thread] = total;
            __syncthreads();
            if (member < half)
                total = combine<Domain>(r, total, partial[thread + half * member_pitch]);
            __syncthreads();
        }
        if (active && member == 0) {
            total = combine<Domain>(r, total, Domain::load(buffers.at[2], 0, r.dtype));
            Domain::store(buffers.at[0], output, r.dtype, total, r.dtype);
        }
    }
}

__global__ void __launch_bounds__(THREADS)
    multiply_integers(const mfl_matmul matmul, const Buffers buffers) {
    for (int64_t i = first_index(); i < matmul.batch * matmul.m * matmul.n; i += index_step())
        mfl_integer_matmul_element(&matmul, buffers.at[0], buffers.at[1], buffers.at[2], i);
}

/* ---- Launchers ---- */

/* Unlike <<<>>>, this gives the launch's own error and not one that the caller left behind. */
template <typename... Arguments>
cudaError_t launch(void (*kernel)(Arguments...), int64_t threads, cudaStream_t stream,
                   Arguments... arguments) {
    const dim3 blocks(static_cast<unsigned>(mfl_min(mfl_divide_up(threads, THREADS), MOST_BLOCKS)));
    void *addresses[] = {&arguments...};
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), blocks, dim3(THREADS),
                            addresses, 0, stream);
}

template <typename Kernel>
Kernel for_domain(mfl_dtype dtype, Kernel floats, Kernel doubles, Kernel integers) {
    const mfl_domain domain = mfl_domain_of(dtype);
    return domain == MFL_DOMAIN_FLOAT ? floats : domain == MFL_DOMAIN_DOUBLE ? doubles : integers;
}

cudaError_t launch_copy(const mfl_loop &loop, Buffers buffers, cudaStream_t stream) {
    switch (mfl_element_bytes(loop.dtypes[0])) {
    case 1: return launch(copy<uint8_t>, loop.count, stream, loop, buffers);
    case 2: return launch(copy<uint16_t>, loop.count, stream, loop, buffers);
    case 4: return launch(copy<uint32_t>, loop.count, stream, loop, buffers);
    default: return launch(copy<uint64_t>, loop.count, stream, loop, buffers);
    }
}

cudaError_t launch_map(const mfl_loop &loop, Buffers buffers, cudaStream_t stream) {
    const auto kernel =
        for_domain(loop.dtypes[loop.buffers - 1], map<Floats>, map<Doubles>, map<Integers>);
    return launch(kernel, loop.count, stream, loop, buffers);
}

cudaError_t launch_reduce(const mfl_reduction &r, Buffers buffers, cudaStream_t stream) {
    const int64_t side_by_side = static_cast<int64_t>(mfl_min(r.inner, 32)); /* up to a warp */
    int team = 1;
    while (2 * team <= r.length && 2 * team * side_by_side <= THREADS)
        team *= 2;
    const auto kernel = for_domain(r.dtype, reduce<Floats>, reduce<Doubles>, reduce<Integers>);
    return launch(kernel, r.outer * r.inner * team, stream, r, buffers, team);
}

cudaError_t launch_any(const mfl_kernel &kernel, Buffers buffers, cudaStream_t stream) {
    switch (kernel.kind) {
    case MFL_KERNEL_COPY: return launch_copy(kernel.loop, buffers, stream);
    case MFL_KERNEL_MAP: return launch_map(kernel.loop, buffers, stream);
    case MFL_KERNEL_REDUCE: return launch_reduce(kernel.reduction, buffers, stream);
    default:
        return launch(multiply_integers, kernel.matmul.batch * kernel.matmul.m * kernel.matmul.n,
                      stream, kernel.matmul, buffers);
    }
}

} // namespace

mfl_status mfl_cuda_launch_local(const mfl_kernel *kernel, void *const *buffers,
                                 cudaStream_t stream) {
    const Buffers all = {{buffers[0], buffers[1], buffers[2], buffers[3]}};
    return mfl_cuda(launch_any(*kernel, all, stream), "launching a kernel");
}
