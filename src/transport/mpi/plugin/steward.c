#include "transport/mpi/plugin/steward.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "transport/mpi/plugin/session.h"

/* In seconds. MPI may need some to start or end when nobody is late. */
#define LEAST_TIMEOUT 5.0

typedef enum stage { INITIALISING, RUNNING, FINALISING, ALL_HAVE_COME, FINALISED } stage;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    stage reached;
    pid_t owner;
    int code;       /* that MPI_Init_thread has returned */
    double timeout; /* 0 for none */
} steward = {.lock = PTHREAD_MUTEX_INITIALIZER, .advanced = PTHREAD_COND_INITIALIZER};

static void advance_to(stage next) {
    pthread_mutex_lock(&steward.lock);
    steward.reached = next;
    pthread_cond_broadcast(&steward.advanced);
    pthread_mutex_unlock(&steward.lock);
}

static bool await_stage(stage wanted, double timeout) {
    const double century = 100 * 365.25 * 24 * 3600;
    const double seconds = timeout > 0 && timeout < century ? timeout : century;
    const struct timespec deadline = mfl_timespec(mfl_now() + (uint64_t)(seconds * MFL_SECOND));
    pthread_mutex_lock(&steward.lock);
    for (int error = 0; steward.reached < wanted && !error;)
        error =
            pthread_cond_clockwait(&steward.advanced, &steward.lock, CLOCK_MONOTONIC, &deadline);
    const bool has_reached = steward.reached >= wanted;
    pthread_mutex_unlock(&steward.lock);
    return has_reached;
}

/* Serialised is all that we need, and some of MPI's fastest transports offer no more. */
static void *serve(void *context) {
    steward.code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
    advance_to(RUNNING);
    (void)await_stage(FINALISING, 0);
    MPI_Finalize();
    advance_to(FINALISED);
    return context;
}

bool mfl_steward_exists(void) {
    return steward.owner == getpid();
}

mfl_status mfl_steward_initialise(double timeout) {
    if (!mfl_steward_exists()) {
        pthread_t thread;
        const int error = mfl_thread_start(&thread, "meshfold-mpi", serve, NULL);
        if (error)
            return mfl_fail_thread(error, "for MPI_Init");
        pthread_detach(thread);
        steward.owner = getpid();
    }
    steward.timeout = timeout > 0 && timeout < LEAST_TIMEOUT ? LEAST_TIMEOUT : timeout;
    if (!await_stage(RUNNING, steward.timeout))
        return mfl_fail(MFL_TIMEOUT,
                        "MPI_Init did not return within %g s, so a rank has probably not come to "
                        "mfl_mesh_create; MPI does not say which",
                        steward.timeout);
    return mfl_session_check(steward.code, "MPI_Init_thread");
}

void mfl_steward_finalise(void) {
    advance_to(FINALISING);
    (void)await_stage(ALL_HAVE_COME, 0);
    (void)await_stage(FINALISED, steward.timeout);
}

void mfl_steward_note_all_have_come(void) {
    pthread_mutex_lock(&steward.lock);
    const bool is_ours = steward.reached == FINALISING; /* and not the program's MPI_Finalize */
    pthread_mutex_unlock(&steward.lock);
    if (is_ours)
        advance_to(ALL_HAVE_COME);
}
