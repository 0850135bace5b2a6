#ifndef MFL_NCCL_THREAD_H
#define MFL_NCCL_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "error.h"

/* Starts a detached thread that leaves signals to the program's own. */
static inline ncclResult_t thread_start(void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return fail(ncclSystemError, "starting a thread: %s", strerror(error));
    pthread_detach(thread);
    return ncclSuccess;
}

#endif
