#include "graph/graph.h"

#include <stdlib.h>

#include "base/error.h"

bool mfl_integers_contain(mfl_integers list, int64_t value) {
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == value)
            return true;
    return false;
}

static mfl_node *reversed(mfl_node *node) {
    mfl_node *head = NULL;
    for (mfl_node *next; node; node = next) {
        next = node->next;
        node->next = head;
        head = node;
    }
    return head;
}

mfl_status mfl_graph_remove_dead(mfl_graph *graph) {
    bool *used = calloc(graph->value_count + 1, sizeof *used);
    if (!used)
        return mfl_fail(MFL_NO_MEMORY, "out of memory for a table of values");
    for (size_t i = 0; i < graph->results.count; i++)
        used[graph->results.items[i].value->id] = true;

    mfl_node *node = reversed(graph->first);
    graph->first = graph->last = NULL;
    for (mfl_node *earlier; node; node = earlier) {
        earlier = node->next;
        bool live = false;
        for (size_t i = 0; i < node->result_count; i++)
            live |= used[node->results[i].id];
        if (!live)
            continue;
        for (size_t i = 0; i < node->operand_count; i++)
            used[node->operands[i]->id] = true;
        node->next = graph->first;
        graph->first = node;
        if (!graph->last)
            graph->last = node;
    }
    free(used);
    return MFL_OK;
}
