/* Compiled once for each PLATFORM. */
#include "collective/scenarios.h"

int main(int argc, char **argv) {
    static const scenario *const tables[] = {
        conformance_scenarios,
        NULL,
    };
    return run_scenarios(PLATFORM, tables, argc, argv);
}
