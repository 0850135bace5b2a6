/* Meshfold against an MPI, in the same processes. Start it with that MPI's mpirun. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>

#include "cli.h"
#include "contest.h"
#include "traffic.h"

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

/* ---- Which way the bytes go ---- */

enum { PROBE_COUNT = 1 << 18 };

/* The bytes that all ranks have received over TCP since they last asked, in probes. */
static double tcp_probes(uint64_t *mark) {
    const uint64_t own = traffic_received() - *mark;
    uint64_t received;
    MPI_Allreduce(&own, &received, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    *mark = traffic_received();
    MPI_Barrier(MPI_COMM_WORLD);
    return (double)received / (PROBE_COUNT * sizeof(float));
}

/* Sends a probe from rank 0 to every other rank on its node, or to every rank on the others. */
static double tcp_share(const mfl_mesh *mesh, bool within, float *probe, uint64_t *mark) {
    int sent = 0;
    for (int peer = 1; peer < mfl_mesh_size(mesh); peer++) {
        if ((mfl_mesh_node(mesh, peer) == mfl_mesh_node(mesh, 0)) != within)
            continue;
        sent++;
        if (mfl_mesh_rank(mesh) == 0)
            MPI_Send(probe, PROBE_COUNT, MPI_FLOAT, peer, 0, MPI_COMM_WORLD);
        else if (mfl_mesh_rank(mesh) == peer)
            MPI_Recv(probe, PROBE_COUNT, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    const double received = tcp_probes(mark);
    return sent ? received / sent : 0;
}

/* On simulated nodes, a wrong setting could put MPI's local traffic on TCP, or none of it. */
static int report_paths(mfl_mesh *mesh) {
    static float probe[PROBE_COUNT], sum[PROBE_COUNT];
    mfl_group *everyone;
    CLI_TRY(cli_check(mfl_mesh_group(mesh, NULL, &everyone)));
    uint64_t mark = 0;
    tcp_probes(&mark);
    const double within = tcp_share(mesh, true, probe, &mark);
    const double between = tcp_share(mesh, false, probe, &mark);
    MPI_Allreduce(probe, sum, PROBE_COUNT, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    const double theirs = tcp_probes(&mark);
    CLI_TRY(cli_check(mfl_all_reduce(everyone, probe, sum, PROBE_COUNT, MFL_F32, MFL_SUM, NULL)));
    const double ours = tcp_probes(&mark);
    if (mfl_mesh_rank(mesh) == 0)
        printf("TCP carries %.0f%% of MPI's bytes within a node and %.0f%% between nodes; in an "
               "all-reduce of 1 MiB, %.2f MiB for MPI and %.2f MiB for Meshfold\n",
               100 * within, 100 * between, theirs, ours);
    return CLI_OK;
}

/* ---- The contest ---- */

static int compete(contest *plan, mfl_mesh *mesh) {
    if (cli_node_count(mesh) != plan->nodes)
        return cli_error(CLI_FAILED, "MPI has put the ranks on %d nodes, not on %d",
                         cli_node_count(mesh), plan->nodes);
    if (plan->nodes > 1)
        CLI_TRY(report_paths(mesh));
    return contest_run(plan, &timer_cpu, mesh, mesh, list_sides, NULL);
}

static int run(contest *plan) {
    mfl_mesh *mesh;
    CLI_TRY(cli_check(mfl_mesh_create(NULL, NULL, &mesh)));
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int status =
        rank == mfl_mesh_rank(mesh) && ranks == mfl_mesh_size(mesh)
            ? compete(plan, mesh)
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
