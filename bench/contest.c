#include "contest.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static int parse_sides(char *list, contest *out) {
    out->variant_count = 0;
    out->with_peer = false;
    for (const char *name; (name = strsep(&list, ","));) {
        if (strcmp(name, "peer") == 0)
            out->with_peer = true;
        else if (out->variant_count == MAX_VARIANTS)
            return cli_error(CLI_USAGE, "more than %d sides of Meshfold", MAX_VARIANTS);
        else
            CLI_TRY(variant_parse(name, &out->variants[out->variant_count++]));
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
        {"sides", required_argument, NULL, 's'},  {"seconds", required_argument, NULL, 't'},
        {"read-results", no_argument, NULL, 'r'}, {"library", required_argument, NULL, 'l'},
        {"nodes", required_argument, NULL, 'n'},  {0},
    };
    *out = (contest){
        .variants = {{.name = "meshfold"}, {.name = "meshfold-alloc", .mesh_buffers = true}},
        .variant_count = 2,
        .with_peer = true,
        .seconds = 0.3,
        .nodes = 1,
    };
    for (int option; (option = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        switch (option) {
        case 's': CLI_TRY(parse_sides(optarg, out)); break;
        case 't': CLI_TRY(cli_parse_seconds("--seconds", optarg, &out->seconds)); break;
        case 'r': out->read_results = true; break;
        case 'l': out->library = optarg; break;
        case 'n': CLI_TRY(cli_parse_int("--nodes", optarg, 1, MFL_MAX_RANKS, &out->nodes)); break;
        default: return cli_bad_option(option, argv);
        }
    }
    if (optind == argc)
        return cli_error(CLI_USAGE, "nothing to measure; bench/compare.py runs this program");
    for (int i = optind; i < argc; i++)
        CLI_TRY(parse_round(argv[i], out));
    return CLI_OK;
}

int contest_create_mesh(mfl_device device, bool timed, mfl_mesh **out) {
    mfl_options *options;
    CLI_TRY(cli_check(mfl_options_create(&options)));
    int status = cli_check(mfl_options_set_device(options, device));
    if (status == CLI_OK && !timed)
        status = cli_check(mfl_options_set_timeout(options, 0));
    if (status == CLI_OK)
        status = cli_check(mfl_mesh_create(NULL, options, out));
    mfl_options_destroy(options);
    return status;
}

/* Makes `*untimed` if a variant wants it. */
static int open_variants(contest *self, rig *bench, mfl_mesh **untimed) {
    const mfl_device device = mfl_mesh_gpu(bench->mesh) < 0 ? MFL_DEVICE_CPU : MFL_DEVICE_CUDA;
    for (variant *way = self->variants; way < self->variants + self->variant_count; way++) {
        if (way->untimed && !*untimed)
            CLI_TRY(contest_create_mesh(device, false, untimed));
        CLI_TRY(variant_open(way, way->untimed ? *untimed : bench->mesh));
        bench->mesh_buffers |= way->mesh_buffers;
    }
    return CLI_OK;
}

static int run_rounds(contest *self, rig *bench, const workload *workloads, peer_sides *list_sides,
                      void *peer) {
    uint64_t wrong = 0;
    for (int round = 0; round < self->round_count; round++) {
        const workload *work = &workloads[round];
        const char *operation = collective_names[work->operation];
        side sides[MAX_SIDES];
        const variant *entered[MAX_VARIANTS];
        int own = 0;
        for (variant *way = self->variants; way < self->variants + self->variant_count; way++)
            if (variant_applies(way, work)) {
                CLI_TRY(variant_begin(way, bench, work, &sides[own]));
                entered[own++] = way;
            }
        int count = own + (self->with_peer ? list_sides(peer, work, sides + own) : 0);
        if (count > own && sides[count - 1].mesh_buffers && !bench->mesh_buffers)
            count--; /* the peer gets special buffers only when Meshfold does */
        if (self->with_peer && count == own)
            return cli_error(CLI_USAGE, "no peer for %s of %zu bytes", operation, work->bytes);

        figure figures[MAX_SIDES];
        CLI_TRY(rig_measure(bench, work, sides, count, figures));
        for (int i = 0; i < own; i++)
            CLI_TRY(variant_end(entered[i], bench, work, &figures[i]));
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

int contest_run(contest *self, const struct timer *timer, mfl_mesh *mesh, mfl_mesh *control,
                peer_sides *list_sides, void *peer) {
    workload *workloads = calloc((size_t)self->round_count, sizeof *workloads);
    if (!workloads)
        return cli_error(CLI_FAILED, "out of memory");
    for (int round = 0; round < self->round_count; round++) {
        workloads[round] = (workload){
            .operation = self->rounds[round].operation,
            .dtype = MFL_F32,
            .reduction = MFL_SUM,
            .rank = mfl_mesh_rank(mesh),
            .ranks = mfl_mesh_size(mesh),
        };
        workload_resize(&workloads[round], self->rounds[round].bytes);
    }
    rig bench = {
        .timer = timer,
        .mesh = mesh,
        .control = control,
        .read_results = self->read_results,
        .seconds = self->seconds,
    };
    mfl_mesh *untimed = NULL;
    int status = open_variants(self, &bench, &untimed);
    if (status == CLI_OK)
        status = rig_open(&bench, workloads, self->round_count);
    if (status == CLI_OK)
        status = run_rounds(self, &bench, workloads, list_sides, peer);
    if (status != CLI_OK && untimed) /* nothing else would end its kernels' waits */
        mfl_mesh_abort(untimed, "its benchmark failed");
    rig_close(&bench);
    mfl_mesh_destroy(untimed);
    free(workloads);
    return status;
}
