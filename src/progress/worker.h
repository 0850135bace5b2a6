/* A thread that does what its rank has started and then left lying.
 *
 * Waking a thread costs ten small collectives, and a caller that finishes at once is better off
 * doing the work itself. So a worker that has lately had news naps instead of sleeping: nobody has
 * to wake it, and it takes what it finds after each nap. Naps grow while it finds nothing. */
#ifndef MFL_PROGRESS_WORKER_H
#define MFL_PROGRESS_WORKER_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

typedef enum mfl_findings {
    MFL_FOUND_NOTHING,
    MFL_FOUND_IN_HAND, /* there is work, but for now it is another thread's */
    MFL_FOUND_WORK,    /* and did it */
} mfl_findings;

typedef struct mfl_worker {
    mfl_findings (*chore)(void *context); /* runs without the lock */
    void *context;

    pthread_mutex_t lock;
    pthread_cond_t alarm;
    bool running, asleep, has_news, hurried, stopping;
    pthread_t thread;
} mfl_worker;

#define MFL_WORKER(chore_function, chore_context)                                                  \
    ((mfl_worker){.chore = (chore_function),                                                       \
                  .context = (chore_context),                                                      \
                  .lock = PTHREAD_MUTEX_INITIALIZER,                                               \
                  .alarm = PTHREAD_COND_INITIALIZER})

/* With the lock held: work is about to be added, before the lock is released. Starts the thread if
 * this is the first. */
mfl_status mfl_worker_expect(mfl_worker *worker);

/* Cuts the current nap short. */
void mfl_worker_hurry(mfl_worker *worker);

/* Ends the thread, if there is one. The worker can be used again. */
void mfl_worker_stop(mfl_worker *worker);

#endif
