/* The transport between CPU ranks of one machine: setting up and taking down. */
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "base/setting.h"
#include "job/segment.h"
#include "transport/shm/link.h"

static mfl_status open_port(const mfl_members *everyone, mfl_port_settings *settings,
                            mfl_heap *heap, void **out) {
    const mfl_kernels *kernels;
    MFL_TRY(mfl_kernels_choose(&kernels));
    mfl_shm_port *port = malloc(sizeof *port);
    if (!port)
        return mfl_fail(MFL_NO_MEMORY, "allocating the shared-memory transport");
    *port = (mfl_shm_port){.job = everyone->job,
                           .heap = heap,
                           .kernels = kernels,
                           .first_step = settings->first_step,
                           .x_cell = 256 * MFL_KIB,
                           .x_one_shot = 16 * MFL_KIB,
                           .x_direct = 4 * MFL_KIB,
                           .x_stream = 4 * MFL_MIB,
                           .x_chunk = 64 * MFL_KIB,
                           .x_tile = 8 * MFL_KIB};
    mfl_setting_u64("X_SLOT", 0, UINT64_MAX, &port->x_cell);
    mfl_setting_u64("X_ONE", 0, UINT64_MAX, &port->x_one_shot);
    mfl_setting_u64("X_DIRECT", 0, UINT64_MAX, &port->x_direct);
    mfl_setting_u64("X_STREAM", 0, UINT64_MAX, &port->x_stream);
    mfl_setting_u64("X_CHUNK", 0, UINT64_MAX, &port->x_chunk);
    mfl_setting_u64("X_FLAGS", 0, UINT64_MAX, &port->x_flags);
    mfl_setting_u64("X_TILE", 0, UINT64_MAX, &port->x_tile);
    *out = port;
    return MFL_OK;
}

static mfl_status check(void *port) {
    return mfl_job_check(((mfl_shm_port *)port)->job);
}

/* The first member makes a segment and hands it round. */
static mfl_status share_segment(const mfl_members *members, const char *name, size_t bytes,
                                int *descriptor) {
    if (members->rank != 0)
        return mfl_members_receive(members, 0, NULL, 0, descriptor);
    MFL_TRY(mfl_job_withdraw(members->job, mfl_segment_create(name, bytes, descriptor)));
    for (int peer = 1; peer < members->size; peer++)
        MFL_TRY(mfl_members_send(members, peer, NULL, 0, *descriptor));
    return MFL_OK;
}

static mfl_status map_together(const mfl_members *members, const char *name, size_t bytes,
                               void **out) {
    int descriptor = -1;
    mfl_status status = share_segment(members, name, bytes, &descriptor);
    if (status == MFL_OK)
        status = mfl_job_withdraw(members->job, mfl_segment_map(descriptor, bytes, out));
    mfl_close(&descriptor);
    return status;
}

static mfl_status allocate(void *port, const mfl_members *everyone, mfl_region *region) {
    (void)port;
    /* A memfd of any size can be made, and would fail only later, at a page fault. */
    struct sysinfo machine;
    if (sysinfo(&machine) != 0)
        return mfl_job_withdraw(everyone->job, mfl_fail_errno("asking for the memory size"));
    const size_t memory = (machine.totalram + machine.totalswap) * machine.mem_unit;
    if (region->bytes > memory / everyone->size)
        return mfl_fail(MFL_NO_MEMORY,
                        "%zu bytes on each of %d ranks is more than this machine's %zu",
                        region->bytes, everyone->size, memory);
    region->stride = mfl_round_up(mfl_max(region->bytes, 1), MFL_PAGE);
    return map_together(everyone, "meshfold-allocation", region->stride * everyone->size,
                        (void **)&region->base);
}

static void release(void *port, const mfl_region *region) {
    (void)port;
    mfl_segment_unmap(region->base);
}

static void close_link(void *state) {
    mfl_shm_link *link = state;
    if (link)
        mfl_segment_unmap(link->bell);
    free(link);
}

static size_t clamp(size_t value, size_t least, size_t most) {
    return mfl_min(mfl_max(value, least), most);
}

/* Fresh memory says that everything stands at step 0. To start elsewhere, each rank sets the flags
 * that it will write, before any peer looks at them. */
static mfl_status start_counters_at(mfl_shm_link *link, uint64_t first) {
    link->step = first;
    for (int parity = 0; parity < 2; parity++)
        atomic_store(&mfl_shm_slot(link, link->rank, parity)->step, first);
    for (int peer = 0; peer < link->size; peer++) {
        link->sending[peer] = link->receiving[peer] = (mfl_lane_end){first, first, 0};
        mfl_lane *lane = &link->lanes[link->rank * link->size + peer];
        atomic_store(&lane->taken, first);
        for (int i = 0; i < MFL_LANE_CHUNKS; i++)
            atomic_store(&lane->envelopes[i].number, first);
    }
    return mfl_members_agree(link->members, first);
}

static mfl_status open_link(void *state, const mfl_members *members, void **out) {
    mfl_shm_port *port = state;
    mfl_shm_link *link = calloc(1, sizeof *link);
    if (!link)
        return mfl_job_withdraw(port->job, mfl_fail(MFL_NO_MEMORY, "allocating a group"));
    const size_t size = members->size;
    link->port = port;
    link->members = members;
    link->rank = members->rank;
    link->size = members->size;
    link->cell_bytes = mfl_round_down(mfl_max(port->x_cell / size, 8 * MFL_KIB), MFL_PAGE);
    link->chunk_bytes = mfl_round_down(
        clamp(4 * MFL_MIB / (size * MFL_LANE_CHUNKS), MFL_PAGE, 32 * MFL_KIB), MFL_PAGE);
    /* An odd number of line pairs, so that the same place in different slots falls in different
     * cache sets. */
    link->slot_stride =
        mfl_round_up(sizeof(mfl_slot) + size * (link->cell_bytes + MFL_SLOT_SPARE_BYTES),
                     MFL_PAGE) +
        6 * MFL_CACHE_LINE;

    const size_t slots_at = sizeof(mfl_bell);
    const size_t lanes_at = slots_at + 2 * size * link->slot_stride;
    const size_t chunks_at = mfl_round_up(lanes_at + size * size * sizeof(mfl_lane), MFL_PAGE);
    const size_t bytes = chunks_at + size * size * MFL_LANE_CHUNKS * link->chunk_bytes;
    mfl_status status = map_together(members, "meshfold-group", bytes, (void **)&link->bell);
    if (status == MFL_OK) {
        link->slots = (char *)link->bell + slots_at;
        link->lanes = (mfl_lane *)((char *)link->bell + lanes_at);
        link->chunks = (char *)link->bell + chunks_at;
        if (port->first_step)
            status = start_counters_at(link, port->first_step);
    }
    if (status != MFL_OK) {
        close_link(link);
        return status;
    }
    *out = link;
    return MFL_OK;
}

const mfl_transport mfl_transport_shm = {
    .open = open_port,
    .close = free,
    .check = check,
    .allocate = allocate,
    .release = release,
    .open_link = open_link,
    .close_link = close_link,
    .collective = mfl_shm_collective,
    .messages = mfl_shm_messages,
};
