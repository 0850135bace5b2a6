#include "job/venue.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "job/segment.h"
#include "job/socket.h"

mfl_venue mfl_venue_of(const char *name, uint64_t attempt, int rank, int size,
                       const uint8_t *nodes) {
    mfl_venue venue = {.name = name,
                       .address = mfl_hash_text(mfl_hash(0, attempt), name),
                       .rank = rank,
                       .host = rank};
    int neighbours = 0;
    for (int peer = 0; peer < size; peer++) {
        if (peer == rank || (nodes && nodes[peer] != nodes[rank]))
            continue;
        neighbours++;
        venue.host = peer < venue.host ? peer : venue.host;
    }
    venue.untold = venue.host == rank ? neighbours : 1;
    return venue;
}

mfl_verdict mfl_regrets_of(int rank, mfl_status status) {
    mfl_verdict regrets = {.status = MFL_PEER_LOST};
    snprintf(regrets.message, sizeof regrets.message, "rank %d gave up with %s: %s", rank,
             mfl_status_name(status), mfl_last_error());
    return regrets;
}

/* ---- Telling those who have yet to hear ---- */

typedef struct errand {
    mfl_venue venue;
    mfl_verdict verdict;
    uint64_t closing_time;
    int door; /* a host's, or -1 */
} errand;

static bool pause_before(uint64_t closing_time) {
    mfl_socket_poll(-1, MFL_MILLISECOND);
    return mfl_now() < closing_time;
}

/* Guests for whose connections there is no descriptor find the host gone when the door closes. */
static void tell_guests(errand *task) {
    int untold = task->venue.untold;
    do {
        int connection;
        while (untold > 0 && mfl_socket_accept(task->door, &connection) == MFL_IO_DONE) {
            (void)mfl_socket_send(connection, &task->verdict, sizeof task->verdict, -1);
            mfl_close(&connection);
            untold--;
        }
    } while (untold > 0 && pause_before(task->closing_time));
    mfl_close(&task->door);
}

static void tell_host(const errand *task) {
    int connection;
    mfl_io io;
    while ((io = mfl_socket_connect(task->venue.address, &connection)) != MFL_IO_DONE)
        if (io == MFL_IO_ERROR || !pause_before(task->closing_time))
            return;
    mfl_hello hello = {
        .protocol = MFL_PROTOCOL, .rank = task->venue.rank, .regrets = task->verdict};
    snprintf(hello.job, sizeof hello.job, "%s", task->venue.name);
    (void)mfl_socket_send(connection, &hello, sizeof hello, -1);
    mfl_close(&connection);
}

static void tell(errand *task) {
    if (task->venue.rank != task->venue.host)
        tell_host(task);
    else if (mfl_socket_listen(task->venue.address, &task->door) == MFL_IO_DONE)
        tell_guests(task);
}

/* The limit on descriptors holds for each table of them, and a thread can have a table of its own.
 * Closing one there leaves the program's open. Before Linux 5.9 the table starts as a copy. */
static void *tell_with_own_descriptors(void *task) {
    enum { CLOSE_RANGE = 436, IN_A_NEW_TABLE = 2 }; /* older headers lack both */
    if (syscall(CLOSE_RANGE, 0, ~0U, IN_A_NEW_TABLE) != 0 && unshare(CLONE_FILES) == 0) {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
    }
    tell(task);
    return NULL;
}

void mfl_venue_send_regrets(mfl_venue *venue, const mfl_verdict *regrets) {
    if (venue->untold == 0)
        return;
    errand task = {*venue, *regrets, mfl_now() + MFL_LINGER_TIME, -1};
    venue->untold = 0;
    pthread_t thread;
    if (mfl_thread_start(&thread, "meshfold-door", tell_with_own_descriptors, &task) == 0)
        pthread_join(thread, NULL);
    else
        tell(&task);
}

/* ---- The same, after the caller has gone on ---- */

static atomic_int open_doors;
static _Atomic uint64_t last_closing_time;

static void *keep_door(void *task) {
    tell_guests(task);
    free(task);
    open_doors--;
    return NULL;
}

/* Most programs exit when they have no mesh. A forked child has the count but not the threads. */
__attribute__((destructor)) static void await_closing(void) {
    while (open_doors > 0 && pause_before(last_closing_time + MFL_LINGER_TIME))
        continue;
}

void mfl_venue_leave_word(mfl_venue *venue, int *door, const mfl_verdict *verdict) {
    errand task = {*venue, *verdict, mfl_now() + MFL_LINGER_TIME, *door};
    venue->untold = 0;
    *door = -1;
    last_closing_time = task.closing_time;
    open_doors++;
    errand *kept = malloc(sizeof *kept);
    pthread_t thread;
    if (kept)
        *kept = task;
    if (kept && mfl_thread_start(&thread, "meshfold-door", keep_door, kept) == 0) {
        pthread_detach(thread);
        return;
    }
    free(kept);
    open_doors--;
    tell_guests(&task);
}
