/* The `meshfold` command: finds the subcommand and runs it. */
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"launch", cli_launch, "start the ranks of a program"},
    {"run", cli_run, "run a sharded StableHLO program on .npy arrays"},
    {"explain", cli_explain, "show what a sharded StableHLO program communicates"},
    {"bench", cli_bench, "time a collective and check its results"},
    {"status", cli_status, "show where the ranks of running jobs are, and whom they wait for"},
    {"info", cli_info, "show the cores, the GPUs and what was built in"},
};

enum { SUBCOMMAND_COUNT = sizeof subcommands / sizeof *subcommands };

static void print_usage(FILE *to) {
    fputs("usage: meshfold COMMAND [--help] ...\n\n", to);
    for (int i = 0; i < SUBCOMMAND_COUNT; i++)
        fprintf(to, "  %-8s %s\n", subcommands[i].name, subcommands[i].summary);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return CLI_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_usage(stdout);
        return CLI_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("meshfold %s\n", mfl_version());
        return CLI_OK;
    }
    for (int i = 0; i < SUBCOMMAND_COUNT; i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
    return cli_error(CLI_USAGE, "unknown command \"%s\"; try --help", name);
}

int main(int argc, char **argv) {
    const int status = dispatch(argc, argv);
    if (status == CLI_OK && (fflush(stdout) != 0 || ferror(stdout)))
        return cli_error(CLI_FAILED, "writing the output: %s", strerror(errno));
    return status;
}
