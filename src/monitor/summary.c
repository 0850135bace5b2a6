#include "monitor/summary.h"

#include <stdlib.h>

/* Every mesh that meets a cycle must call it the same, wherever its chain enters. */
static int first_in_cycle(const mfl_report *report) {
    const mfl_chain *chain = &report->chain;
    const struct mfl_actor *actors = report->scene->actors;
    const int closing = chain->actors[chain->links];
    int first = closing;
    for (int i = chain->links - 1; chain->actors[i] != closing; i--)
        if (actors[chain->actors[i]].pid < actors[first].pid)
            first = chain->actors[i];
    return first;
}

static mfl_hold_up hold_up_of(const mfl_report *report) {
    const mfl_chain *chain = &report->chain;
    const int actor = chain->is_cycle ? first_in_cycle(report) : chain->actors[chain->links];
    mfl_hold_up found = {.cause = "a rank that is absent"};
    if (report->scene->actors[actor].pid)
        snprintf(found.cause, sizeof found.cause, "%s%s", chain->is_cycle ? "a cycle through " : "",
                 mfl_scene_process_name(report->scene, actor).text);
    for (int i = 0; i < report->size; i++) {
        const mfl_rank_report *rank = &report->ranks[i];
        const double seconds =
            rank->is_held_up ? mfl_report_seconds_since(report, rank->waits->since) : 0;
        found.seconds = seconds > found.seconds ? seconds : found.seconds;
    }
    return found;
}

void mfl_summary_add(mfl_summary *summary, const mfl_report *report) {
    summary->meshes++;
    summary->failed += report->failure.status != MFL_OK;
    if (!report->chain.links)
        return;
    const mfl_hold_up found = hold_up_of(report);
    mfl_hold_up *known = summary->hold_ups, *end = known + summary->count;
    while (known < end && strcmp(known->cause, found.cause) != 0)
        known++;
    if (known == end)
        summary->hold_ups[summary->count++] = found;
    known->meshes++;
    known->seconds = found.seconds > known->seconds ? found.seconds : known->seconds;
}

static int longer_first(const void *left, const void *right) {
    const mfl_hold_up *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

void mfl_summary_print(mfl_summary *summary, FILE *file) {
    fprintf(file, "\nOf these %d meshes:\n", summary->meshes);
    if (summary->failed)
        fprintf(file, "%4d failed\n", summary->failed);
    qsort(summary->hold_ups, summary->count, sizeof *summary->hold_ups, longer_first);
    for (int i = 0; i < summary->count; i++) {
        const mfl_hold_up *hold_up = &summary->hold_ups[i];
        fprintf(file, "%4d held up by %s, for up to %.1f s\n", hold_up->meshes, hold_up->cause,
                hold_up->seconds);
    }
    if (!summary->count)
        fputs("none held up\n", file);
}
