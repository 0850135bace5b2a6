/* Sends and receives. Batches are swept over and over, moving whatever can move, so a message waits
 * only for those before it in its lane: the same group, peer and direction.
 *
 * A blocking batch is swept by its caller. Posted ones are swept together, by any caller that is
 * waiting for a message anyway, and by the mesh's courier thread while there is none. */
#ifndef MFL_PROGRESS_COURIER_H
#define MFL_PROGRESS_COURIER_H

#include "progress/request.h"

mfl_status mfl_courier_deliver(mfl_progress *progress, mfl_parcel *parcels, size_t count);

/* Starts a claimed request that holds a batch. */
mfl_status mfl_courier_post(mfl_request *request);

/* Moves posted messages until the goal is reached or the deadline has passed. */
typedef bool mfl_goal(const void *subject);
void mfl_courier_help(mfl_progress *progress, mfl_goal *is_reached, const void *subject,
                      uint64_t deadline);

mfl_findings mfl_courier_chore(void *progress);

#endif
