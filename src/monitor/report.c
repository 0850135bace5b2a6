#include "monitor/report.h"

#include <meshfold/status.h>

#include <stdlib.h>

#include "job/hearsay.h"
#include "monitor/pulses.h"
#include "monitor/summary.h"
#include "monitor/trace.h"
#include "transport/backlog.h"

#define LEAST_MARGIN (100 * MFL_MILLISECOND) /* smaller differences in waiting go unremarked */

typedef struct evidence {
    mfl_scene scene;
    mfl_backlog backlog;
    const mfl_pulses *pulses;
    mfl_report *report;
} evidence;

static int read_waits(evidence *known, int actor, mfl_notice out[MFL_NOTICES]) {
    const mfl_report *report = known->report;
    if (known->scene.actors[actor].is_remote)
        return mfl_hearsay_waits(&known->scene, actor, mfl_before(report->now, MFL_HEARSAY_LIFE),
                                 out);
    const int posted = mfl_scene_waits(&known->scene, actor, report->now - MFL_NOTICE_LIFE, out);
    int count = 0;
    for (int i = 0; i < posted; i++)
        if (!out[i].is_from_pulse) /* the backlog may know its call */
            out[count++] = out[i];
    count = count ? count : mfl_backlog_waits(&known->backlog, actor, out);
    return count ? count : mfl_pulses_waits(known->pulses, &known->scene, actor, out);
}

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

static void gather_calls(mfl_rank_report *rank, const mfl_journal *journal) {
    for (int index = 0; index < MFL_LOGS; index++) {
        mfl_log_copy log;
        mfl_log_read(&journal->logs[index], &log);
        for (int i = 0; i < MFL_LOGGED_CALLS; i++)
            if (log.numbers[i])
                add_call(rank, &log, &log.calls[i], log.numbers[i]);
        for (int i = 0; i < MFL_LOGGED_MESSAGES; i++)
            if (log.messages[i].order)
                add_call(rank, &log, &log.messages[i], 0);
    }
}

static bool was_issued_last(const mfl_pile *pile, uint64_t number, uint64_t time) {
    for (const mfl_pile *other = pile->sibling; other != pile; other = other->sibling) {
        const mfl_logged_call *theirs = mfl_log_find(&other->log, number);
        if (theirs ? theirs->time > time : other->log.issued < number)
            return false;
    }
    return true;
}

/* On a GPU the arrival that can be seen is the host's, in the calls that the logs still hold. */
static void count_arrivals(mfl_rank_report *out, const mfl_backlog *backlog, int rank) {
    for (size_t at = backlog->starts[rank]; at < backlog->starts[rank + 1]; at++) {
        const mfl_pile *pile = &backlog->piles[at];
        for (int i = 0; pile->at_home && pile->sibling != pile && i < MFL_LOGGED_CALLS; i++) {
            const uint64_t number = pile->log.numbers[i];
            out->arrivals += number != 0;
            out->last_arrivals += number && was_issued_last(pile, number, pile->log.calls[i].time);
        }
    }
}

