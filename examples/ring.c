/* Passes each rank's block round a ring of any size and back, in two ways.
 *
 *     cc ring.c $(pkg-config --cflags --libs meshfold) -o ring
 *     meshfold launch -n 3 -- ./ring */
#include <stdint.h>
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
    mfl_group *ring;
    check(mfl_mesh_create(NULL, NULL, &mesh));
    check(mfl_mesh_group(mesh, NULL, &ring));
    const int rank = mfl_group_rank(ring), size = mfl_group_size(ring);

    /* A batch makes progress on all its transfers at once, so every rank may send first. */
    const float own[2] = {(float)rank, (float)rank + 0.5F};
    float block[2];
    const mfl_transfer forward[] = {
        mfl_make_send(ring, own, 2, MFL_F32, (rank + 1) % size),
        mfl_make_recv(ring, block, 2, MFL_F32, (rank + size - 1) % size),
    };
    check(mfl_send_recv(forward, 2, NULL));
    printf("rank %d: received %g %g\n", rank, block[0], block[1]);

    /* A permute moves arrays of different types in one exchange; here in place, and backward. */
    int sources[MFL_MAX_RANKS], targets[MFL_MAX_RANKS];
    for (int i = 0; i < size; i++) {
        sources[i] = (i + 1) % size;
        targets[i] = i;
    }
    int32_t holder = rank;
    const mfl_operand operands[] = {
        mfl_make_operand(block, block, 2, MFL_F32),
        mfl_make_operand(&holder, &holder, 1, MFL_I32),
    };
    check(mfl_collective_permute(ring, operands, 2, sources, targets, (size_t)size, NULL));
    printf("rank %d: got %g %g back from rank %d\n", rank, block[0], block[1], holder);

    mfl_mesh_destroy(mesh);
    return EXIT_SUCCESS;
}
