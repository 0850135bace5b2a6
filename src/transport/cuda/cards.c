/* What the ranks' GPUs allow between them. */
#include <string.h>

#include "transport/cuda/port.h"

/* What a rank tells the others about its GPU. */
typedef struct card {
    cudaUUID_t uuid;
    int multiprocessors;
    int max_blocks;
    bool has_clusters;
} card;

static mfl_status describe_card(int gpu, card *out) {
    struct cudaDeviceProp properties;
    MFL_TRY(mfl_cuda(cudaGetDeviceProperties(&properties, gpu), "asking about a GPU"));
    out->uuid = properties.uuid;
    out->has_clusters = properties.clusterLaunch;
    out->multiprocessors = properties.multiProcessorCount;
    return MFL_OK;
}

static bool same_card(const card *a, const card *b) {
    return memcmp(&a->uuid, &b->uuid, sizeof a->uuid) == 0;
}

/* A GPU that is hidden from this process counts as out of reach, since there is no asking. */
static mfl_status reaches_all(int own_gpu, int gpu_count, const card *cards, int size,
                              bool *result) {
    int reached = 0;
    for (int gpu = 0; gpu < gpu_count; gpu++) {
        card visible;
        int reachable = 1;
        MFL_TRY(describe_card(gpu, &visible));
        if (gpu != own_gpu)
            MFL_TRY(mfl_cuda(cudaDeviceCanAccessPeer(&reachable, own_gpu, gpu),
                             "asking about peer access"));
        for (int rank = 0; rank < size && reachable; rank++)
            reached += same_card(&cards[rank], &visible);
    }
    *result = reached == size;
    return MFL_OK;
}

/* Kernels that wait for each other must be on the card together. Every block takes at most half of
 * a multiprocessor, so with one block for each, ranks that share a card leave half of it free. */
static int blocks_for(const card *cards, int size) {
    size_t blocks = SIZE_MAX;
    for (int rank = 0; rank < size; rank++) {
        int sharers = 1;
        for (int other = 0; other < size; other++)
            sharers += other != rank && same_card(&cards[rank], &cards[other]);
        blocks =
            mfl_min(blocks, mfl_min(cards[rank].max_blocks, cards[rank].multiprocessors / sharers));
    }
    return (int)mfl_max(blocks, 2);
}

mfl_status mfl_cuda_agree_on_settings(const mfl_members *everyone, int gpu_count,
                                      mfl_port_settings *settings) {
    card ours = {.max_blocks = settings->max_blocks};
    card cards[MFL_MAX_RANKS];
    MFL_TRY(describe_card(settings->gpu, &ours));
    MFL_TRY(mfl_members_gather(everyone, &ours, sizeof ours, cards));
    const mfl_seat *seats = everyone->job->board->seats;
    for (int rank = 0; rank < everyone->size; rank++)
        settings->shares_gpu |=
            same_card(&ours, &cards[rank]) && seats[everyone->ranks[rank]].profile.process !=
                                                  seats[everyone->job->rank].profile.process;
    settings->has_clusters = ours.has_clusters;
    settings->max_blocks = blocks_for(cards, everyone->size);

    bool direct = false;
    bool all_direct[MFL_MAX_RANKS];
    if (!settings->through_host)
        MFL_TRY(reaches_all(settings->gpu, gpu_count, cards, everyone->size, &direct));
    MFL_TRY(mfl_members_gather(everyone, &direct, sizeof direct, all_direct));
    for (int rank = 0; rank < everyone->size; rank++)
        settings->through_host |= !all_direct[rank];
    return MFL_OK;
}
