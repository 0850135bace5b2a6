#include "placement.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli.h"

int placement_load_topology(hwloc_topology_t *out) {
    if (hwloc_topology_init(out) != 0)
        return cli_error(CLI_FAILED, "starting hwloc: %s", strerror(errno));
    hwloc_topology_set_flags(*out, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM |
                                       HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
    if (hwloc_topology_load(*out) != 0) {
        cli_say("reading the machine's topology: %s", strerror(errno));
        hwloc_topology_destroy(*out);
        return CLI_FAILED;
    }
    return CLI_OK;
}

/* The entries of a CUDA_VISIBLE_DEVICES list, which ends at one that is empty or negative. */
static int count_listed(const char *list) {
    int count = 0;
    while (*list && *list != ',' && *list != '-') {
        count++;
        list += strcspn(list, ",");
        list += *list == ',';
    }
    return count;
}

/* Counts device files, since starting CUDA takes up to seconds and a CPU job has no use for it.
 * access() also honours the device cgroup by which containers and Slurm share out a node. */
static int count_gpus(void) {
    glob_t files;
    if (glob("/dev/nvidia[0-9]*", GLOB_NOSORT, NULL, &files) != 0)
        return 0;
    int count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        count += access(files.gl_pathv[i], R_OK | W_OK) == 0;
    globfree(&files);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && count_listed(visible) < count ? count_listed(visible) : count;
}

/* A loopback port that is free just now, or torchrun's default where there is no loopback. */
static int find_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int port = 29500;
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return port;
    if (bind(probe, (struct sockaddr *)&address, length) == 0 &&
        getsockname(probe, (struct sockaddr *)&address, &length) == 0)
        port = ntohs(address.sin_port);
    close(probe);
    return port;
}

int placement_create(int ranks, placement *out) {
    *out = (placement){.ranks = ranks, .gpus = count_gpus(), .port = find_port()};
    /* A process id alone repeats across containers that share a network namespace. */
    uint64_t nonce;
    if (getrandom(&nonce, sizeof nonce, 0) != sizeof nonce)
        return cli_error(CLI_FAILED, "naming the job: %s", strerror(errno));
    snprintf(out->job, sizeof out->job, "%d-%016" PRIx64, (int)getpid(), nonce);
    return placement_load_topology(&out->topology);
}

void placement_destroy(placement *plan) {
    hwloc_topology_destroy(plan->topology);
}

/* Shares are whole cores while there are enough, then hardware threads, which neighbouring ranks
 * share once those run out too. Returns how many this rank got, or 0 on failure. */
static int pin(const placement *plan, int rank) {
    hwloc_obj_type_t unit = HWLOC_OBJ_CORE;
    if (hwloc_get_nbobjs_by_type(plan->topology, unit) < plan->ranks)
        unit = HWLOC_OBJ_PU;
    const int units = hwloc_get_nbobjs_by_type(plan->topology, unit);
    const int first = rank * units / plan->ranks;
    const int share = units > plan->ranks ? units / plan->ranks : 1;

    hwloc_cpuset_t set = hwloc_bitmap_alloc();
    if (!set)
        return 0;
    for (int i = first; i < first + share; i++)
        hwloc_bitmap_or(set, set, hwloc_get_obj_by_type(plan->topology, unit, i)->cpuset);
    const bool pinned = hwloc_set_cpubind(plan->topology, set, HWLOC_CPUBIND_THREAD) == 0;
    hwloc_bitmap_free(set);
    return pinned ? share : 0;
}

enum { KEEP_USERS = 0, OVERWRITE = 1 };

static bool set_text(const char *name, const char *value) {
    return setenv(name, value, OVERWRITE) == 0;
}

static bool set_number(const char *name, int value, int mode) {
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    return setenv(name, text, mode) == 0;
}

static bool set_torchrun_variables(const placement *plan, int rank) {
    return set_number("RANK", rank, OVERWRITE) && set_number("LOCAL_RANK", rank, OVERWRITE) &&
           set_number("WORLD_SIZE", plan->ranks, OVERWRITE) &&
           set_number("LOCAL_WORLD_SIZE", plan->ranks, OVERWRITE) && set_text("GROUP_RANK", "0") &&
           set_text("MASTER_ADDR", "127.0.0.1") &&
           set_number("MASTER_PORT", plan->port, OVERWRITE) &&
           set_text("TORCHELASTIC_RUN_ID", plan->job) &&
           set_text("TORCHELASTIC_RESTART_COUNT", "0");
}

bool placement_apply(const placement *plan, int rank) {
    const int share = pin(plan, rank);
    return share > 0 && set_number("OMP_NUM_THREADS", share, KEEP_USERS) &&
           set_number("MESHFOLD_RANK", rank, OVERWRITE) &&
           set_number("MESHFOLD_SIZE", plan->ranks, OVERWRITE) &&
           set_text("MESHFOLD_JOB", plan->job) &&
           (!plan->gpus || set_number("MESHFOLD_GPU", rank % plan->gpus, KEEP_USERS)) &&
           set_torchrun_variables(plan, rank);
}
