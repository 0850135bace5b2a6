/* The scenarios of tests/collective on the ranks that mpirun has started: those with that number of
 * ranks. Simulated nodes share a file system, so the harness's own memory is a file in TMPDIR. */
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collective/scenarios.h"
#include "support/team.h"

enum { MOST_SCENARIOS = 256 };

static int own_rank, world_size;

static _Noreturn void give_up(const char *doing) {
    perror(doing);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

static team *share_team(void) {
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/meshfold-team-XXXXXX", folder ? folder : P_tmpdir);
    int file = own_rank == 0 ? mkstemp(path) : -1;
    if (own_rank == 0 && (file < 0 || ftruncate(file, sizeof(team)) != 0))
        give_up(path);
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (own_rank != 0)
        file = open(path, O_RDWR);
    team *all = mmap(NULL, sizeof *all, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (all == MAP_FAILED)
        give_up(path);
    close(file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (own_rank == 0)
        unlink(path);
    return all;
}

static verdict run_own_rank(const scenario *plan, platform where) {
    team *all = share_team();
    all->members[own_rank].process = getpid();
    all->ranks[own_rank] = (rank){.index = own_rank,
                                  .size = world_size,
                                  .plan = plan,
                                  .where = where,
                                  .device = device_of(where),
                                  .job = "launched",
                                  .team = all};
    team_host(&all->ranks[own_rank], 1);
    MPI_Barrier(MPI_COMM_WORLD);
    verdict result = {.failures = all->failures};
    memcpy(result.first_failure, all->first_failure, FAILURE_LENGTH);
    munmap(all, sizeof *all);
    return result;
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (own_rank > 0 && !freopen("/dev/null", "w", stdout)) /* all reach the same verdicts */
        give_up("/dev/null");

    const scenario *const tables[] = {conformance_scenarios, arithmetic_scenarios, uneven_scenarios,
                                      order_scenarios,       mismatch_scenarios,   NULL};
    scenario *fitting = calloc(MOST_SCENARIOS + 1, sizeof *fitting);
    if (!fitting)
        give_up("listing the scenarios");
    size_t count = 0;
    for (size_t i = 0; tables[i]; i++)
        for (const scenario *plan = tables[i]; plan->name && count < MOST_SCENARIOS; plan++)
            if (plan->size == world_size && !plan->nodes) /* the others bring their own network */
                fitting[count++] = *plan;

    team_run_as_launched = run_own_rank;
    const int status =
        run_scenarios(CPU_PROCESSES, (const scenario *const[]){fitting, NULL}, argc, argv);
    free(fitting);
    MPI_Finalize();
    return status;
}
