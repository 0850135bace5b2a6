/* A program that uses MPI itself, mostly initialised for one thread. Built once for each MPI. */
#include <pthread.h>
#include <unistd.h>

#include <meshfold/mpi.h>

#include "mpi/program.h"

static int rank, size;

/* A timeout of 0 leaves the environment's. */
static mfl_status try_mesh(MPI_Comm communicator, double timeout, mfl_mesh **out) {
    mfl_options *options;
    check(mfl_options_create(&options));
    check(mfl_options_set_communicator(options, communicator));
    if (timeout > 0)
        check(mfl_options_set_timeout(options, timeout));
    const mfl_status status = mfl_mesh_create(NULL, options, out);
    mfl_options_destroy(options);
    return status;
}

/* The program's wildcard receive gets nothing of Meshfold's, and its error handler stays. */
static void alongside(void) {
    int token = -1;
    MPI_Request wildcard;
    MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &wildcard);
    mfl_mesh *mesh;
    check(mfl_mesh_create(NULL, NULL, &mesh));
    const int sum = sum_over(everyone_in(mesh), 1);
    mfl_mesh_destroy(mesh);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    printf("rank %d, sum %d, token %d, errors are %s\n", rank, sum, token,
           handler == MPI_ERRORS_ARE_FATAL ? "fatal" : "returned");
}

/* Whatever a failed mesh has left under way reaches no later one. */
static void after_failures(void) {
    static int values[50000];
    int mismatches = 0, sum = 0;
    for (int round = 0; round < 4; round++) {
        mfl_mesh *mesh;
        check(try_mesh(MPI_COMM_WORLD, 0, &mesh));
        mfl_group *everyone = everyone_in(mesh);
        sum += sum_over(everyone, round);
        MPI_Barrier(MPI_COMM_WORLD);
        const size_t count = rank == round % size ? 3 : sizeof values / sizeof *values;
        mismatches +=
            mfl_all_reduce(everyone, values, values, count, MFL_I32, MFL_SUM, NULL) == MFL_MISMATCH;
        MPI_Barrier(MPI_COMM_WORLD);
        mfl_mesh_destroy(mesh);
    }
    printf("%d mismatches, sum %d\n", mismatches, sum);
}

static void bad_communicators(void) {
    mfl_mesh *mesh;
    MPI_Comm half, between;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
    say_outcome(try_mesh(MPI_COMM_NULL, 0, &mesh));
    say_outcome(try_mesh(between, 0, &mesh));
    MPI_Comm_free(&between);
    MPI_Comm_free(&half);
}

static void absent(void) {
    mfl_mesh *mesh;
    while (rank == size - 1)
        pause();
    check(try_mesh(MPI_COMM_WORLD, 0.5, &mesh));
}

static void *reach_barrier(void *group) {
    say_outcome(mfl_barrier(group, NULL));
    return NULL;
}

static void on_another_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, argument);
    pthread_join(thread, NULL);
}

static void other_thread(void) {
    mfl_mesh *mesh;
    check(try_mesh(MPI_COMM_WORLD, 0, &mesh));
    mfl_group *everyone = everyone_in(mesh);
    MPI_Barrier(MPI_COMM_WORLD);
    on_another_thread(reach_barrier, everyone);
    MPI_Barrier(MPI_COMM_WORLD);
    mfl_mesh_destroy(mesh);
}

static void *check_mesh(void *mesh) {
    check(mfl_mesh_check(mesh));
    return NULL;
}

static void *abort_mesh(void *mesh) {
    mfl_mesh_abort(mesh, "from the side");
    return NULL;
}

/* A thread that only keeps watch, as one does on every CUDA mesh across nodes. */
static void watched(void) {
    mfl_mesh *mesh;
    check(try_mesh(MPI_COMM_WORLD, 20, &mesh));
    on_another_thread(check_mesh, mesh);
    mfl_group *everyone = everyone_in(mesh);
    printf("sum %d\n", sum_over(everyone, 1));
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        on_another_thread(abort_mesh, mesh);
    else
        say_outcome(mfl_barrier(everyone, NULL));
    mfl_mesh_destroy(mesh);
}

static void *sum_over_communicator(void *communicator) {
    mfl_mesh *mesh;
    check(try_mesh(*(MPI_Comm *)communicator, 0, &mesh));
    printf("sum %d\n", sum_over(everyone_in(mesh), 1));
    mfl_mesh_destroy(mesh);
    return NULL;
}

/* The threads of different ranks get through the making of their meshes in different orders. */
static void communicators_at_once(void) {
    enum { ROUNDS = 5, THREADS = 4 };
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm communicators[THREADS];
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            MPI_Comm_dup(MPI_COMM_WORLD, &communicators[i]);
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, sum_over_communicator, &communicators[i]);
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
}

static void finalised(void) {
    mfl_mesh *mesh, *late;
    check(try_mesh(MPI_COMM_WORLD, 0, &mesh));
    mfl_group *everyone = everyone_in(mesh);
    MPI_Finalize();
    say_outcome(mfl_barrier(everyone, NULL));
    say_outcome(try_mesh(MPI_COMM_WORLD, 0, &late));
    mfl_mesh_destroy(mesh);
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv) {
    static const play plays[] = {
        {"alongside", alongside},
        {"after-failures", after_failures},
        {"bad-communicators", bad_communicators},
        {"absent", absent},
        {"other-thread", other_thread},
        {"watched", watched},
        {"communicators-at-once", communicators_at_once},
        {"finalised", finalised},
        {0},
    };
    const bool has_threads = argc > 1 && strcmp(argv[1], "communicators-at-once") == 0;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int status = perform(plays, argc, argv);
    MPI_Finalize();
    return status;
}
