/* A *wire* is an NCCL communicator whose kernels have a deadline.
 *
 * The scripts on either side of such a kernel report to a beacon in host memory, replayed ones too.
 * The watchdog reads it, and halts NCCL once the mesh has failed. */
#ifndef MFL_HIERARCHY_CUDA_WIRE_H
#define MFL_HIERARCHY_CUDA_WIRE_H

#include "hierarchy/cuda/writer.h"
#include "transport/cuda/mapping.h"
#include "transport/nccl/communicator.h"

typedef struct mfl_wire {
    const mfl_members *members;
    mfl_communicator *communicator;
    mfl_mapping beacon;
    uint64_t ticket; /* counts up what launches have asked of NCCL, outside graphs */
    bool captured;   /* some graph may hold a kernel of it */

    /* The watchdog's. */
    struct mfl_wire *next;
    uint64_t departure, departure_seen; /* as on the beacon, and when it first was */
    uint64_t error_seen;                /* when NCCL first reported one; 0 for never */
} mfl_wire;

/* Collective. */
mfl_status mfl_wire_open(mfl_wire *wire, const mfl_members *members,
                         const mfl_port_settings *settings);

/* Closes several at once, since NCCL takes its time. The last may be zeroed or half built. */
void mfl_wires_close(mfl_wire *wires, int count, const mfl_job *job);

/* Blames the senders of what is to be received, and the receivers of sends too large for NCCL to
 * buffer. With nothing to be received, all receivers. */
mfl_errand mfl_errand_for(const mfl_nccl_transfer *transfers, size_t count,
                          const mfl_signature *signature, uint64_t limit);

/* Flushes the writer, queues the transfers on its stream, and leaves a step in it. */
mfl_status mfl_wire_carry(mfl_wire *wire, mfl_writer *writer, const mfl_nccl_transfer *transfers,
                          size_t count, mfl_errand errand);

/* ---- For the watchdog ---- */

/* Fails the mesh if a kernel has run past its limit, or if NCCL has failed. */
void mfl_wire_inspect(mfl_wire *wire, uint64_t now);

/* To be repeated once the mesh has failed. In the end every kernel of the wire returns. */
void mfl_wire_halt(mfl_wire *wire);

#endif
