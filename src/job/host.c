/* The host's side of a meeting. */
#include <string.h>

#include "job/meeting.h"
#include "job/remote.h"
#include "job/segment.h"
#include "job/socket.h"

/* A guest that has no board can tell only the host why. */
static mfl_status hear_from(mfl_meeting *at, int guest) {
    mfl_verdict reply;
    int none;
    mfl_io io;
    while ((io = mfl_socket_receive(at->connections[guest], &reply, sizeof reply, &none)) ==
           MFL_IO_AGAIN) {
        MFL_TRY(mfl_wait_judge(&at->wait, &guest, 1, at->doing));
        mfl_wait_for_socket(&at->wait, at->connections[guest]);
    }
    if (io == MFL_IO_ERROR)
        return mfl_job_withdraw(at->job, mfl_fail_errno("reading from rank %d", guest));
    if (io == MFL_IO_CLOSED)
        return mfl_meeting_lose(at, guest);
    return reply.status == MFL_OK ? MFL_OK : mfl_job_fail(at->job, mfl_verdict_adopt(&reply));
}

static mfl_status send_to(mfl_meeting *at, int guest, const void *data, size_t bytes,
                          int descriptor) {
    for (;;) {
        const mfl_io io = mfl_socket_send(at->connections[guest], data, bytes, descriptor);
        if (io == MFL_IO_DONE)
            return MFL_OK;
        if (io == MFL_IO_ERROR)
            return mfl_job_withdraw(at->job, mfl_fail_errno("writing to rank %d", guest));
        if (io == MFL_IO_CLOSED) {
            MFL_TRY(hear_from(at, guest));
            return mfl_meeting_lose(at, guest);
        }
        mfl_wait_for_socket(&at->wait, -1);
        MFL_TRY(mfl_wait_judge(&at->wait, &guest, 1, at->doing));
    }
}

static mfl_status introduce(mfl_meeting *at, int rank, int guest) {
    const mfl_seat *seats = at->job->board->seats;
    int life = at->job->lives[rank] >= 0 ? at->job->lives[rank] : at->life;
    if (seats[rank].profile.process == seats[guest].profile.process)
        life = -1;
    return send_to(at, guest, &rank, sizeof rank, life);
}

static mfl_status vet(const mfl_meeting *at, const mfl_hello *guest) {
    if (guest->protocol != MFL_PROTOCOL)
        return mfl_fail(MFL_MISMATCH,
                        "rank %d's library speaks protocol %d, but rank %d's speaks %d",
                        guest->rank, guest->protocol, at->host, MFL_PROTOCOL);
    if (guest->regrets.status != MFL_OK)
        return mfl_verdict_adopt(&guest->regrets);
    if (strcmp(guest->terms, at->hello.terms) != 0)
        return mfl_fail(MFL_MISMATCH, "rank %d makes %s, but rank %d makes %s", at->host,
                        at->hello.terms, guest->rank, guest->terms);
    if (guest->rank <= at->host || guest->rank >= at->job->size ||
        at->connections[guest->rank] >= 0)
        return mfl_fail(MFL_MISMATCH, "two processes claim to be rank %d of job \"%s\"",
                        guest->rank, at->hello.job);
    return MFL_OK;
}

static mfl_status seat(mfl_meeting *at, const mfl_hello *guest, int *connection, int *life) {
    mfl_job *job = at->job;
    at->connections[guest->rank] = *connection;
    *connection = -1;
    if (guest->profile.process != at->hello.profile.process) {
        job->lives[guest->rank] = *life;
        *life = -1;
    }
    job->board->seats[guest->rank].profile = guest->profile;
    atomic_store(&job->board->presence[guest->rank], MFL_PRESENT);
    const mfl_verdict welcome = {.status = MFL_OK};
    MFL_TRY(send_to(at, guest->rank, &welcome, sizeof welcome, job->board_descriptor));
    return introduce(at, at->host, guest->rank);
}

