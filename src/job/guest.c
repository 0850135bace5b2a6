/* A guest's side of a meeting. */
#include "job/meeting.h"
#include "job/segment.h"
#include "job/socket.h"

/* Until the board comes there is nobody to tell, and only the clock to go by. */
static mfl_status await_host(const mfl_meeting *at, uint64_t deadline, int socket) {
    if (mfl_now() >= deadline)
        return mfl_fail_timeout(at->job->rank, &at->host, 1, at->job->timeout, at->doing);
    mfl_socket_poll(socket, 2 * MFL_MILLISECOND);
    return mfl_job_heed_interrupt(at->job);
}

static mfl_status obtain_board(mfl_meeting *at) {
    mfl_job *job = at->job;
    int *connection = &at->connections[at->host];
    const uint64_t deadline = mfl_deadline(at->wait.start, job->timeout);
    mfl_io io;
    while ((io = mfl_socket_connect(at->venue->address, connection)) != MFL_IO_DONE &&
           io != MFL_IO_ERROR)
        MFL_TRY(await_host(at, deadline, -1));
    if (io == MFL_IO_DONE)
        while ((io = mfl_socket_send(*connection, &at->hello, sizeof at->hello, at->life)) ==
               MFL_IO_AGAIN)
            MFL_TRY(await_host(at, deadline, -1));
    at->venue->untold = io == MFL_IO_ERROR;
    /* A host that cannot stay gives its verdict and closes, without waiting for the hello. */
    mfl_verdict verdict;
    if (io != MFL_IO_ERROR)
        while ((io = mfl_socket_receive(*connection, &verdict, sizeof verdict,
                                        &job->board_descriptor)) == MFL_IO_AGAIN)
            MFL_TRY(await_host(at, deadline, *connection));
    if (io == MFL_IO_ERROR)
        return mfl_fail_errno("reaching rank %d", at->host);
    if (io != MFL_IO_DONE)
        return mfl_fail(MFL_PEER_LOST, "rank %d went away during %s", at->host, at->doing);
    if (verdict.status != MFL_OK)
        return mfl_verdict_adopt(&verdict);
    return mfl_segment_map(job->board_descriptor, mfl_board_bytes(job->size), (void **)&job->board);
}

mfl_status mfl_meeting_visit(mfl_meeting *at) {
    mfl_job *job = at->job;
    const mfl_status status = obtain_board(at);
    const mfl_verdict reply =
        status == MFL_OK ? (mfl_verdict){0} : mfl_regrets_of(job->rank, status);
    if (at->venue->untold == 0)
        (void)mfl_socket_send(at->connections[at->host], &reply, sizeof reply, -1);
    MFL_TRY(status);
    for (int introduced = 0; introduced < at->count;) {
        int rank;
        const mfl_io io = mfl_socket_receive(at->connections[at->host], &rank, sizeof rank,
                                             &job->lives[at->ranks[introduced]]);
        if (io == MFL_IO_DONE) {
            introduced++;
            continue;
        }
        if (io == MFL_IO_ERROR)
            return mfl_job_withdraw(job, mfl_fail_errno("reading from rank %d", at->host));
        if (io == MFL_IO_CLOSED)
            return mfl_meeting_lose(at, at->host);
        if (introduced <= 1)
            MFL_TRY(mfl_meeting_judge_absentees(at));
        MFL_TRY(mfl_wait_judge(&at->wait, &at->host, 1, at->doing));
        mfl_wait_for_socket(&at->wait, at->connections[at->host]);
    }
    return MFL_OK;
}
