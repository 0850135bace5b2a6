/* Random calls on several threads of every rank, with every byte checked and memory watched.
 *
 * The run is a series of epochs. Each has new groups and allocations, which it frees at its end, so
 * that between epochs the ranks should always hold the same. */
#include "stress/usage.h"
#include "stress/worker.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPORTS = 10, LONGEST_EPOCH = 50000 /* calls of each worker */, EXIT_USAGE = 2 };

static const char help[] =
    "usage: %s [OPTION]...\n"
    "  --on PLATFORM  cpu-threads (the default), cpu-processes or gpu-threads\n"
    "  --seed N       default 1\n"
    "  --calls N      at least this many, each counted once for all its ranks; default 6000\n"
    "  --rows N       the mesh is x=N,y=2; from 2 (the default) to 8\n"
    "  --threads N    of each rank, from 1 to 4; default 2\n"
    "  --rarity N     of large sizes, long lists, started calls and delays; default 4\n";

static struct {
    platform where;
    long seed, calls, rows, threads, rarity;
} run = {CPU_THREADS, .seed = 1, .calls = 6000, .rows = 2, .threads = 2, .rarity = 4};

/* On the CPU, a worker's groups are made while those before it are already making calls. */
static void run_epoch(rank *self, worker **workers, int count, long calls) {
    for (int i = 0; i < count; i++) {
        worker_equip(workers[i]);
        if (!on_gpu(self))
            worker_start(workers[i], calls);
    }
    for (int i = 0; i < count && on_gpu(self); i++)
        worker_start(workers[i], calls);
    for (int i = 0; i < count; i++)
        worker_join(workers[i]);
    if (mfl_mesh_check(self->mesh) != MFL_OK)
        rank_stop(self);
    rank_meet(self);
    for (int i = 0; i < count; i++)
        worker_unequip(workers[i]);
}

static void stress(rank *self) {
    const int count = (int)run.threads;
    worker *workers[MOST_WORKERS];
    for (int i = 0; i < count; i++)
        workers[i] = worker_create(self, i, count, run.seed, (int)run.rarity);

    const long between_reports = (run.calls - 1) / ((long)REPORTS * count) + 1;
    const double start = seconds_now();
    usage first = {0};
    if (self->index == 0)
        usage_print_heading(self);
    for (int report = 1; report <= REPORTS; report++) {
        for (long left = between_reports; left > 0; left -= LONGEST_EPOCH)
            run_epoch(self, workers, count, left < LONGEST_EPOCH ? left : LONGEST_EPOCH);
        rank_meet(self);
        if (self->index == 0) {
            const usage now = usage_now(self);
            usage_print(now, report * between_reports * count, seconds_now() - start);
            first = report == 1 ? now : first;
            usage_expect_flat(self, first, now);
        }
        rank_meet(self);
    }
    for (int i = 0; i < count; i++)
        worker_destroy(workers[i]);
}

static bool parse_number(long least, long most, long *out) {
    char *end = NULL;
    *out = strtol(optarg, &end, 10);
    return end != optarg && !*end && *out >= least && *out <= most;
}

static bool parse_option(int option) {
    switch (option) {
    case 'o':
        run.where = strcmp(optarg, "cpu-threads") == 0     ? CPU_THREADS
                    : strcmp(optarg, "cpu-processes") == 0 ? CPU_PROCESSES
                    : strcmp(optarg, "gpu-threads") == 0   ? GPU_THREADS
                                                           : 0;
        return run.where;
    case 's': return parse_number(0, LONG_MAX, &run.seed);
    case 'c': return parse_number(1, INT_MAX, &run.calls);
    case 'r': return parse_number(2, 8, &run.rows);
    case 't': return parse_number(1, MOST_WORKERS, &run.threads);
    case 'y': return parse_number(1, 1000, &run.rarity);
    default: return false;
    }
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"on", required_argument, NULL, 'o'},
        {"seed", required_argument, NULL, 's'},
        {"calls", required_argument, NULL, 'c'},
        {"rows", required_argument, NULL, 'r'},
        {"threads", required_argument, NULL, 't'},
        {"rarity", required_argument, NULL, 'y'},
        {0},
    };
    bool understood = true;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        understood &= parse_option(option);
    if (!understood || optind < argc) {
        fprintf(stderr, help, argv[0]);
        return EXIT_USAGE;
    }

    setenv("MESHFOLD_TIMEOUT", "30", false);
    char shape[32];
    snprintf(shape, sizeof shape, "x=%ld,y=2", run.rows);
    const scenario table[] = {
        {"stress", stress, run.where, 2 * (int)run.rows, .shape = shape, .timeout = TIMEOUT_NOT_SET,
         .deadline = 240 + (int)(run.calls / 100), .arena_bytes = KIB,
         /* All workers' kernels have to fit on one card together. */
         .max_blocks = 8},
        {0},
    };
    optind = 1;
    return run_scenarios(run.where, (const scenario *const[]){table, NULL}, 1, argv);
}
