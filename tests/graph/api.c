/* program.h as a C caller uses it, with ranks as threads. */
#include <meshfold/program.h>

#include <pthread.h>
#include <stdlib.h>

#include "collective/allocation_count.h"
#include "unit.h"

enum { RANKS = 4, RUNS = 50 };

/* Sums the rows of each column block over x, and doubles the result. */
static const char text[] =
    "sdy.mesh @mesh = <[\"x\"=2, \"y\"=2]>\n"
    "func.func @main(%a: tensor<2x6xi32>) -> tensor<1x6xi32> {\n"
    "  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{\"x\"}, {\"y\"}]>]\n"
    "      out_shardings=[<@mesh, [{}, {\"y\"}]>] manual_axes={\"x\", \"y\"} (%b: tensor<1x3xi32>) "
    "{\n"
    "    %1 = \"stablehlo.all_reduce\"(%b) <{use_global_device_ids,\n"
    "        channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>,\n"
    "        replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>}> ({\n"
    "      ^bb0(%l: tensor<i32>, %r: tensor<i32>):\n"
    "        %s = stablehlo.add %l, %r : tensor<i32>\n"
    "        stablehlo.return %s : tensor<i32>\n"
    "    }) : (tensor<1x3xi32>) -> tensor<1x3xi32>\n"
    "    %unused = stablehlo.negate %1 : tensor<1x3xi32>\n"
    "    %2 = stablehlo.add %1, %1 : tensor<1x3xi32>\n"
    "    sdy.return %2 : tensor<1x3xi32>\n"
    "  } : (tensor<2x6xi32>) -> tensor<1x6xi32>\n"
    "  return %0 : tensor<1x6xi32>\n"
    "}\n";

static mfl_program *parse(void) {
    mfl_program *program = NULL;
    assert_int_equal(mfl_program_parse(text, sizeof text - 1, &program), MFL_OK);
    return program;
}

static void describes_its_shards(void **state) {
    (void)state;
    mfl_program *program = parse();
    assert_int_equal(mfl_program_ranks(program), RANKS);
    assert_string_equal(mfl_program_mesh(program), "x=2,y=2");
    assert_int_equal(mfl_program_argument_count(program), 1);
    assert_int_equal(mfl_program_result_count(program), 1);

    mfl_shard shard = {.struct_size = sizeof shard};
    assert_int_equal(mfl_program_argument(program, 0, 3, &shard), MFL_OK);
    assert_true(shard.dtype == MFL_I32 && shard.dimensions == 2 && shard.bytes == 12);
    assert_true(shard.global_shape[0] == 2 && shard.global_shape[1] == 6);
    assert_true(shard.shape[0] == 1 && shard.shape[1] == 3);
    assert_true(shard.offset[0] == 1 && shard.offset[1] == 3);
    assert_int_equal(mfl_program_result(program, 0, 3, &shard), MFL_OK);
    assert_true(shard.global_shape[0] == 1 && shard.offset[0] == 0 && shard.offset[1] == 3);

    assert_int_equal(mfl_program_result(program, 1, 0, &shard), MFL_INVALID);
    assert_contains(mfl_last_error(), "index is 1");
    assert_int_equal(mfl_program_argument(program, 0, RANKS, &shard), MFL_INVALID);
    assert_contains(mfl_last_error(), "rank is 4");
    assert_int_equal(mfl_program_argument(program, 0, 0, &(mfl_shard){0}), MFL_INVALID);
    assert_contains(mfl_last_error(), "struct_size");
    mfl_program_destroy(program);
}

static void prints_what_a_rank_runs(void **state) {
    (void)state;
    char listing[512] = "";
    mfl_program *program = parse();
    FILE *file = fmemopen(listing, sizeof listing, "w");
    assert_int_equal(mfl_program_print(program, MFL_LIST_OPERATIONS, file), MFL_OK);
    fclose(file);
    assert_string_equal(listing, "argument %0 : i32[1,3] blocks=2x2\n"
                                 "%1 = all_reduce %0 add {0,2} {1,3} : i32[1,3]\n"
                                 "%3 = add %1, %1 : i32[1,3]\n"
                                 "result %3 : i32[1,3] blocks=1x2\n");
    mfl_program_destroy(program);
}

