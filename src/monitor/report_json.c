/* A report as JSON, with a line for each rank. docs/command.md has the keys. */
#include <inttypes.h>

#include "base/json.h"
#include "monitor/report.h"

static const char *comma(int index) {
    return index > 0 ? ", " : "";
}

static void print_or_null(const char *before, bool exists, uint64_t number, FILE *file) {
    if (exists)
        fprintf(file, "%s%" PRIu64, before, number);
    else
        fprintf(file, "%snull", before);
}

/* By integers: %f would follow the program's locale. */
static void print_seconds(const char *before, uint64_t time, FILE *file) {
    fprintf(file, "%s%" PRIu64 ".%03d", before, time / MFL_SECOND,
            (int)(time % MFL_SECOND / MFL_MILLISECOND));
}

/* A rank as its number, and a process of another mesh as an object. */
static void print_actor(const mfl_report *report, const char *before, int actor, FILE *file) {
    const struct mfl_actor *who = &report->scene->actors[actor];
    if (actor < report->size)
        fprintf(file, "%s%d", before, actor);
    else
        fprintf(file, "%s{\"process\": %d%s}", before, who->pid,
                who->is_remote ? ", \"on_another_node\": true" : "");
}

static void print_wait(const mfl_report *report, const mfl_notice *wait, FILE *file) {
    mfl_json_string("{\"at\": ", wait->doing, file);
    print_seconds(", \"seconds\": ", mfl_before(report->now, wait->since), file);
    fputs(", \"for\": [", file);
    for (int actor = 0, named = 0; actor < report->scene->actor_count; actor++)
        if (mfl_rank_set_has(&wait->missing, actor))
            print_actor(report, comma(named++), actor, file);
    fputs("]}", file);
}

static void print_call(const mfl_reported_call *call, FILE *file) {
    mfl_json_string("{\"call\": ", call->text, file);
    mfl_json_string(", \"group\": ", call->group, file);
    print_or_null(", \"number\": ", call->number, call->number, file);
    fprintf(file, ", \"running\": %s}", call->is_running ? "true" : "false");
}

static void print_rank(const mfl_report *report, int index, FILE *file) {
    const mfl_rank_report *rank = &report->ranks[index];
    fprintf(file, "  {\"rank\": %d, \"state\": \"%s\"", index, rank->state);
    print_or_null(", \"process\": ", rank->pid, rank->pid, file);
    fprintf(file, ", \"arrivals\": %" PRIu64 ", \"last_arrivals\": %" PRIu64, rank->arrivals,
            rank->last_arrivals);
    print_seconds(", \"seconds_waited\": ", rank->waited, file);
    fputs(", \"waits\": [", file);
    for (int i = 0; i < rank->wait_count; i++) {
        fputs(comma(i), file);
        print_wait(report, &rank->waits[i], file);
    }
    fputs("], \"calls\": [", file);
    for (int i = 0; i < rank->call_count; i++) {
        fputs(comma(i), file);
        print_call(&rank->calls[i], file);
    }
    fputs("]}", file);
}

void mfl_report_print_json(const mfl_report *report, FILE *file) {
    const mfl_chain *chain = &report->chain;
    mfl_json_string("{\"mesh\": ", report->title.mesh, file);
    mfl_json_string(", \"job\": ", report->title.job, file);
    fprintf(file, ", \"status\": \"%s\"", mfl_status_name(report->failure.status));
    mfl_json_string(", \"message\": ", report->failure.message, file);
    fputs(", \"chain\": [", file);
    for (int i = 0; chain->links && i <= chain->links; i++)
        print_actor(report, comma(i), chain->actors[i], file);
    fprintf(file, "], \"cycle\": %s", chain->is_cycle ? "true" : "false");
    print_or_null(", \"usually_last\": ", report->usually_last >= 0, report->usually_last, file);
    print_or_null(", \"pacemaker\": ", report->pacemaker >= 0, report->pacemaker, file);
    fputs(", \"ranks\": [", file);
    for (int rank = 0; rank < report->size; rank++) {
        fputs(rank ? ",\n" : "\n", file);
        print_rank(report, rank, file);
    }
    fputs("]}", file);
}
