#include "rig.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

member members[RANKS];

static cudaError_t equip(member *self) {
    const unsigned everywhere = cudaHostAllocPortable | cudaHostAllocMapped;
    cudaError_t error = cudaSetDevice(self->gpu);
    error = error ? error : cudaStreamCreateWithFlags(&self->stream, cudaStreamNonBlocking);
    error = error ? error : cudaStreamCreateWithFlags(&self->other_stream, cudaStreamNonBlocking);
    error = error ? error : cudaHostAlloc((void **)&self->src, ARENA_BYTES, everywhere);
    return error ? error : cudaHostAlloc((void **)&self->dst, ARENA_BYTES, everywhere);
}

bool rig_open(void) {
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1); /* a queue for each stream */
    int gpu_count = 0;
    cudaError_t error = cudaGetDeviceCount(&gpu_count);
    if (error || gpu_count == 0) {
        printf("skipped: no usable GPU: %s\n", cudaGetErrorString(error));
        return false;
    }
    for (int rank = RANKS - 1; rank >= 0 && !error; rank--) { /* ending on GPU 0 */
        members[rank] = (member){.rank = rank, .gpu = rank % gpu_count};
        error = equip(&members[rank]);
    }
    if (error) {
        fprintf(stderr, "preparing the ranks: %s\n", cudaGetErrorString(error));
        exit(1);
    }
    return true;
}

int rig_connect(void **state) {
    (void)state;
    int gpus[RANKS];
    ncclComm_t comms[RANKS];
    EACH_MEMBER(self)
        gpus[self->rank] = self->gpu;
    assert_nccl(ncclCommInitAll(comms, RANKS, gpus));
    EACH_MEMBER(self)
        self->comm = comms[self->rank];
    return 0;
}

int rig_disconnect(void **state) {
    (void)state;
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        assert_nccl(ncclCommAbort(self->comm));
        self->comm = NULL;
    }
    assert_nccl(ncclGroupEnd());
    return 0;
}

void rig_fill(size_t count) {
    assert_true(count < ARENA_BYTES / sizeof(int32_t));
    EACH_MEMBER(self) {
        for (size_t i = 0; i < count; i++)
            self->src[i] = rig_value(self->rank, i);
        memset(self->dst, UNTOUCHED, (count + 1) * sizeof *self->dst);
    }
}

void rig_finish(void) {
    EACH_MEMBER(self)
        assert_cuda(cudaStreamSynchronize(self->stream));
    EACH_MEMBER(self)
        if (self->comm)
            assert_nccl(rig_settle(self->comm));
}

void rig_check_element(const member *self, int64_t found, size_t index, int64_t expected,
                       const char *file, int line) {
    if (found == expected)
        return;
    print_error("rank %d, element %zu: %lld, expected %lld\n", self->rank, index, (long long)found,
                (long long)expected);
    _fail(file, line);
}

void rig_check_communicators(void) {
    rig_fill(1);
    EACH_MEMBER(self)
        assert_nccl(
            ncclAllReduce(self->src, self->dst, 1, ncclInt32, ncclSum, self->comm, self->stream));
    rig_finish();
    EACH_MEMBER(self)
        assert_element(self, self->dst, 0, rig_sum(0));
}

typedef struct worker {
    ncclResult_t (*job)(member *self);
    member *self;
    pthread_t thread;
    ncclResult_t result;
} worker;

static void *work(void *argument) {
    worker *own = argument;
    own->result = cudaSetDevice(own->self->gpu) ? ncclUnhandledCudaError : own->job(own->self);
    return NULL;
}

void rig_on_threads(ncclResult_t (*job)(member *self)) {
    worker workers[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        workers[rank] = (worker){.job = job, .self = &members[rank]};
        assert_int_equal(pthread_create(&workers[rank].thread, NULL, work, &workers[rank]), 0);
    }
    for (int rank = 0; rank < RANKS; rank++)
        pthread_join(workers[rank].thread, NULL);
    for (int rank = 0; rank < RANKS; rank++)
        assert_nccl(workers[rank].result);
}

ncclResult_t rig_settle(ncclComm_t comm) {
    ncclResult_t state = ncclInProgress;
    while (state == ncclInProgress) {
        assert_nccl(ncclCommGetAsyncError(comm, &state));
        sched_yield();
    }
    return state;
}
