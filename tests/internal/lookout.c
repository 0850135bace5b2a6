/* Whom a timeout between the kernels of several nodes blames. The ranks are on the CPU, and each
 * plays its kernel, which waits for ever, and its lookout. */
#include "job/lookout.h"
#include "job/remote.h"
#include "job/wait.h"
#include "mesh/mesh.h"
#include "support/group.h"
#include "transport/fault.h"

#include <string.h>

#define TIMEOUT 1.5

enum { RANKS = 4 };

typedef enum posture {
    IDLE,
    ON_WIRE,    /* in a collective, for ranks of other nodes */
    RECEIVING,  /* the same, in a message */
    AT_MEETING, /* for a rank of its own node */
    STOPPED,    /* the same, but its host does not run */
    EARLY,      /* in a receive within its node, after its latest collective */
    ASIDE,      /* the same, but the receive is in another group of the same name */
    BUSY,       /* in one short meeting after another */
} posture;

typedef struct tableau {
    struct {
        posture posture;
        unsigned awaited; /* a bit for each rank */
    } ranks[RANKS];
    int first_due; /* whose limit is the shortest */
    const char *opening;
    double patience; /* seconds added to that limit, as for a later exchange of a call */
    int run_ahead;   /* a rank that has queued one call more than the others; 0 for none */
} tableau;

/* Leaves calls in the journal, and returns the label of their group's pulses. */
static uint64_t log_calls(rank *self, posture how) {
    static const int everyone[RANKS] = {0, 1, 2, 3};
    (void)group_by_list(self, everyone, RANKS); /* one that is never used */
    mfl_group *all = group_by_list(self, everyone, RANKS).handle;
    mfl_group *twin = group_by_list(self, everyone, RANKS).handle;
    require_ok(self, mfl_barrier(all, NULL));
    mfl_group *post = how == ASIDE ? twin : all;
    const char sent = 0;
    char received;
    const mfl_transfer with_self[] = {mfl_make_send(post, &sent, 1, MFL_U8, self->index),
                                      mfl_make_recv(post, &received, 1, MFL_U8, self->index)};
    if (how == EARLY || how == ASIDE)
        require_ok(self, mfl_send_recv(with_self, COUNT_OF(with_self), NULL));
    mfl_log_copy log;
    mfl_log_read(&mfl_job_journal(self->mesh->job)->logs[0], &log);
    return mfl_pulse_label(log.title.name);
}

/* As a GPU's host does, which does not wait for them to run. */
static void queue_barriers(rank *self, int count) {
    mfl_journal *journal = mfl_job_journal(self->mesh->job);
    mfl_journal_title title;
    (void)mfl_record_read(journal->title, &title, sizeof title);
    title.has_streams = true;
    mfl_record_write(journal->title, MFL_PROTOCOL, &title, sizeof title);
    const mfl_group *pair = group_by_list(self, (const int[]){0, 1}, 2).handle;
    for (int i = 0; self->index < 2 && i < count; i++)
        (void)mfl_log_collective(&pair->logbook, &(mfl_signature){.kind = MFL_CALL_BARRIER},
                                 mfl_now(), 0);
}

/* What a kernel does when its own deadline passes. */
static void give_up(mfl_job *job, int peer) {
    mfl_gpu_fault *fault = (mfl_gpu_fault *)job->board->seats[job->rank].note;
    fault->cause = MFL_CAUSE_TIMEOUT;
    fault->peer = peer;
    fault->limit = job->timeout;
    fault->ours.kind = MFL_CALL_BARRIER;
    fault->number = 1;
    strcpy(fault->group, "group {0,1}");
    __atomic_store_n(&fault->written, 1, __ATOMIC_RELEASE);
    atomic_store(&job->board->alarm, 1);
}

