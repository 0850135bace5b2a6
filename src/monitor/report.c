#include "monitor/report.h"

#include <meshfold/status.h>

#include <stdlib.h>

#include "monitor/boards.h"
#include "monitor/monitor.h"
#include "transport/backlog.h"

/* ---- One rank ---- */

static void add_call(mfl_rank_report *rank, const mfl_log_copy *log, const mfl_logged_call *call,
                     uint64_t number) {
    int place = rank->call_count;
    rank->call_count += rank->call_count < MFL_REPORTED_CALLS;
    for (; place > 0 && rank->calls[place - 1].order < call->order; place--)
        if (place < MFL_REPORTED_CALLS)
            rank->calls[place] = rank->calls[place - 1];
    if (place == MFL_REPORTED_CALLS)
        return;
    const mfl_subject subject = {call->signature, number, log->title.name, (int)call->peer,
                                 !number};
    mfl_reported_call *added = &rank->calls[place];
    *added = (mfl_reported_call){call->order, number, .is_running = number > log->ended};
    snprintf(added->text, sizeof added->text, "%s", mfl_subject_describe(&subject).text);
    memcpy(added->group, log->title.name, sizeof added->group);
}

static void gather_calls(mfl_rank_report *rank, const mfl_log_copy *logs) {
    for (const mfl_log_copy *log = logs; log < logs + MFL_LOGS; log++) {
        for (int i = 0; i < MFL_LOGGED_CALLS; i++)
            if (log->numbers[i])
                add_call(rank, log, &log->calls[i], log->numbers[i]);
        for (int i = 0; i < MFL_LOGGED_MESSAGES; i++)
            if (log->messages[i].order)
                add_call(rank, log, &log->messages[i], 0);
    }
}

/* On a GPU the arrival that can be seen is the host's, in the calls that the logs still hold. */
static void count_arrivals(mfl_rank_report *out, const mfl_backlog *backlog, int rank) {
    const mfl_log_copy *logs = backlog->ranks[rank].logs;
    for (const mfl_log_copy *log = logs; log < logs + MFL_LOGS; log++) {
        for (int i = 0; i < MFL_LOGGED_CALLS; i++) {
            bool has_peers = false;
            bool is_last = true;
            for (int peer = 0; log->numbers[i] && peer < backlog->size; peer++) {
                const mfl_log_copy *theirs = mfl_backlog_log(backlog, peer, log->identity);
                if (peer == rank || !theirs)
                    continue;
                const mfl_logged_call *call = mfl_log_find(theirs, log->numbers[i]);
                has_peers = true;
                is_last &=
                    call ? call->time < log->calls[i].time : theirs->issued > log->numbers[i];
            }
            out->arrivals += has_peers;
            out->last_arrivals += has_peers && is_last;
        }
    }
}

/* What has befallen the rank, or NULL if it is running. */
static const char *fate_of(const mfl_board *board, int rank, bool same_pid_namespace) {
    const uint32_t presence = atomic_load(&board->presence[rank]);
    if (presence != MFL_PRESENT)
        return presence == MFL_LEFT ? "left" : presence == MFL_DIED ? "dead" : "absent";
    switch (same_pid_namespace ? mfl_process_state(board->seats[rank].profile.pid) : 'R') {
    case 'T':
    case 't': return "stopped";
    case 'Z':
    case 'X':
    case 0: return "dead";
    default: return NULL;
    }
}

static void look_at_rank(mfl_report *report, const mfl_board *board, const mfl_backlog *backlog,
                         int rank) {
    mfl_rank_report *out = &report->ranks[rank];
    const mfl_journal *journal = &board->journals[rank];
    mfl_journal_title title;
    if (mfl_record_read(journal->title, &title, sizeof title) == MFL_PROTOCOL) {
        title.job[sizeof title.job - 1] = title.mesh[sizeof title.mesh - 1] = '\0';
        report->title = title;
    }
    out->pid = board->seats[rank].profile.pid;
    out->waited = atomic_load(&journal->waited);
    gather_calls(out, backlog->ranks[rank].logs);
    if (title.has_streams) {
        count_arrivals(out, backlog, rank);
    } else {
        out->last_arrivals = atomic_load(&journal->last_arrivals);
        out->arrivals = atomic_load(&journal->arrivals);
    }

    out->state = fate_of(board, rank, title.pid_namespace == mfl_pid_namespace());
    if (out->state)
        return;
    const uint64_t oldest = report->now - MFL_NOTICE_LIFE;
    out->wait_count = mfl_notices_read_blocking(journal, oldest, out->waits);
    if (!out->wait_count && title.has_streams && report->failure.status == MFL_OK)
        out->wait_count = mfl_backlog_witness(backlog, rank, out->waits);
    out->is_held_up = out->wait_count > 0;
    if (!out->is_held_up)
        out->wait_count = mfl_notices_read(journal, oldest, out->waits);
    const bool in_call = out->call_count && out->calls[0].is_running && !out->wait_count;
    out->state = out->is_held_up ? "waiting" : in_call ? "calling" : "outside";
}

