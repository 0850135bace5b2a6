/* `meshfold run`: its options and its files. */
#include "run.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: meshfold run PROGRAM.mlir [INPUT.npy... | INPUTS.npz] -o FOLDER [OPTION...]\n"
    "\n"
    "Runs a sharded StableHLO program on as many ranks as it needs. The inputs are the\n"
    "global arrays of @main's arguments, in order. Under a launcher such as mpirun it\n"
    "uses the launcher's ranks, and rank 0 alone reads and writes files.\n"
    "\n"
    "  -o, --output FOLDER  write the results there, as out0.npy, out1.npy, ...\n"
    "  --expect FOLDER      compare the results with those there; then -o is optional\n"
    "  --random-inputs      make up the inputs; then -o is optional\n"
    "  --device cpu|cuda    where to run (default: cpu)\n"
    "  --repeat N           run N times, and report the time of the later runs too\n"
    "  --passes LIST        switch or tune the passes, as in no-combine,decompose-all\n";

/* ---- Files ---- */

typedef struct path {
    char text[PATH_MAX + 32];
} path;

static path result_path(const char *folder, size_t index) {
    path result;
    const bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
    snprintf(result.text, sizeof result.text, "%s%sout%zu.npy", folder, has_slash ? "" : "/",
             index);
    return result;
}

/* As mkdir -p does. */
static int make_folder(const char *folder) {
    path prefix;
    for (size_t end = 1, length = strlen(folder); end <= length; end++) {
        if (end < length && folder[end] != '/')
            continue;
        snprintf(prefix.text, sizeof prefix.text, "%.*s/", (int)end, folder);
        if (access(prefix.text, F_OK) != 0 && mkdir(prefix.text, 0777) != 0 && errno != EEXIST)
            return cli_error(CLI_USAGE, "making the folder %s: %s", folder, strerror(errno));
    }
    snprintf(prefix.text, sizeof prefix.text, "%s/.", folder);
    if (access(*folder ? prefix.text : folder, W_OK) != 0)
        return cli_error(CLI_USAGE, "cannot write in \"%s\": %s", folder, strerror(errno));
    return CLI_OK;
}

