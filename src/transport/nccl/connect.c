/* Making a communicator.
 *
 * A set-up that some rank does not finish leaves NCCL's sockets open on all of them, and the thread
 * behind the communicator's name waiting. So each rank first gets what Meshfold needs and
 * looks whether there is room for NCCL, and none begins until all have. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/streams.h"
#include "job/mail.h"
#include "job/obituary.h"
#include "job/remote.h"
#include "job/wait.h"
#include "transport/nccl/keeper.h"
#include "transport/nccl/room.h"

/* NCCL takes seconds to load its kernels, which a short timeout is not meant for. */
#define LEAST_SET_UP_TIME (30 * MFL_SECOND)

/* ---- The keeper ---- */

/* Within a group the handle is there before anything blocks, for the overseer to abort. */
static mfl_nccl_result join(mfl_communicator *self) {
    mfl_nccl_config config = {
        .size = sizeof config,
        .magic = 0xcafebeef,
        .version = MFL_NCCL_LEAST_VERSION,
        .blocking = 1,
        .cluster_size = INT_MIN, /* NCCL's choice */
        .min_blocks = 1,
        .max_blocks = self->max_blocks,
    };
    const mfl_nccl *nccl = self->nccl;
    mfl_nccl_result result = nccl->group_start();
    if (result != MFL_NCCL_SUCCESS)
        return result;
    mfl_nccl_handle *handle = NULL;
    result = nccl->init_rank(&handle, self->members.size, self->id, self->members.rank, &config);
    self->handle = handle;
    const mfl_nccl_result ended = nccl->group_end();
    return handle ? mfl_communicator_settle(self, ended) : result;
}

/* The first transfer with a peer, however short, sets up all the channels to it. */
static mfl_status greet_peers(mfl_communicator *self, const char *doing) {
    mfl_nccl_transfer transfers[2 * MFL_MAX_RANKS];
    size_t count = 0;
    for (int peer = 0; peer < self->members.size; peer++)
        if (self->is_remote[peer]) {
            transfers[count++] = (mfl_nccl_transfer){.peer = peer, .is_send = true};
            transfers[count++] = (mfl_nccl_transfer){.peer = peer};
        }
    MFL_TRY(mfl_nccl_check(mfl_communicator_queue(self, transfers, count, self->stream), doing));
    cudaError_t error;
    while ((error = cudaStreamQuery(self->stream)) == cudaErrorNotReady && !self->leash.halted) {
        MFL_TRY(mfl_communicator_check(self, doing));
        mfl_sleep(MFL_MILLISECOND);
    }
    return mfl_cuda(error, doing);
}

static mfl_status connect_peers(mfl_communicator *self) {
    char doing[sizeof "connecting " + MFL_GROUP_NAME_BYTES];
    snprintf(doing, sizeof doing, "connecting %s", self->members.name);
    MFL_TRY(mfl_nccl_check(join(self), doing));
    return self->leash.halted ? mfl_fail(MFL_ABORTED, "NCCL has been halted")
                              : greet_peers(self, doing);
}

/* What has been asked for is done even if the user has given up since: the peers count on it. */
static bool is_asked_for(const mfl_communicator *self, mfl_set_up_stage stage) {
    while (self->asked < stage && self->wish == MFL_WISH_KEEP)
        mfl_sleep(MFL_MILLISECOND);
    return self->asked >= stage;
}

void mfl_keeper_set_up(mfl_communicator *self) {
    if (is_asked_for(self, MFL_NAMED) && self->members.rank == 0)
        mfl_verdict_record(&self->outcome,
                           mfl_nccl_check(self->nccl->get_unique_id(&self->id), "starting NCCL"));
    self->reached = MFL_NAMED;
    if (is_asked_for(self, MFL_SET_UP_OVER))
        mfl_verdict_record(&self->outcome, connect_peers(self));
    self->reached = MFL_SET_UP_OVER;
}

/* ---- The user ---- */

