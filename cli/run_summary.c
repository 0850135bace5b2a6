/* What `meshfold run` says of a run that has ended. */
#include "run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_placement(const run_request *asked, const run_job *job, bool launched) {
    const char *mesh = mfl_program_mesh(job->program);
    const bool on_cpu = asked->device == MFL_DEVICE_CPU;
    printf("program      %s\n", asked->program);
    printf("mesh         %s\n", mesh ? mesh : "none declared");
    printf("ranks        %d, as %s on %s", job->ranks, on_cpu || launched ? "processes" : "threads",
           on_cpu ? "cores" : "GPUs");
    for (int r = 0; r < job->ranks; r++)
        printf(" %s", job->header->reports[r].place);
    if (!on_cpu)
        printf(" (%s)", job->header->device_name);
    putchar('\n');
}

static void print_nodes(const mfl_mesh *control) {
    if (cli_node_count(control) == 1)
        return;
    printf("nodes        %d, with the ranks on", cli_node_count(control));
    for (int r = 0; r < mfl_mesh_size(control); r++)
        printf(" %d", mfl_mesh_node(control, r));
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

/* With at least four significant digits. */
static void print_milliseconds(double seconds) {
    const int decimals = seconds < 1e-5 ? 6 : seconds < 1e-4 ? 5 : seconds < 1e-3 ? 4 : 3;
    printf("%.*f ms", decimals, seconds * 1e3);
}

/* A run takes as long as its slowest rank. */
static void print_times(const run_job *job) {
    const int later = job->header->repeat - 1;
    double first_run = 0, later_runs = 0;
    for (int r = 0; r < job->ranks; r++) {
        first_run = fmax(first_run, job->header->reports[r].first_run);
        later_runs = fmax(later_runs, job->header->reports[r].later_runs);
    }
    printf("time         ");
    print_milliseconds(first_run);
    if (later > 0) {
        printf(" for the first run, then ");
        print_milliseconds(later_runs / later);
        printf(" a run (mean of %d)", later);
    }
    putchar('\n');
}

void run_print_summary(const run_request *asked, const run_job *job, const mfl_mesh *control) {
    print_placement(asked, job, control != NULL);
    if (control)
        print_nodes(control);
    print_collectives(job->program);
    print_times(job);
}
