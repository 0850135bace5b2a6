/* Averages a gradient over the "data" axis of a 2x2 mesh.
 *
 *     cc all_reduce.c $(pkg-config --cflags --libs meshfold) -o all_reduce
 *     meshfold launch -n 4 -- ./all_reduce */
#include <stdio.h>
#include <stdlib.h>

#include <meshfold/meshfold.h>

static void check(mfl_status status) {
    if (status != MFL_OK) {
        fprintf(stderr, "%s\n", mfl_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    mfl_mesh *mesh;
    mfl_group *replicas; /* ranks 0 and 2, or 1 and 3 */
    check(mfl_mesh_create("data=2,model=2", NULL, &mesh));
    check(mfl_mesh_group(mesh, "data", &replicas));

    const int rank = mfl_mesh_rank(mesh);
    float gradient[2] = {(float)rank, 10.0F * (float)rank};
    check(mfl_all_reduce(replicas, gradient, gradient, 2, MFL_F32, MFL_MEAN, NULL));
    printf("rank %d: mean gradient %g %g\n", rank, gradient[0], gradient[1]);

    mfl_mesh_destroy(mesh);
    return EXIT_SUCCESS;
}
