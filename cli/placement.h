/* Where each rank of a job runs, and what it is told. */
#ifndef MESHFOLD_CLI_PLACEMENT_H
#define MESHFOLD_CLI_PLACEMENT_H

#include <hwloc.h>
#include <stdbool.h>

typedef struct placement {
    hwloc_topology_t topology;
    int ranks;
    int gpus;
    int port;     /* for torch.distributed's store */
    char job[40]; /* unique on this machine */
} placement;

/* The machine, cut down to the processors that this process may use. Returns a CLI status. */
int placement_load_topology(hwloc_topology_t *out);

/* Returns a CLI status; there is nothing to destroy after a failure. */
int placement_create(int ranks, placement *out);
void placement_destroy(placement *plan);

/* Pins this process and sets its environment as those of `rank`. On failure errno says why. */
bool placement_apply(const placement *plan, int rank);

#endif
