/* A group's shared memory, and one rank's view of it.
 *
 *     bell | slots: two for each rank | lanes: one for each ordered pair | the lanes' chunks
 *
 * Collectives go through the slots (exchange.h), sends and receives through the lanes. */
#ifndef MFL_TRANSPORT_SHM_LINK_H
#define MFL_TRANSPORT_SHM_LINK_H

#include "reduce/fold.h"
#include "transport/transport.h"

/* A slot's first cache line; the payload follows. A tiny payload takes the offer's place, so that
 * flag, signature and data cross between cores in one line. */
typedef struct mfl_slot {
    _Atomic uint64_t step;
    mfl_signature signature;
    union {
        mfl_offer offer;
        char tiny[32];
    };
} mfl_slot;

_Static_assert(sizeof(mfl_slot) == MFL_CACHE_LINE, "a slot's header is one line");

enum { MFL_LANE_CHUNKS = 8 };

/* Announces a chunk of a message, and holds the whole message if that is tiny. */
typedef struct mfl_envelope {
    _Alignas(MFL_CACHE_LINE) _Atomic uint64_t number; /* of the chunk in its lane, from 1 */
    uint64_t bytes;                                   /* of the whole message */
    uint64_t dtype;
    char tiny[40];
} mfl_envelope;

/* A ring of chunks from one rank to another. */
typedef struct mfl_lane {
    mfl_envelope envelopes[MFL_LANE_CHUNKS];
    _Alignas(2 * MFL_CACHE_LINE) _Atomic uint64_t taken; /* the sender's credit */
} mfl_lane;

/* One end of a lane, private to its rank. */
typedef struct mfl_lane_end {
    uint64_t count;       /* chunks put or taken */
    uint64_t known_taken; /* the sender's last look at `taken` */
} mfl_lane_end;

typedef struct mfl_shm_port {
    mfl_job *job;
    mfl_journal *journal;
    mfl_heap *heap;
    const mfl_kernels *kernels;
    uint64_t first_step;
} mfl_shm_port;

typedef struct mfl_shm_link {
    mfl_shm_port *port;
    const mfl_members *members;
    int rank, size;

    mfl_bell *bell; /* also the start of the mapping */
    char *slots;
    size_t slot_stride;
    size_t cell_bytes; /* a slot's payload has a cell for each rank */
    uint64_t step;     /* the last one that all ranks have posted */
    uint64_t calls;

    mfl_lane *lanes;
    char *chunks;
    size_t chunk_bytes;
    mfl_lane_end sending[MFL_MAX_RANKS], receiving[MFL_MAX_RANKS];
} mfl_shm_link;

/* Room in a slot beyond its cells, for each rank. */
enum { MFL_SLOT_SPARE_BYTES = 32 };

static inline mfl_slot *mfl_shm_slot(const mfl_shm_link *link, int rank, uint64_t step) {
    return (mfl_slot *)(link->slots + (2 * (size_t)rank + step % 2) * link->slot_stride);
}

/* The entries of mfl_transport_shm that have files of their own. */
mfl_status mfl_shm_collective(void *state, const mfl_call *call, void *stream);
mfl_status mfl_shm_advance(mfl_transit *transit, bool *moved);
mfl_status mfl_shm_judge(const mfl_transit *transit, const mfl_wait *wait);

#endif
