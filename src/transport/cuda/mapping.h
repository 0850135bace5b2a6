/* Device memory that all members of a group can reach.
 *
 * Each allocates a part with cuMemCreate and passes it round as a descriptor. The driver keeps a
 * part for as long as anyone maps it, so a rank can unmap, exit or die without waiting for peers.
 */
#ifndef MFL_TRANSPORT_CUDA_MAPPING_H
#define MFL_TRANSPORT_CUDA_MAPPING_H

#include "transport/members.h"

typedef struct mfl_mapping {
    char *base; /* member r's part is at base + r * stride */
    size_t stride;
} mfl_mapping;

/* Collective. The parts are not zeroed. If one member's GPU is full, all get MFL_NO_MEMORY and the
 * mesh stays usable; any other error fails it. */
mfl_status mfl_mapping_create(const mfl_members *members, int gpu, size_t bytes,
                              mfl_mapping *mapping);

void mfl_mapping_destroy(mfl_mapping mapping, int parts);

#endif