static mfl_status prepare(mfl_communicator *self, const mfl_members *members) {
    int peers = 0;
    for (int member = 0; member < members->size; member++) {
        self->is_remote[member] = mfl_job_is_remote(members->job, members->ranks[member]);
        peers += self->is_remote[member];
    }
    MFL_TRY(mfl_nccl_load(&self->nccl));
    MFL_TRY(mfl_nccl_check_descriptors(peers));
    MFL_TRY(mfl_nccl_check_address_space(self->gpu));
    MFL_TRY(mfl_keeper_start(self));
    MFL_TRY(mfl_stream_create(0, &self->stream));
    const size_t exchanges = 2; /* that all are prepared, and the terms */
    return mfl_mail_reserve(members->job, members->ranks, members->size, exchanges);
}

/* Fails the mesh if a member has gone: none can have finished making the group without this one. */
static mfl_status check_members(const mfl_members *members) {
    mfl_job *job = members->job;
    MFL_TRY(mfl_job_check(job));
    int lost = mfl_obituaries_find(job, members->ranks, members->size);
    for (int member = 0; member < members->size && lost < 0; member++)
        if (mfl_job_is_gone(job, members->ranks[member]))
            lost = members->ranks[member];
    return lost < 0 ? MFL_OK
                    : mfl_job_fail(job, mfl_fail_lost(job, job->rank, lost, "NCCL's set-up"));
}

/* Unless it is a shortage, NCCL's error may follow from a peer's, so that gets a spell to come. */
static mfl_status explain(const mfl_verdict *outcome, const mfl_members *members) {
    const uint64_t patience = outcome->status == MFL_NO_MEMORY ? 0 : mfl_remote_spell(members->job);
    const uint64_t deadline = mfl_now() + patience;
    for (mfl_wait wait = mfl_wait_begin(members->job, NULL); mfl_now() < deadline;) {
        mfl_wait_for_socket(&wait, -1);
        MFL_TRY(check_members(members));
    }
    return mfl_verdict_adopt(outcome);
}

static mfl_status advance_to(mfl_communicator *self, const mfl_members *members,
                             mfl_set_up_stage stage) {
    mfl_job *job = members->job;
    const uint64_t limit = job->timeout ? mfl_max(job->timeout, LEAST_SET_UP_TIME) : 0;
    const uint64_t deadline = mfl_deadline(mfl_now(), limit);
    self->asked = stage;
    for (mfl_wait wait = mfl_wait_begin(job, NULL); self->reached < stage;) {
        mfl_wait_for_socket(&wait, -1);
        MFL_TRY(check_members(members));
        if (mfl_now() >= deadline)
            return mfl_job_fail(
                job, mfl_fail(MFL_TIMEOUT,
                              "NCCL did not connect %s within %g s (seen by rank %d); check "
                              "NCCL_SOCKET_IFNAME, and run with NCCL_DEBUG=WARN",
                              members->name, (double)limit / MFL_SECOND, job->rank));
    }
    return self->outcome.status == MFL_OK ? MFL_OK : explain(&self->outcome, members);
}

/* The first member has named the communicator, and all take the same number of blocks. */
static mfl_status agree_on_terms(mfl_communicator *self, const mfl_members *members) {
    struct terms {
        mfl_nccl_id id;
        int max_blocks;
    } ours = {self->id, self->max_blocks}, all[MFL_MAX_RANKS];
    MFL_TRY(mfl_members_gather(members, &ours, sizeof ours, all));
    self->id = all[0].id;
    for (int member = 0; member < members->size; member++)
        self->max_blocks = (int)mfl_min(self->max_blocks, all[member].max_blocks);
    return MFL_OK;
}

mfl_status mfl_communicator_open(const mfl_members *members, const mfl_port_settings *settings,
                                 mfl_communicator **out) {
    mfl_communicator *self = malloc(sizeof *self);
    if (!self)
        return mfl_fail(MFL_NO_MEMORY, "allocating a communicator");
    *self = (mfl_communicator){
        .members = *members,
        .gpu = settings->gpu,
        .max_blocks = settings->max_blocks,
        .keeping = MFL_ENDED, /* until there is a keeper */
        .launching = PTHREAD_MUTEX_INITIALIZER,
        .owners = 1,
    };
    sem_init(&self->wished, 0, 0);
    *out = self;
    MFL_TRY(prepare(self, members));
    MFL_TRY(mfl_members_agree(members, 0));
    MFL_TRY(advance_to(self, members, MFL_NAMED));
    MFL_TRY(agree_on_terms(self, members));
    return advance_to(self, members, MFL_SET_UP_OVER);
}
