#include "bench.h"

#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const char usage[] =
    "usage: meshfold bench OPERATION [OPTION...]\n"
    "\n"
    "Times a collective at a range of sizes and checks its results. Starts its own\n"
    "ranks unless it is run by a launcher.\n"
    "\n"
    "  OPERATION          all-reduce, reduce, reduce-scatter, all-gather, broadcast,\n"
    "                     all-to-all, all-to-all-v, all-to-all-hot, permute,\n"
    "                     send-recv or barrier\n"
    "  --mesh SHAPE       such as x=2,y=4; default: the launcher's ranks, or x=2\n"
    "  --axis AXES        such as y or y,x; all their groups run at once; default: all\n"
    "  --device DEVICE    cpu or cuda; default: cpu\n"
    "  --min-bytes SIZE   of a rank's larger buffer; default: 8\n"
    "  --max-bytes SIZE   default: 16M\n"
    "  --factor N         from one size to the next; default: 8\n"
    "  --dtype TYPE       such as bf16, f8e4m3 or i32; default: f32\n"
    "  --op REDUCTION     such as max or mean; default: sum\n"
    "  --mesh-alloc       take the buffers from mfl_mesh_alloc\n"
    "  --seconds S        to spend on each size, up to 14336 samples; default: 0.1\n"
    "  --json             print JSON instead of a table\n";

/* ---- The request ---- */

static int parse_dtype(const char *text, mfl_dtype *out) {
    const char *names[32];
    int count = 0, index = 0;
    while (count < 32 && (names[count] = mfl_dtype_name((mfl_dtype)count)))
        count++;
    CLI_TRY(cli_parse_choice("--dtype", text, names, count, &index));
    *out = (mfl_dtype)index;
    return CLI_OK;
}

static int parse_reduction(const char *text, mfl_op *out) {
    const char *names[32];
    int count = 0, index = 0;
    while (count < 32 && (names[count] = mfl_op_name((mfl_op)count)))
        count++;
    CLI_TRY(cli_parse_choice("--op", text, names, count, &index));
    *out = (mfl_op)index;
    return CLI_OK;
}

static int parse_options(int argc, char **argv, bench_request *out, bool *help) {
    static const struct option options[] = {
        {"mesh", required_argument, NULL, 'm'},
        {"axis", required_argument, NULL, 'a'},
        {"device", required_argument, NULL, 'd'},
        {"min-bytes", required_argument, NULL, 'b'},
        {"max-bytes", required_argument, NULL, 'e'},
        {"factor", required_argument, NULL, 'f'},
        {"dtype", required_argument, NULL, 't'},
        {"op", required_argument, NULL, 'o'},
        {"seconds", required_argument, NULL, 's'},
        {"mesh-alloc", no_argument, NULL, 'M'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'm': out->shape = optarg; break;
        case 'a': out->axes = optarg; break;
        case 'd': CLI_TRY(cli_parse_device(optarg, &out->device)); break;
        case 'b': CLI_TRY(cli_parse_bytes("--min-bytes", optarg, &out->min_bytes)); break;
        case 'e': CLI_TRY(cli_parse_bytes("--max-bytes", optarg, &out->max_bytes)); break;
        case 'f': CLI_TRY(cli_parse_int("--factor", optarg, 2, 1 << 30, &out->factor)); break;
        case 't': CLI_TRY(parse_dtype(optarg, &out->dtype)); break;
        case 'o': CLI_TRY(parse_reduction(optarg, &out->reduction)); break;
        case 's': CLI_TRY(cli_parse_seconds("--seconds", optarg, &out->seconds)); break;
        case 'M': out->mesh_buffers = true; break;
        case 'j': out->json = true; break;
        case 'h': *help = true; break;
        default: return cli_bad_option(option, argv);
        }
    }
    return CLI_OK;
}

/* The product of a shape's sizes. Whether it is a shape at all is for the library to say. */
static int count_ranks(const char *shape, int *out) {
    *out = 1;
    for (const char *size = shape; (size = strchr(size, '='));) {
        const long length = strtol(++size, NULL, 10);
        if (length > MFL_MAX_RANKS / *out)
            return cli_error(CLI_USAGE, "--mesh is \"%s\"; a mesh has at most %d ranks", shape,
                             MFL_MAX_RANKS);
        *out *= length > 0 ? (int)length : 1;
    }
    return CLI_OK;
}

static void destroy_all(mfl_mesh **meshes, int count) {
    for (int rank = 0; rank < count; rank++)
        mfl_mesh_destroy(meshes[rank]);
}