/* ---- The mesh ---- */

static int witness(const void *context, int rank, mfl_notice out[MFL_NOTICES]) {
    const mfl_report *report = context;
    if (rank >= report->size || !report->ranks[rank].is_held_up)
        return 0;
    memcpy(out, report->ranks[rank].waits, sizeof report->ranks[rank].waits);
    return report->ranks[rank].wait_count;
}

static void draw_conclusions(mfl_report *report) {
    int longest = MFL_NOBODY;
    double greatest_share = 0.6; /* two ranks that keep pace are each last about half the time */
    report->usually_last = MFL_NOBODY;
    for (int i = 0; i < report->size; i++) {
        const mfl_rank_report *rank = &report->ranks[i];
        if (rank->is_held_up &&
            (longest == MFL_NOBODY || rank->waits->since < report->ranks[longest].waits->since))
            longest = i;
        enum { FEWEST_ARRIVALS = 4 };
        const double share = (double)rank->last_arrivals / (double)mfl_max(rank->arrivals, 1);
        if (rank->arrivals >= FEWEST_ARRIVALS && share > greatest_share) {
            greatest_share = share;
            report->usually_last = i;
        }
    }
    if (longest != MFL_NOBODY)
        mfl_chain_follow(longest, report->ranks[longest].waits, witness, report, &report->chain);
}

typedef struct printing {
    mfl_report_form form;
    FILE *file;
    int meshes;
} printing;

static void print(printing *to, const mfl_report *report) {
    if (to->form == MFL_REPORT_JSON) {
        fputs(to->meshes++ ? ",\n" : "\n", to->file);
        mfl_report_print_json(report, to->file);
    } else {
        fputs(to->meshes++ ? "\n" : "", to->file);
        mfl_report_print_text(report, to->form == MFL_REPORT_TABLE_AND_CALLS, to->file);
    }
}

static mfl_status report_on(const mfl_board *board, int size, void *context) {
    mfl_report *report = calloc(1, sizeof *report + size * sizeof *report->ranks);
    mfl_backlog *backlog = mfl_backlog_read(board, size);
    const bool has_memory = report && backlog;
    if (has_memory) {
        report->size = size;
        report->now = mfl_now();
        const uint32_t failed = atomic_load(&board->failed);
        if (failed && failed <= MFL_MAX_RANKS)
            report->failure = board->seats[failed - 1].verdict;
        report->failure.message[sizeof report->failure.message - 1] = '\0';
        for (int rank = 0; rank < size; rank++)
            look_at_rank(report, board, backlog, rank);
        draw_conclusions(report);
        print(context, report);
    }
    free(backlog);
    free(report);
    return has_memory ? MFL_OK : mfl_fail(MFL_NO_MEMORY, "reading a mesh of %d ranks", size);
}

mfl_status mfl_report_jobs(int process, mfl_report_form form, FILE *file) {
    if ((unsigned)form > MFL_REPORT_JSON)
        return mfl_fail(MFL_INVALID, "form is %d, which is no mfl_report_form", (int)form);
    if (!file)
        return mfl_fail(MFL_INVALID, "file is NULL");
    if (process && !mfl_process_state(process))
        return mfl_fail(MFL_INVALID, "there is no process %d", process);
    printing to = {form, file, 0};
    if (form == MFL_REPORT_JSON)
        fputs("{\"meshes\": [", file);
    MFL_TRY(mfl_boards_visit(process, report_on, &to));
    if (form == MFL_REPORT_JSON)
        fputs("]}\n", file);
    else if (!to.meshes)
        fputs("No mesh is running.\n", file);
    return MFL_OK;
}
