/* The kernel that works through a script. */
#include <meshfold/detail/channel.cuh>

#include "hierarchy/cuda/tiles.cuh"

namespace mfl::detail {
namespace {

constexpr int threads = 512;
static_assert(threads >= MFL_MAX_RANKS, "a thread for each rank");

/* Describes a call, for a fault. */
struct Call {
    const mfl_gpu_scene &scene;
    const mfl_signature &signature;

    __device__ void operator()(mfl_gpu_fault &fault) const {
        fault.ours = signature;
        fault.number = scene.tally->calls;
    }
};

/* The steps that can fail are for a whole block, and give each thread's part of the outcome. */

__device__ bool meet(const mfl_gpu_scene &scene, const mfl_meet_step &step) {
    const auto flag = [&](int owner, int place) {
        return reinterpret_cast<uint64_t *>(scene.flags + owner * scene.flags_stride) + place;
    };
    const uint64_t meeting = scene.tally->meetings + 1;
    __syncthreads();
    const int peer = threadIdx.x;
    if (peer == scene.place)
        scene.tally->meetings = meeting;
    if (peer == scene.place || peer >= scene.places)
        return true;
    system_fence(); /* pairs with the peer's acquire below */
    store_relaxed(flag(peer, scene.place), meeting);
    return poll_until({scene.watch, nanoseconds(), step.limit}, peer, Call{scene, scene.signature},
                      [&] { return load_acquire(flag(scene.place, peer)) >= meeting; });
}

__device__ bool compare_signatures(const mfl_gpu_scene &scene, const mfl_compare_step &step) {
    if (threadIdx.x >= step.head.count)
        return true;
    const mfl_statement &stated = list_of<mfl_statement>(step)[threadIdx.x];
    const mfl_signature theirs = *static_cast<const mfl_signature *>(stated.place);
    mfl_signature expected = step.ours;
    if (expected.kind == MFL_CALL_RECV)
        expected.kind = MFL_CALL_SEND;
    const auto describe = [&](mfl_gpu_fault &fault) {
        Call{scene, step.ours}(fault);
        fault.peer = stated.rank;
    };
    return same_signature(expected, theirs) ||
           fail_signatures(scene.watch, MFL_NOBODY, describe, theirs);
}

__device__ bool compare_counts(const mfl_gpu_scene &scene, const mfl_compare_step &step) {
    const mfl_statement *stated = list_of<mfl_statement>(step);
    const uint32_t size = step.head.count;
    for (uint32_t pair = threadIdx.x; pair < size * size; pair += threads) {
        const uint32_t sender = pair / size;
        const uint32_t receiver = pair % size;
        const uint64_t sent = static_cast<const uint64_t *>(stated[sender].place)[receiver];
        const uint64_t expected =
            static_cast<const uint64_t *>(stated[receiver].place)[size + sender];
        const auto describe = [&](mfl_gpu_fault &fault) {
            Call{scene, step.ours}(fault);
            fault.peer = stated[sender].rank;
            fault.theirs = {step.ours.kind, 0, 0, static_cast<uint8_t>(stated[receiver].rank)};
        };
        if (sent != expected)
            return give_up(scene.watch, MFL_CAUSE_COUNTS, MFL_NOBODY, sent, expected, describe);
    }
    return true;
}

/* NCCL's kernel is already queued, and after a failure it would send stale bytes that a peer could
 * take for success. So it is held back until the watchdog, which has seen the alarm, halts NCCL. */
__device__ void depart(const mfl_gpu_scene &scene, const mfl_depart_step &step, bool sound) {
    mfl_beacon *beacon = step.beacon;
    if (sound) {
        beacon->errand = step.errand;
        beacon->number = scene.tally->calls;
        store_relaxed(&beacon->departure, nanoseconds() | 1);
    }
    while (!sound && !load_relaxed(&beacon->halted))
        __nanosleep(100000);
}

/* A halted kernel ends like any other. The alarm, which is set before a halt, tells them apart. */
__device__ bool come_back(const mfl_gpu_scene &scene, const mfl_return_step &step) {
    store_relaxed(&step.beacon->departure, 0);
    if (step.ticket)
        store_relaxed(&step.beacon->retired, step.ticket);
    if (!load_relaxed(scene.watch->alarm))
        return true;
    if (claim_failure(scene.watch))
        announce_failure(scene.watch, false);
    return false;
}

__device__ void write(const mfl_write_step &step) {
    for (uint32_t i = threadIdx.x; i < step.head.count; i += threads)
        step.dst[i] = list_of<uint64_t>(step)[i];
}

template <class Step>
__device__ const Step &as(const mfl_step &step) {
    return reinterpret_cast<const Step &>(step);
}

/* After a failure, nothing is done but what concerns NCCL's kernels. */
__device__ bool perform(const mfl_gpu_scene &scene, const mfl_step &step, bool sound, Turn &turn) {
    const bool leads = threadIdx.x == 0;
    if (step.kind == MFL_STEP_DEPART && leads)
        depart(scene, as<mfl_depart_step>(step), sound);
    if (step.kind == MFL_STEP_RETURN && leads)
        return come_back(scene, as<mfl_return_step>(step));
    if (!sound)
        return false;
    switch (step.kind) {
    case MFL_STEP_COUNT_CALL:
        if (leads)
            scene.tally->calls++;
        return true;
    case MFL_STEP_WRITE: write(as<mfl_write_step>(step)); return true;
    case MFL_STEP_COPY: copy(as<mfl_copy_step>(step), turn); return true;
    case MFL_STEP_FOLD: turn = fold(as<mfl_fold_step>(step), turn); return true;
    case MFL_STEP_MEET: return meet(scene, as<mfl_meet_step>(step));
    case MFL_STEP_COMPARE_SIGNATURES: return compare_signatures(scene, as<mfl_compare_step>(step));
    case MFL_STEP_COMPARE_COUNTS: return compare_counts(scene, as<mfl_compare_step>(step));
    default: return true;
    }
}

__global__ void __launch_bounds__(threads, 2)
    script_kernel(const __grid_constant__ mfl_gpu_script script) {
    const auto step_at = [&](uint32_t word) -> const mfl_step & {
        return reinterpret_cast<const mfl_step &>(script.words[word]);
    };
    bool sound = __syncthreads_and(is_sound(script.scene.breaker));
    Turn turn;
    for (uint32_t at = script.first; at < script.end;) {
        const mfl_step &step = step_at(at);
        const bool done = perform(script.scene, step, sound, turn);
        at += step.words;
        const bool runs_on = (step.kind == MFL_STEP_COPY || step.kind == MFL_STEP_FOLD) &&
                             at < script.end && step_at(at).kind == step.kind;
        if (!runs_on)
            sound = __syncthreads_and(sound && done);
    }
}

} // namespace
} // namespace mfl::detail

using namespace mfl::detail;

extern "C" cudaError_t mfl_gpu_launch_script(const mfl_gpu_script *script, int blocks,
                                             cudaStream_t stream) {
    void *argument = const_cast<mfl_gpu_script *>(script);
    return cudaLaunchKernel(reinterpret_cast<const void *>(script_kernel), dim3(blocks),
                            dim3(threads), &argument, 0, stream);
}

extern "C" cudaError_t mfl_gpu_load_script_kernel(void) {
    cudaFuncAttributes unused;
    return cudaFuncGetAttributes(&unused, script_kernel);
}
