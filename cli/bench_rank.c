#include "bench.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli.h"
#include "measure/rig.h"

enum { MAX_SIZES = 65 }; /* zero, then a factor of two or more */

/* ---- The report ---- */

static const char *reduction_name(const workload *work) {
    return workload_reduces(work) ? mfl_op_name(work->reduction) : "none";
}

/* The library has accepted the shape and the axes, so neither needs escaping. */
static void print_header(const bench_request *request, const workload *work, const mfl_mesh *mesh) {
    const int ranks = mfl_mesh_size(mesh), nodes = cli_node_count(mesh);
    char default_shape[16];
    snprintf(default_shape, sizeof default_shape, "x=%d", ranks);
    const char *name = collective_names[work->operation];
    const char *shape = request->shape ? request->shape : default_shape;
    const char *axes = request->axes ? request->axes : "all";
    const char *device = request->device == MFL_DEVICE_CPU ? "cpu" : "cuda";
    const char *buffers = request->mesh_buffers ? "mesh" : "private";
    if (request->json) {
        printf("{\"operation\": \"%s\", \"mesh\": \"%s\", \"axes\": \"%s\", \"ranks\": %d, "
               "\"nodes\": %d, \"group_size\": %d,\n \"device\": \"%s\", \"dtype\": \"%s\", "
               "\"op\": \"%s\", "
               "\"buffers\": \"%s\", \"results\": [",
               name, shape, axes, ranks, nodes, work->ranks, device, mfl_dtype_name(work->dtype),
               reduction_name(work), buffers);
        return;
    }
    printf("# %s on %s, mesh %s, axes %s: %d ranks", name, device, shape, axes, ranks);
    if (nodes > 1)
        printf(" on %d nodes", nodes);
    printf(" in groups of %d, %s buffers\n#\n", work->ranks, buffers);
    printf("#%11s %12s %6s %6s %11s %8s %8s %7s\n", "size", "count", "type", "redop", "time",
           "algbw", "busbw", "#wrong");
    printf("#%11s %12s %6s %6s %11s %8s %8s\n", "(B)", "(elements)", "", "", "(us)", "(GB/s)",
           "(GB/s)");
}

static void print_row(const bench_request *request, const workload *work, figure result,
                      bool first) {
    const double bandwidth =
        result.microseconds > 0 ? (double)work->bytes / result.microseconds / 1e3 : 0;
    const double bus_bandwidth = bandwidth * workload_bus_factor(work);
    if (request->json)
        printf("%s\n  {\"bytes\": %zu, \"count\": %zu, \"time_us\": %.6g, \"algbw_gb_s\": %.6g, "
               "\"busbw_gb_s\": %.6g, \"samples\": %zu, \"wrong\": %" PRIu64 "}",
               first ? "" : ",", work->bytes, work->count, result.microseconds, bandwidth,
               bus_bandwidth, result.samples, result.wrong);
    else
        printf("%12zu %12zu %6s %6s %11.2f %8.2f %8.2f %7" PRIu64 "\n", work->bytes, work->count,
               mfl_dtype_name(work->dtype), reduction_name(work), result.microseconds, bandwidth,
               bus_bandwidth, result.wrong);
    fflush(stdout);
}

/* ---- Measuring ---- */

/* Sizes that round up to the same workload appear once. Returns how many there are. */
static int plan_sizes(const bench_request *request, const mfl_group *group, workload *workloads) {
    int count = 0;
    for (size_t bytes = request->min_bytes;; bytes = bytes ? bytes * (size_t)request->factor : 1) {
        workload *work = &workloads[count];
        *work = (workload){
            .operation = request->operation,
            .dtype = request->dtype,
            .reduction = request->reduction,
            .rank = mfl_group_rank(group),
            .ranks = mfl_group_size(group),
        };
        workload_resize(work, bytes);
        count += count == 0 || work->bytes > work[-1].bytes;
        if (bytes ? bytes > request->max_bytes / (size_t)request->factor : !request->max_bytes)
            return count;
    }
}

/* Gives each group data of its own, so that a result from the wrong group does not pass. */
static int choose_seed(const bench_request *request, rig *bench) {
    mfl_group *group;
    CLI_TRY(cli_check(mfl_mesh_group(bench->control, request->axes, &group)));
    bench->seed = (uint64_t)mfl_mesh_rank(bench->control) << 32;
    return cli_check(mfl_broadcast(group, &bench->seed, &bench->seed, 1, MFL_U64, 0, NULL));
}

static int measure_sizes(const bench_request *request, rig *bench, workload *workloads) {
    mfl_group *group;
    CLI_TRY(cli_check(mfl_mesh_group(bench->mesh, request->axes, &group)));
    const int count = plan_sizes(request, group, workloads);
    CLI_TRY(choose_seed(request, bench));
    CLI_TRY(rig_open(bench, workloads, count));

    const bool prints = mfl_mesh_rank(bench->mesh) == 0;
    const side meshfold = meshfold_side(group, request->mesh_buffers);
    uint64_t wrong = 0;
    if (prints)
        print_header(request, workloads, bench->mesh);
    for (int i = 0; i < count; i++) {
        figure result;
        CLI_TRY(rig_measure(bench, &workloads[i], &meshfold, 1, &result));
        if (prints)
            print_row(request, &workloads[i], result, i == 0);
        wrong += result.wrong;
    }
    if (prints && request->json)
        puts("\n]}");
    if (prints && wrong)
        return cli_error(CLI_FAILED, "%" PRIu64 " elements were wrong", wrong);
    return CLI_OK;
}

int bench_rank(const bench_request *request, mfl_mesh *mesh, mfl_mesh *control) {
    rig bench = {
        .timer = &timer_cpu,
        .mesh = mesh,
        .control = control,
        .mesh_buffers = request->mesh_buffers,
        .seconds = request->seconds,
    };
#ifdef MFL_HAS_CUDA
    if (request->device == MFL_DEVICE_CUDA)
        bench.timer = &timer_cuda;
#endif
    workload *workloads = calloc(MAX_SIZES, sizeof *workloads);
    const int status = workloads ? measure_sizes(request, &bench, workloads)
                                 : cli_error(CLI_FAILED, "out of memory");
    if (status != CLI_OK) { /* before freeing, which on a GPU waits for the other ranks' kernels */
        mfl_mesh_abort(control, "its benchmark failed");
        mfl_mesh_abort(mesh, "its benchmark failed");
    }
    rig_close(&bench);
    free(workloads);
    return status;
}
