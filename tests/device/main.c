#include "device/script.h"

int main(int argc, char **argv) {
    static const scenario *const tables[] = {
        thread_group_scenarios, message_scenarios, signal_scenarios, failure_scenarios, NULL,
    };
    return run_scenarios(GPU_THREADS, tables, argc, argv);
}
