#include "transport/mpi/plugin/session.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "transport/mpi/plugin/standing.h"
#include "transport/mpi/plugin/steward.h"

static struct {
    pthread_mutex_t lock;
    bool begun, ended;
    int level;      /* of thread support */
    MPI_Comm world; /* a private duplicate, if a mesh has made one */
    atomic_bool has_failed;
} session = {.lock = PTHREAD_MUTEX_INITIALIZER, .world = MPI_COMM_NULL};

mfl_status mfl_session_check(int code, const char *name) {
    if (code == MPI_SUCCESS)
        return MFL_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, reason, &length);
    return mfl_fail(MFL_SYSTEM, "%s failed: %s", name, reason);
}

void mfl_session_note_failure(void) {
    session.has_failed = true;
}

void mfl_session_set_world(MPI_Comm duplicate) {
    session.world = duplicate;
}

/* ---- The end ---- */

/* Without spinning, since a rank may be long in coming. */
static bool meet_for_the_last_time(void) {
    MPI_Request request;
    if (session.world == MPI_COMM_NULL || MPI_Ibarrier(session.world, &request) != MPI_SUCCESS)
        return false;
    int done = false;
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        mfl_sleep(MFL_MILLISECOND);
    return done; /* NOLINT(*MPI-Checker): MPI_Test has ended the request */
}

/* In older MPICH over UCX, a rank that has disconnected stops answering. MPI_Finalize then hangs
 * on a peer that helped it disconnect from within an earlier call. So all leave MPI first. */
static void fall_silent_together(void) {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40200000
    mfl_sleep(50 * MFL_MILLISECOND); /* for the slowest */
#endif
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, whoever has called it. */
static int note_end(MPI_Comm self, int key, void *value, void *context) {
    (void)self, (void)key, (void)value, (void)context;
    pthread_mutex_lock(&session.lock);
    session.ended = true;
    mfl_standing_cancel_all();
    pthread_mutex_unlock(&session.lock);
    if (meet_for_the_last_time())
        fall_silent_together();
    mfl_steward_note_all_have_come();
    return MPI_SUCCESS;
}

/* A process that exits without finalising makes the launcher end the job, as a failure should. */
static void finalise(int exit_status, void *context) {
    (void)context;
    if (exit_status != 0 || session.has_failed || !mfl_steward_exists() ||
        mfl_session_enter() != MFL_OK)
        return;
    session.ended = true;
    mfl_session_leave();
    fflush(NULL); /* the job may yet be killed while we wait for the others */
    mfl_steward_finalise();
}

/* ---- The beginning ---- */

static mfl_status initialise(double timeout) {
    MFL_TRY(mfl_steward_initialise(timeout));
    return on_exit(finalise, NULL) == 0 ? MFL_OK : mfl_fail(MFL_NO_MEMORY, "preparing MPI's end");
}

static mfl_status begin(bool may_initialise, double timeout) {
    int initialised = false, finalised = false, key;
    if (!mfl_steward_exists()) {
        MFL_TRY(MFL_MPI(MPI_Finalized, &finalised));
        MFL_TRY(MFL_MPI(MPI_Initialized, &initialised));
    }
    if (finalised)
        return mfl_fail(MFL_INVALID, "MPI has been finalised");
    if (!initialised && !may_initialise)
        return mfl_fail(MFL_INVALID, "MPI has not been initialised, or the program's MPI is not "
                                     "the library that Meshfold's plug-in was built for");
    if (!initialised)
        MFL_TRY(initialise(timeout));
    MFL_TRY(MFL_MPI(MPI_Query_thread, &session.level));
    MFL_TRY(MFL_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, note_end, &key, NULL));
    MFL_TRY(MFL_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, NULL));
    session.begun = true;
    return MFL_OK;
}

mfl_status mfl_session_begin(bool may_initialise, double timeout) {
    pthread_mutex_lock(&session.lock);
    const mfl_status status = session.begun ? MFL_OK : begin(may_initialise, timeout);
    pthread_mutex_unlock(&session.lock);
    return status;
}

/* ---- Turns ---- */

static mfl_status admit(void) {
    if (session.ended)
        return mfl_fail(MFL_INVALID, "MPI has been finalised");
    int is_main = true;
    if (session.level < MPI_THREAD_SERIALIZED)
        MPI_Is_thread_main(&is_main);
    if (!is_main)
        return mfl_fail(MFL_UNSUPPORTED,
                        "the program initialised MPI for one thread, and this call across nodes "
                        "runs on another: ask MPI_Init_thread for MPI_THREAD_MULTIPLE");
    return MFL_OK;
}

mfl_status mfl_session_enter(void) {
    pthread_mutex_lock(&session.lock);
    const mfl_status status = admit();
    if (status != MFL_OK)
        pthread_mutex_unlock(&session.lock);
    return status;
}

void mfl_session_leave(void) {
    pthread_mutex_unlock(&session.lock);
}

void mfl_session_step_aside(void) {
    if (session.level == MPI_THREAD_MULTIPLE)
        pthread_mutex_unlock(&session.lock);
}

void mfl_session_step_back(void) {
    if (session.level == MPI_THREAD_MULTIPLE)
        pthread_mutex_lock(&session.lock);
}

void mfl_session_pause(uint64_t nanoseconds) {
    pthread_mutex_unlock(&session.lock);
    if (nanoseconds)
        mfl_sleep(nanoseconds);
    else
        sched_yield();
    pthread_mutex_lock(&session.lock);
}
