/* The ways of calling Meshfold that a contest can set side by side. Functions return a CLI status.
 *
 * A variant's name is "meshfold" and any of these, each after a hyphen:
 *
 *     alloc                buffers from mfl_mesh_alloc
 *     untimed              a mesh whose timeout is 0
 *     device               counts in device memory, stated by both sides
 *     packed               counts in device memory, stated by the senders alone
 *     cluster2, cluster4   a launch in clusters of so many blocks
 *
 * The last three lines concern only the uneven all-to-alls. */
#ifndef MESHFOLD_BENCH_VARIANT_H
#define MESHFOLD_BENCH_VARIANT_H

#include "measure/rig.h"

typedef struct variant {
    const char *name;
    bool mesh_buffers, untimed, counts_on_device, packed;
    int cluster_size;

    /* Set by variant_open. */
    mfl_mesh *mesh;
    mfl_group *group;
    struct count_table *table; /* on the mesh's device */
} variant;

int variant_parse(const char *name, variant *out);

/* Collective. What it makes goes with the mesh. */
int variant_open(variant *self, mfl_mesh *mesh);

bool variant_applies(const variant *self, const workload *work);

/* Before and after measuring `work`. The latter adds the packed counts that came out wrong. */
int variant_begin(variant *self, rig *bench, const workload *work, side *out);
int variant_end(const variant *self, rig *bench, const workload *work, figure *result);

#endif
