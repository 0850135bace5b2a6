/* The verifier: what the planner and any rewrite of a graph may take for granted. */
#include <stdlib.h>

#include "base/error.h"
#include "graph/graph.h"

typedef struct verifier {
    const mfl_graph *graph;
    const mfl_value **defined; /* by id; the values seen so far */
} verifier;

static mfl_status define(verifier *v, const mfl_value *value, const mfl_node *node) {
    if (value->id >= v->graph->value_count || v->defined[value->id] || value->node != node)
        return mfl_fail(MFL_INVALID, "%%%zu does not have exactly one definition", value->id);
    v->defined[value->id] = value;
    return mfl_type_check(&value->type);
}

static mfl_status check_use(const verifier *v, const mfl_value *value) {
    if (value->id >= v->graph->value_count || v->defined[value->id] != value)
        return mfl_fail(MFL_INVALID, "%%%zu is used before it is defined", value->id);
    return MFL_OK;
}

static mfl_status verify_node(verifier *v, const mfl_node *node) {
    for (size_t i = 0; i < node->operand_count; i++)
        MFL_TRY(check_use(v, node->operands[i]));
    if (node->result_count == 0)
        return mfl_fail(MFL_INVALID, "it has no result");
    for (size_t i = 0; i < node->result_count; i++) {
        const mfl_value *result = &node->results[i];
        mfl_type implied = result->type;
        MFL_TRY(mfl_node_infer(v->graph, node, i, &implied));
        if (!mfl_type_equal(&implied, &result->type))
            return mfl_fail(MFL_INVALID, "%%%zu is %s, but its operands imply %s", result->id,
                            mfl_type_name(&result->type).text, mfl_type_name(&implied).text);
        MFL_TRY(define(v, result, node));
    }
    return MFL_OK;
}

static mfl_status verify_all(verifier *v) {
    const mfl_graph *graph = v->graph;
    for (size_t i = 0; i < graph->arguments.count; i++)
        MFL_TRY(define(v, graph->arguments.items[i].value, NULL));
    for (const mfl_node *node = graph->first; node; node = node->next) {
        const mfl_status status = verify_node(v, node);
        if (status != MFL_OK)
            return mfl_context(status, "%s from line %d", mfl_node_name(node), node->location.line);
    }
    for (size_t i = 0; i < graph->results.count; i++)
        MFL_TRY(check_use(v, graph->results.items[i].value));
    return MFL_OK;
}

mfl_status mfl_graph_verify(const mfl_graph *graph) {
    verifier v = {graph, calloc(graph->value_count + 1, sizeof(const mfl_value *))};
    if (!v.defined)
        return mfl_fail(MFL_NO_MEMORY, "out of memory for a table of values");
    const mfl_status status = verify_all(&v);
    free(v.defined);
    return status;
}
