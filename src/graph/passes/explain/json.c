/* A schedule as JSON, with a line for each collective and pass. docs/command.md has the keys. */
#include <inttypes.h>

#include "base/json.h"
#include "graph/passes/explain/explain.h"
#include "graph/passes/pass.h"

static const char *comma(size_t index) {
    return index > 0 ? ", " : "";
}

static void print_remarks(const mfl_remarks *remarks, FILE *file) {
    fputs(", \"remarks\": [", file);
    for (size_t i = 0; i < remarks->count; i++) {
        const mfl_remark *remark = &remarks->items[i];
        fprintf(file, "%s{\"pass\": \"%s\", \"line\": %d", comma(i), remark->pass, remark->line);
        mfl_json_string(", \"text\": ", remark->text, file);
        fputc('}', file);
    }
    fputc(']', file);
}

static void print_peers(const mfl_exchange *exchange, FILE *file) {
    const mfl_groups *groups = exchange->groups;
    fprintf(file, ", \"%s\": [", groups ? "groups" : "pairs");
    for (int g = 0; groups && g < groups->count; g++) {
        fprintf(file, "%s[", comma(g));
        for (int i = 0; i < mfl_groups_size(groups, g); i++)
            fprintf(file, "%s%d", comma(i), groups->members[groups->starts[g] + i]);
        fputc(']', file);
    }
    for (size_t i = 0; i < exchange->sources.count; i++)
        fprintf(file, "%s[%" PRId64 ", %" PRId64 "]", comma(i), exchange->sources.items[i],
                exchange->targets.items[i]);
    fputc(']', file);
}

static void print_collective(const mfl_event *event, FILE *file) {
    const mfl_node *node = event->node;
    const mfl_axis_match *match = node->exchange.axes;
    fprintf(file, "{\"op\": \"%s\", \"axes\": [", mfl_node_name(node));
    for (int i = 0; match && i < match->count; i++)
        mfl_json_string(comma(i), match->mesh->names[match->axes[i]], file);
    fprintf(file, "], \"operands\": %zu, \"bytes\": %zu, \"line\": %d", node->result_count,
            mfl_collective_bytes(node), node->location.line);
    if (event->runs == MFL_TRIPS_UNKNOWN)
        fputs(", \"runs\": null", file);
    else
        fprintf(file, ", \"runs\": %" PRId64, event->runs);
    fprintf(file, ", \"overlapped\": %s", mfl_node_is_started(node) ? "true" : "false");
    if (mfl_reduction_name(node))
        mfl_json_string(", \"reduction\": ", mfl_reduction_name(node), file);
    print_peers(&node->exchange, file);
    print_remarks(&event->remarks, file);
    fputc('}', file);
}

static void print_pass(const mfl_pass_record *record, const mfl_remarks *remarks, FILE *file) {
    fprintf(file, "{\"name\": \"%s\", \"enabled\": %s", record->name,
            record->summary ? "true" : "false");
    mfl_json_string(", \"summary\": ", record->summary ? record->summary : "", file);
    print_remarks(remarks, file);
    fputc('}', file);
}

void mfl_print_json(const mfl_schedule *schedule, FILE *file) {
    const mfl_graph *graph = schedule->graph;
    fputs("{\"collectives\": [", file);
    for (size_t e = 0, listed = 0; e < schedule->event_count; e++)
        if (schedule->events[e].kind == MFL_EVENT_COLLECTIVE) {
            fputs(listed++ ? ",\n  " : "\n  ", file);
            print_collective(&schedule->events[e], file);
        }
    fputs("],\n \"passes\": [", file);
    for (size_t p = 0; p < MFL_PASS_COUNT; p++) {
        fputs(p ? ",\n  " : "\n  ", file);
        print_pass(&schedule->report->passes[p], &schedule->pass_remarks[p], file);
    }
    fputs("],\n \"mesh\": {", file);
    for (int a = 0; graph->meshes.count && a < graph->meshes.items->axis_count; a++) {
        mfl_json_string(comma(a), graph->meshes.items->names[a], file);
        fprintf(file, ": %d", graph->meshes.items->sizes[a]);
    }
    fprintf(file, "}, \"ranks\": %d, \"replicated_operations\": %zu}\n", graph->ranks,
            schedule->replicated_count);
}
