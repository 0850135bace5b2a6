#include "job/rendezvous.h"

#include <stdio.h>

#include "job/meeting.h"
#include "job/segment.h"

mfl_status mfl_meeting_judge_absentees(mfl_meeting *at) {
    int missing[MFL_MAX_RANKS];
    int count = 0;
    for (int i = 0; i < at->count; i++)
        if (!mfl_is_present(atomic_load(&at->job->board->presence[at->ranks[i]])))
            missing[count++] = at->ranks[i];
    return mfl_wait_judge(&at->wait, missing, count, at->doing);
}

mfl_status mfl_meeting_lose(mfl_meeting *at, int rank) {
    return mfl_job_fail(at->job, mfl_fail_lost(at->job, at->job->rank, rank, at->doing));
}

mfl_status mfl_rendezvous(mfl_job *job, mfl_venue *venue, const char *terms,
                          const mfl_profile *profile) {
    mfl_meeting at = {
        .job = job,
        .wait = mfl_wait_begin(job, NULL),
        .venue = venue,
        .host = venue->host,
        .hello = {.protocol = MFL_PROTOCOL, .rank = job->rank, .profile = *profile},
    };
    at.wait.start = at.wait.reviewed = mfl_now();
    for (int rank = 0; rank < job->size; rank++) {
        at.connections[rank] = -1;
        if (!mfl_job_is_remote(job, rank))
            at.ranks[at.count++] = rank;
    }
    snprintf(at.hello.job, sizeof at.hello.job, "%s", venue->name);
    snprintf(at.hello.terms, sizeof at.hello.terms, "%s", terms);
    if (job->uplink)
        snprintf(at.doing, sizeof at.doing,
                 "mfl_mesh_create on node %d, whose ranks must be one user's on one machine",
                 job->nodes[job->rank]);
    else
        snprintf(at.doing, sizeof at.doing, "mfl_mesh_create for job \"%s\"", venue->name);

    MFL_TRY(mfl_life_open(job, &at.life));
    const mfl_status status = job->rank == at.host ? mfl_meeting_host(&at) : mfl_meeting_visit(&at);
    for (int rank = 0; rank < job->size; rank++)
        mfl_close(&at.connections[rank]);
    mfl_close(&at.life);
    return status;
}
