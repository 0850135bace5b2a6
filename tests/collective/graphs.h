#ifndef TESTS_COLLECTIVE_GRAPHS_H
#define TESTS_COLLECTIVE_GRAPHS_H

#include "support/rank.h"

/* Each round has new data at the captured addresses. Rank 0 never captures: to its peers a replay
 * must look like any other call. */
void mix_replays_with_eager_calls(rank *self, int rounds, int replays_per_call);

#endif
