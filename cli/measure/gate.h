/* How the ranks of a measurement meet between calls: a page of shared memory that belongs to none
 * of the libraries being timed, and so warms up none of them. Functions return a CLI status. */
#ifndef MESHFOLD_CLI_MEASURE_GATE_H
#define MESHFOLD_CLI_MEASURE_GATE_H

#include <stdint.h>

#include <meshfold/meshfold.h>

typedef struct gate {
    struct gate_slot *slots;
    mfl_mesh *control;
    int rank, ranks;
    bool crowded; /* more ranks than processors */
    uint64_t turn;
} gate;

/* Collective over `control`, a CPU mesh. Aborting that mesh ends every wait at the gate. */
int gate_open(gate *self, mfl_mesh *control);
void gate_close(gate *self);

/* Barriers; the last two replace `value` by the largest or the sum of all ranks'. */
int gate_wait(gate *self);
int gate_max(gate *self, uint64_t *value);
int gate_sum(gate *self, uint64_t *value);

/* A barrier that all ranks leave at the same reading of the clock, which is left in `start`. */
int gate_line_up(gate *self, uint64_t *start);

/* In nanoseconds; the same clock on every rank. */
uint64_t gate_clock(void);

#endif
