/* `meshfold run`: its options, its files and its report. */
#include "run.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: meshfold run PROGRAM.mlir [INPUT.npy...] -o FOLDER [OPTION...]\n"
    "\n"
    "Runs a sharded StableHLO program on as many ranks as it needs. The inputs are the\n"
    "global arrays of @main's arguments, in order.\n"
    "\n"
    "  -o, --output FOLDER  write the results there, as out0.npy, out1.npy, ...\n"
    "  --expect FOLDER      compare the results with those there; then -o is optional\n"
    "  --device cpu|cuda    where to run (default: cpu)\n"
    "  --repeat N           run N times, and report the time of the later runs too\n";

typedef struct request {
    const char *program;
    char **inputs;
    size_t input_count;
    const char *output, *expect;
    mfl_device device;
    int repeat;
} request;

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

/* N if `file` is inN.npy in the folder of `first`; otherwise SIZE_MAX. */
static size_t input_number(const char *file, const char *first) {
    const char *slash = strrchr(first, '/');
    const size_t folder = slash ? (size_t)(slash + 1 - first) : 0;
    if (strncmp(file, first, folder) != 0 || strncmp(file + folder, "in", 2) != 0)
        return SIZE_MAX;
    char name[32];
    const size_t number = strtoul(file + folder + 2, NULL, 10);
    snprintf(name, sizeof name, "in%zu.npy", number);
    return strcmp(file + folder, name) == 0 ? number : SIZE_MAX;
}

/* Whether the inputs are in0.npy to in<N-1>.npy, sorted as if `ending` followed each number. */
static bool is_alphabetical(const request *asked, const char *ending) {
    char previous[32] = "", key[32];
    for (size_t i = 0; i < asked->input_count; i++) {
        const size_t number = input_number(asked->inputs[i], asked->inputs[0]);
        snprintf(key, sizeof key, "%zu%s", number, ending);
        if (number >= asked->input_count || strcmp(previous, key) >= 0)
            return false;
        memcpy(previous, key, sizeof key);
    }
    return true;
}

/* A shell expands in*.npy to in0 in1 in10 in2 ..., or to in0 in10 in1 in2 ... in a locale that
 * ignores the dot. */
static bool is_in_shell_order(const request *asked) {
    return asked->input_count > 10 &&
           (is_alphabetical(asked, ".npy") || is_alphabetical(asked, "npy"));
}

static int read_like(const char *file, const npy_array *wanted, const char *role, size_t index,
                     npy_array *array) {
    CLI_TRY(npy_read(file, array));
    if (!npy_same_type(array, wanted))
        return cli_error(CLI_USAGE, "%s is %s, but the program's %s %zu is %s", file,
                         npy_type(array).text, role, index, npy_type(wanted).text);
    return CLI_OK;
}

static int read_inputs(const request *asked, const run_job *job) {
    if (asked->input_count != job->argument_count)
        return cli_error(CLI_USAGE, "%s takes %zu input%s, but was given %zu", asked->program,
                         job->argument_count, job->argument_count == 1 ? "" : "s",
                         asked->input_count);
    const bool by_number = is_in_shell_order(asked);
    if (by_number)
        cli_say("taking in0.npy to in%zu.npy in numeric order, not alphabetical",
                asked->input_count - 1);
    for (size_t given = 0; given < job->argument_count; given++) {
        const char *file = asked->inputs[given];
        const size_t i = by_number ? input_number(file, asked->inputs[0]) : given;
        npy_array input;
        const int status = read_like(file, &job->arrays[i], "argument", i, &input);
        if (status == CLI_OK)
            memcpy(job->arrays[i].data, input.data, npy_bytes(&input));
        free(input.data);
        CLI_TRY(status);
    }
    return CLI_OK;
}

/* ---- The report ---- */

static void print_placement(const request *asked, const run_job *job) {
    const char *mesh = mfl_program_mesh(job->program);
    const bool on_cpu = asked->device == MFL_DEVICE_CPU;
    printf("program      %s\n", asked->program);
    printf("mesh         %s\n", mesh ? mesh : "none declared");
    printf("ranks        %d, as %s", job->ranks, on_cpu ? "processes on cores" : "threads on GPUs");
    for (int r = 0; r < job->ranks; r++)
        printf(" %s", job->header->reports[r].place);
    if (!on_cpu)
        printf(" (%s)", job->header->device_name);
    putchar('\n');
}

