/* Calls on a CPU mesh that do not block, and waits that can be interrupted.
 *
 * Pass a request as the `stream` of a collective, a send, a receive or a batch. The call returns
 * once it has been validated and started, and then makes progress on its own:
 *
 *     mfl_all_reduce(group, src, dst, count, MFL_F32, MFL_SUM, request);
 *     compute();
 *     status = mfl_request_finish(request);
 *
 * Buffers:  belong to the call until it is done, and so do packed_counts and packed_offsets. Other
 *           arrays (counts, offsets, operands, pairs, transfers) are copied.
 * Ordering: a group's collectives run in the order issued, blocking or started. Sends and receives
 *           keep their order for each group, peer and direction, and hold up nothing else.
 * Errors:   a call that does not return MFL_OK has left the request as it was.
 *
 * Destroying a group or a mesh lets its started calls run to their end; mfl_mesh_abort ends them at
 * once. A request may outlive its mesh, to be finished and destroyed. */
#ifndef MESHFOLD_REQUEST_H
#define MESHFOLD_REQUEST_H

#include <meshfold/meshfold.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Holds one call at a time, of any group of its mesh. It can take the next when that one is done
 * and no thread is still waiting for it. A new request is done, with MFL_OK. */
typedef struct mfl_request mfl_request;

/* Errors: MFL_UNSUPPORTED on a CUDA mesh, where a stream does this job. */
MFL_API mfl_status mfl_request_create(mfl_mesh *mesh, mfl_request **out);

/* Finishes the request and frees it; NULL is allowed. */
MFL_API void mfl_request_destroy(mfl_request *request);

/* Whether the call has ended, well or badly, so that mfl_request_finish would return at once. */
MFL_API bool mfl_request_is_done(const mfl_request *request);

/* Waits until the request is done or `seconds` have passed, and tells whether it is done. Running
 * out of time leaves the call running and the mesh unharmed. */
MFL_API bool mfl_request_wait_for(mfl_request *request, double seconds);

/* Waits for the call and returns its outcome, with its message in this thread's mfl_last_error.
 * Work that has not begun is done on this thread. Any threads may call it, any number of times. */
MFL_API mfl_status mfl_request_finish(mfl_request *request);

/* A thread of the caller's that waits on the host, from mfl_mesh_create on, asks `interrupted`
 * every 10 ms. True fails the mesh on every rank with MFL_ABORTED. Meshfold's own threads never
 * ask, and while one is asking, other threads can start calls, test requests and abort the mesh.
 * The function itself must not wait for this mesh or destroy it. `context` must outlive the mesh.
 * Default: NULL, for no such function. */
MFL_API mfl_status mfl_options_set_interrupt(mfl_options *options,
                                             bool (*interrupted)(void *context), void *context);

#ifdef __cplusplus
}
#endif

#endif
