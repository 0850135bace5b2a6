/* What the board and the mail are within a node, for ranks on other nodes: packets of one size,
 * for which a receive from each of those ranks is always pending.
 *
 * No thread is needed. A rank listens whenever it reviews a wait or is asked about the mesh. */
#ifndef MFL_JOB_REMOTE_H
#define MFL_JOB_REMOTE_H

#include "job/job.h"

/* Every rank of the uplink greets every other. Sets the job's nodes, and `nonce` to a number that
 * only this node's ranks of this mesh know. */
mfl_status mfl_remote_open(mfl_job *job, const char *terms, uint64_t *nonce);

/* For the rank that makes the board, before any other has it. */
void mfl_remote_seat_all(mfl_job *job);

/* In place of opening, as mfl_job_decline. It allocates nothing. */
mfl_status mfl_remote_decline(mfl_uplink *uplink, int rank, int size, mfl_status status);

/* Gives what has been sent a moment to get out, whether or not the others are there. */
void mfl_remote_close(mfl_job *job);

/* Takes in what has come, and fails the mesh if another node has. */
void mfl_remote_listen(mfl_job *job);

/* Tells the other nodes why the mesh has failed, unless this rank has told or was told. */
void mfl_remote_announce(mfl_job *job, mfl_status status, const char *message);

/* Sets memory aside for so many letters, coming or going. Tells whether there was enough. */
bool mfl_remote_reserve(mfl_job *job, size_t letters);

/* The two ends of job/mail.h. Neither waits, and `taken` is false until the letter has come and
 * ours to that rank have left. */
mfl_status mfl_remote_post(mfl_job *job, int to, uint64_t tag, const void *data, size_t bytes);
mfl_status mfl_remote_take(mfl_job *job, int from, uint64_t tag, void *data, size_t bytes,
                           const char *doing, bool *taken);

/* The unit of patience, in nanoseconds, for a wait that job/inquiry.h cannot see: one in a kernel.
 * It goes on for some spells beyond the deadline, in which a better verdict can arrive. */
uint64_t mfl_remote_spell(const mfl_job *job);

#endif
