/* The library's own threads. */
#ifndef MFL_BASE_THREAD_H
#define MFL_BASE_THREAD_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"

/* Starts a thread that takes none of the program's signals. Returns 0 or an error number. */
int mfl_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* For that number. `purpose` follows "a thread", as in "for NCCL". */
static inline mfl_status mfl_fail_thread(int error, const char *purpose) {
    errno = error;
    mfl_message_set_errno("no room for a thread %s", purpose);
    return MFL_NO_MEMORY; /* a stack that cannot be mapped and a limit on threads look alike */
}

/* A thread of ours that may wait for peers says so first: the caller's callbacks stay off it. */
void mfl_thread_mark_own(void);
bool mfl_thread_is_own(void);

#endif
