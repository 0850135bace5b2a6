/* `meshfold status`: what the ranks of running jobs are doing. */
#include "cli.h"

#include <getopt.h>
#include <limits.h>

#include <meshfold/status.h>

static const char usage[] =
    "usage: meshfold status [PID] [--calls] [--json]\n"
    "\n"
    "Shows each rank's current call, and whom it waits for, in your meshes on this machine.\n"
    "\n"
    "  PID      only the meshes of this process and its descendants, such as a launcher's\n"
    "  --calls  list each rank's latest calls too\n"
    "  --json   print one JSON object instead of the tables\n";

int cli_status(int argc, char **argv) {
    static const struct option options[] = {
        {"calls", no_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool calls = false, json = false;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'c': calls = true; break;
        case 'j': json = true; break;
        case 'h': fputs(usage, stdout); return CLI_OK;
        default: return cli_bad_option(option, argv);
        }
    }
    if (argc - optind > 1)
        return cli_error(CLI_USAGE, "status takes one process, but also got \"%s\"",
                         argv[optind + 1]);
    int process = 0;
    if (optind < argc)
        CLI_TRY(cli_parse_int("PID", argv[optind], 1, INT_MAX, &process));
    const mfl_report_form form = json    ? MFL_REPORT_JSON
                                 : calls ? MFL_REPORT_TABLE_AND_CALLS
                                         : MFL_REPORT_TABLE;
    return cli_check(mfl_report_jobs(process, form, stdout));
}
