/* A letter is a connection that carries one packet. It waits in the kernel's backlog until its
 * addressee looks, so mail needs no thread and no descriptor per peer. */
#include "job/mail.h"

#include <stdlib.h>
#include <string.h>

#include "job/lapse.h"
#include "job/remote.h"
#include "job/segment.h"
#include "job/socket.h"
#include "job/wait.h"

typedef struct packet {
    uint64_t sender; /* its mailbox, which only the mesh's ranks have been told */
    uint64_t tag;
    char data[MFL_LETTER_BYTES];
} packet;

typedef struct mfl_letter {
    struct mfl_letter *next;
    int connection; /* -1 once the packet has been read */
    int descriptor;
    packet packet;
} mfl_letter;

static uint64_t mailbox_of(const mfl_job *job, int rank) {
    return job->board->seats[rank].profile.mailbox;
}

mfl_status mfl_mail_send(mfl_job *job, int to, uint64_t tag, const void *data, size_t bytes,
                         int descriptor, const char *doing) {
    if (mfl_job_is_remote(job, to))
        return mfl_job_withdraw(job, mfl_remote_post(job, to, tag, data, bytes));
    packet letter = {.sender = mailbox_of(job, job->rank), .tag = tag};
    if (bytes)
        memcpy(letter.data, data, bytes);
    mfl_wait wait = mfl_wait_begin(job, NULL);
    mfl_status status = MFL_OK;
    int connection = -1;
    while (status == MFL_OK) {
        mfl_io io =
            connection < 0 ? mfl_socket_connect(mailbox_of(job, to), &connection) : MFL_IO_DONE;
        if (io == MFL_IO_DONE)
            io = mfl_socket_send(connection, &letter, sizeof letter, descriptor);
        if (io == MFL_IO_DONE)
            break;
        if (io == MFL_IO_ERROR) {
            status = mfl_job_withdraw(job, mfl_fail_errno("%s: writing to rank %d", doing, to));
        } else {
            mfl_wait_for_socket(&wait, -1);
            status = mfl_wait_judge(&wait, &to, 1, doing);
        }
    }
    mfl_close(&connection);
    return status;
}

static void drop(mfl_letter **link) {
    mfl_letter *letter = *link;
    *link = letter->next;
    mfl_close(&letter->connection);
    mfl_close(&letter->descriptor);
    free(letter);
}

/* Takes in letters, oldest first, until the wanted one turns up; NULL if it has not come. */
static mfl_status find(mfl_job *job, uint64_t sender, uint64_t tag, mfl_letter ***found,
                       bool *unread) {
    *found = NULL;
    *unread = false;
    for (mfl_letter **link = &job->letters;;) {
        if (!*link) {
            int connection;
            const mfl_io io = mfl_socket_accept(job->mailbox, &connection);
            if (io != MFL_IO_DONE)
                return io == MFL_IO_ERROR ? mfl_fail_errno("accepting a connection") : MFL_OK;
            *link = mfl_reserve_allocate(&job->spare_letters, sizeof **link);
            if (!*link) {
                mfl_close(&connection);
                return mfl_fail(MFL_NO_MEMORY, "allocating a letter");
            }
            **link = (mfl_letter){.connection = connection, .descriptor = -1};
        }
        mfl_letter *letter = *link;
        if (letter->connection >= 0) {
            const mfl_io io = mfl_socket_receive(letter->connection, &letter->packet,
                                                 sizeof letter->packet, &letter->descriptor);
            if (io == MFL_IO_ERROR)
                return mfl_fail_errno("reading from a peer");
            if (io == MFL_IO_CLOSED) {
                drop(link);
                continue;
            }
            if (io == MFL_IO_DONE)
                mfl_close(&letter->connection);
            else
                *unread = true;
        }
        if (letter->connection < 0 && letter->packet.sender == sender &&
            letter->packet.tag == tag) {
            *found = link;
            return MFL_OK;
        }
        link = &letter->next;
    }
}

static mfl_status judge_sender(const mfl_wait *wait, int from, const char *doing) {
    MFL_TRY(mfl_wait_judge(wait, &from, 1, doing));
    return mfl_lapse_judge_sender(wait, from, doing);
}

static mfl_status receive_from_afar(mfl_job *job, int from, uint64_t tag, void *data, size_t bytes,
                                    const char *doing) {
    for (mfl_wait wait = mfl_wait_begin(job, NULL);; mfl_wait_for_socket(&wait, -1)) {
        bool taken;
        MFL_TRY(mfl_remote_take(job, from, tag, data, bytes, doing, &taken));
        if (taken)
            return MFL_OK;
        MFL_TRY(judge_sender(&wait, from, doing));
    }
}

mfl_status mfl_mail_receive(mfl_job *job, int from, uint64_t tag, void *data, size_t bytes,
                            int *descriptor, const char *doing) {
    if (mfl_job_is_remote(job, from))
        return receive_from_afar(job, from, tag, data, bytes, doing);
    mfl_wait wait = mfl_wait_begin(job, NULL);
    for (;;) {
        mfl_letter **found;
        bool unread;
        pthread_mutex_lock(&job->letters_lock);
        mfl_status status = find(job, mailbox_of(job, from), tag, &found, &unread);
        /* A letter that was still empty may be the same sender's previous one. If so, it is
         * complete by now. */
        if (found && unread)
            status = find(job, mailbox_of(job, from), tag, &found, &unread);
        if (found) {
            if (bytes)
                memcpy(data, (*found)->packet.data, bytes);
            if (descriptor) {
                *descriptor = (*found)->descriptor;
                (*found)->descriptor = -1;
            }
            drop(found);
        }
        pthread_mutex_unlock(&job->letters_lock);
        if (status != MFL_OK)
            return mfl_job_withdraw(job, mfl_context(status, "%s", doing));
        if (found)
            return MFL_OK;
        MFL_TRY(judge_sender(&wait, from, doing));
        /* A letter whose packet is still to come will not make the mailbox readable again. */
        mfl_wait_for_socket(&wait, unread ? -1 : job->mailbox);
    }
}

mfl_status mfl_mail_reserve(mfl_job *job, const int *ranks, int count, size_t letters) {
    size_t near = 0;
    size_t far = 0;
    for (int i = 0; i < count; i++) {
        if (mfl_job_is_remote(job, ranks[i]))
            far += 2 * letters; /* those that leave are kept too */
        else if (ranks[i] != job->rank)
            near += letters;
    }
    pthread_mutex_lock(&job->letters_lock);
    const bool has_room = mfl_reserve_fill(&job->spare_letters, near, sizeof(mfl_letter));
    pthread_mutex_unlock(&job->letters_lock);
    if (has_room && (far == 0 || mfl_remote_reserve(job, far)))
        return MFL_OK;
    return mfl_job_withdraw(job, mfl_fail(MFL_NO_MEMORY, "allocating a letter"));
}

void mfl_mail_discard(mfl_job *job) {
    while (job->letters)
        drop(&job->letters);
    mfl_reserve_clear(&job->spare_letters);
}
