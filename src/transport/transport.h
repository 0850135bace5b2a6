/* What moves the data. A transport has a port for each mesh and a link for each group.
 *
 * Arguments have been validated before they get here, and a link sees one call at a time, except
 * that `advance` and `judge` may run beside a collective and beside each other. */
#ifndef MFL_TRANSPORT_TRANSPORT_H
#define MFL_TRANSPORT_TRANSPORT_H

#include <meshfold/device.h>

#include "job/wait.h"
#include "transport/call.h"
#include "transport/heap.h"
#include "transport/members.h"

typedef struct mfl_port_settings {
    int gpu; /* -1 on the CPU */
    int max_blocks;
    bool trap;
    bool shares_gpu;     /* with a rank in another process */
    bool has_clusters;   /* the GPU can launch thread block clusters */
    bool through_host;   /* ranks exchange through pinned host memory */
    uint64_t first_step; /* where counters start, so that tests can make them wrap */
} mfl_port_settings;

/* A message that the host moves bit by bit. All but `message` starts as zero. */
typedef struct mfl_transit {
    mfl_message message;
    size_t bytes_moved;
    bool finished;
    bool polled; /* no peer will ring this rank's bell for it, so its driver must not sleep long */
} mfl_transit;

typedef struct mfl_transport {
    /* Collective over `everyone`. The arguments outlive the port. Settles `settings` among the
     * ranks. On failure `*port` may be left half built, for `close`. */
    mfl_status (*open)(const mfl_members *everyone, mfl_port_settings *settings, mfl_heap *heap,
                       void **port);
    void (*close)(void *port);
    mfl_status (*check)(void *port);

    /* Collective. Given region->bytes, sets base, own and stride. Running out of memory is reported
     * to all ranks alike and leaves the mesh usable. */
    mfl_status (*allocate)(void *port, const mfl_members *everyone, mfl_region *region);
    void (*release)(void *port, const mfl_region *region);

    /* Collective over `members`, which outlive the link. */
    mfl_status (*open_link)(void *port, const mfl_members *members, void **link);
    /* Waits for this rank's queued calls; NULL where calls block. */
    void (*drain_link)(void *link);
    void (*close_link)(void *link);

    /* Whether the transport can use this buffer; NULL where there is no telling. */
    bool (*reaches)(const void *buffer);
    bool takes_stream;

    mfl_status (*collective)(void *link, const mfl_call *call, void *stream);

    /* Where there are streams: queues a batch. */
    mfl_status (*messages)(void *port, const mfl_message *messages, size_t count, void *stream);
    /* Where there are none: moves some of a message if it can, and then sets `*moved`. It never
     * waits, and uses the buffer only while it runs. Of each link, peer and direction it is given
     * only the oldest unfinished message, by one thread at a time. An error has failed the mesh. */
    mfl_status (*advance)(mfl_transit *transit, bool *moved);
    /* As mfl_wait_judge, for a message that `advance` could not move after the wait's review. */
    mfl_status (*judge)(const mfl_transit *transit, const mfl_wait *wait);

    /* For the caller's own kernels; NULL where there are none. */
    void (*pipes)(const void *link, mfl_pipes *out);
} mfl_transport;

extern const mfl_transport mfl_transport_shm;
extern const mfl_transport mfl_transport_cuda;

#endif
