#include "job/journal.h"

#include <sched.h>
#include <stddef.h>

uint64_t mfl_record_read(const mfl_cell *record, void *data, size_t bytes) {
    enum { ATTEMPTS = 64 }; /* outlasts a writer that is running */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const uint64_t version = atomic_load_explicit(record, memory_order_acquire);
        if (!version)
            continue;
        for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
            const uint64_t word = atomic_load_explicit(&record[1 + i], memory_order_relaxed);
            memcpy((char *)data + i * sizeof word, &word, sizeof word);
        }
        atomic_thread_fence(memory_order_acquire); /* pairs with the one in mfl_record_write */
        if (atomic_load_explicit(record, memory_order_relaxed) == version)
            return version;
    }
    memset(data, 0, bytes);
    return 0;
}

/* ---- Waits ---- */

static void lock_notices(mfl_journal *journal) {
    while (atomic_flag_test_and_set(&journal->notices_lock)) /* against this rank's other threads */
        sched_yield();
}

/* Writing the record anew would hide it for a moment, and a peer that timed out just then would
 * blame this rank. So it changes in place. A mix of old and new words misleads only if the missing
 * ranks move from one word of the set to another, when it can seem that there are none. */
static void renew(mfl_cell *record, const mfl_notice *old, mfl_notice notice) {
    if (old->renewed == notice.renewed) /* another message of the same batch */
        for (size_t word = 0; word < MFL_MAX_RANKS / 64; word++)
            notice.missing.words[word] |= old->missing.words[word];
    mfl_record_amend(record, &notice, offsetof(mfl_notice, doing));
}

void mfl_notice_post(mfl_journal *journal, const mfl_notice *notice) {
    lock_notices(journal);
    int place = 0; /* its own from before, or else the stalest */
    bool is_own = false;
    mfl_notice old;
    uint64_t stalest = UINT64_MAX;
    for (int i = 0; i < MFL_NOTICES && !is_own; i++) {
        is_own = mfl_record_read(journal->notices[i], &old, sizeof old) &&
                 old.since == notice->since && strcmp(old.doing, notice->doing) == 0;
        if (is_own || old.renewed < stalest) {
            stalest = old.renewed;
            place = i;
        }
    }
    if (is_own)
        renew(journal->notices[place], &old, *notice);
    else
        mfl_record_write(journal->notices[place], mfl_tally(&journal->notice_version, 1), notice,
                         sizeof *notice);
    atomic_flag_clear(&journal->notices_lock);
}

void mfl_notices_withdraw(mfl_journal *journal, uint64_t since) {
    lock_notices(journal);
    for (int i = 0; i < MFL_NOTICES; i++) {
        mfl_notice old;
        if (mfl_record_read(journal->notices[i], &old, sizeof old) && old.since == since)
            atomic_store(journal->notices[i], 0);
    }
    atomic_flag_clear(&journal->notices_lock);
}

void mfl_notices_withdraw_all(mfl_journal *journal) {
    lock_notices(journal);
    for (int i = 0; i < MFL_NOTICES; i++)
        atomic_store(journal->notices[i], 0);
    atomic_flag_clear(&journal->notices_lock);
}

int mfl_notices_read(const mfl_journal *journal, uint64_t oldest, mfl_notice out[MFL_NOTICES]) {
    int count = 0;
    for (int i = 0; i < MFL_NOTICES; i++) {
        mfl_notice found;
        if (!mfl_record_read(journal->notices[i], &found, sizeof found) || found.renewed <= oldest)
            continue;
        found.doing[sizeof found.doing - 1] = '\0';
        int place = count++;
        for (; place > 0 && out[place - 1].since > found.since; place--)
            out[place] = out[place - 1];
        out[place] = found;
    }
    return count;
}

int mfl_notices_read_blocking(const mfl_journal *journal, uint64_t oldest,
                              mfl_notice out[MFL_NOTICES]) {
    const bool caller_waits = atomic_load(&journal->caller_waited) > oldest;
    const int count = mfl_notices_read(journal, oldest, out);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (caller_waits || out[i].is_relay)
            out[kept++] = out[i];
    return kept;
}

/* ---- Calls ---- */

void mfl_log_read(const mfl_log *log, mfl_log_copy *out) {
    *out = (mfl_log_copy){0};
    out->identity = mfl_record_read(log->title, &out->title, sizeof out->title);
    if (!out->identity)
        return;
    out->title.name[sizeof out->title.name - 1] = '\0';
    out->ended = atomic_load(&log->ended);
    out->issued = atomic_load(&log->issued);
    for (int i = 0; i < MFL_LOGGED_CALLS; i++)
        out->numbers[i] = mfl_record_read(log->calls[i], &out->calls[i], sizeof *out->calls);
    for (int i = 0; i < MFL_LOGGED_MESSAGES; i++)
        (void)mfl_record_read(log->messages[i], &out->messages[i], sizeof *out->messages);
}
