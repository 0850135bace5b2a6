/* What a rank shows of itself on the board: its latest calls, and whom it is waiting for. Peers
 * read it to explain a timeout, and `meshfold status` to explain a job that is stuck or slow.
 *
 * The owner never waits for a reader, nor a reader for the owner, who may be stopped. */
#ifndef MFL_JOB_JOURNAL_H
#define MFL_JOB_JOURNAL_H

#include <meshfold/detail/wire.h>
#include <stdatomic.h>
#include <string.h>

#include "base/bits.h"
#include "base/clock.h"
#include "job/identity.h"

/* ---- Records ---- */

/* A struct in shared memory: a version, which is 0 while there is none, and then its words. */
typedef _Atomic uint64_t mfl_cell;
#define MFL_CELLS(type) (1 + sizeof(type) / sizeof(uint64_t))

/* Replaces the first words and keeps the version, so a reader may get some old and some new. */
static inline void mfl_record_amend(mfl_cell *record, const void *data, size_t bytes) {
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
        uint64_t word;
        memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
        atomic_store_explicit(&record[1 + i], word, memory_order_relaxed);
    }
}

/* `version` differs from the record's last. */
static inline void mfl_record_write(mfl_cell *record, uint64_t version, const void *data,
                                    size_t bytes) {
    atomic_store_explicit(record, 0, memory_order_relaxed);
    atomic_thread_fence(memory_order_release); /* pairs with the one in mfl_record_read */
    mfl_record_amend(record, data, bytes);
    atomic_store_explicit(record, version, memory_order_release);
}

/* Returns the version, or 0 if there is no whole record to be had. */
uint64_t mfl_record_read(const mfl_cell *record, void *data, size_t bytes);

/* For statistics, where an addition lost between two threads is cheaper than an atomic one. */
static inline uint64_t mfl_tally(mfl_cell *count, uint64_t more) {
    const uint64_t sum = atomic_load_explicit(count, memory_order_relaxed) + more;
    atomic_store_explicit(count, sum, memory_order_relaxed);
    return sum;
}

typedef struct mfl_rank_set {
    uint64_t words[MFL_MAX_RANKS / 64];
} mfl_rank_set;

static inline void mfl_rank_set_add(mfl_rank_set *set, int rank) {
    set->words[rank / 64] |= UINT64_C(1) << rank % 64;
}

static inline bool mfl_rank_set_has(const mfl_rank_set *set, int rank) {
    return set->words[rank / 64] >> rank % 64 & 1;
}

/* Returns how many. */
static inline int mfl_rank_set_list(const mfl_rank_set *set, int ranks[MFL_MAX_RANKS]) {
    int count = 0;
    for (int rank = 0; rank < MFL_MAX_RANKS; rank++)
        if (mfl_rank_set_has(set, rank))
            ranks[count++] = rank;
    return count;
}

static inline bool mfl_rank_set_is_empty(const mfl_rank_set *set) {
    return memcmp(set, &(mfl_rank_set){0}, sizeof *set) == 0;
}

/* ---- Calls ---- */

enum { MFL_LOGS = 16, MFL_LOGGED_CALLS = 16, MFL_LOGGED_MESSAGES = 8 };

typedef struct mfl_logged_call {
    mfl_signature signature;
    uint64_t order; /* among all this rank's */
    uint64_t time;  /* on a GPU; a CPU call is too short to read the clock for */
    union {
        uint64_t stream; /* of a collective */
        uint64_t peer;   /* of a message; a mesh rank */
    };
} mfl_logged_call;

typedef struct mfl_log_title {
    mfl_rank_set members;
    char name[MFL_GROUP_NAME_BYTES];
} mfl_log_title;

/* One group's. In the two rings a record's version is its number, from 1. */
typedef struct mfl_log {
    _Alignas(64) mfl_cell issued; /* collectives: begun on the CPU, queued on a GPU */
    mfl_cell ended;               /* ... and returned from */
    mfl_cell message_count;
    mfl_cell title[MFL_CELLS(mfl_log_title)]; /* its version is the same on all members */
    mfl_cell calls[MFL_LOGGED_CALLS][MFL_CELLS(mfl_logged_call)];
    mfl_cell messages[MFL_LOGGED_MESSAGES][MFL_CELLS(mfl_logged_call)];
} mfl_log;

/* ---- Waits ---- */

enum { MFL_NOTICES = 8 };

/* A wait renews its notice at each review. One this old is that of a rank which has been stopped.
 */
#define MFL_NOTICE_LIFE (250 * MFL_MILLISECOND)

typedef struct mfl_notice {
    uint64_t since, renewed;
    mfl_rank_set missing;
    uint16_t is_relay;      /* see mfl_wait */
    uint16_t is_vague;      /* all but one of `missing` may have done their part */
    uint32_t is_from_pulse; /* and so knows its group, but not its call */
    char doing[256];
} mfl_notice;

