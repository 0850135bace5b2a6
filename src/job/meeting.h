/* A node's lowest rank hosts the others there, at an address made of the user, the job and the
 * attempt. With each guest:
 *
 *     guest: a hello, with the guest's life
 *     host:  a verdict, with the board if it is MFL_OK
 *     host:  an introduction of the host, with its life
 *     guest: a verdict, on whether it has got the board
 *     host:  once all have come, an introduction of each other rank, with its life
 *
 * Guests get the board early so that any of them can say who is missing. */
#ifndef MFL_JOB_MEETING_H
#define MFL_JOB_MEETING_H

#include "job/venue.h"
#include "job/wait.h"

typedef struct mfl_meeting {
    mfl_job *job;
    int ranks[MFL_MAX_RANKS], count; /* those on this node */
    int host;
    mfl_wait wait;
    mfl_venue *venue;
    mfl_hello hello; /* our own */
    int life;        /* our own */
    int connections[MFL_MAX_RANKS];
    char doing[MFL_JOB_NAME_BYTES + 64];
} mfl_meeting;

/* The two sides. */
mfl_status mfl_meeting_host(mfl_meeting *at);
mfl_status mfl_meeting_visit(mfl_meeting *at);

/* Both need the board, and fail the mesh: at the deadline for those who have not come, and at once
 * for a rank whose connection has closed. */
mfl_status mfl_meeting_judge_absentees(mfl_meeting *at);
mfl_status mfl_meeting_lose(mfl_meeting *at, int rank);

#endif