/* What has befallen the rank, or NULL if it is running. */
static const char *fate_of(const mfl_board *board, int rank, bool same_pid_namespace) {
    const uint32_t presence = atomic_load(&board->presence[rank]);
    if (!mfl_is_present(presence))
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

static void look_at_rank(evidence *known, int rank) {
    mfl_report *report = known->report;
    const mfl_board *board = known->scene.home.board;
    mfl_rank_report *out = &report->ranks[rank];
    const mfl_journal *journal = &board->journals[rank];
    mfl_journal_title title;
    if (mfl_record_read(journal->title, &title, sizeof title) == MFL_PROTOCOL) {
        title.job[sizeof title.job - 1] = title.mesh[sizeof title.mesh - 1] = '\0';
        report->title = title;
    }
    out->pid = board->seats[rank].profile.pid;
    out->waited = atomic_load(&journal->waited);
    gather_calls(out, journal);
    if (title.has_streams) {
        count_arrivals(out, &known->backlog, rank);
    } else {
        out->last_arrivals = atomic_load(&journal->last_arrivals);
        out->arrivals = atomic_load(&journal->arrivals);
    }

    out->state = fate_of(board, rank, title.pid_namespace == mfl_pid_namespace());
    if (out->state)
        return;
    out->wait_count = read_waits(known, rank, out->waits);
    out->is_held_up = out->wait_count > 0;
    if (!out->is_held_up)
        out->wait_count = mfl_notices_read(journal, report->now - MFL_NOTICE_LIFE, out->waits);
    const bool in_call = out->call_count && out->calls[0].is_running && !out->wait_count;
    out->state = out->is_held_up ? "waiting" : in_call ? "calling" : "outside";
}

/* ---- The mesh ---- */

static int witness(void *context, int actor, mfl_notice out[MFL_NOTICES]) {
    evidence *known = context;
    if (actor >= known->report->size || known->scene.actors[actor].is_remote)
        return read_waits(known, actor, out);
    const mfl_rank_report *rank = &known->report->ranks[actor];
    memcpy(out, rank->waits, sizeof rank->waits);
    return rank->is_held_up ? rank->wait_count : 0;
}

/* The longest wait decides who the hold-up is. The chain is the longest that ends there, so that it
 * does not depend on which rank happened to come first. */
static void follow_longest_chain(evidence *known, int first) {
    mfl_report *report = known->report;
    mfl_chain *best = &report->chain;
    mfl_chain_follow(first, report->ranks[first].waits, witness, known, best);
    for (int i = 0; i < report->size && !best->is_cycle; i++) {
        if (!report->ranks[i].is_held_up)
            continue;
        mfl_chain chain;
        mfl_chain_follow(i, report->ranks[i].waits, witness, known, &chain);
        if (!chain.is_cycle && chain.links > best->links &&
            chain.actors[chain.links] == best->actors[best->links])
            *best = chain;
    }
}

/* Counting arrivals misses a rank that is late once in a step of many calls. The time that the
 * others lose to it does not. On a GPU it is kernels that wait, and they are not timed. */
static void find_pacemaker(mfl_report *report) {
    int quickest = MFL_NOBODY;
    uint64_t least = UINT64_MAX, next = UINT64_MAX;
    for (int i = 0; i < report->size && !report->title.has_streams; i++) {
        const mfl_rank_report *rank = &report->ranks[i];
        if (!rank->call_count)
            continue;
        next = mfl_min(next, mfl_max(least, rank->waited));
        if (rank->waited < least) {
            least = rank->waited;
            quickest = i;
        }
    }
    report->margin = next == UINT64_MAX ? 0 : next - least;
    report->pacemaker = report->margin > mfl_max(least, LEAST_MARGIN) ? quickest : MFL_NOBODY;
}

static void draw_conclusions(evidence *known) {
    mfl_report *report = known->report;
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
        follow_longest_chain(known, longest);
    find_pacemaker(report);
}

static mfl_status report_on(mfl_board_view view, const mfl_pulses *pulses, mfl_report_form form,
                            mfl_summary *summary, FILE *file) {
    mfl_report *report = calloc(1, sizeof *report + view.size * sizeof *report->ranks);
    if (!report)
        return mfl_fail(MFL_NO_MEMORY, "reading a mesh of %d ranks", view.size);
    evidence known = {.pulses = pulses, .report = report};
    mfl_scene_open(&known.scene, view);
    mfl_backlog_read(&known.scene, &known.backlog);
    report->scene = &known.scene;
    report->size = view.size;
    report->now = mfl_now();
    const uint32_t failed = atomic_load(&view.board->failed);
    if (failed && failed <= MFL_MAX_RANKS)
        report->failure = view.board->seats[failed - 1].verdict;
    report->failure.message[sizeof report->failure.message - 1] = '\0';
    for (int rank = 0; rank < view.size; rank++)
        look_at_rank(&known, rank);
    draw_conclusions(&known);
    mfl_summary_add(summary, report);
    if (form == MFL_REPORT_JSON)
        mfl_report_print_json(report, file);
    else
        mfl_report_print_text(report, form == MFL_REPORT_TABLE_AND_CALLS, file);
    mfl_backlog_free(&known.backlog);
    mfl_scene_close(&known.scene);
    free(report);
    return MFL_OK;
}

static mfl_status report_on_all(const mfl_board_views *views, const mfl_pulses *pulses,
                                mfl_report_form form, FILE *file) {
    mfl_summary summary = {.hold_ups = calloc(views->count + 1, sizeof *summary.hold_ups)};
    if (!summary.hold_ups)
        return mfl_fail(MFL_NO_MEMORY, "reading %zu meshes", views->count);
    const bool json = form == MFL_REPORT_JSON;
    fputs(json ? "{\"meshes\": [\n" : views->count ? "" : "No mesh is running.\n", file);
    mfl_status status = MFL_OK;
    for (size_t i = 0; i < views->count && status == MFL_OK; i++) {
        if (i > 0)
            fputs(json ? ",\n" : "\n", file);
        status = report_on(views->list[i], pulses, form, &summary, file);
    }
    if (status == MFL_OK && json)
        fputs("]}\n", file);
    else if (status == MFL_OK && views->count > 1)
        mfl_summary_print(&summary, file);
    free(summary.hold_ups);
    return status;
}

mfl_status mfl_report_jobs(int process, mfl_report_form form, FILE *file) {
    if ((unsigned)form > MFL_REPORT_JSON)
        return mfl_fail(MFL_INVALID, "form is %d, which is no mfl_report_form", (int)form);
    if (!file)
        return mfl_fail(MFL_INVALID, "file is NULL");
    if (process && !mfl_process_state(process))
        return mfl_fail(MFL_INVALID, "there is no process %d", process);
    mfl_board_views views = {0};
    mfl_pulses pulses = {0};
    mfl_status status = mfl_board_views_add_family(&views, process);
    if (status == MFL_OK)
        status = mfl_pulses_take(&views, &pulses);
    if (status == MFL_OK)
        status = report_on_all(&views, &pulses, form, file);
    mfl_pulses_free(&pulses);
    mfl_board_views_free(&views);
    return status;
}