/* ---- Waits on other nodes; see job/hearsay.h ---- */

enum { MFL_TESTIFIED_WAITS = 6 };

typedef struct mfl_testified_wait {
    union {
        uint64_t age;  /* in a packet */
        uint64_t seen; /* on a board */
    };
    mfl_process awaited;
    uint8_t is_relay;
    char doing[143];
} mfl_testified_wait;

/* The first wait is the witness's own, and each other that of the process awaited before. */
typedef struct mfl_testimony {
    uint64_t count;
    mfl_testified_wait waits[MFL_TESTIFIED_WAITS];
} mfl_testimony;

typedef struct mfl_hearsay {
    uint64_t summoner, since; /* the rank and its wait */
    mfl_testimony testimony;
} mfl_hearsay;

/* ---- Refused calls that took no turn; see job/lapse.h ---- */

typedef struct mfl_lapse {
    uint64_t count; /* of all such calls so far */
    uint64_t time;  /* of the latest */
    uint64_t debts; /* mfl_debt bits; 0 once the rank has gone on */
    mfl_rank_set creditors;
    uint16_t begun[2][MFL_MAX_RANKS]; /* the low bits of the journal's */
    char reason[448];
} mfl_lapse;

/* The high half of a kernel's pulse, which tells its group. See mfl_gpu_watch. */
static inline uint64_t mfl_pulse_label(const char *group) {
    return mfl_hash_text(0, group) >> 32 << 32;
}

/* ---- The whole ---- */

typedef struct mfl_journal_title {
    uint64_t has_streams;
    uint64_t pid_namespace;
    char job[MFL_JOB_NAME_BYTES];
    char mesh[256];
} mfl_journal_title;

typedef struct mfl_journal {
    _Alignas(128) mfl_cell order;
    mfl_cell arrivals, last_arrivals; /* at CPU collectives, and of those after everyone else */
    mfl_cell waited;                  /* nanoseconds, in waits that outlasted their spinning */

    mfl_cell caller_waited; /* the last review on a thread that is not the library's */
    atomic_flag notices_lock;
    mfl_cell notice_version;
    mfl_cell notices[MFL_NOTICES][MFL_CELLS(mfl_notice)];
    mfl_cell pulses[MFL_MAX_RANKS]; /* written by kernels */

    /* All that a rank of another node has here. Whoever holds `notices_lock` may write it. */
    mfl_cell hearsay[MFL_CELLS(mfl_hearsay)];

    mfl_cell lapse_count;
    mfl_cell lenient_until; /* with lapses that began before then; see has_erred_alike */
    mfl_cell lapse[MFL_CELLS(mfl_lapse)];
    mfl_cell begun[2][MFL_MAX_RANKS]; /* messages, by whether they are sends and by peer */

    mfl_cell title[MFL_CELLS(mfl_journal_title)]; /* its version is the protocol */
    mfl_log logs[MFL_LOGS];
} mfl_journal;

/* A wait is known by when it began. It may have notices for several things that it is doing. */
void mfl_notice_post(mfl_journal *journal, const mfl_notice *notice);
void mfl_notices_withdraw(mfl_journal *journal, uint64_t since);

/* After set-up, whose waits leave theirs behind. Those that go on post again at their next review.
 */
void mfl_notices_withdraw_all(mfl_journal *journal);

/* Copies out those renewed after `oldest`, longest wait first, and returns how many. */
int mfl_notices_read(const mfl_journal *journal, uint64_t oldest, mfl_notice out[MFL_NOTICES]);

/* The same, but only relays unless one of the caller's threads is waiting too: a rank is not held
 * up by a receive that it has merely posted. */
int mfl_notices_read_blocking(const mfl_journal *journal, uint64_t oldest,
                              mfl_notice out[MFL_NOTICES]);

/* ---- A reader's copy of a log ---- */

typedef struct mfl_log_copy {
    uint64_t identity; /* 0: no group */
    mfl_log_title title;
    uint64_t issued, ended;
    uint64_t numbers[MFL_LOGGED_CALLS];
    mfl_logged_call calls[MFL_LOGGED_CALLS];
    mfl_logged_call messages[MFL_LOGGED_MESSAGES]; /* `order` is 0 where there is none */
} mfl_log_copy;

void mfl_log_read(const mfl_log *log, mfl_log_copy *out);

/* NULL if it is yet to come or has been overwritten. */
static inline const mfl_logged_call *mfl_log_find(const mfl_log_copy *log, uint64_t number) {
    const size_t place = number % MFL_LOGGED_CALLS;
    return number && log->numbers[place] == number ? &log->calls[place] : NULL;
}

#endif
