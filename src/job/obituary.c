#include "job/obituary.h"

#include "job/packet.h"

static bool has_died_here(const mfl_job *job, int rank) {
    return atomic_load(&job->board->presence[rank]) == MFL_DIED;
}

void mfl_obituaries_publish(mfl_job *job) {
    mfl_remote *remote = job->remote;
    pthread_mutex_lock(&remote->lock);
    for (int rank = 0; rank < job->size; rank++) {
        if (!has_died_here(job, rank) || mfl_rank_set_has(&remote->dead, rank))
            continue;
        mfl_rank_set_add(&remote->dead, rank);
        mfl_packet_broadcast(job, &(mfl_packet){.kind = MFL_PACKET_OBITUARY, .dead = rank});
    }
    pthread_mutex_unlock(&remote->lock);
}

int mfl_obituaries_find(mfl_job *job, const int *ranks, int count) {
    int found = -1;
    pthread_mutex_lock(&job->remote->lock);
    for (int i = 0; i < count && found < 0; i++)
        if (has_died_here(job, ranks[i]) || mfl_rank_set_has(&job->remote->dead, ranks[i]))
            found = ranks[i];
    pthread_mutex_unlock(&job->remote->lock);
    return found;
}