static void print_collectives(const mfl_program *program) {
    char *text = NULL, *rest;
    size_t length;
    FILE *listing = open_memstream(&text, &length);
    if (!listing)
        return;
    mfl_program_print(program, MFL_LIST_COLLECTIVES, listing);
    fclose(listing);
    const char *label = "collectives";
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        printf("%-12s %s\n", label, line);
        label = "";
    }
    free(text);
}

/* A run takes as long as its slowest rank. */
static void print_times(const run_job *job) {
    const int later = job->header->repeat - 1;
    double first_run = 0, later_runs = 0;
    for (int r = 0; r < job->ranks; r++) {
        first_run = fmax(first_run, job->header->reports[r].first_run);
        later_runs = fmax(later_runs, job->header->reports[r].later_runs);
    }
    printf("time         %.3f ms", first_run * 1e3);
    if (later > 0)
        printf(" for the first run, then %.3f ms a run (mean of %d)", later_runs * 1e3 / later,
               later);
    putchar('\n');
}

static int deliver(const request *asked, const run_job *job, const npy_array *expected) {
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
static int carry_out(const request *asked, run_job *job, npy_array *expected) {
    CLI_TRY(read_inputs(asked, job));
    for (size_t i = 0; asked->expect && i < job->result_count; i++)
        CLI_TRY(read_like(result_path(asked->expect, i).text, &job->arrays[job->argument_count + i],
                          "result", i, &expected[i]));
    if (asked->output)
        CLI_TRY(make_folder(asked->output));
    if (asked->output && asked->expect && same_folder(asked->output, asked->expect))
        return cli_error(
            CLI_USAGE,
            "-o %s would overwrite the arrays of --expect %s; leave out -o or name another folder",
            asked->output, asked->expect);
    CLI_TRY(run_ranks(asked->device, job));
    print_placement(asked, job);
    print_collectives(job->program);
    print_times(job);
    return deliver(asked, job, expected);
}

static int serve(const request *asked) {
    run_job job = {0};
    int status = run_job_create(asked->program, asked->repeat, &job);
    npy_array *expected = calloc(job.result_count + 1, sizeof *expected);
    if (status == CLI_OK)
        status =
            expected ? carry_out(asked, &job, expected) : cli_error(CLI_FAILED, "out of memory");
    for (size_t i = 0; expected && i < job.result_count; i++)
        free(expected[i].data);
    free(expected);
    run_job_close(&job);
    return status;
}

int cli_run(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"expect", required_argument, NULL, 'e'},
        {"device", required_argument, NULL, 'd'},
        {"repeat", required_argument, NULL, 'r'},
        {RUN_RANK_OPTION, required_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    request asked = {.device = MFL_DEVICE_CPU, .repeat = 1};
    for (int option, file; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o': asked.output = optarg; break;
        case 'e': asked.expect = optarg; break;
        case 'd': CLI_TRY(cli_parse_device(optarg, &asked.device)); break;
        case 'r': CLI_TRY(cli_parse_int("--repeat", optarg, 1, INT_MAX, &asked.repeat)); break;
        case 'j':
            CLI_TRY(cli_parse_int("--" RUN_RANK_OPTION, optarg, 0, INT_MAX, &file));
            return run_cpu_rank(file);
        case 'h': fputs(usage, stdout); return CLI_OK;
        default: return cli_bad_option(option, argv);
        }
    }
    if (cli_launcher_size() > 1) /* the ranks that run starts have returned above */
        return cli_error(CLI_USAGE,
                         "run starts its own ranks, but this is one of a launcher's %d; start it "
                         "once, without the launcher",
                         cli_launcher_size());
    if (optind == argc)
        return cli_error(CLI_USAGE, "run needs a program; try --help");
    if (!asked.output && !asked.expect)
        return cli_error(CLI_USAGE, "run needs a folder for the results, as in -o results");
    asked.program = argv[optind];
    asked.inputs = argv + optind + 1;
    asked.input_count = argc - optind - 1;
    return serve(&asked);
}
