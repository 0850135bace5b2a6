/* A program that knows nothing of MPI. Its last rank is the one that misbehaves. */
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <meshfold/request.h>

#include "mpi/program.h"

static mfl_mesh *make_mesh(void) {
    mfl_mesh *mesh;
    check(mfl_mesh_create(NULL, NULL, &mesh));
    return mesh;
}

static bool is_last(const mfl_mesh *mesh) {
    return mfl_mesh_rank(mesh) == mfl_mesh_size(mesh) - 1;
}

static int is_mpi(struct dl_phdr_info *library, size_t size, void *context) {
    (void)size, (void)context;
    return strstr(library->dlpi_name, "/libmpi") != NULL;
}

static void sum(void) {
    mfl_mesh *mesh = make_mesh();
    const int rank = mfl_mesh_rank(mesh);
    printf("rank %d, node %d, sum %d, %s MPI\n", rank, mfl_mesh_node(mesh, rank),
           sum_over(everyone_in(mesh), rank), dl_iterate_phdr(is_mpi, NULL) ? "with" : "without");
    mfl_mesh_destroy(mesh);
}

/* More than one duplicate of the communicator has tags for. */
static void many(void) {
    int total = 0;
    for (int i = 0; i < 1030; i++) {
        mfl_mesh *mesh = make_mesh();
        total += i < 1020 ? 0 : sum_over(everyone_in(mesh), 1);
        mfl_mesh_destroy(mesh);
    }
    printf("total %d\n", total);
}

/* Neither a forked child's exit nor a mesh that is never destroyed spoils the end. */
static void untidy(void) {
    mfl_group *everyone = everyone_in(make_mesh());
    const pid_t child = fork();
    if (child == 0)
        exit(EXIT_SUCCESS);
    waitpid(child, NULL, 0);
    printf("sum %d\n", sum_over(everyone, 1));
}

/* The last rank is still inside MPI, asking for news, while the others finalise it. */
static void linger(void) {
    mfl_mesh *mesh = make_mesh();
    static int values[50000];
    check(mfl_all_reduce(everyone_in(mesh), values, values, sizeof values / sizeof *values, MFL_I32,
                         MFL_SUM, NULL));
    for (int look = 0; look < 200 && is_last(mesh); look++) {
        check(mfl_mesh_check(mesh));
        usleep(1000);
    }
    mfl_mesh_destroy(mesh);
}

/* ---- Meshes on several threads ---- */

enum { MESHES = 3, ROUNDS = 20, LARGE = 100000 };

typedef struct worker {
    pthread_t thread;
    mfl_mesh *mesh;
    int index, wrong;
} worker;

static void *work(void *context) {
    worker *self = context;
    mfl_group *everyone = everyone_in(self->mesh);
    mfl_request *request;
    check(mfl_request_create(self->mesh, &request));
    int *values = malloc(LARGE * sizeof *values);
    for (int round = 0; values && round < ROUNDS; round++) {
        const int count = round % 2 ? LARGE : 1, value = round * MESHES + self->index;
        for (int i = 0; i < count; i++)
            values[i] = value + i;
        check(mfl_all_reduce(everyone, values, values, count, MFL_I32, MFL_SUM, request));
        mfl_request_wait_for(request, 0.001);
        check(mfl_request_finish(request));
        for (int i = 0; i < count; i++)
            self->wrong += values[i] != (value + i) * mfl_mesh_size(self->mesh);
    }
    self->wrong += !values;
    free(values);
    mfl_request_destroy(request);
    return NULL;
}

static void threads(void) {
    worker workers[MESHES];
    int wrong = 0;
    for (int i = 0; i < MESHES; i++) {
        workers[i] = (worker){.mesh = make_mesh(), .index = i};
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < MESHES; i++) {
        pthread_join(workers[i].thread, NULL);
        mfl_mesh_destroy(workers[i].mesh);
        wrong += workers[i].wrong;
    }
    printf("%d wrong\n", wrong);
}

/* ---- Failures ---- */

/* A second mesh holds every rank until all have spoken, since the first exit ends the job. */
static void mismatch(void) {
    mfl_mesh *mesh = make_mesh(), *spare = make_mesh();
    int values[2] = {0};
    say_outcome(mfl_all_reduce(everyone_in(mesh), values, values, is_last(mesh) ? 2 : 1, MFL_I32,
                               MFL_SUM, NULL));
    printf("sum %d\n", sum_over(everyone_in(spare), 1));
    fflush(stdout);
    check(mfl_barrier(everyone_in(spare), NULL));
    mfl_mesh_destroy(mesh);
    mfl_mesh_destroy(spare);
}

/* The others return from main as if all were well; that must not wait for the last. */
static void leave_waiting(int signal_number, bool destroys) {
    mfl_mesh *mesh = make_mesh();
    mfl_group *everyone = everyone_in(mesh);
    if (is_last(mesh) && signal_number)
        raise(signal_number);
    while (is_last(mesh))
        pause();
    say_outcome(mfl_barrier(everyone, NULL));
    if (destroys)
        mfl_mesh_destroy(mesh);
}

static void stall(void) {
    leave_waiting(0, true);
}

static void stall_untidily(void) {
    leave_waiting(0, false);
}

static void die(void) {
    leave_waiting(SIGKILL, true);
}

static void give_up(void) {
    mfl_mesh *mesh = make_mesh();
    if (is_last(mesh))
        exit(3);
    for (;;)
        pause();
}

int main(int argc, char **argv) {
    static const play plays[] = {
        {"sum", sum},
        {"untidy", untidy},
        {"many", many},
        {"linger", linger},
        {"threads", threads},
        {"mismatch", mismatch},
        {"stall", stall},
        {"stall-untidily", stall_untidily},
        {"die", die},
        {"give-up", give_up},
        {0},
    };
    return perform(plays, argc, argv);
}
