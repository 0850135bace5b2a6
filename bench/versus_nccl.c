/* Meshfold against the NCCL at --library, in the same processes. Start it with `meshfold launch`.
 */
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <string.h>

#include "cli.h"
#include "contest.h"

/* The little of NCCL's ABI that is used, so that building needs no NCCL. */

enum { NCCL_SUCCESS = 0, NCCL_SUM = 0, NCCL_FLOAT32 = 7 };

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

typedef struct nccl {
    void *communicator;
    const char *(*error_string)(int result);
    int (*get_unique_id)(nccl_id *id);
    int (*init_rank)(void **communicator, int ranks, nccl_id id, int rank);
    int (*destroy)(void *communicator);
    int (*all_reduce)(const void *src, void *dst, size_t count, int type, int op,
                      void *communicator, void *stream);
    int (*reduce_scatter)(const void *src, void *dst, size_t count, int type, int op,
                          void *communicator, void *stream);
    int (*all_gather)(const void *src, void *dst, size_t count, int type, void *communicator,
                      void *stream);
    int (*all_to_all)(const void *src, void *dst, size_t count, int type, void *communicator,
                      void *stream);
    int (*group_start)(void);
    int (*group_end)(void);
    int (*send)(const void *src, size_t count, int type, int peer, void *communicator,
                void *stream);
    int (*recv)(void *dst, size_t count, int type, int peer, void *communicator, void *stream);
} nccl;

static int load(nccl *self, const char *path) {
    const struct {
        const char *name;
        void *function;
    } entries[] = {
        {"ncclGetErrorString", &self->error_string},
        {"ncclGetUniqueId", &self->get_unique_id},
        {"ncclCommInitRank", &self->init_rank},
        {"ncclCommDestroy", &self->destroy},
        {"ncclAllReduce", &self->all_reduce},
        {"ncclReduceScatter", &self->reduce_scatter},
        {"ncclAllGather", &self->all_gather},
        {"ncclAlltoAll", &self->all_to_all},
        {"ncclGroupStart", &self->group_start},
        {"ncclGroupEnd", &self->group_end},
        {"ncclSend", &self->send},
        {"ncclRecv", &self->recv},
    };
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return cli_error(CLI_USAGE, "%s", dlerror());
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        void *address = dlsym(library, entries[i].name);
        if (!address)
            return cli_error(CLI_USAGE, "%s has no %s; need NCCL 2.28 or later", path,
                             entries[i].name);
        memcpy(entries[i].function, &address, sizeof address);
    }
    return CLI_OK;
}

static int check_nccl(const nccl *self, int result) {
    if (result == NCCL_SUCCESS)
        return CLI_OK;
    return cli_error(CLI_FAILED, "NCCL: %s", self->error_string(result));
}

static int join(nccl *self, mfl_mesh *control, int gpu) {
    const cudaError_t error = cudaSetDevice(gpu);
    if (error != cudaSuccess)
        return cli_error(CLI_FAILED, "choosing GPU %d: %s", gpu, cudaGetErrorString(error));
    const int rank = mfl_mesh_rank(control), ranks = mfl_mesh_size(control);
    nccl_id id = {{0}};
    if (rank == 0)
        CLI_TRY(check_nccl(self, self->get_unique_id(&id)));
    mfl_group *everyone;
    CLI_TRY(cli_check(mfl_mesh_group(control, NULL, &everyone)));
    CLI_TRY(cli_check(mfl_broadcast(everyone, &id, &id, sizeof id, MFL_U8, 0, NULL)));
    return check_nccl(self, self->init_rank(&self->communicator, ranks, id, rank));
}

/* NCCL has no all-to-all-v; this is how its documentation and PyTorch make one. */
static int send_and_receive(const nccl *self, const workload *work, const float *src, float *dst,
                            void *stream) {
    int result = self->group_start();
    for (int peer = 0; peer < work->ranks && result == NCCL_SUCCESS; peer++) {
        result = self->send(src + work->send_offsets[peer], work->send_counts[peer], NCCL_FLOAT32,
                            peer, self->communicator, stream);
        if (result == NCCL_SUCCESS)
            result = self->recv(dst + work->recv_offsets[peer], work->recv_counts[peer],
                                NCCL_FLOAT32, peer, self->communicator, stream);
    }
    return result == NCCL_SUCCESS ? self->group_end() : result;
}

static int enqueue(const nccl *self, const workload *work, const void *src, void *dst,
                   void *stream) {
    const size_t count = work->count;
    void *everyone = self->communicator;
    switch (work->operation) {
    case ALL_REDUCE:
        return self->all_reduce(src, dst, count, NCCL_FLOAT32, NCCL_SUM, everyone, stream);
    case REDUCE_SCATTER:
        return self->reduce_scatter(src, dst, count, NCCL_FLOAT32, NCCL_SUM, everyone, stream);
    case ALL_GATHER: return self->all_gather(src, dst, count, NCCL_FLOAT32, everyone, stream);
    case ALL_TO_ALL: return self->all_to_all(src, dst, count, NCCL_FLOAT32, everyone, stream);
    default: return send_and_receive(self, work, src, dst, stream);
    }
}

static int call_nccl(void *context, const workload *work, const void *src, void *dst,
                     void *stream) {
    return check_nccl(context, enqueue(context, work, src, dst, stream));
}

static int list_sides(void *peer, const workload *work, side sides[MAX_PEER_SIDES]) {
    sides[0] = (side){.name = "peer", .call = call_nccl, .context = peer};
    /* These come from cuMemCreate, so NCCL can register them when a graph is captured. */
    sides[1] =
        (side){.name = "peer-alloc", .call = call_nccl, .context = peer, .mesh_buffers = true};
    const bool has_it = work->operation == ALL_REDUCE || work->operation == REDUCE_SCATTER ||
                        work->operation == ALL_GATHER || work->operation == ALL_TO_ALL ||
                        workload_is_uneven(work);
    return has_it ? 2 : 0;
}

/* A failure just ends the process: NCCL's clean-up would wait for the other ranks. */
int main(int argc, char **argv) {
    contest plan;
    nccl peer = {0};
    CLI_TRY(contest_parse(argc, argv, &plan));
    if (plan.with_peer)
        CLI_TRY(load(&peer, plan.library ? plan.library : "libnccl.so.2"));

    mfl_mesh *control, *mesh;
    CLI_TRY(cli_check(mfl_mesh_create(NULL, NULL, &control)));
    CLI_TRY(contest_create_mesh(MFL_DEVICE_CUDA, true, &mesh));
    if (plan.with_peer)
        CLI_TRY(join(&peer, control, mfl_mesh_gpu(mesh)));
    CLI_TRY(contest_run(&plan, &timer_cuda, mesh, control, list_sides, &peer));
    if (plan.with_peer)
        CLI_TRY(check_nccl(&peer, peer.destroy(peer.communicator)));
    mfl_mesh_destroy(mesh);
    mfl_mesh_destroy(control);
    return CLI_OK;
}
