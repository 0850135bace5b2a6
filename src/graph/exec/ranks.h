/* What an executable needs of a mesh beyond its public calls. */
#ifndef MFL_GRAPH_EXEC_RANKS_H
#define MFL_GRAPH_EXEC_RANKS_H

#include <meshfold/meshfold.h>

/* How many of a mesh's ranks are threads of this process; at least one. */
int mfl_ranks_in_process(const mfl_mesh *mesh);

/* As mfl_group_create. Its CUDA graphs need not order themselves: an executable's runs share their
 * working memory, so the caller has put them in order anyway. */
mfl_status mfl_group_create_for_runs(mfl_mesh *mesh, const int *ranks, int count, mfl_group **out);

#endif
