/* Times several implementations of a collective, its "sides", by one method.
 *
 * The sides take turns, so that drift hits them alike. Before every sample each rank rewrites its
 * input and the ranks line up; a sample is the slowest rank's time, and the figure is the median.
 * Each side's first and last results are checked. Functions return a CLI status, and all but
 * rig_close are collective over the mesh. */
#ifndef MESHFOLD_CLI_MEASURE_RIG_H
#define MESHFOLD_CLI_MEASURE_RIG_H

#include "measure/gate.h"
#include "measure/pattern.h"
#include "measure/workload.h"

enum { MAX_SIDES = 16 };

typedef struct side {
    const char *name;
    int (*call)(void *context, const workload *work, const void *src, void *dst, void *stream);
    void *context;
    bool mesh_buffers; /* from mfl_mesh_alloc, not the rank's private memory */
} side;

side meshfold_side(mfl_group *group, bool mesh_buffers);

typedef struct figure {
    double microseconds;
    size_t samples;
    uint64_t wrong; /* elements, over all ranks */
} figure;

typedef struct rig {
    /* Set by the caller. */
    const struct timer *timer;
    mfl_mesh *mesh;    /* whose device the buffers are on */
    mfl_mesh *control; /* a CPU mesh of the same ranks; may be the same mesh */
    bool mesh_buffers; /* whether any side wants them */
    bool read_results; /* on a CPU, read all of dst between calls, as a program would */
    double seconds;    /* for one workload and all its sides; exceeded if calls are very long */
    uint64_t seed;     /* the same within a group; advances with every sample */

    gate gate;
    pattern *data;
    void *src, *dst, *mesh_src, *mesh_dst;
    void *timer_state;
} rig;

extern const struct timer timer_cpu;
extern const struct timer timer_cuda; /* only in a build with CUDA */

/* Makes room for any of the workloads, which share a type and a reduction. */
int rig_open(rig *self, const workload *workloads, int workload_count);

/* Accepts a rig that rig_open left half made. Mesh buffers go with their mesh. */
void rig_close(rig *self);

/* Gives every rank the same figures, one for each side. */
int rig_measure(rig *self, const workload *work, const side *sides, int side_count,
                figure *figures);

#endif