/* Answers one connection. Only the host's own trouble is returned; the rest is on the board. */
static mfl_status greet(mfl_meeting *at, int connection) {
    mfl_hello guest;
    int life;
    mfl_io io;
    while ((io = mfl_socket_receive(connection, &guest, sizeof guest, &life)) == MFL_IO_AGAIN &&
           mfl_meeting_judge_absentees(at) == MFL_OK)
        mfl_wait_for_socket(&at->wait, connection);
    const mfl_status trouble =
        io == MFL_IO_ERROR ? mfl_job_withdraw(at->job, mfl_fail_errno("reading from a peer"))
                           : MFL_OK;
    guest.job[sizeof guest.job - 1] = guest.terms[sizeof guest.terms - 1] = '\0';
    const bool is_cut_short = io == MFL_IO_AGAIN; /* the mesh has failed before the hello came */
    const bool ours =
        is_cut_short || (io == MFL_IO_DONE &&
                         (guest.protocol != MFL_PROTOCOL || strcmp(guest.job, at->hello.job) == 0));
    if (ours) {
        const mfl_status vetted = is_cut_short ? MFL_OK : vet(at, &guest);
        mfl_verdict verdict = {0};
        mfl_verdict_record(&verdict,
                           vetted ? mfl_job_fail(at->job, vetted) : mfl_job_check(at->job));
        if (verdict.status == MFL_OK)
            (void)seat(at, &guest, &connection, &life);
        else
            (void)mfl_socket_send(connection, &verdict, sizeof verdict, -1);
    }
    mfl_close(&connection);
    mfl_close(&life);
    at->venue->untold -= ours || trouble != MFL_OK;
    return trouble;
}

static mfl_status receive_guests(mfl_meeting *at, int *door) {
    mfl_status status = MFL_OK;
    while (status == MFL_OK && at->venue->untold > 0) {
        int connection;
        const mfl_io io = mfl_socket_accept(*door, &connection);
        if (io == MFL_IO_ERROR)
            return mfl_job_withdraw(at->job, mfl_fail_errno("accepting a connection"));
        if (io == MFL_IO_DONE)
            MFL_TRY(greet(at, connection));
        else if ((status = mfl_meeting_judge_absentees(at)) == MFL_OK)
            mfl_wait_for_socket(&at->wait, *door);
    }
    if (status != MFL_OK && status != MFL_TIMEOUT && status != MFL_ABORTED) {
        mfl_verdict verdict = {0};
        mfl_verdict_record(&verdict, status);
        mfl_venue_leave_word(at->venue, door, &verdict);
    }
    return mfl_job_check(at->job);
}

mfl_status mfl_meeting_host(mfl_meeting *at) {
    mfl_job *job = at->job;
    MFL_TRY(
        mfl_segment_create("meshfold-board", mfl_board_bytes(job->size), &job->board_descriptor));
    MFL_TRY(
        mfl_segment_map(job->board_descriptor, mfl_board_bytes(job->size), (void **)&job->board));
    mfl_remote_seat_all(job);
    job->board->seats[at->host].profile = at->hello.profile;
    atomic_store(&job->board->presence[at->host], MFL_PRESENT);
    if (at->count == 1)
        return MFL_OK;

    int door;
    const mfl_io io = mfl_socket_listen(at->venue->address, &door);
    if (io == MFL_IO_TAKEN)
        return mfl_fail(MFL_INVALID, "another process is already rank 0 of job \"%s\"",
                        at->hello.job);
    if (io != MFL_IO_DONE)
        return mfl_fail_errno("opening a socket");
    mfl_status status = receive_guests(at, &door);
    mfl_close(&door);
    for (int guest = 1; guest < at->count && status == MFL_OK; guest++)
        status = hear_from(at, at->ranks[guest]);
    for (int i = 1; i < at->count; i++)
        for (int guest = 1; guest < at->count && status == MFL_OK; guest++)
            status = introduce(at, at->ranks[i], at->ranks[guest]);
    return status;
}
