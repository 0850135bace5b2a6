/* How the ranks of a measurement meet between calls: a page of shared memory that belongs to none
 * of the libraries being timed, and so warms up none of them. Each node has its own page, and
 * between nodes their first ranks meet through the control mesh. Functions return a CLI status. */
#ifndef MESHFOLD_CLI_MEASURE_GATE_H
#define MESHFOLD_CLI_MEASURE_GATE_H

#include <stdint.h>

#include <meshfold/meshfold.h>

typedef struct gate {
    struct gate_slot *slots;
    mfl_mesh *control;
    mfl_group *leaders; /* on the first rank of each node, if there are several */
    int nodes;
    int rank, ranks; /* within this node */
    bool crowded;    /* more ranks than processors */
    uint64_t turn;
} gate;

/* Collective over `control`, a CPU mesh. Aborting that mesh ends every wait at the gate. */
int gate_open(gate *self, mfl_mesh *control);
void gate_close(gate *self);

/* Barriers; the last two replace `value` by the largest or the sum of all ranks'. */
int gate_wait(gate *self);
int gate_max(gate *self, uint64_t *value);
int gate_sum(gate *self, uint64_t *value);

/* A barrier that a node's ranks leave at the same reading of its clock, and the nodes within a
 * message's flight of one another. `start` is that moment, as one number on every rank. */
int gate_line_up(gate *self, uint64_t *start);

/* In nanoseconds; the same clock on every rank of a node. */
uint64_t gate_clock(void);

#endif
