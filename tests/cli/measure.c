/* The benchmarks' check finds wrong results. Ranks are threads, as in `bench --device cuda`. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli.h"
#include "measure/rig.h"

enum { RANKS = 3, BYTES = 3 * PATTERN_PERIOD * sizeof(float) };
enum { HONEST, IDLE, ONE_BIT_OFF, SIDE_COUNT };

typedef struct rank {
    pthread_t thread;
    mfl_mesh *mesh;
    collective operation;
    int status;
    figure figures[SIDE_COUNT];
} rank;

/* Leaves the previous side's result, which was right for the previous input. */
static int call_nothing(void *group, const workload *work, const void *src, void *dst,
                        void *stream) {
    (void)group, (void)work, (void)src, (void)dst, (void)stream;
    return CLI_OK;
}

static int call_and_flip(void *group, const workload *work, const void *src, void *dst,
                         void *stream) {
    CLI_TRY(cli_check(workload_call(work, group, src, dst, stream)));
    if (work->rank == WORKLOAD_ROOT)
        ((uint32_t *)dst)[work->dst_count - 1] ^= 1;
    return CLI_OK;
}

static void *run_rank(void *argument) {
    rank *self = argument;
    mfl_group *group;
    self->status = cli_check(mfl_mesh_group(self->mesh, NULL, &group));
    if (self->status != CLI_OK)
        return NULL;
    workload work = {
        .operation = self->operation,
        .dtype = MFL_F32,
        .rank = mfl_group_rank(group),
        .ranks = RANKS,
    };
    workload_resize(&work, BYTES);
    const side sides[SIDE_COUNT] = {
        [HONEST] = meshfold_side(group, false),
        [IDLE] = {.call = call_nothing},
        [ONE_BIT_OFF] = {.call = call_and_flip, .context = group},
    };
    rig bench = {.timer = &timer_cpu, .mesh = self->mesh, .control = self->mesh};
    self->status = rig_open(&bench, &work, 1);
    if (self->status == CLI_OK)
        self->status = rig_measure(&bench, &work, sides, SIDE_COUNT, self->figures);
    if (self->status != CLI_OK)
        mfl_mesh_abort(self->mesh, NULL);
    rig_close(&bench);
    return NULL;
}

static void wrong_results_are_counted(void **state) {
    (void)state;
    mfl_mesh *meshes[RANKS];
    assert_int_equal(mfl_mesh_create_all(NULL, NULL, RANKS, meshes), MFL_OK);
    for (collective operation = 0; operation < BARRIER; operation++) {
        rank ranks[RANKS];
        for (int r = 0; r < RANKS; r++) {
            ranks[r] = (rank){.mesh = meshes[r], .operation = operation};
            assert_int_equal(pthread_create(&ranks[r].thread, NULL, run_rank, &ranks[r]), 0);
        }
        for (int r = 0; r < RANKS; r++)
            pthread_join(ranks[r].thread, NULL);
        for (int r = 0; r < RANKS; r++) {
            assert_int_equal(ranks[r].status, CLI_OK);
            assert_int_equal(ranks[r].figures[HONEST].wrong, 0);
            assert_true(ranks[r].figures[IDLE].wrong > BYTES / sizeof(float));
            assert_int_equal(ranks[r].figures[ONE_BIT_OFF].wrong, 2); /* first and last sample */
        }
    }
    for (int r = 0; r < RANKS; r++)
        mfl_mesh_destroy(meshes[r]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(wrong_results_are_counted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
