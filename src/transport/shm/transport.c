/* The transport between CPU ranks of one machine: setting up and taking down. */
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "job/segment.h"
#include "transport/shm/link.h"

/* For each rank and group. Both slots and the data that passes through them fit a core's L2 cache.
 */
#define SLOT_BYTES (256 * MFL_KIB)
#define LEAST_CELL_BYTES (8 * MFL_KIB)
#define LANES_BYTES (4 * MFL_MIB)
#define MOST_CHUNK_BYTES (32 * MFL_KIB)

static mfl_status open_port(const mfl_members *everyone, mfl_port_settings *settings,
                            mfl_heap *heap, void **out) {
    const mfl_kernels *kernels;
    MFL_TRY(mfl_kernels_choose(&kernels));
    mfl_shm_port *port = malloc(sizeof *port);
    if (!port)
        return mfl_fail(MFL_NO_MEMORY, "allocating the shared-memory transport");
    *port = (mfl_shm_port){.job = everyone->job,
                           .journal = mfl_job_journal(everyone->job),
                           .heap = heap,
                           .kernels = kernels,
                           .first_step = settings->first_step};
    *out = port;
    return MFL_OK;
}

static mfl_status check(void *port) {
    return mfl_job_check(((mfl_shm_port *)port)->job);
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
    MFL_TRY(mfl_members_map_segment(everyone, "meshfold-allocation",
                                    region->stride * everyone->size, (void **)&region->base));
    region->own = region->base + everyone->rank * region->stride;
    return MFL_OK;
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

/* Fresh memory says that everything stands at step 0. To start elsewhere, each rank sets the flags
 * that it will write, before any peer looks at them. */
static mfl_status start_counters_at(mfl_shm_link *link, uint64_t first) {
    link->step = first;
    for (int parity = 0; parity < 2; parity++)
        atomic_store(&mfl_shm_slot(link, link->rank, parity)->step, first);
    for (int peer = 0; peer < link->size; peer++) {
        link->sending[peer] = link->receiving[peer] = (mfl_lane_end){first, first};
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
    link->cell_bytes = mfl_round_down(mfl_max(SLOT_BYTES / size, LEAST_CELL_BYTES), MFL_PAGE);
    link->chunk_bytes =
        mfl_round_down(mfl_min(LANES_BYTES / (size * MFL_LANE_CHUNKS), MOST_CHUNK_BYTES), MFL_PAGE);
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
    mfl_status status =
        mfl_members_map_segment(members, "meshfold-group", bytes, (void **)&link->bell);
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
    .advance = mfl_shm_advance,
    .judge = mfl_shm_judge,
};
