#include "contest.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static int parse_sides(char *list, contest *out) {
    static const char *const names[ENTRANT_COUNT] = {"meshfold", "meshfold-alloc", "peer"};
    memset(out->entered, 0, sizeof out->entered);
    for (const char *name; (name = strsep(&list, ","));) {
        int index = 0;
        CLI_TRY(cli_parse_choice("a side", name, names, ENTRANT_COUNT, &index));
        out->entered[index] = true;
    }
    return CLI_OK;
}

static int parse_round(char *text, contest *out) {
    const char *name = strsep(&text, ":");
    if (!text)
        return cli_error(CLI_USAGE, "\"%s\" needs a size, as in all-reduce:64K", name);
    if (out->round_count == MAX_ROUNDS)
        return cli_error(CLI_USAGE, "more than %d sizes", MAX_ROUNDS);
    int operation = 0;
    CLI_TRY(cli_parse_choice("an operation", name, collective_names, COLLECTIVE_COUNT, &operation));
    out->rounds[out->round_count].operation = (collective)operation;
    return cli_parse_bytes("a size", text, &out->rounds[out->round_count++].bytes);
}

int contest_parse(int argc, char **argv, contest *out) {
    static const struct option options[] = {
        {"sides", required_argument, NULL, 's'},
        {"seconds", required_argument, NULL, 't'},
        {"read-results", no_argument, NULL, 'r'},
        {"library", required_argument, NULL, 'l'},
        {0},
    };
    *out = (contest){.entered = {true, true, true}, .seconds = 0.3};
    for (int option; (option = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        switch (option) {
        case 's': CLI_TRY(parse_sides(optarg, out)); break;
        case 't': CLI_TRY(cli_parse_seconds("--seconds", optarg, &out->seconds)); break;
        case 'r': out->read_results = true; break;
        case 'l': out->library = optarg; break;
        default: return cli_bad_option(option, argv);
        }
    }
    if (optind == argc)
        return cli_error(CLI_USAGE, "nothing to measure; bench/compare.py runs this program");
    for (int i = optind; i < argc; i++)
        CLI_TRY(parse_round(argv[i], out));
    return CLI_OK;
}

static int run_rounds(const contest *self, rig *bench, mfl_group *group, const workload *workloads,
                      peer_sides *list_sides, void *peer) {
    uint64_t wrong = 0;
    for (int round = 0; round < self->round_count; round++) {
        const workload *work = &workloads[round];
        const char *operation = collective_names[work->operation];
        side sides[MAX_SIDES];
        int count = 0;
        if (self->entered[MESHFOLD])
            sides[count++] = meshfold_side(group, false);
        if (self->entered[MESHFOLD_ALLOC])
            sides[count++] = meshfold_side(group, true);
        if (self->entered[PEER]) {
            const int ways = list_sides(peer, work, sides + count);
            if (!ways)
                return cli_error(CLI_USAGE, "no peer for %s of %zu bytes", operation, work->bytes);
            count += ways;
        }

        figure figures[MAX_SIDES];
        CLI_TRY(rig_measure(bench, work, sides, count, figures));
        for (int i = 0; i < count && work->rank == 0; i++) {
            printf("{\"operation\": \"%s\", \"bytes\": %zu, \"side\": \"%s\", \"time_us\": %.3f, "
                   "\"samples\": %zu, \"wrong\": %" PRIu64 "}\n",
                   operation, self->rounds[round].bytes, sides[i].name, figures[i].microseconds,
                   figures[i].samples, figures[i].wrong);
            wrong += figures[i].wrong;
        }
        fflush(stdout);
    }
    return wrong ? cli_error(CLI_FAILED, "%" PRIu64 " elements were wrong", wrong) : CLI_OK;
}

int contest_run(const contest *self, const struct timer *timer, mfl_mesh *mesh, mfl_mesh *control,
                peer_sides *list_sides, void *peer) {
    mfl_group *group;
    CLI_TRY(cli_check(mfl_mesh_group(mesh, NULL, &group)));
    workload *workloads = calloc((size_t)self->round_count, sizeof *workloads);
    if (!workloads)
        return cli_error(CLI_FAILED, "out of memory");
    for (int round = 0; round < self->round_count; round++) {
        workloads[round] = (workload){
            .operation = self->rounds[round].operation,
            .dtype = MFL_F32,
            .reduction = MFL_SUM,
            .rank = mfl_group_rank(group),
            .ranks = mfl_group_size(group),
        };
        workload_resize(&workloads[round], self->rounds[round].bytes);
    }
    rig bench = {
        .timer = timer,
        .mesh = mesh,
        .control = control,
        .mesh_buffers = self->entered[MESHFOLD_ALLOC],
        .read_results = self->read_results,
        .seconds = self->seconds,
    };
    int status = rig_open(&bench, workloads, self->round_count);
    if (status == CLI_OK)
        status = run_rounds(self, &bench, group, workloads, list_sides, peer);
    rig_close(&bench);
    free(workloads);
    return status;
}
