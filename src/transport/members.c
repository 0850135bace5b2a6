#include "transport/members.h"

#include <stdio.h>
#include <string.h>

#include "job/mail.h"
#include "job/segment.h"

static mfl_phrase doing(const mfl_members *members) {
    mfl_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "the making of %s", members->name);
    return phrase;
}

mfl_status mfl_members_send(const mfl_members *members, int to, const void *data, size_t bytes,
                            int descriptor) {
    return mfl_mail_send(members->job, members->ranks[to], members->tag, data, bytes, descriptor,
                         doing(members).text);
}

mfl_status mfl_members_receive(const mfl_members *members, int from, void *data, size_t bytes,
                               int *descriptor) {
    return mfl_mail_receive(members->job, members->ranks[from], members->tag, data, bytes,
                            descriptor, doing(members).text);
}

mfl_status mfl_members_share_segment(const mfl_members *members, const char *name, size_t bytes,
                                     int *descriptor) {
    if (members->rank != 0)
        return mfl_members_receive(members, 0, NULL, 0, descriptor);
    MFL_TRY(mfl_job_withdraw(members->job, mfl_segment_create(name, bytes, descriptor)));
    for (int peer = 1; peer < members->size; peer++)
        MFL_TRY(mfl_members_send(members, peer, NULL, 0, *descriptor));
    return MFL_OK;
}

mfl_status mfl_members_map_segment(const mfl_members *members, const char *name, size_t bytes,
                                   void **out) {
    int descriptor = -1;
    mfl_status status = mfl_members_share_segment(members, name, bytes, &descriptor);
    if (status == MFL_OK)
        status = mfl_job_withdraw(members->job, mfl_segment_map(descriptor, bytes, out));
    mfl_close(&descriptor);
    return status;
}

mfl_status mfl_members_gather(const mfl_members *members, const void *ours, size_t bytes,
                              void *all) {
    for (int peer = 0; peer < members->size; peer++)
        if (peer != members->rank)
            MFL_TRY(mfl_members_send(members, peer, ours, bytes, -1));
    for (int peer = 0; peer < members->size; peer++) {
        char *theirs = (char *)all + peer * bytes;
        if (peer == members->rank)
            memcpy(theirs, ours, bytes);
        else
            MFL_TRY(mfl_members_receive(members, peer, theirs, bytes, NULL));
    }
    return MFL_OK;
}

mfl_status mfl_members_agree(const mfl_members *members, uint64_t fingerprint) {
    struct proposal {
        uint64_t fingerprint;
        char name[MFL_GROUP_NAME_BYTES];
    } ours = {.fingerprint = fingerprint}, all[MFL_MAX_RANKS];
    memcpy(ours.name, members->name, sizeof ours.name);
    MFL_TRY(mfl_members_gather(members, &ours, sizeof ours, all));
    for (int peer = 0; peer < members->size; peer++)
        if (all[peer].fingerprint != fingerprint)
            return mfl_job_fail(members->job,
                                mfl_fail(MFL_MISMATCH, "rank %d makes %s, but rank %d makes %s",
                                         members->job->rank, ours.name, members->ranks[peer],
                                         all[peer].name));
    return MFL_OK;
}
