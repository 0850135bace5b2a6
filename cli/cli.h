/* What the subcommands of `meshfold` share. */
#ifndef MESHFOLD_CLI_H
#define MESHFOLD_CLI_H

#include <stdbool.h>
#include <stddef.h>

#include <meshfold/network.h>
#include <meshfold/program.h>

/* The command's exit statuses. Functions here that return an int return one of these, and have
 * printed the reason unless it is CLI_OK. */
enum {
    CLI_OK = 0,
    CLI_FAILED = 1, /* the run failed */
    CLI_USAGE = 2,  /* bad usage or input */
};

#define CLI_TRY(call)                                                                              \
    do {                                                                                           \
        const int cli_try_status = (call);                                                         \
        if (cli_try_status != CLI_OK)                                                              \
            return cli_try_status;                                                                 \
    } while (0)

/* ---- Subcommands; argv[0] is the subcommand's name ---- */

int cli_launch(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_explain(int argc, char **argv);
int cli_bench(int argc, char **argv);
int cli_status(int argc, char **argv);
int cli_info(int argc, char **argv);

/* ---- Errors ---- */

/* Prints "meshfold: MESSAGE" to stderr in one write, so that ranks' lines do not interleave. */
__attribute__((format(printf, 1, 2))) void cli_say(const char *format, ...);

/* Says why and yields `status`. A macro, so that static analysis sees the value. */
#define cli_error(status, ...) (cli_say(__VA_ARGS__), (status))

/* Passes MFL_OK. Otherwise prints mfl_last_error; MFL_INVALID counts as bad usage. */
int cli_check(mfl_status status);

/* ---- Arguments; `option` names the argument in the error ---- */

int cli_parse_int(const char *option, const char *text, int least, int most, int *out);

/* A number of bytes with an optional binary suffix: "512", "64K", "16M", "1G". */
int cli_parse_bytes(const char *option, const char *text, size_t *out);

/* From 0 to an hour; fractions are allowed. */
int cli_parse_seconds(const char *option, const char *text, double *out);

/* One of `count` names; *out is its index. */
int cli_parse_choice(const char *option, const char *text, const char *const *names, int count,
                     int *out);

/* "cpu" or "cuda"; the latter is CLI_FAILED in a build without it. */
int cli_parse_device(const char *text, mfl_device *out);

/* A program's text, as mfl_program_parse_with takes it. `name` is for messages. */
int cli_parse_program(const char *name, const char *text, size_t length, const char *passes,
                      mfl_program **out);

/* Reports the ':' or '?' that getopt_long has just returned; its option string starts with ':'. */
int cli_bad_option(int returned, char **argv);

/* ---- Starting ranks ---- */

/* Runs `ranks` pinned copies of the NULL-terminated `command` and waits for them, as described
 * under `launch` in docs/command.md. CLI_USAGE means that the command could not be started.
 * The caller has one thread and has not started CUDA. */
int cli_start_ranks(int ranks, char *const *command);

/* The same for this program: each rank runs `meshfold argv[0] argv[1] ...`. */
int cli_start_own_ranks(int ranks, int argc, char **argv);

/* The number of ranks in the job if a launcher (ours, mpirun, torchrun, srun) started this
 * process; otherwise 0. */
int cli_launcher_size(void);

static inline int cli_node_count(const mfl_mesh *mesh) {
    int count = 0;
    for (int rank = 0; rank < mfl_mesh_size(mesh); rank++)
        if (mfl_mesh_node(mesh, rank) >= count)
            count = mfl_mesh_node(mesh, rank) + 1;
    return count;
}

#endif