/* Has the library judge the request here, once, and not in every rank. */
static int rehearse(const bench_request *request, int ranks) {
    mfl_mesh *meshes[MFL_MAX_RANKS];
    mfl_group *group;
    CLI_TRY(cli_check(mfl_mesh_create_all(request->shape, NULL, ranks, meshes)));
    const int self = 0;
    int status = cli_check(mfl_mesh_group(meshes[0], request->axes, &group));
    if (status == CLI_OK)
        status = cli_check(mfl_group_create(meshes[0], &self, 1, &group));
    if (status == CLI_OK)
        status = cli_check(
            mfl_all_reduce(group, NULL, NULL, 0, request->dtype, request->reduction, NULL));
    destroy_all(meshes, ranks);
    return status;
}

/* ---- Ranks ---- */

static int run_as_launched(const bench_request *request, const mfl_options *options) {
    mfl_mesh *control, *mesh = NULL;
    CLI_TRY(cli_check(mfl_mesh_create(request->shape, NULL, &control)));
    int status = CLI_OK;
    if (request->device != MFL_DEVICE_CPU)
        status = cli_check(mfl_mesh_create(request->shape, options, &mesh));
    if (status == CLI_OK)
        status = bench_rank(request, mesh ? mesh : control, control);
    mfl_mesh_destroy(mesh);
    mfl_mesh_destroy(control);
    return status;
}

typedef struct rank_thread {
    pthread_t thread;
    const bench_request *request;
    mfl_mesh *mesh, *control;
    int status;
} rank_thread;

static void *run_thread(void *argument) {
    rank_thread *self = argument;
    self->status = bench_rank(self->request, self->mesh, self->control);
    return NULL;
}

static int run_threads(const bench_request *request, mfl_mesh **meshes, mfl_mesh **controls,
                       int ranks) {
    rank_thread threads[MFL_MAX_RANKS];
    int status = CLI_OK, started = 0;
    for (; started < ranks; started++) {
        rank_thread *next = &threads[started];
        *next = (rank_thread){
            .request = request, .mesh = meshes[started], .control = controls[started]};
        const int error = pthread_create(&next->thread, NULL, run_thread, next);
        if (error) {
            status = cli_error(CLI_FAILED, "starting rank %d: %s", started, strerror(error));
            mfl_mesh_abort(next->control, "its thread did not start");
            mfl_mesh_abort(next->mesh, "its thread did not start");
            break;
        }
    }
    for (int rank = 0; rank < started; rank++) {
        pthread_join(threads[rank].thread, NULL);
        if (status == CLI_OK)
            status = threads[rank].status;
    }
    return status;
}

/* Processes that share a GPU take turns on it unless MPS is running; threads do not. */
static int run_as_threads(const bench_request *request, const mfl_options *options, int ranks) {
    /* A hardware queue for each rank, or one's kernel can wait behind the one that waits for it. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
    mfl_mesh *meshes[MFL_MAX_RANKS], *controls[MFL_MAX_RANKS];
    CLI_TRY(cli_check(mfl_mesh_create_all(request->shape, options, ranks, meshes)));
    int status = cli_check(mfl_mesh_create_all(request->shape, NULL, ranks, controls));
    if (status == CLI_OK) {
        status = run_threads(request, meshes, controls, ranks);
        destroy_all(controls, ranks);
    }
    destroy_all(meshes, ranks);
    return status;
}

/* `threads` is 0 where this process is itself a rank. */
static int run_here(const bench_request *request, int threads) {
    mfl_options *options;
    CLI_TRY(cli_check(mfl_options_create(&options)));
    int status = cli_check(mfl_options_set_device(options, request->device));
    if (status == CLI_OK)
        status =
            threads ? run_as_threads(request, options, threads) : run_as_launched(request, options);
    mfl_options_destroy(options);
    return status;
}

int cli_bench(int argc, char **argv) {
    bench_request request = {
        .dtype = MFL_F32, .min_bytes = 8, .max_bytes = 16 << 20, .factor = 8, .seconds = 0.1};
    bool help = false;
    CLI_TRY(parse_options(argc, argv, &request, &help));
    if (help)
        return fputs(usage, stdout) < 0 ? CLI_FAILED : CLI_OK;
    if (optind != argc - 1)
        return cli_error(CLI_USAGE, "bench needs one operation, such as all-reduce; try --help");
    int operation = 0;
    CLI_TRY(cli_parse_choice("the operation", argv[optind], collective_names, COLLECTIVE_COUNT,
                             &operation));
    request.operation = (collective)operation;
    if (request.min_bytes > request.max_bytes)
        return cli_error(CLI_USAGE, "--min-bytes is %zu, more than --max-bytes, %zu",
                         request.min_bytes, request.max_bytes);

    if (cli_launcher_size())
        return run_here(&request, 0);
    int ranks = 2;
    if (request.shape)
        CLI_TRY(count_ranks(request.shape, &ranks));
    CLI_TRY(rehearse(&request, ranks));
    return request.device == MFL_DEVICE_CPU ? cli_start_own_ranks(ranks, argc, argv)
                                            : run_here(&request, ranks);
}
