/* What programs compute, on one device: the samples against JAX, the checks against themselves. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#ifdef ON_GPU
#define DEVICE "cuda"
#else
#define DEVICE "cpu"
#endif

/* Running twice shows that a run leaves its constants and arguments as they were. */
static void sample_matches_jax(void **state) {
    const char *folder = *state;
    const char *report =
        meshfold_run(0, "%s/program.mlir %s/in*.npy --expect %s --repeat 2 --device " DEVICE,
                     folder, folder, folder);
    assert_contains(report, "as expected");
}

/* The programs in checks/ do what JAX never emits. Their results come in pairs: what was computed,
 * and what the specification says that it is. The two must have the same bits. */
static void check_agrees_with_itself(void **state) {
    const char *name = *state;
    meshfold_run(0, "tests/graph/checks/%s.mlir -o \"$SCRATCH/%s\" --device " DEVICE, name, name);
    for (int pair = 0;; pair++) {
        npy_array arrays[2];
        for (int i = 0; i < 2; i++) {
            char file[64];
            snprintf(file, sizeof file, "%s/out%d.npy", name, 2 * pair + i);
            if (pair > 0 && i == 0 && access(scratch(file), F_OK) != 0)
                return;
            assert_int_equal(npy_read(scratch(file), &arrays[i]), 0);
        }
        if (!npy_same_type(&arrays[0], &arrays[1]) ||
            memcmp(arrays[0].data, arrays[1].data, npy_bytes(&arrays[0])) != 0)
            fail_msg("%s: results %d and %d differ", name, 2 * pair, 2 * pair + 1);
        free(arrays[0].data);
        free(arrays[1].data);
    }
}

/* Asks in a child, so that this process never holds the GPU that the command needs. */
static bool lacks_device(void) {
    const pid_t child = fork();
    if (child == 0) {
        mfl_options *options;
        mfl_mesh *mesh;
        mfl_status status = mfl_options_create(&options);
        if (status == MFL_OK)
            status = mfl_options_set_device(options, strcmp(DEVICE, "cuda") == 0 ? MFL_DEVICE_CUDA
                                                                                 : MFL_DEVICE_CPU);
        if (status == MFL_OK)
            status = mfl_mesh_create_all(NULL, options, 1, &mesh);
        if (status == MFL_UNSUPPORTED)
            dprintf(STDOUT_FILENO, "skipped: %s\n", mfl_last_error());
        _exit(status == MFL_UNSUPPORTED);
    }
    int ended = 0;
    waitpid(child, &ended, 0);
    return WIFEXITED(ended) && WEXITSTATUS(ended) == 1;
}

#define SAMPLE(name)                                                                               \
    { name, sample_matches_jax, NULL, NULL, "tests/programs/" name }
#define CHECK(name)                                                                                \
    { name, check_agrees_with_itself, NULL, NULL, name }

/* An argument, such as "psum_*", picks tests by name. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        CHECK("literals"),
        CHECK("corners"),
        CHECK("reducers"),
        CHECK("groups"),
        SAMPLE("elementwise_floats_2"),
        SAMPLE("elementwise_integers_2"),
        SAMPLE("products_2x3"),
        SAMPLE("reductions_3"),
        SAMPLE("layouts_2x2"),
        SAMPLE("collectives_uneven_3x2"),
        SAMPLE("psum_2x4"),
        SAMPLE("psum_groups_1x4"),
        SAMPLE("psum_indivisible_4x1"),
        SAMPLE("psum_tuple_2x2"),
        SAMPLE("pmax_pmin_2x2x2"),
        SAMPLE("ppermute_same_pairs_4"),
        SAMPLE("ppermute_mixed_2x4"),
        SAMPLE("all_to_all_2x4"),
        SAMPLE("gather_scatter_shuffled_2x4"),
        SAMPLE("megatron_mlp_2x4"),
        SAMPLE("halo_stencil_4"),
        SAMPLE("data_parallel_step_8"),
        SAMPLE("grad_of_shard_map_2x2"),
        SAMPLE("ring_attention_unrolled_4"),
        SAMPLE("evoformer_axial_4"),
        {"example_mlp", sample_matches_jax, NULL, NULL, "examples/mlp"},
    };
    if (lacks_device())
        return 77;
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, harness_set_up, harness_tear_down);
}
