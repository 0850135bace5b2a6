/* A program that already uses MPI makes a mesh from each half of its ranks.
 *
 *     mpicc communicator.c $(pkg-config --cflags --libs meshfold) -o communicator
 *     mpirun -n 4 ./communicator */
#include <stdio.h>
#include <stdlib.h>

#include <meshfold/mpi.h>

static void check(mfl_status status) {
    if (status != MFL_OK) {
        fprintf(stderr, "%s\n", mfl_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Comm half; /* the even ranks, or the odd ones */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);

    mfl_options *options;
    mfl_mesh *mesh;
    mfl_group *everyone;
    check(mfl_options_create(&options));
    check(mfl_options_set_communicator(options, half));
    check(mfl_mesh_create(NULL, options, &mesh));
    check(mfl_mesh_group(mesh, NULL, &everyone));
    mfl_options_destroy(options);
    MPI_Comm_free(&half);

    int sum = rank;
    check(mfl_all_reduce(everyone, &sum, &sum, 1, MFL_I32, MFL_SUM, NULL));
    printf("rank %d is rank %d of its mesh: sum %d\n", rank, mfl_mesh_rank(mesh), sum);

    mfl_mesh_destroy(mesh);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
