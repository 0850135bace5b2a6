/* Runs `meshfold run` as a user would, with a scratch folder for its files. */
#ifndef TESTS_GRAPH_HARNESS_H
#define TESTS_GRAPH_HARNESS_H

#include "npy.h"
#include "unit.h"

/* Group fixtures. The command is MESHFOLD_COMMAND, or else that of the build that holds this test.
 */
int harness_set_up(void **state);
int harness_tear_down(void **state);

/* The path of a file in the scratch folder; valid until the next call. */
const char *scratch(const char *name);
void write_scratch(const char *name, const void *bytes, size_t length);

/* Asserts the exit status, and gives all that was printed, until the next call. A shell reads the
 * arguments, and $SCRATCH is the scratch folder. */
__attribute__((format(printf, 2, 3))) const char *meshfold_run(int status, const char *format, ...);

#endif
