#include "graph/exec/ranks.h"

#include "mesh/mesh.h"

int mfl_ranks_in_process(const mfl_mesh *mesh) {
    const mfl_seat *seats = mesh->job->board->seats;
    int count = 0;
    for (int rank = 0; rank < mfl_mesh_size(mesh); rank++)
        count += seats[rank].profile.process == seats[mfl_mesh_rank(mesh)].profile.process;
    return count;
}

mfl_status mfl_group_create_for_runs(mfl_mesh *mesh, const int *ranks, int count, mfl_group **out) {
    MFL_TRY(mfl_group_create(mesh, ranks, count, out));
    (*out)->members.owner_orders_graphs = true;
    return MFL_OK;
}
