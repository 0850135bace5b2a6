/* Ranks are processes on one GPU. */
#include "collective/scenarios.h"
#include "nodes_gpu/scenarios.h"

int main(int argc, char **argv) {
    static const scenario *const tables[] = {call_scenarios, connecting_scenarios,
                                             failure_scenarios, hearsay_scenarios, NULL};
    simulate_nccl_hosts("16"); /* under MPS all processes together get about a hundred queues */
    return run_scenarios(GPU_PROCESSES, tables, argc, argv);
}