static void play(rank *self) {
    const tableau *scene = self->plan->argument;
    const posture how = scene->ranks[self->index].posture;
    const unsigned awaited = scene->ranks[self->index].awaited;
    mfl_job *job = self->mesh->job;
    const uint64_t limit = self->index == scene->first_due
                               ? job->timeout + (uint64_t)(scene->patience * MFL_SECOND)
                               : 4 * job->timeout;
    const uint64_t label = log_calls(self, how);
    if (scene->run_ahead)
        queue_barriers(self, self->index == scene->run_ahead ? 2 : 1);
    rank_meet(self);

    mfl_lookout lookout = {0};
    mfl_notice wait = {
        .since = mfl_now(), .missing = {{awaited}}, .is_relay = how == ON_WIRE, .doing = "a call"};
    for (; mfl_faults_check(job) == MFL_OK; mfl_sleep(MFL_REVIEW_INTERVAL)) {
        wait.renewed = mfl_now();
        const uint64_t waited = wait.renewed - wait.since;
        if (how >= AT_MEETING)
            mfl_job_journal(job)->pulses[__builtin_ctz(awaited)] =
                label +
                ((how == BUSY ? waited % (job->timeout / 20) : waited) >> MFL_GPU_PERIOD_SHIFT);
        if (how == AT_MEETING && waited >= limit) {
            give_up(job, __builtin_ctz(awaited));
            while (mfl_job_check(job) == MFL_OK) /* it is left to a neighbour to explain */
                mfl_sleep(MFL_REVIEW_INTERVAL);
        }
        if (how == STOPPED && waited < 2 * job->timeout)
            continue;
        mfl_remote_listen(job);
        mfl_lookout_pass_on_pulses(&lookout, job, wait.renewed);
        if (how == ON_WIRE || how == RECEIVING)
            (void)mfl_lookout_judge(job, wait, limit);
    }
    expect(self, mfl_now() - wait.since >= job->timeout / 2, "the verdict came early");
    expect_error(self, mfl_job_check(job), MFL_TIMEOUT, NULL);
    expect(self, strstr(mfl_last_error(), scene->opening) == mfl_last_error(),
           "wanted \"%s\" first: %s", scene->opening, mfl_last_error());
}

#define TABLEAU(title, placement, ...)                                                             \
    "lookout/" title, play, CPU_THREADS, RANKS, .nodes = (placement), .timeout = TIMEOUT,          \
                                                .argument = &(const tableau) {                     \
        __VA_ARGS__                                                                                \
    }
#define R(rank) (1U << (rank))

