/* What the programs that test_jobs.py starts have in common. Each rank prints what it has seen, and
 * the script judges that. */
#ifndef TESTS_MPI_PROGRAM_H
#define TESTS_MPI_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <meshfold/network.h>

static inline void say_outcome(mfl_status status) {
    printf("%s: %s\n", mfl_status_name(status), status == MFL_OK ? "" : mfl_last_error());
    fflush(stdout);
}

static inline void check(mfl_status status) {
    if (status == MFL_OK)
        return;
    say_outcome(status);
    exit(EXIT_FAILURE);
}

static inline mfl_group *everyone_in(mfl_mesh *mesh) {
    mfl_group *everyone;
    check(mfl_mesh_group(mesh, NULL, &everyone));
    return everyone;
}

static inline int sum_over(mfl_group *group, int value) {
    check(mfl_all_reduce(group, &value, &value, 1, MFL_I32, MFL_SUM, NULL));
    return value;
}

/* A table of these ends with one that has no name. */
typedef struct play {
    const char *name;
    void (*run)(void);
} play;

static inline int perform(const play *plays, int argc, char **argv) {
    for (; argc == 2 && plays->name; plays++) {
        if (strcmp(plays->name, argv[1]) == 0) {
            plays->run();
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: %s PLAY\n", argv[0]);
    return 2;
}

#endif
