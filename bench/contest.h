/* What the programs that set Meshfold against a peer have in common: their command line, their
 * loop and their output, which compare.py reads. Functions return a CLI status.
 *
 *     PROGRAM [--sides meshfold,meshfold-alloc,peer] [--seconds S] [--read-results]
 *             [--library PATH] OPERATION:BYTES...
 *
 * Rank 0 prints a JSON object for each operation, size and side. All data is f32, and summed. */
#ifndef MESHFOLD_BENCH_CONTEST_H
#define MESHFOLD_BENCH_CONTEST_H

#include "measure/rig.h"

enum { MAX_ROUNDS = 256 };

typedef enum entrant { MESHFOLD, MESHFOLD_ALLOC, PEER, ENTRANT_COUNT } entrant;

typedef struct contest {
    bool entered[ENTRANT_COUNT];
    double seconds;
    bool read_results;
    const char *library; /* the peer's, where it is loaded at run time */
    int round_count;
    struct {
        collective operation;
        size_t bytes;
    } rounds[MAX_ROUNDS];
} contest;

enum { MAX_PEER_SIDES = MAX_SIDES - PEER };

/* Lists the ways in which the peer can do `work`, and returns how many; 0 if it has none. */
typedef int peer_sides(void *peer, const workload *work, side sides[MAX_PEER_SIDES]);

int contest_parse(int argc, char **argv, contest *out);

/* Wrong results fail the contest, once all of it has run. */
int contest_run(const contest *self, const struct timer *timer, mfl_mesh *mesh, mfl_mesh *control,
                peer_sides *list_sides, void *peer);

#endif
