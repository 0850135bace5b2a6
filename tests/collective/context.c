/* What a mesh does to its CUDA context: traps, and the current device. */
#include "collective/scenarios.h"
#include "support/cuda.h"

static const call_case small_sum = {ALL_REDUCE, MFL_F32, .count = 8};

static void failure_traps(rank *self) {
    const group all = group_by_axes(self, NULL);
    call_check(self, &all, &small_sum);
    call sum;
    call_prepare(self, &all, &small_sum, &sum);
    sum.count -= self->index;
    rank_meet(self);
    expect_ok(self, call_issue(&sum, self->stream));
    expect(self, cudaStreamSynchronize(self->stream) != cudaSuccess, "the kernel did not trap");
    expect_error(self, mfl_mesh_check(self->mesh), MFL_MISMATCH, "rank 0", "rank 1");
}

static const char *needs_two_gpus(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 1 ? NULL : "needs a second GPU";
}

static void expect_current_device(rank *self, const char *after) {
    int current = -1;
    require_cuda(self, cudaGetDevice(&current));
    expect(self, current == 1, "%s made device %d current", after, current);
}

static void current_device_is_kept(rank *self) {
    require_cuda(self, cudaSetDevice(1));
    rank_renew_mesh(self);
    expect_current_device(self, "making a mesh or an allocation");
    const group backward = group_by_list(self, (const int[]){1, 0}, 2);
    expect_current_device(self, "making a group");
    call_check(self, &backward, &small_sum);
    expect_current_device(self, "a call");
    rank_meet(self);
    rank_destroy_mesh(self);
    expect_current_device(self, "destroying a mesh");
}

const scenario context_scenarios[] = {
    {"context/trap", failure_traps, GPU_PROCESSES, 2, .trap = true, .deadline = 12},
    {"context/current-device", current_device_is_kept, GPU_THREADS, 2, .origin = MESH_LEFT_TO_BODY,
     .mesh_memory = true, .obstacle = needs_two_gpus},
    {0},
};
