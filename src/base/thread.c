#include "base/thread.h"

#include <signal.h>

#include "base/bits.h"

static _Thread_local bool is_own;

int mfl_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    /* A fault must still reach the program's handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < MFL_COUNT_OF(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

void mfl_thread_mark_own(void) {
    is_own = true;
}

bool mfl_thread_is_own(void) {
    return is_own;
}
