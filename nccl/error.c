#include "error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NCCL's last error is the process's, and programs read it from their own watchdog threads. */
static pthread_mutex_t latest_lock = PTHREAD_MUTEX_INITIALIZER;
static char latest[MESSAGE_BYTES];
static _Thread_local char own[MESSAGE_BYTES];

static bool wants_warnings(void) {
    const char *level = getenv("NCCL_DEBUG");
    return level && *level && strcasecmp(level, "VERSION") != 0 && strcasecmp(level, "NONE") != 0;
}

void error_record(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(own, sizeof own, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&latest_lock);
    const bool is_new = strcmp(latest, own) != 0; /* a failed communicator is polled in a loop */
    memcpy(latest, own, sizeof latest);
    pthread_mutex_unlock(&latest_lock);
    if (is_new && wants_warnings())
        fprintf(stderr, "meshfold: %s\n", own);
}

const char *error_message(void) {
    return own;
}

ncclResult_t error_of_meshfold(mfl_status status) {
    error_record("%s", mfl_last_error());
    switch (status) {
    case MFL_INVALID: return ncclInvalidArgument;
    case MFL_MISMATCH:
    case MFL_UNSUPPORTED: return ncclInvalidUsage;
    case MFL_TIMEOUT: return ncclTimeout;
    case MFL_PEER_LOST:
    case MFL_ABORTED: return ncclRemoteError;
    case MFL_NO_MEMORY:
    case MFL_SYSTEM: return ncclSystemError;
    case MFL_CUDA_ERROR: return ncclUnhandledCudaError;
    default: return ncclInternalError;
    }
}

ncclResult_t check_cuda(cudaError_t error, const char *doing) {
    if (error == cudaSuccess)
        return ncclSuccess;
    (void)cudaGetLastError(); /* or our next launch would report it again */
    return fail(ncclUnhandledCudaError, "%s: %s", doing, cudaGetErrorString(error));
}

const char *ncclGetErrorString(ncclResult_t result) {
    switch (result) {
    case ncclSuccess: return "no error";
    case ncclUnhandledCudaError: return "CUDA error (NCCL_DEBUG=WARN prints the cause)";
    case ncclSystemError: return "system error (NCCL_DEBUG=WARN prints the cause)";
    case ncclInternalError: return "internal error in Meshfold";
    case ncclInvalidArgument: return "invalid argument (NCCL_DEBUG=WARN prints the cause)";
    case ncclInvalidUsage: return "invalid usage (NCCL_DEBUG=WARN prints the cause)";
    case ncclRemoteError: return "another rank exited or aborted";
    case ncclInProgress: return "still in progress";
    case ncclTimeout: return "a rank did not arrive in time";
    default: return "not an ncclResult_t";
    }
}

const char *ncclGetLastError(ncclComm_t comm) {
    (void)comm; /* callers pass NULL, or one that they have just aborted */
    pthread_mutex_lock(&latest_lock);
    memcpy(own, latest, sizeof own);
    pthread_mutex_unlock(&latest_lock);
    return own;
}

/* These make NCCL read NCCL_DEBUG again. Here it is read for every message. */
void ncclResetDebugInit(void) {}
void ncclResetDebugInitInternal(void) {}
