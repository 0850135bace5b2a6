/* Why a handle is refused. These need no GPU. */
#include <meshfold/device.h>

#include "support/group.h"

static void handles_are_refused(rank *self) {
    const group all = group_by_axes(self, NULL);
    const void *memory = self->mesh_memory.memory;
    mfl_pipes pipes;
    mfl_window window;
    expect_error(self, mfl_group_pipes(all.handle, &pipes), MFL_UNSUPPORTED, "CUDA mesh");
    expect_error(self, mfl_mesh_window(self->mesh, memory, &window), MFL_UNSUPPORTED, "CUDA mesh");

    expect_error(self, mfl_group_pipes_for(MFL_PROTOCOL + 1, all.handle, &pipes), MFL_UNSUPPORTED,
                 "protocol");
    expect_error(self, mfl_mesh_window_for(MFL_PROTOCOL - 1, self->mesh, memory, &window),
                 MFL_UNSUPPORTED, "protocol");

    expect_error(self, mfl_group_pipes(NULL, &pipes), MFL_INVALID, "group is NULL");
    expect_error(self, mfl_group_pipes(all.handle, NULL), MFL_INVALID, "out is NULL");
    expect_error(self, mfl_mesh_window(NULL, memory, &window), MFL_INVALID, "mesh is NULL");
    expect_error(self, mfl_mesh_window(self->mesh, memory, NULL), MFL_INVALID, "out is NULL");
    expect_ok(self, mfl_barrier(all.handle, NULL));
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"handles/refused", handles_are_refused, CPU_THREADS, 2, .mesh_memory = true},
        {0},
    };
    return run_scenarios(CPU_THREADS, (const scenario *const[]){scenarios, NULL}, argc, argv);
}
