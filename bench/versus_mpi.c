/* Meshfold against an MPI, in the same processes. Start it with that MPI's mpirun. */
#include <limits.h>
#include <mpi.h>

#include "cli.h"
#include "contest.h"

/* MPI's default error handler ends the job, so no call below returns a failure. */

static void all_to_all_v(const workload *work, const void *src, void *dst) {
    int send_counts[MFL_MAX_RANKS], send_offsets[MFL_MAX_RANKS];
    int recv_counts[MFL_MAX_RANKS], recv_offsets[MFL_MAX_RANKS];
    for (int peer = 0; peer < work->ranks; peer++) {
        send_counts[peer] = (int)work->send_counts[peer];
        send_offsets[peer] = (int)work->send_offsets[peer];
        recv_counts[peer] = (int)work->recv_counts[peer];
        recv_offsets[peer] = (int)work->recv_offsets[peer];
    }
    MPI_Alltoallv(src, send_counts, send_offsets, MPI_FLOAT, dst, recv_counts, recv_offsets,
                  MPI_FLOAT, MPI_COMM_WORLD);
}

static void shift(const workload *work, const float *src, float *dst, int operands) {
    const int count = (int)work->count;
    const int next = workload_next_rank(work), previous = workload_previous_rank(work);
    for (int i = 0; i < operands; i++, src += count, dst += count)
        MPI_Sendrecv(src, count, MPI_FLOAT, next, i, dst, count, MPI_FLOAT, previous, i,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static int call_mpi(void *context, const workload *work, const void *src, void *dst, void *stream) {
    (void)context, (void)stream;
    const int count = (int)work->count;
    MPI_Comm world = MPI_COMM_WORLD;
    switch (work->operation) {
    case ALL_REDUCE: MPI_Allreduce(src, dst, count, MPI_FLOAT, MPI_SUM, world); break;
    case REDUCE: MPI_Reduce(src, dst, count, MPI_FLOAT, MPI_SUM, WORKLOAD_ROOT, world); break;
    case REDUCE_SCATTER:
        MPI_Reduce_scatter_block(src, dst, count, MPI_FLOAT, MPI_SUM, world);
        break;
    case ALL_GATHER: MPI_Allgather(src, count, MPI_FLOAT, dst, count, MPI_FLOAT, world); break;
    case ALL_TO_ALL: MPI_Alltoall(src, count, MPI_FLOAT, dst, count, MPI_FLOAT, world); break;
    case ALL_TO_ALL_V:
    case ALL_TO_ALL_HOT: all_to_all_v(work, src, dst); break;
    case PERMUTE: shift(work, src, dst, PERMUTE_OPERANDS); break;
    case SEND_RECV: shift(work, src, dst, 1); break;
    default: MPI_Barrier(world);
    }
    return CLI_OK;
}

/* MPI has two reduce-scatters, tuned apart; which is faster depends on the size. */
static int call_vector_reduce_scatter(void *context, const workload *work, const void *src,
                                      void *dst, void *stream) {
    (void)context, (void)stream;
    int counts[MFL_MAX_RANKS];
    for (int peer = 0; peer < work->ranks; peer++)
        counts[peer] = (int)work->count;
    MPI_Reduce_scatter(src, dst, counts, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    return CLI_OK;
}

static int list_sides(void *peer, const workload *work, side sides[MAX_PEER_SIDES]) {
    (void)peer;
    /* MPI_Bcast has one buffer, and so less to do on the root than a broadcast from src to dst. */
    if (work->operation == BROADCAST || work->bytes / sizeof(float) > INT_MAX)
        return 0;
    sides[0] = (side){.name = "peer", .call = call_mpi};
    sides[1] = (side){.name = "peer-vector", .call = call_vector_reduce_scatter};
    return work->operation == REDUCE_SCATTER ? 2 : 1;
}

static int run(contest *plan) {
    mfl_mesh *mesh;
    CLI_TRY(cli_check(mfl_mesh_create(NULL, NULL, &mesh)));
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int status =
        rank == mfl_mesh_rank(mesh) && ranks == mfl_mesh_size(mesh)
            ? contest_run(plan, &timer_cpu, mesh, mesh, list_sides, NULL)
            : cli_error(CLI_USAGE, "MPI has rank %d of %d, Meshfold %d of %d: the wrong mpirun?",
                        rank, ranks, mfl_mesh_rank(mesh), mfl_mesh_size(mesh));
    mfl_mesh_destroy(mesh);
    return status;
}

int main(int argc, char **argv) {
    contest plan;
    CLI_TRY(contest_parse(argc, argv, &plan));
    MPI_Init(NULL, NULL);
    const int status = run(&plan);
    if (status != CLI_OK)
        MPI_Abort(MPI_COMM_WORLD, status);
    MPI_Finalize();
    return status;
}
