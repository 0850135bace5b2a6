#include "job/hearsay.h"

#include <stdio.h>

#include "job/blame.h"
#include "job/packet.h"
#include "job/wait.h"

#define EXCHANGE_PAUSE (50 * MFL_MILLISECOND)

/* Between summonses to one rank. */
#define SHORTEST_PAUSE (2 * EXCHANGE_PAUSE)
#define LONGEST_PAUSE MFL_SECOND

/* ---- Reading ---- */

typedef struct sighting {
    mfl_testified_wait wait;
    bool at_home;
} sighting;

/* Once the wait that asked for it is over, a testimony is not kept up to date. */
static bool read_testimony(const mfl_board_view *view, int rank, mfl_testimony *out) {
    mfl_hearsay heard;
    if (!mfl_record_read(view->board->journals[rank].hearsay, &heard, sizeof heard) ||
        heard.summoner >= (uint64_t)view->size)
        return false;
    *out = heard.testimony;
    mfl_notice waits[MFL_NOTICES];
    const int count = mfl_notices_read(&view->board->journals[heard.summoner],
                                       mfl_before(mfl_now(), MFL_NOTICE_LIFE), waits);
    for (int i = 0; i < count; i++)
        if (waits[i].since == heard.since)
            return true;
    return false;
}

/* Keeps the latest word on `process`. */
static void read_board(const mfl_board_view *view, bool at_home, uint64_t process,
                       sighting *latest) {
    for (int rank = 0; rank < view->size; rank++) {
        mfl_testimony heard;
        if (!read_testimony(view, rank, &heard))
            continue;
        uint64_t waiter = view->board->seats[rank].remote.token;
        for (uint64_t i = 0; i < mfl_min(heard.count, MFL_TESTIFIED_WAITS); i++) {
            if (waiter == process && heard.waits[i].seen > latest->wait.seen)
                *latest = (sighting){heard.waits[i], at_home};
            waiter = heard.waits[i].awaited.token;
        }
    }
}

int mfl_hearsay_waits(mfl_scene *scene, int actor, uint64_t oldest, mfl_notice out[MFL_NOTICES]) {
    const uint64_t process = scene->actors[actor].process;
    if (!process || !scene->actors[actor].is_remote)
        return 0;
    sighting latest = {.wait.seen = oldest};
    read_board(&scene->home, true, process, &latest);
    for (size_t i = 0; i < scene->others.count; i++)
        if (scene->others.list[i].inode != scene->home.inode)
            read_board(&scene->others.list[i], false, process, &latest);
    const int awaited = mfl_scene_meet(scene, latest.wait.awaited);
    if (awaited == MFL_NO_ACTOR)
        return 0;
    *out = (mfl_notice){.renewed = latest.wait.seen, .is_relay = latest.wait.is_relay};
    mfl_rank_set_add(&out->missing, awaited);
    memcpy(out->doing, latest.wait.doing, sizeof latest.wait.doing);
    if (!latest.at_home)
        mfl_notice_mark_elsewhere(out);
    return 1;
}

/* ---- Testifying ---- */

typedef struct evidence {
    mfl_scene scene;
    uint64_t now;
} evidence;

static int witness(void *context, int actor, mfl_notice out[MFL_NOTICES]) {
    evidence *known = context;
    mfl_scene *scene = &known->scene;
    return scene->actors[actor].is_remote
               ? mfl_hearsay_waits(scene, actor, mfl_before(known->now, MFL_HEARSAY_LIFE), out)
               : mfl_scene_waits(scene, actor, mfl_before(known->now, MFL_NOTICE_LIFE), out);
}

static void trace(const mfl_job *job, mfl_testimony *out) {
    evidence known = {.now = mfl_now()};
    mfl_scene_open_job(&known.scene, job);
    mfl_notice waits[MFL_NOTICES];
    mfl_chain chain = {0};
    if (witness(&known, job->rank, waits))
        mfl_chain_follow(job->rank, waits, witness, &known, &chain);
    for (int i = 0; i < chain.links && i < MFL_TESTIFIED_WAITS; i++) {
        const struct mfl_actor *awaited = &known.scene.actors[chain.actors[i + 1]];
        if (!awaited->process)
            break;
        mfl_testified_wait *wait = &out->waits[out->count++];
        *wait = (mfl_testified_wait){.age = mfl_before(known.now, chain.waits[i].renewed),
                                     .awaited = {awaited->process, awaited->pid},
                                     .is_relay = chain.waits[i].is_relay != 0};
        snprintf(wait->doing, sizeof wait->doing, "%.*s", (int)sizeof wait->doing - 1,
                 chain.waits[i].doing);
    }
    mfl_scene_close(&known.scene);
}

