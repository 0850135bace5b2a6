/* This process's use of MPI: starting and ending it, taking turns in it, and its errors. */
#ifndef MFL_TRANSPORT_MPI_PLUGIN_SESSION_H
#define MFL_TRANSPORT_MPI_PLUGIN_SESSION_H

#include <mpi.h>
#include <stdint.h>

#include "base/error.h"

/* Adopts the program's MPI. If there is none and `may_initialise`, initialises MPI, which has no
 * deadline, and will finalise it at exit. */
mfl_status mfl_session_begin(bool may_initialise);

/* Every MPI call lies between these two. Entering is refused once MPI has been finalised, and on a
 * thread that its level of thread support does not allow. */
mfl_status mfl_session_enter(void);
void mfl_session_leave(void);

/* Within a turn: lets others have theirs for this long or, given 0, for a yield. */
void mfl_session_pause(uint64_t nanoseconds);

/* Counts reasons to think that a peer is stuck or gone. While there is one, the process exits
 * without MPI_Finalize, which would wait for that peer. */
void mfl_session_count_trouble(int change);

/* Turns what the MPI function `name` has returned into a status and a message. */
mfl_status mfl_session_check(int code, const char *name);

#define MFL_MPI(function, ...) mfl_session_check(function(__VA_ARGS__), #function)

#endif
