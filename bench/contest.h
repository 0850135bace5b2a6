/* What the programs that set Meshfold against a peer have in common: their command line, their
 * loop and their output, which compare.py reads. Functions return a CLI status.
 *
 *     PROGRAM [--sides meshfold,meshfold-alloc,peer] [--seconds S] [--read-results]
 *             [--library PATH] [--nodes N] OPERATION:BYTES...
 *
 * Rank 0 prints a JSON object for each operation, size and side. All data is f32, and summed.
 * variant.h lists the sides that there are besides `peer`. */
#ifndef MESHFOLD_BENCH_CONTEST_H
#define MESHFOLD_BENCH_CONTEST_H

#include "variant.h"

enum { MAX_ROUNDS = 256, MAX_PEER_SIDES = 2, MAX_VARIANTS = MAX_SIDES - MAX_PEER_SIDES };

typedef struct contest {
    variant variants[MAX_VARIANTS];
    int variant_count;
    bool with_peer;
    double seconds;
    bool read_results;
    const char *library; /* the peer's, where it is loaded at run time */
    int nodes;           /* that the ranks must turn out to be on */
    int round_count;
    struct {
        collective operation;
        size_t bytes;
    } rounds[MAX_ROUNDS];
} contest;

/* Lists the ways in which the peer can do `work`, and returns how many; 0 if it has none. */
typedef int peer_sides(void *peer, const workload *work, side sides[MAX_PEER_SIDES]);

int contest_parse(int argc, char **argv, contest *out);

/* `timed` is whether waits have the environment's timeout, or none. */
int contest_create_mesh(mfl_device device, bool timed, mfl_mesh **out);

/* Wrong results fail the contest, once all of it has run. */
int contest_run(contest *self, const struct timer *timer, mfl_mesh *mesh, mfl_mesh *control,
                peer_sides *list_sides, void *peer);

#endif
