/* Cutting a plan into the pieces that a GPU replays from CUDA graphs. */
#ifndef MFL_GRAPH_EXEC_PIECES_H
#define MFL_GRAPH_EXEC_PIECES_H

#include "graph/exec/plan.h"

enum {
    MFL_LEAST_PIECE = 3,      /* launches, if none is a collective */
    MFL_MOST_PIECE = 1 << 14, /* with its loops unrolled */
    MFL_MOST_PIECES = 4096,
};

/* A piece is a range of steps that is entered at its first, left at its end, and needs no decision
 * of the host's on the way. It holds whole the counted loops that have no such decision and fit. */
typedef struct mfl_pieces {
    size_t *ends; /* for each step, that of the piece that starts there, or 0 */
    size_t count;
} mfl_pieces;

/* How many more collectives are on the second stream after a step than before it. */
static inline int mfl_flights_added(const mfl_plan_step *step) {
    if (!step->crossing || step->crossing->kind == MFL_CROSSING_RETURN)
        return 0;
    return step->crossing->kind == MFL_CROSSING_FORK ? 1 : -1;
}

/* A piece uses the second stream only if it `may_fork`, and then joins it again. */
mfl_status mfl_plan_cut(mfl_plan *plan, bool may_fork, mfl_pieces *pieces);

#endif
