/* `meshfold bench`: bench.c reads the request and finds its ranks; bench_rank.c is one of them. */
#ifndef MESHFOLD_CLI_BENCH_H
#define MESHFOLD_CLI_BENCH_H

#include "measure/workload.h"

typedef struct bench_request {
    collective operation;
    const char *shape, *axes; /* either may be NULL, as in the C API */
    mfl_device device;
    mfl_dtype dtype;
    mfl_op reduction;
    size_t min_bytes, max_bytes;
    int factor;
    double seconds;
    bool mesh_buffers, json;
} bench_request;

/* Measures every size; rank 0 prints. `control` is a CPU mesh of the same shape as `mesh`, and may
 * be the same one. A rank that fails aborts both. Returns a CLI status. */
int bench_rank(const bench_request *request, mfl_mesh *mesh, mfl_mesh *control);

#endif
