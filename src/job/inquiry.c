#include "job/inquiry.h"

#include "job/hearsay.h"
#include "job/packet.h"
#include "job/wait.h"

/* One inquiry serves all waits whose deadlines are close together. */
static bool is_recent(const mfl_job *job, uint64_t time, uint64_t deadline) {
    return time + 2 * mfl_notice_life(job) >= deadline;
}

bool mfl_inquiry_pursue(mfl_job *job, uint64_t deadline, uint64_t now) {
    mfl_remote *remote = job->remote;
    bool spans_nodes = false;
    for (int rank = 0; rank < job->size; rank++)
        spans_nodes |= mfl_job_is_remote(job, rank);
    if (!spans_nodes)
        return true;
    const uint64_t notice_time = mfl_notice_life(job);
    if (now + notice_time < deadline)
        return false;
    pthread_mutex_lock(&remote->lock);
    if (!is_recent(job, remote->inquired, deadline)) {
        remote->inquired = now;
        mfl_packet_broadcast(job, &(mfl_packet){.kind = MFL_PACKET_INQUIRY});
    }
    /* This delays the verdict only if the rank has been kept from asking in time. */
    const bool has_heard = now >= remote->inquired + notice_time / 2;
    pthread_mutex_unlock(&remote->lock);
    return has_heard;
}

void mfl_inquiry_send(mfl_job *job) {
    pthread_mutex_lock(&job->remote->lock);
    mfl_packet_broadcast(job, &(mfl_packet){.kind = MFL_PACKET_INQUIRY});
    pthread_mutex_unlock(&job->remote->lock);
}

static int read_answer(mfl_job *job, int rank, uint64_t deadline, mfl_notice out[MFL_NOTICES]) {
    pthread_mutex_lock(&job->remote->lock);
    const mfl_pouch *answer = job->remote->answers[rank];
    int count = 0;
    if (answer && is_recent(job, answer->arrival, deadline))
        for (; count < answer->packet.answer.count && count < MFL_ANSWERED_WAITS; count++)
            out[count] = answer->packet.answer.waits[count];
    pthread_mutex_unlock(&job->remote->lock);
    return count;
}

int mfl_inquiry_waits(mfl_job *job, mfl_scene *scene, int actor, uint64_t deadline,
                      mfl_notice out[MFL_NOTICES]) {
    const int count = actor < job->size ? read_answer(job, actor, deadline, out) : 0;
    const uint64_t life = mfl_min(MFL_HEARSAY_LIFE, job->timeout / 2);
    return count ? count : mfl_hearsay_waits(scene, actor, mfl_before(deadline, life), out);
}

void mfl_inquiry_answer(mfl_job *job) {
    mfl_rank_set *inquirers = &job->remote->inquirers;
    if (mfl_rank_set_is_empty(inquirers))
        return;
    mfl_notice waits[MFL_NOTICES];
    const int count =
        mfl_notices_read_blocking(mfl_job_journal(job), mfl_now() - mfl_notice_life(job), waits);
    if (count == 0)
        return;
    mfl_packet packet = {.kind = MFL_PACKET_ANSWER};
    packet.answer.count = count < MFL_ANSWERED_WAITS ? count : MFL_ANSWERED_WAITS;
    memcpy(packet.answer.waits, waits, packet.answer.count * sizeof *waits);
    for (int rank = 0; rank < job->size; rank++)
        if (mfl_rank_set_has(inquirers, rank))
            (void)mfl_packet_offer(job, rank, &packet);
    *inquirers = (mfl_rank_set){0};
}
