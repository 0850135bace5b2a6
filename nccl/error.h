/* Failures: a result for the caller, and a message for ncclGetLastError. */
#ifndef MFL_NCCL_ERROR_H
#define MFL_NCCL_ERROR_H

#include <meshfold/meshfold.h>

#include "api.h"

enum { MESSAGE_BYTES = 1024 };

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const ncclResult_t try_result = (expression);                                              \
        if (try_result != ncclSuccess)                                                             \
            return try_result;                                                                     \
    } while (0)

__attribute__((format(printf, 1, 2))) void error_record(const char *format, ...);

/* Records the message and yields `result`. */
#define fail(result, ...) (error_record(__VA_ARGS__), (result))

/* What this thread recorded last. */
const char *error_message(void);

/* Translates a failure of the Meshfold call that this thread has just made, with its message. */
ncclResult_t error_of_meshfold(mfl_status status);

static inline ncclResult_t check_meshfold(mfl_status status) {
    return status == MFL_OK ? ncclSuccess : error_of_meshfold(status);
}

ncclResult_t check_cuda(cudaError_t error, const char *doing);

static inline ncclResult_t check_given(const void *pointer, const char *name) {
    return pointer ? ncclSuccess : fail(ncclInvalidArgument, "%s is NULL", name);
}

/* For steps that all run even if one fails. Any failure outranks ncclInProgress. */
static inline ncclResult_t first_failure(ncclResult_t earlier, ncclResult_t later) {
    const bool earlier_failed = earlier != ncclSuccess && earlier != ncclInProgress;
    return earlier_failed || later == ncclSuccess ? earlier : later;
}

#endif