/* A testimony is younger than its summons. So it answers only those that came before it was begun,
 * and they are taken out of `summoners` by then. */
static void testify(mfl_job *job, const mfl_rank_set *summoners) {
    mfl_packet packet = {.kind = MFL_PACKET_TESTIMONY};
    trace(job, &packet.testimony);
    pthread_mutex_lock(&job->remote->lock);
    for (int rank = 0; rank < job->size; rank++)
        if (mfl_rank_set_has(summoners, rank))
            (void)mfl_packet_offer(job, rank, &packet);
    pthread_mutex_unlock(&job->remote->lock);
}

/* ---- Summoning ---- */

/* Machines have their own clocks, and the packet may have lain unread. Ages are therefore counted
 * back from the summons, which can only make them greater. */
void mfl_hearsay_file(mfl_job *job, int from, const mfl_testimony *testimony) {
    struct mfl_summons *summons = &job->remote->summonses[from];
    summons->is_open = false;
    summons->was_in_vain = testimony->count == 0;
    mfl_hearsay filed = {job->rank, summons->since, *testimony};
    for (int i = 0; i < MFL_TESTIFIED_WAITS; i++)
        filed.testimony.waits[i].seen = mfl_before(summons->time, testimony->waits[i].age);
    mfl_journal *journal = &job->board->journals[from];
    if (atomic_flag_test_and_set(&journal->notices_lock)) /* a neighbour has the same news */
        return;
    mfl_record_write(journal->hearsay, mfl_tally(&journal->notice_version, 1), &filed,
                     sizeof filed);
    atomic_flag_clear(&journal->notices_lock);
}

/* Testifying can take milliseconds, and a rank that waits for nothing has better uses for them. */
static uint64_t pause_after(const struct mfl_summons *summons, uint64_t since) {
    const uint64_t share = summons->was_in_vain ? mfl_before(summons->time, since) / 8 : 0;
    return mfl_min(mfl_max(share, SHORTEST_PAUSE), LONGEST_PAUSE);
}

static void summon(mfl_job *job, int rank, uint64_t since, uint64_t now) {
    struct mfl_summons *summons = &job->remote->summonses[rank];
    if (!summons->is_open && now >= summons->time + pause_after(summons, since) &&
        mfl_packet_offer(job, rank, &(mfl_packet){.kind = MFL_PACKET_SUMMONS}))
        *summons = (struct mfl_summons){.time = now, .since = since, .is_open = true};
}

static void summon_the_overdue(mfl_job *job, uint64_t now) {
    const uint64_t life = mfl_notice_life(job);
    mfl_notice waits[MFL_NOTICES];
    const int count = mfl_notices_read_blocking(mfl_job_journal(job), mfl_before(now, life), waits);
    for (const mfl_notice *wait = waits; wait < waits + count && wait->since + life <= now; wait++)
        for (int rank = 0; rank < job->size; rank++)
            if (mfl_rank_set_has(&wait->missing, rank) && mfl_job_is_remote(job, rank))
                summon(job, rank, wait->since, now);
}

void mfl_hearsay_exchange(mfl_job *job, uint64_t now) {
    mfl_remote *remote = job->remote;
    mfl_rank_set summoners = {0};
    pthread_mutex_lock(&remote->lock);
    if (now >= remote->exchanged + EXCHANGE_PAUSE) {
        remote->exchanged = now;
        summon_the_overdue(job, now);
        summoners = remote->summoners;
        remote->summoners = (mfl_rank_set){0};
    }
    pthread_mutex_unlock(&remote->lock);
    if (!mfl_rank_set_is_empty(&summoners))
        testify(job, &summoners);
}
