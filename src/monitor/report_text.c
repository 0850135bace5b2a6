/* A report as a table. */
#include <inttypes.h>

#include "monitor/report.h"

/* Names come from the job, and must not steer the terminal. */
static void print_plain(const char *before, const char *text, FILE *file) {
    fputs(before, file);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fputc(*at < ' ' || *at == 0x7f ? '?' : *at, file);
}

static void print_call(const char *before, const mfl_reported_call *call, FILE *file) {
    print_plain(before, call->text, file);
    if (call->number)
        fprintf(file, ", call %" PRIu64 " of", call->number);
    print_plain(call->number ? " " : " in ", call->group, file);
}

static void print_wait(const mfl_report *report, const mfl_notice *wait, FILE *file) {
    fprintf(file, "%.1f s for%s", mfl_report_seconds_since(report, wait->since),
            wait->is_vague ? " at least one of" : "");
    enum { MOST_NAMED = 8 };
    int count = 0;
    for (int actor = 0; actor < report->scene->actor_count; actor++)
        if (mfl_rank_set_has(&wait->missing, actor) && count++ < MOST_NAMED)
            fprintf(file, "%s %s", count > 1 ? "," : "", mfl_scene_name(report->scene, actor).text);
    if (count > MOST_NAMED)
        fprintf(file, " and %d more", count - MOST_NAMED);
    print_plain(" at ", wait->doing, file);
}

static void print_rank(const mfl_report *report, int index, bool with_calls, FILE *file) {
    const mfl_rank_report *rank = &report->ranks[index];
    if (!rank->pid) {
        fprintf(file, "%4d %8s  %-8s %5s %9s  %s\n", index, "", rank->state, "", "",
                *report->title.mesh ? "on another machine" : "has not joined here");
        return;
    }
    char share[sizeof "100%"] = "";
    if (rank->arrivals)
        snprintf(share, sizeof share, "%d%%",
                 (int)mfl_min(100 * rank->last_arrivals / rank->arrivals, 100));
    char waited[32] = "";
    if (rank->call_count && !report->title.has_streams)
        snprintf(waited, sizeof waited, "%.1f s", (double)rank->waited / MFL_SECOND);
    const int indent =
        fprintf(file, "%4d %8d  %-8s %5s %9s  ", index, rank->pid, rank->state, share, waited);
    if (!rank->is_held_up && rank->call_count)
        print_call(rank->calls->is_running ? "in " : "after ", rank->calls, file);
    else if (!rank->is_held_up)
        fputs("no call yet", file);
    for (int i = 0; i < rank->wait_count; i++) {
        if (i > 0 || !rank->is_held_up)
            fprintf(file, "\n%*s%s", indent, "", rank->is_held_up ? "" : "a started call waits ");
        print_wait(report, &rank->waits[i], file);
    }
    for (int i = 0; with_calls && i < rank->call_count; i++) {
        fprintf(file, "\n%*s", indent, "");
        print_call("- ", &rank->calls[i], file);
    }
    fputc('\n', file);
}

static void print_chain(mfl_scene *scene, const mfl_chain *chain, FILE *file) {
    if (chain->is_cycle)
        fputs("Ranks wait for each other in a cycle", file);
    else
        fprintf(file, "The hold-up is %s", mfl_scene_name(scene, chain->actors[chain->links]).text);
    fprintf(file, ": rank %d", chain->actors[0]);
    for (int i = 1; i <= chain->links; i++)
        fprintf(file, "%s waits for %s", i > 1 ? ", which" : "",
                mfl_scene_name(scene, chain->actors[i]).text);
    fputs(".\n", file);
}

/* Its number in this mesh need not be the one by which its user knows it. */
static void print_whereabouts(const mfl_report *report, int rank, FILE *file) {
    if (report->ranks[rank].pid)
        fprintf(file, "Rank %d is %s.\n", rank, mfl_scene_process_name(report->scene, rank).text);
    else if (*report->title.mesh)
        fprintf(file, "Rank %d may itself be waiting, on another machine: look there too.\n", rank);
}

void mfl_report_print_text(const mfl_report *report, bool with_calls, FILE *file) {
    print_plain("", *report->title.mesh ? report->title.mesh : "a mesh being made", file);
    if (*report->title.job)
        print_plain(", job ", report->title.job, file);
    fputs("\nrank  process  state     last    waited  call\n", file);
    for (int rank = 0; rank < report->size; rank++)
        print_rank(report, rank, with_calls, file);
    if (report->failure.status != MFL_OK) {
        fprintf(file, "The mesh has failed with %s", mfl_status_name(report->failure.status));
        print_plain(": ", report->failure.message, file);
        fputc('\n', file);
    }
    const mfl_chain *chain = &report->chain;
    if (chain->links)
        print_chain(report->scene, chain, file);
    if (chain->links && !chain->is_cycle && chain->actors[chain->links] < report->size)
        print_whereabouts(report, chain->actors[chain->links], file);
    if (report->usually_last >= 0)
        fprintf(file, "Rank %d is usually last to arrive.\n", report->usually_last);
    if (report->pacemaker >= 0 && report->pacemaker != report->usually_last)
        fprintf(file, "Rank %d sets the pace: the others have each waited at least %.1f s more.\n",
                report->pacemaker, (double)report->margin / MFL_SECOND);
}
