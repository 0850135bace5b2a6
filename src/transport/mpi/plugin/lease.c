#include "transport/mpi/plugin/lease.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/clock.h"

enum { LEAST_TAGS = 32768, MOST_LEASES = 1024 };

/* An attribute of the communicator that it duplicates. */
typedef struct duplicate {
    MPI_Comm communicator;
    int node; /* its lowest rank on this node */
    int leases_taken;
} duplicate;

static int forget(MPI_Comm parent, int key, void *value, void *context) {
    (void)parent, (void)key, (void)context;
    free(value);
    return MPI_SUCCESS;
}

/* Gives up the turn between looks, since other meshes of this process may be running. The request
 * of a collective can be neither cancelled nor freed. */
static mfl_status await(MPI_Request *request, double timeout) {
    const uint64_t start = mfl_now();
    for (int done;;) {
        MFL_TRY(MFL_MPI(MPI_Test, request, &done, MPI_STATUS_IGNORE));
        if (done)
            return MFL_OK;
        const uint64_t waited = mfl_now() - start;
        if (timeout > 0 && (double)waited > timeout * MFL_SECOND)
            return mfl_fail(MFL_TIMEOUT,
                            "not every rank of the communicator came to mfl_mesh_create within "
                            "%g s; MPI does not say which are missing",
                            timeout);
        mfl_session_pause(waited < MFL_MILLISECOND ? 0 : 100 * MFL_MICROSECOND);
    }
}

/* These calls have no form with a deadline, but every rank has just been heard from. */
static mfl_status find_node(duplicate *made) {
    MPI_Comm node;
    MFL_TRY(MFL_MPI(MPI_Comm_rank, made->communicator, &made->node));
    MFL_TRY(MFL_MPI(MPI_Comm_split_type, made->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                    &node));
    const mfl_status status = MFL_MPI(MPI_Bcast, &made->node, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    return status;
}

static mfl_status fill(duplicate *made, MPI_Comm parent, double timeout) {
    MPI_Request request;
    MFL_TRY(MFL_MPI(MPI_Comm_idup, parent, &made->communicator, &request));
    MFL_TRY(await(&request, timeout));
    MFL_TRY(MFL_MPI(MPI_Comm_set_errhandler, made->communicator, MPI_ERRORS_RETURN));
    MFL_TRY(MFL_MPI(MPI_Ibarrier, made->communicator, &request));
    MFL_TRY(await(&request, timeout));
    /* Another rank's turn may be held by a thread that waits for another thread of ours. */
    mfl_session_step_aside();
    const mfl_status status = find_node(made);
    mfl_session_step_back();
    return status;
}

/* After a failure MPI may still write to the duplicate, which is therefore not freed. */
static mfl_status attach(MPI_Comm parent, int key, double timeout, duplicate **out) {
    MPI_Errhandler own_handler;
    MFL_TRY(MFL_MPI(MPI_Comm_get_errhandler, parent, &own_handler));
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    *out = calloc(1, sizeof **out);
    mfl_status status =
        *out ? fill(*out, parent, timeout) : mfl_fail(MFL_NO_MEMORY, "duplicating a communicator");
    if (status == MFL_OK)
        status = MFL_MPI(MPI_Comm_set_attr, parent, key, *out);
    if (status != MFL_OK)
        mfl_session_note_failure();
    else if (parent == MPI_COMM_WORLD)
        mfl_session_set_world((*out)->communicator);
    MPI_Comm_set_errhandler(parent, own_handler);
    MPI_Errhandler_free(&own_handler);
    return status;
}

mfl_status mfl_lease_take(MPI_Comm parent, mfl_endpoint *endpoint, mfl_lease *out) {
    static int key = MPI_KEYVAL_INVALID;
    if (key == MPI_KEYVAL_INVALID)
        MFL_TRY(MFL_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, forget, &key, NULL));

    int *highest_tag, found;
    MFL_TRY(MFL_MPI(MPI_Comm_get_attr, MPI_COMM_WORLD, MPI_TAG_UB, (void *)&highest_tag, &found));
    const int64_t all_tags = found ? (int64_t)*highest_tag + 1 : LEAST_TAGS;
    const int tags = (int)mfl_max(all_tags / MOST_LEASES, LEAST_TAGS);

    duplicate *shared;
    MFL_TRY(MFL_MPI(MPI_Comm_get_attr, parent, key, (void *)&shared, &found));
    if (!found || shared->leases_taken == all_tags / tags)
        MFL_TRY(attach(parent, key, endpoint->timeout, &shared));

    *out = (mfl_lease){shared->communicator, shared->leases_taken++ * tags};
    endpoint->node = shared->node;
    endpoint->tags = tags;
    MFL_TRY(MFL_MPI(MPI_Comm_rank, shared->communicator, &endpoint->rank));
    return MFL_MPI(MPI_Comm_size, shared->communicator, &endpoint->size);
}
