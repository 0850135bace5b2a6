#include "progress/keep.h"

#include <stdlib.h>
#include <string.h>

/* Puts `bytes` from `data` at the start of the request's copies, with room for `more` behind. */
static mfl_status keep(mfl_request *request, const void *data, size_t bytes, size_t more) {
    if (bytes + more > request->copies_bytes) {
        void *larger = realloc(request->copies, bytes + more);
        if (!larger)
            return mfl_fail(MFL_NO_MEMORY, "copying the arguments of a started call");
        request->copies = larger;
        request->copies_bytes = bytes + more;
    }
    if (bytes)
        memcpy(request->copies, data, bytes);
    return MFL_OK;
}

static mfl_status keep_uneven(mfl_request *request, const mfl_whole_uneven *given, size_t ranks) {
    typedef struct kept {
        mfl_uneven uneven;
        mfl_operand buffers;
        size_t arrays[];
    } kept;
    const size_t array_bytes = ranks * sizeof(size_t);
    MFL_TRY(keep(request, NULL, 0, sizeof(kept) + 4 * array_bytes));
    kept *copy = request->copies;
    *copy = (kept){given->uneven, given->buffers};
    mfl_uneven *uneven = &copy->uneven;
    uneven->send_counts = memcpy(copy->arrays, uneven->send_counts, array_bytes);
    uneven->send_offsets = memcpy(copy->arrays + ranks, uneven->send_offsets, array_bytes);
    if (!uneven->packed_counts) {
        uneven->recv_counts = memcpy(copy->arrays + 2 * ranks, uneven->recv_counts, array_bytes);
        uneven->recv_offsets = memcpy(copy->arrays + 3 * ranks, uneven->recv_offsets, array_bytes);
    } else if (uneven->packed_offsets == given->recv_offsets) { /* not the caller's array */
        uneven->recv_offsets = uneven->packed_offsets = copy->arrays + 3 * ranks;
    }
    request->call.uneven = uneven;
    request->call.operands = &copy->buffers;
    return MFL_OK;
}

mfl_status mfl_keep_call(mfl_request *request, const mfl_call *call, int ranks) {
    request->call = *call;
    if (call->uneven)
        return keep_uneven(request, (const mfl_whole_uneven *)call->uneven, ranks);
    MFL_TRY(keep(request, call->operands, call->operand_count * sizeof *call->operands, 0));
    request->call.operands = request->copies;
    return MFL_OK;
}

mfl_status mfl_keep_parcels(mfl_request *request, const mfl_parcel *parcels, size_t count) {
    MFL_TRY(keep(request, parcels, count * sizeof *parcels, 0));
    request->batch = (mfl_batch){request->copies, count, count};
    return MFL_OK;
}
