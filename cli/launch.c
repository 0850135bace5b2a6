/* `meshfold launch`, and how the other subcommands come by their ranks. */
#include "cli.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: meshfold launch -n RANKS [--] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Starts RANKS copies of PROGRAM, each pinned to an equal share of the cores and\n"
    "given a GPU in turn. When one fails, the others get 2 seconds to report.\n";

int cli_launch(int argc, char **argv) {
    static const struct option options[] = {
        {"ranks", required_argument, NULL, 'n'},
        {"np", required_argument, NULL, 'n'}, /* -np, as for mpirun */
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    int ranks = 0;
    for (int option; (option = getopt_long_only(argc, argv, "+:n:h", options, NULL)) != -1;) {
        switch (option) {
        case 'n': CLI_TRY(cli_parse_int("-n", optarg, 1, MFL_MAX_RANKS, &ranks)); break;
        case 'h': fputs(usage, stdout); return CLI_OK;
        default: return cli_bad_option(option, argv);
        }
    }
    if (!ranks)
        return cli_error(CLI_USAGE, "launch needs the number of ranks, as in -n 4");
    if (optind == argc)
        return cli_error(CLI_USAGE, "launch needs a program to run");
    return cli_start_ranks(ranks, argv + optind);
}

int cli_start_own_ranks(int ranks, int argc, char **argv) {
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return cli_error(CLI_FAILED, "finding this program: %s", strerror(errno));
    char **command = calloc((size_t)argc + 2, sizeof *command);
    if (!command)
        return cli_error(CLI_FAILED, "out of memory");
    command[0] = program;
    memcpy(command + 1, argv, (size_t)argc * sizeof *argv);
    const int status = cli_start_ranks(ranks, command);
    free(command);
    return status;
}

int cli_launcher_size(void) {
    static const char *const variables[] = {"MESHFOLD_SIZE", "WORLD_SIZE", "OMPI_COMM_WORLD_SIZE",
                                            "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i]);
        const long size = text ? strtol(text, NULL, 10) : 0;
        if (size > 0 && size <= INT_MAX)
            return (int)size;
    }
    return 0;
}
