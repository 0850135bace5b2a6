/* Ranks are processes on one GPU, and NCCL takes each for a host of its own, reached over loopback.
 * It would refuse two ranks of one host that share a card. */
#include "nodes_gpu/scenarios.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *needs_nccl(void) {
    void *library = dlopen("libnccl.so.2", RTLD_LAZY);
    if (library)
        dlclose(library);
    return library || getenv("MESHFOLD_NCCL") ? NULL : "needs NCCL; MESHFOLD_NCCL can name it";
}

/* Under MPS all processes together get about a hundred hardware queues. */
static char queues[8] = "16";

static void become_a_host(void) {
    char name[32];
    snprintf(name, sizeof name, "host-%d", (int)getpid());
    setenv("NCCL_HOSTID", name, true);
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", queues, true);
}

int main(int argc, char **argv) {
    static const scenario *const tables[] = {call_scenarios, failure_scenarios, NULL};
    setenv("NCCL_SOCKET_IFNAME", "lo", true);
    setenv("NCCL_NET", "Socket", true);
    setenv("NCCL_NET_PLUGIN", "none", true);
    setenv("NCCL_IB_DISABLE", "1", true);
    setenv("NCCL_MNNVL_ENABLE", "0", true);
    setenv("NCCL_RAS_ENABLE", "0", true);
    const char *chosen = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
    if (chosen)
        snprintf(queues, sizeof queues, "%s", chosen);
    pthread_atfork(NULL, NULL, become_a_host);
    return run_scenarios(GPU_PROCESSES, tables, argc, argv);
}
