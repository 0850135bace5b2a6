/* Shared by the scenarios of started calls. */
#ifndef TESTS_COLLECTIVE_STARTED_H
#define TESTS_COLLECTIVE_STARTED_H

#include "collective/scenarios.h"
#include "support/group.h"

#include <meshfold/request.h>

static inline mfl_request *new_request(rank *self) {
    mfl_request *request = NULL;
    require_ok(self, mfl_request_create(self->mesh, &request));
    return request;
}

static inline void finish_and_destroy(rank *self, mfl_request *request) {
    expect_ok(self, mfl_request_finish(request));
    mfl_request_destroy(request);
}

/* Lends no hand, so only the library's threads can end this. */
static inline void sleep_until_done(const mfl_request *request) {
    while (!mfl_request_is_done(request))
        sleep_seconds(0.001);
}

static inline mfl_status sum_in_place(mfl_group *ranks, int *value, mfl_request *request) {
    return mfl_all_reduce(ranks, value, value, 1, MFL_I32, MFL_SUM, request);
}

#endif
