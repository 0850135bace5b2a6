/* What moves the data. A transport has a port for each mesh and a link for each group.
 *
 * Arguments have been validated before they get here, and a link sees one call at a time. */
#ifndef MFL_TRANSPORT_TRANSPORT_H
#define MFL_TRANSPORT_TRANSPORT_H

#include <meshfold/device.h>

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
    mfl_status (*messages)(void *port, const mfl_message *messages, size_t count, void *stream);

    /* For the caller's own kernels; NULL where there are none. */
    void (*pipes)(const void *link, mfl_pipes *out);
} mfl_transport;

extern const mfl_transport mfl_transport_shm;
extern const mfl_transport mfl_transport_cuda;

#endif
