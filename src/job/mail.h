/* Small messages between ranks, each with a descriptor if need be. For set-up, not for data.
 * They reach other nodes too, but descriptors do not.
 *
 * Letters from one rank under one tag arrive in order. Any thread may send and receive. A failure
 * here fails the mesh; `doing` says for what, in the message. */
#ifndef MFL_JOB_MAIL_H
#define MFL_JOB_MAIL_H

#include "job/job.h"

enum { MFL_LETTER_BYTES = 192 };

/* Does not wait to be read. The caller keeps `descriptor`, which may be -1. */
mfl_status mfl_mail_send(mfl_job *job, int to, uint64_t tag, const void *data, size_t bytes,
                         int descriptor, const char *doing);

/* The caller closes `*descriptor`, which is -1 if none came. It may be NULL if none is expected. */
mfl_status mfl_mail_receive(mfl_job *job, int from, uint64_t tag, void *data, size_t bytes,
                            int *descriptor, const char *doing);

/* Sets memory aside for so many letters to and from each of `ranks`, for an exchange that must not
 * fail halfway. */
mfl_status mfl_mail_reserve(mfl_job *job, const int *ranks, int count, size_t letters);

/* Drops the letters that were never asked for. */
void mfl_mail_discard(mfl_job *job);

#endif
