/* The board: the one piece of memory that all ranks of a mesh share. It says who is there, who has
 * gone, and whether and why the mesh has failed. */
#ifndef MFL_JOB_BOARD_H
#define MFL_JOB_BOARD_H

#include <linux/futex.h>
#include <meshfold/detail/wire.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/error.h"
#include "job/journal.h"

/* Where ranks sleep until another has news for them. */
typedef struct mfl_bell {
    _Alignas(2 * MFL_CACHE_LINE) _Atomic uint32_t rings; /* the futex */
    _Atomic uint32_t sleepers;
} mfl_bell;

/* The values are those of a robust futex: see sentinel.h. */
typedef enum mfl_presence {
    MFL_AWAITED = 0,
    MFL_PRESENT,                 /* or the id of its sentinel, which is less than the next */
    MFL_LEFT = FUTEX_TID_MASK,   /* destroyed its mesh */
    MFL_DIED = FUTEX_OWNER_DIED, /* its process ended without that */
} mfl_presence;

static inline bool mfl_is_present(uint32_t presence) {
    return presence >= MFL_PRESENT && presence < MFL_LEFT;
}

/* What a rank tells rank 0 about itself when it joins. */
typedef struct mfl_profile {
    uint64_t mailbox; /* a socket address */
    uint64_t process; /* equal for threads of one process */
    int pid;
    int quota; /* in cores */
    cpu_set_t cores;
} mfl_profile;

typedef struct mfl_verdict {
    mfl_status status;
    char message[MFL_MESSAGE_BYTES];
} mfl_verdict;

/* Keeps a status and, if it is an error, this thread's message. */
static inline void mfl_verdict_record(mfl_verdict *verdict, mfl_status status) {
    verdict->status = status;
    if (status != MFL_OK)
        snprintf(verdict->message, sizeof verdict->message, "%s", mfl_last_error());
}

/* Makes it this thread's error. A message from a peer may lack its terminator. */
static inline mfl_status mfl_verdict_adopt(const mfl_verdict *verdict) {
    return mfl_fail(verdict->status, "%.*s", MFL_MESSAGE_BYTES - 1, verdict->message);
}

enum { MFL_NOTE_BYTES = 256 };

/* One rank's part of the board. */
typedef struct mfl_seat {
    mfl_bell bell;
    mfl_profile profile;
    mfl_process remote;       /* in place of all else, for a rank of another node */
    _Atomic uint32_t aborted; /* by a rank of this process, so its kernels are not to trap */
    mfl_verdict verdict;      /* written once, before the board's `failed` can point here */
    /* Where this rank's kernels leave the cause of a failure, in their transport's format. */
    _Alignas(MFL_CACHE_LINE) char note[MFL_NOTE_BYTES];
} mfl_seat;

typedef struct mfl_board {
    /* 1 + the rank whose verdict came first; 0 while there is none. */
    _Atomic uint32_t failed;
    /* Tells kernels to stop. They can set it too, which they could not do for `failed`: a GPU has
     * no atomic exchange on host memory over PCIe. */
    _Atomic uint32_t alarm;
    _Atomic uint32_t presence[MFL_MAX_RANKS];
    mfl_seat seats[MFL_MAX_RANKS];
    mfl_journal journals[]; /* one for each rank of the mesh */
} mfl_board;

static inline size_t mfl_board_bytes(int size) {
    return sizeof(mfl_board) + (size_t)size * sizeof(mfl_journal);
}

#endif