typedef struct rank {
    mfl_mesh *mesh;
    mfl_executable *executable;
    bool omits_argument;
    mfl_status status;
    bool names_the_argument;
    int right_runs;
    long allocations; /* after the first run */
} rank;

static void *run_rank(void *context) {
    rank *self = context;
    const int me = mfl_mesh_rank(self->mesh);
    long allocated = 0;
    for (int run = 0; run < RUNS && self->status == MFL_OK; run++) {
        const int32_t input[] = {me, run, 1};
        int32_t outputs[2][3]; /* so that the pointers change between runs */
        int32_t *output = outputs[run % 2];
        const void *arguments[] = {self->omits_argument ? NULL : input};
        self->status = mfl_executable_run(self->executable, arguments, (void *[]){output}, NULL);
        self->right_runs += self->status == MFL_OK && output[0] == 4 + me % 2 * 4 &&
                            output[1] == 4 * run && output[2] == 4;
        allocated = run == 0 ? allocation_count() : allocated;
    }
    self->allocations = allocation_count() - allocated;
    self->names_the_argument = strstr(mfl_last_error(), "arguments[0] is NULL");
    return NULL;
}

static void run_all(rank *ranks) {
    mfl_program *program = parse();
    mfl_mesh *meshes[RANKS];
    pthread_t threads[RANKS];
    assert_int_equal(mfl_mesh_create_all(NULL, NULL, RANKS, meshes), MFL_OK);
    for (int r = 0; r < RANKS; r++) {
        ranks[r].mesh = meshes[r];
        assert_int_equal(mfl_program_compile(program, meshes[r], NULL, &ranks[r].executable),
                         MFL_OK);
    }
    mfl_program_destroy(program);
    for (int r = 0; r < RANKS; r++)
        assert_int_equal(pthread_create(&threads[r], NULL, run_rank, &ranks[r]), 0);
    for (int r = 0; r < RANKS; r++)
        pthread_join(threads[r], NULL);
    for (int r = 0; r < RANKS; r++) {
        mfl_executable_destroy(ranks[r].executable);
        mfl_mesh_destroy(meshes[r]);
    }
}

static void runs_many_times_without_allocating(void **state) {
    (void)state;
    rank ranks[RANKS] = {0};
    run_all(ranks);
    for (int r = 0; r < RANKS; r++) {
        assert_int_equal(ranks[r].right_runs, RUNS);
        assert_int_equal(ranks[r].allocations, 0); /* counted only without a sanitizer */
    }
}

static void a_bad_run_releases_its_peer(void **state) {
    (void)state;
    rank ranks[RANKS] = {[2] = {.omits_argument = true}};
    run_all(ranks);
    assert_int_equal(ranks[2].status, MFL_INVALID);
    assert_int_equal(ranks[0].status, MFL_ABORTED);
    assert_true(ranks[2].names_the_argument && ranks[0].names_the_argument);
}

static void refuses_a_mesh_of_another_size(void **state) {
    (void)state;
    mfl_program *program = parse();
    mfl_mesh *mesh;
    mfl_executable *executable;
    assert_int_equal(mfl_mesh_create_all(NULL, NULL, 1, &mesh), MFL_OK);
    assert_int_equal(mfl_program_compile(program, mesh, NULL, &executable), MFL_INVALID);
    assert_contains(mfl_last_error(), "needs 4 ranks, but the mesh has 1");
    assert_null(executable);
    mfl_mesh_destroy(mesh);
    mfl_program_destroy(program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_its_shards),
        cmocka_unit_test(prints_what_a_rank_runs),
        cmocka_unit_test(runs_many_times_without_allocating),
        cmocka_unit_test(a_bad_run_releases_its_peer),
        cmocka_unit_test(refuses_a_mesh_of_another_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