static bool same_folder(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int read_expected(const run_request *asked, const run_job *job, npy_array *expected) {
    for (size_t i = 0; i < job->result_count; i++) {
        const npy_array *result = &job->arrays[job->argument_count + i];
        const path file = result_path(asked->expect, i);
        CLI_TRY(npy_read(file.text, &expected[i]));
        if (!npy_same_type(&expected[i], result))
            return cli_error(CLI_USAGE, "%s is %s, but the program's result %zu is %s", file.text,
                             npy_type(&expected[i]).text, i, npy_type(result).text);
    }
    const path surplus = result_path(asked->expect, job->result_count);
    if (access(surplus.text, F_OK) == 0)
        cli_say("warning: %s is not compared, since the program has no result %zu", surplus.text,
                job->result_count);
    return CLI_OK;
}

static int deliver(const run_request *asked, const run_job *job, const npy_array *expected) {
    size_t wrong = 0;
    for (size_t i = 0; i < job->result_count; i++) {
        const npy_array *result = &job->arrays[job->argument_count + i];
        if (asked->output)
            CLI_TRY(npy_write(result_path(asked->output, i).text, result));
        printf("result %-5zu %s", i, npy_type(result).text);
        if (asked->output)
            printf(" in %s", result_path(asked->output, i).text);
        if (asked->expect) {
            printf(", ");
            wrong += !run_compare(result, &expected[i], stdout);
        }
        putchar('\n');
    }
    fflush(stdout);
    if (wrong > 0)
        return cli_error(CLI_FAILED, "%zu of %zu results differ from those in %s", wrong,
                         job->result_count, asked->expect);
    return CLI_OK;
}

/* ---- The command ---- */

static int run_ranks(mfl_device device, run_job *job) {
#ifdef MFL_HAS_CUDA
    if (device == MFL_DEVICE_CUDA)
        return run_on_cuda(job);
#else
    (void)device; /* cli_parse_device has refused "cuda" */
#endif
    return run_on_cpu(job);
}

/* Every mistake in the request is found before any rank starts. */
static int check_and_load(const run_request *asked, const run_job *job, const mfl_mesh *control,
                          npy_array *expected) {
    if (control && mfl_mesh_size(control) != job->ranks)
        return cli_error(CLI_USAGE, "%s needs %d rank%s, but the launcher started %d",
                         asked->program, job->ranks, job->ranks == 1 ? "" : "s",
                         mfl_mesh_size(control));
    if (asked->random_inputs)
        run_randomize_inputs(job);
    else
        CLI_TRY(run_read_inputs(asked, job));
    if (asked->expect)
        CLI_TRY(read_expected(asked, job, expected));
    if (asked->output)
        CLI_TRY(make_folder(asked->output));
    if (asked->output && asked->expect && same_folder(asked->output, asked->expect))
        return cli_error(
            CLI_USAGE,
            "-o %s would overwrite the arrays of --expect %s; leave out -o or name another folder",
            asked->output, asked->expect);
    if (mfl_program_warning(job->program))
        cli_say("warning: %s", mfl_program_warning(job->program));
    return CLI_OK;
}

static int carry_out(const run_request *asked, run_job *job, mfl_mesh *control,
                     const npy_array *expected) {
    CLI_TRY(control ? run_lead(job, control) : run_ranks(asked->device, job));
    run_print_summary(asked, job, control);
    return deliver(asked, job, expected);
}

/* `control` is NULL, or the mesh of a launcher's ranks, of which this is the first. */
static int serve(const run_request *asked, mfl_mesh *control) {
    run_job job = {0};
    int status = run_job_create(asked, &job);
    npy_array *expected = calloc(job.result_count + 1, sizeof *expected);
    if (status == CLI_OK)
        status = expected ? check_and_load(asked, &job, control, expected)
                          : cli_error(CLI_FAILED, "out of memory");
    if (status == CLI_OK)
        status = carry_out(asked, &job, control, expected);
    else if (control)
        run_dismiss(control, status);
    for (size_t i = 0; expected && i < job.result_count; i++)
        free(expected[i].data);
    free(expected);
    run_job_close(&job);
    return status;
}

static int serve_as_launched(const run_request *asked) {
    mfl_mesh *control;
    CLI_TRY(cli_check(mfl_mesh_create(NULL, NULL, &control)));
    const int status = mfl_mesh_rank(control) == 0 ? serve(asked, control) : run_follow(control);
    mfl_mesh_destroy(control);
    return status;
}

int cli_run(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"expect", required_argument, NULL, 'e'},
        {"random-inputs", no_argument, NULL, 'i'},
        {"device", required_argument, NULL, 'd'},
        {"repeat", required_argument, NULL, 'r'},
        {"passes", required_argument, NULL, 'p'},
        {RUN_RANK_OPTION, required_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    run_request asked = {.passes = "", .device = MFL_DEVICE_CPU, .repeat = 1};
    for (int option, file; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o': asked.output = optarg; break;
        case 'e': asked.expect = optarg; break;
        case 'i': asked.random_inputs = true; break;
        case 'p': asked.passes = optarg; break;
        case 'd': CLI_TRY(cli_parse_device(optarg, &asked.device)); break;
        case 'r': CLI_TRY(cli_parse_int("--repeat", optarg, 1, INT_MAX, &asked.repeat)); break;
        case 'j':
            CLI_TRY(cli_parse_int("--" RUN_RANK_OPTION, optarg, 0, INT_MAX, &file));
            return run_cpu_rank(file);
        case 'h': fputs(usage, stdout); return CLI_OK;
        default: return cli_bad_option(option, argv);
        }
    }
    if (optind == argc)
        return cli_error(CLI_USAGE, "run needs a program; try --help");
    if (asked.random_inputs && (optind + 1 < argc || asked.expect))
        return cli_error(CLI_USAGE, "--random-inputs cannot be given with %s",
                         asked.expect ? "--expect" : "input files");
    if (!asked.output && !asked.expect && !asked.random_inputs)
        return cli_error(CLI_USAGE, "run needs a folder for the results, as in -o results");
    asked.program = argv[optind];
    asked.inputs = argv + optind + 1;
    asked.input_count = argc - optind - 1;
    return cli_launcher_size() > 1 ? serve_as_launched(&asked) : serve(&asked, NULL);
}
