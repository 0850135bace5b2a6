/* Copying a validated call into a claimed request, so that its caller can return. */
#ifndef MFL_PROGRESS_KEEP_H
#define MFL_PROGRESS_KEEP_H

#include "progress/request.h"

/* What a call's `uneven` points to: an all-to-all-v's arguments as the transports want them, with
 * room for the offsets that were left out. */
typedef struct mfl_whole_uneven {
    mfl_uneven uneven;
    mfl_operand buffers;
    size_t send_offsets[MFL_MAX_RANKS], recv_offsets[MFL_MAX_RANKS];
} mfl_whole_uneven;

/* `ranks` is the size of the group. */
mfl_status mfl_keep_call(mfl_request *request, const mfl_call *call, int ranks);
mfl_status mfl_keep_parcels(mfl_request *request, const mfl_parcel *parcels, size_t count);

#endif
