/* The packets of job/remote.h, and their queues. */
#ifndef MFL_JOB_PACKET_H
#define MFL_JOB_PACKET_H

#include "base/reserve.h"
#include "job/remote.h"

/* Of answers and lapses, only the latest from each rank is kept. */
typedef enum mfl_packet_kind {
    MFL_PACKET_LETTER,
    MFL_PACKET_INQUIRY,
    MFL_PACKET_ANSWER,
    MFL_PACKET_LAPSE,
    MFL_PACKET_OBITUARY,
    MFL_PACKET_SUMMONS,
    MFL_PACKET_TESTIMONY,
} mfl_packet_kind;

enum { MFL_ANSWERED_WAITS = 3 };

/* It keeps its size in every protocol, and a greeting its first field. */
typedef struct mfl_packet {
    uint64_t tag;    /* of a letter */
    uint32_t status; /* unless it is MFL_OK, `data` says why the mesh has failed */
    uint32_t kind;
    union {
        char data[MFL_MESSAGE_BYTES];
        struct {
            int protocol;
            uint64_t node, nonce;
            char terms[MFL_TERMS_BYTES];
            mfl_process process;
        } greeting; /* the first from each rank; with a status, `terms` says why it declines */
        struct {
            int count;
            mfl_notice waits[MFL_ANSWERED_WAITS];
        } answer;
        mfl_testimony testimony;
        mfl_lapse lapse;
        uint32_t dead; /* the rank */
    };
} mfl_packet;
_Static_assert(sizeof(mfl_packet) == 16 + MFL_MESSAGE_BYTES, "all fits the room for a message");

typedef struct mfl_pouch {
    struct mfl_pouch *next;
    mfl_flight flight;
    uint64_t arrival; /* when it was taken in */
    mfl_packet packet;
} mfl_pouch;

typedef struct mfl_remote {
    pthread_mutex_t lock;
    mfl_pouch *inboxes[MFL_MAX_RANKS];   /* NULL for ranks that are not listened to */
    mfl_pouch *farewells[MFL_MAX_RANKS]; /* set aside, to announce even a lack of memory */
    mfl_pouch *leaving;
    mfl_pouch *arrived; /* letters that have not been asked for, oldest first */
    mfl_pouch *answers[MFL_MAX_RANKS], *lapses[MFL_MAX_RANKS];
    mfl_rank_set inquirers; /* that have had no answer */
    uint64_t inquired;      /* when this rank last did */
    mfl_rank_set dead;      /* that this rank has told or been told of */
    mfl_reserve spares;     /* pouches for letters */
    bool has_told;

    mfl_process processes[MFL_MAX_RANKS];
    struct mfl_summons {
        uint64_t time, since; /* and when the wait began */
        bool is_open, was_in_vain;
    } summonses[MFL_MAX_RANKS]; /* this rank's latest, to each */
    mfl_rank_set summoners;     /* that have had no testimony */
    uint64_t exchanged;         /* when this rank last saw to both */
} mfl_remote;

/* These need the lock, once other threads can know of the job. */
void mfl_packet_dispatch(mfl_job *job, mfl_pouch *pouch, int to);
void mfl_packet_expect(mfl_job *job, int from);

/* For packets that can be done without: to one rank, if it can be sent, or to all of the other
 * nodes. */
bool mfl_packet_offer(mfl_job *job, int to, const mfl_packet *packet);
void mfl_packet_broadcast(mfl_job *job, const mfl_packet *packet);

/* Frees the pouches that have left. Returns the flight of one to `to` that has not, or NULL. */
const mfl_flight *mfl_packet_still_leaving(mfl_job *job, int to);

#endif
