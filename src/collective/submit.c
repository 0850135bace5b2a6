#include "collective/submit.h"

#include <stdio.h>

/* The caller hears of its own mistake, whatever the peers make of the refusal. */
static mfl_status refuse(mfl_group *group, mfl_status status, mfl_kind kind, void *stream) {
    char reason[MFL_MESSAGE_BYTES];
    snprintf(reason, sizeof reason, "%s", mfl_last_error());
    const mfl_call refusal = {.signature = {.kind = MFL_CALL_REFUSED}};
    (void)group->mesh->transport->collective(group->link, &refusal, stream);
    return mfl_fail(status, "%s: %s", mfl_kind_name(kind), reason);
}

mfl_status mfl_submit(mfl_group *group, mfl_call *call, mfl_describer *describe, void *arguments,
                      void *stream) {
    if (!group)
        return mfl_fail(MFL_INVALID, "%s: group is NULL", mfl_kind_name(call->signature.kind));
    pthread_mutex_lock(&group->lock);
    mfl_status status = mfl_check_stream(group->mesh, stream);
    if (status == MFL_OK && describe)
        status = describe(group, call, arguments);
    status = status == MFL_OK ? group->mesh->transport->collective(group->link, call, stream)
                              : refuse(group, status, call->signature.kind, stream);
    pthread_mutex_unlock(&group->lock);
    return status;
}

mfl_status mfl_barrier(mfl_group *group, void *stream) {
    mfl_call call = {.signature = {.kind = MFL_CALL_BARRIER}};
    return mfl_submit(group, &call, NULL, NULL, stream);
}
