/* Setting up and taking down a group's staging and wires. */
#include "hierarchy/cuda/bridge.h"

#include <stdlib.h>

#include "gpu/streams.h"
#include "hierarchy/cuda/watchdog.h"
#include "job/remote.h"
#include "transport/cuda/kernels/kernels.h"

/* A network card can be given only what lies within one of the GPU's allocations. */
#define GPU_PAGE (2 * MFL_MIB)

#define FLAGS_BYTES (MFL_MAX_RANKS * sizeof(uint64_t))

/* Each member's part of the staging holds some whole lanes, and ends in its flags. */
static mfl_status map_staging(mfl_hierarchy_link *link, mfl_bridge *bridge, size_t lane_bytes) {
    const mfl_port_settings *settings = link->port->settings;
    const size_t lanes = mfl_divide_up(link->placement.widest, link->local.size);
    const size_t bytes = lanes * mfl_round_up(lane_bytes + FLAGS_BYTES, GPU_PAGE);
    MFL_TRY(settings->through_host
                ? mfl_mapping_create_on_host(&link->local, bytes, &bridge->staging)
                : mfl_mapping_create(&link->local, settings->gpu, bytes, &bridge->staging));
    link->staging = bridge->staging.base;
    link->lane_stride = mfl_round_down(bridge->staging.stride / lanes, GPU_PAGE);
    return MFL_OK;
}

static mfl_status set_scene(const mfl_hierarchy_link *link, mfl_bridge *bridge) {
    const mfl_cuda_link *node = link->node_link;
    const mfl_cuda_port *port = node->port;
    MFL_TRY(mfl_mapping_create_private(port->job, port->settings.gpu, sizeof(mfl_gpu_tally),
                                       &bridge->tally));
    const mfl_gpu_scene scene = {
        .watch = &node->group.home->watch,
        .breaker = port->breaker,
        .tally = (mfl_gpu_tally *)bridge->tally.base,
        .flags = bridge->staging.base + bridge->staging.stride - FLAGS_BYTES,
        .flags_stride = bridge->staging.stride,
        .place = link->local.rank,
        .places = link->local.size,
    };
    bridge->writer.script.scene = scene;
    bridge->writer.max_blocks = port->settings.max_blocks;

    const char *doing = "preparing a group's device memory";
    char *flags = scene.flags + scene.place * scene.flags_stride;
    MFL_TRY(mfl_cuda(mfl_gpu_launch_zero(flags, FLAGS_BYTES, port->stream), doing));
    MFL_TRY(mfl_cuda(mfl_gpu_launch_zero(scene.tally, sizeof *scene.tally, port->stream), doing));
    return mfl_cuda(cudaStreamSynchronize(port->stream), doing);
}

static mfl_status create_branch(mfl_branch *branch) {
    MFL_TRY(mfl_stream_create(0, &branch->stream));
    return mfl_event_create(&branch->event);
}

static mfl_status build(mfl_hierarchy_link *link, mfl_bridge *bridge, size_t lane_bytes) {
    MFL_TRY(map_staging(link, bridge, lane_bytes));
    MFL_TRY(set_scene(link, bridge));
    for (int i = 0; i < MFL_WIRES; i++) {
        MFL_TRY(create_branch(&bridge->branches[i]));
        MFL_TRY(mfl_wire_open(&bridge->wires[i], link->members, link->port->settings));
        mfl_watchdog_watch(link->port, &bridge->wires[i]);
    }
    return mfl_members_agree(link->members, lane_bytes); /* nobody meets one that is not ready */
}

mfl_status mfl_bridge_open(mfl_hierarchy_link *link, size_t lane_bytes) {
    /* A lane has at most two hops under way with each node, both ways. */
    const size_t capacity =
        mfl_max(4 * (size_t)link->placement.widest * link->placement.nodes, MFL_MAX_TRANSFERS);
    mfl_bridge *bridge = calloc(1, sizeof *bridge + capacity * sizeof bridge->transfers[0]);
    if (!bridge)
        return mfl_fail(MFL_NO_MEMORY, "allocating a group");
    bridge->transfer_capacity = capacity;
    link->state = bridge;
    int previous;
    mfl_status status = mfl_gpu_enter(link->port->settings->gpu, &previous);
    if (status == MFL_OK)
        status = build(link, bridge, lane_bytes);
    mfl_gpu_leave(previous);
    return status;
}

void mfl_bridge_close(mfl_hierarchy_link *link) {
    mfl_bridge *bridge = link->state;
    int previous;
    (void)mfl_gpu_enter(link->port->settings->gpu, &previous);
    for (int i = 0; i < MFL_WIRES; i++) {
        mfl_watchdog_forget(link->port, &bridge->wires[i]);
        if (bridge->branches[i].stream)
            (void)cudaStreamDestroy(bridge->branches[i].stream);
        if (bridge->branches[i].event)
            (void)cudaEventDestroy(bridge->branches[i].event);
    }
    mfl_wires_close(bridge->wires, MFL_WIRES, link->port->job);
    mfl_mapping_destroy(&bridge->tally);
    mfl_mapping_destroy(&bridge->staging);
    mfl_gpu_leave(previous);
    free(bridge);
}

int mfl_greeting_steps(const mfl_hierarchy_link *link) {
    int steps = 0;
    while (1 << steps < link->placement.nodes)
        steps++;
    return steps;
}

uint64_t mfl_bridge_limit(const mfl_hierarchy_link *link, int patience) {
    const mfl_job *job = link->port->job;
    const uint64_t share = job->timeout / 20 / (mfl_greeting_steps(link) + 1);
    return job->timeout + patience * mfl_min(mfl_remote_spell(job), share);
}