static const scenario scenarios[] = {
    /* Rank 2's node has had the greeting, but its own never left. */
    {TABLEAU("stopped-leader", "aabb",
             {{ON_WIRE, R(2)}, {AT_MEETING, R(0)}, {STOPPED, R(3)}, {ON_WIRE, R(1)}}, 3,
             .opening = "rank 2 did not arrive")},
    /* The first node is in the next call already. */
    {TABLEAU("stopped-follower", "aabb",
             {{ON_WIRE, R(2)}, {AT_MEETING, R(0)}, {AT_MEETING, R(3)}, {STOPPED, R(2)}}, 0,
             .opening = "rank 3 did not arrive")},
    {TABLEAU("short-waits-shift-no-blame", "aabb", {{ON_WIRE, R(2)}, {IDLE, 0}, {BUSY, R(3)}}, 0,
             .opening = "rank 2 did not arrive within")},
    {TABLEAU("a-receive-shifts-no-blame", "aabb", {{ON_WIRE, R(2)}, {IDLE, 0}, {RECEIVING, R(1)}},
             0, .opening = "rank 2 did not arrive within")},
    {TABLEAU("nor-does-one-within-the-node", "aabb", {{ON_WIRE, R(2)}, {IDLE, 0}, {EARLY, R(3)}}, 0,
             .opening = "rank 2 did not arrive within")},
    {TABLEAU("nor-one-in-a-twin-group", "aabb", {{ON_WIRE, R(2)}, {IDLE, 0}, {ASIDE, R(3)}}, 0,
             .opening = "rank 2 did not arrive within")},
    /* Rank 1 may have done its part. */
    {TABLEAU("several-peers", "abcd", {{ON_WIRE, R(1) | R(2)}, {IDLE, 0}, {ON_WIRE, R(3)}}, 0,
             .opening = "at least one of rank 1, rank 2 did not arrive")},
    {TABLEAU("several-peers-further-on", "abcd",
             {{ON_WIRE, R(2)}, {IDLE, 0}, {ON_WIRE, R(1) | R(3)}}, 0,
             .opening = "rank 2 did not arrive within")},
    /* As in an all-to-all-v, whose blocks cross pair by pair. */
    {TABLEAU("several-peers-one-cause", "aabb",
             {{ON_WIRE, R(2) | R(3)}, {ON_WIRE, R(2) | R(3)}, {STOPPED, R(3)}, {AT_MEETING, R(2)}},
             0, .opening = "rank 2 did not arrive")},
    {TABLEAU("several-peers-everywhere", "aabb",
             {{ON_WIRE, R(2) | R(3)}, {ON_WIRE, R(2) | R(3)}, {IDLE, 0}, {ON_WIRE, R(0) | R(1)}}, 3,
             .opening = "rank 2 did not arrive within")},
    {TABLEAU("several-peers-no-cause", "aabb",
             {{ON_WIRE, R(2) | R(3)}, {IDLE, 0}, {ON_WIRE, R(0)}, {ON_WIRE, R(0)}}, 0,
             .opening = "at least one of rank 2, rank 3 did not arrive")},
    /* Rank 1 may have sent, and ranks 0 and 2 be in a cycle. */
    {TABLEAU("several-senders", "abcd", {{RECEIVING, R(1) | R(2)}, {IDLE, 0}, {ON_WIRE, R(0)}}, 0,
             .opening = "at least one of rank 1, rank 2 did not arrive")},
    {TABLEAU("cycle", "aabb", {{ON_WIRE, R(2)}, {IDLE, 0}, {AT_MEETING, R(3)}, {ON_WIRE, R(0)}}, 0,
             .opening = "ranks wait for each other in a cycle")},
    {TABLEAU("from-within-a-node", "aabb",
             {{AT_MEETING, R(1)}, {ON_WIRE, R(2)}, {AT_MEETING, R(3)}, {IDLE, 0}}, 0,
             .opening = "rank 3 did not arrive")},
    {TABLEAU("long-after-the-timeout", "aabc",
             {{AT_MEETING, R(1)}, {ON_WIRE, R(2)}, {ON_WIRE, R(3)}, {IDLE, 0}}, 0,
             .opening = "rank 3 did not arrive", .patience = 1)},
    /* By the logs alone, rank 1 waits for rank 0 at the second barrier. */
    {TABLEAU("past-a-host-that-runs-ahead", "aabc",
             {{AT_MEETING, R(1)}, {ON_WIRE, R(2)}, {ON_WIRE, R(3)}, {IDLE, 0}}, 0,
             .opening = "rank 3 did not arrive", .run_ahead = 1)},
    {TABLEAU("from-within-a-node-to-a-stopped-rank", "aabb",
             {{AT_MEETING, R(1)}, {ON_WIRE, R(2)}, {STOPPED, R(3)}, {IDLE, 0}}, 0,
             .opening = "rank 2 did not arrive")},
    {TABLEAU("cycle-from-within-a-node", "aabb",
             {{AT_MEETING, R(1)}, {ON_WIRE, R(2)}, {AT_MEETING, R(3)}, {ON_WIRE, R(0)}}, 0,
             .opening = "ranks wait for each other in a cycle")},
    {0},
};

int main(int argc, char **argv) {
    return run_scenarios(CPU_THREADS, (const scenario *const[]){scenarios, NULL}, argc, argv);
}
