/* Compiled once for each PLATFORM. */
#include "collective/scenarios.h"

int main(int argc, char **argv) {
    static const scenario *const tables[] = {
        conformance_scenarios,
        arithmetic_scenarios,
        uneven_scenarios,
        uneven_error_scenarios,
        object_scenarios,
        order_scenarios,
        argument_scenarios,
        mismatch_scenarios,
        joining_scenarios,
        deadline_scenarios,
        blame_scenarios,
        liveness_scenarios,
        resource_scenarios,
        started_scenarios,
        started_error_scenarios,
        node_traffic_scenarios,
        node_error_scenarios,
        huge_count_scenarios,
#ifdef TESTS_HAVE_CUDA
        stream_scenarios,
        graph_scenarios,
        context_scenarios,
#endif
        (PLATFORM & ON_CPU) ? hearsay_scenarios : NULL, /* tests/nodes_gpu has the rest */
        NULL,
    };
    return run_scenarios(PLATFORM, tables, argc, argv);
}
