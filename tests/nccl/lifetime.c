/* Making, splitting and ending communicators. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "rig.h"

static ncclUniqueId ids[2];

static int draw_ids(void **state) {
    (void)state;
    assert_nccl(ncclGetUniqueId(&ids[0]));
    assert_nccl(ncclGetUniqueId(&ids[1]));
    return 0;
}

static void assert_place(ncclComm_t comm, int rank, int size, int gpu) {
    int answer;
    assert_nccl(ncclCommUserRank(comm, &answer));
    assert_int_equal(answer, rank);
    assert_nccl(ncclCommCount(comm, &answer));
    assert_int_equal(answer, size);
    assert_nccl(ncclCommCuDevice(comm, &answer));
    assert_int_equal(answer, gpu);
    ncclCommProperties_t properties = {{sizeof properties, NCCL_API_MAGIC, NCCL_VERSION_CODE},
                                       .deviceApiSupport = true};
    assert_nccl(ncclCommQueryProperties(comm, &properties));
    assert_int_equal(properties.rank, rank);
    assert_int_equal(properties.nRanks, size);
    assert_false(properties.deviceApiSupport);
}

static ncclResult_t init_rank(member *self) {
    return ncclCommInitRank(&self->comm, RANKS, ids[0], self->rank);
}

static ncclResult_t destroy(member *self) {
    ncclComm_t comm = self->comm;
    self->comm = NULL;
    return ncclCommDestroy(comm);
}

static void a_thread_for_each_rank(void **state) {
    (void)state;
    rig_on_threads(init_rank);
    rig_check_communicators();
    rig_on_threads(destroy);
}

static void one_thread_in_a_group_keeps_its_device(void **state) {
    (void)state;
    ncclConfig_t config = default_config();
    config.maxCTAs = 1;
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        assert_cuda(cudaSetDevice(self->gpu));
        assert_nccl(ncclCommInitRankScalable(&self->comm, RANKS, self->rank, 2, ids, &config));
    }
    assert_nccl(ncclGroupEnd());
    rig_check_communicators();
    EACH_MEMBER(self) {
        assert_place(self->comm, self->rank, RANKS, self->gpu);
        assert_nccl(destroy(self));
    }
    int current;
    assert_cuda(cudaGetDevice(&current));
    assert_int_equal(current, members[RANKS - 1].gpu);
}

static void assert_started(ncclResult_t result) {
    if (result != ncclInProgress)
        assert_nccl(result);
}

static ncclResult_t init_without_blocking(member *self) {
    ncclConfig_t config = default_config();
    config.blocking = 0;
    assert_cuda(cudaSetDevice(self->gpu));
    return ncclCommInitRankConfig(&self->comm, RANKS, ids[0], self->rank, &config);
}

static void non_blocking_from_start_to_end(void **state) {
    (void)state;
    assert_result(init_without_blocking(members), ncclInProgress, "");
    assert_result(ncclBcast(members->src, 1, ncclInt8, 0, members->comm, members->stream),
                  ncclInvalidArgument, "still in progress");
    for (int rank = 1; rank < RANKS; rank++)
        assert_started(init_without_blocking(&members[rank]));
    rig_finish();

    ncclComm_t children[RANKS];
    EACH_MEMBER(self)
        assert_started(ncclCommSplit(self->comm, 0, 0, &children[self->rank], NULL));
    rig_finish();
    EACH_MEMBER(self) {
        assert_place(children[self->rank], self->rank, RANKS, self->gpu);
        assert_nccl(ncclCommDestroy(children[self->rank]));
    }

    rig_check_communicators();
    EACH_MEMBER(self)
        assert_started(ncclCommFinalize(self->comm));
    rig_finish();
    assert_result(ncclCommFinalize(members->comm), ncclInvalidArgument, "has been finalized");
    EACH_MEMBER(self)
        assert_nccl(destroy(self));
}

static void an_abort_during_init_returns_and_fails_the_peers(void **state) {
    (void)state;
    assert_result(init_without_blocking(members), ncclInProgress, "");
    assert_nccl(ncclCommAbort(members->comm));
    members->comm = NULL;
    ncclResult_t results[RANKS];
    for (int rank = 1; rank < RANKS; rank++)
        results[rank] = init_without_blocking(&members[rank]);
    for (int rank = 1; rank < RANKS; rank++)
        assert_result(members[rank].comm ? rig_settle(members[rank].comm) : results[rank],
                      ncclRemoteError, "");
}

static void children_outlive_their_parents(void **state) {
    (void)state;
    ncclComm_t children[RANKS];
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self)
        assert_nccl(ncclCommSplit(self->comm, self->rank == 1 ? NCCL_SPLIT_NOCOLOR : 7, -self->rank,
                                  &children[self->rank], NULL));
    assert_nccl(ncclGroupEnd());
    assert_nccl(destroy(&members[0]));
    assert_int_equal(rig_disconnect(state), 0);
    EACH_MEMBER(self)
        self->comm = children[self->rank];
    assert_null(children[1]);
    assert_place(children[0], 1, 2, members[0].gpu);
    assert_place(children[2], 0, 2, members[2].gpu);

    rig_fill(2);
    for (member *self = members; self < members + RANKS; self += 2)
        assert_nccl(ncclAllGather(self->src, self->dst, 1, ncclInt32, self->comm, self->stream));
    rig_finish();
    assert_element(members, members->dst, 0, rig_value(2, 0));
    assert_element(members, members->dst, 1, rig_value(0, 0));
}

static void finalize_flushes(void **state) {
    (void)state;
    const size_t count = 1 << 20;
    rig_fill(count);
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        assert_nccl(ncclAllReduce(self->src, self->dst, count, ncclInt32, ncclSum, self->comm,
                                  self->stream));
        assert_nccl(ncclCommFinalize(self->comm));
    }
    assert_nccl(ncclGroupEnd());
    EACH_MEMBER(self)
        assert_element(self, self->dst, count - 1, rig_sum(count - 1));
}

/* With the default of trapping, rank 0 starts a call that the others never make. */
static void strand_rank_0(void) {
    unsetenv("MESHFOLD_NCCL_TRAP");
    assert_int_equal(rig_connect(NULL), 0);
    assert_nccl(ncclAllReduce(members->src, members->dst, 1, ncclInt32, ncclSum, members->comm,
                              members->stream));
}

static void an_abort_ends_a_stuck_call_and_spares_the_context(void **state) {
    strand_rank_0();
    usleep(20000);
    assert_int_equal(cudaStreamQuery(members->stream), cudaErrorNotReady);
    assert_nccl(ncclCommAbort(members->comm));
    members->comm = NULL;
    assert_cuda(cudaStreamQuery(members->stream));
    assert_result(rig_settle(members[1].comm), ncclRemoteError, "rank 0 aborted");
    assert_int_equal(rig_disconnect(state), 0);
    assert_int_equal(rig_connect(state), 0);
    rig_check_communicators();
}

/* Last, since the context does not survive it. */
static void a_timeout_traps_and_is_logged(void **state) {
    (void)state;
    setenv("MESHFOLD_TIMEOUT", "1", 1);
    strand_rank_0();
    FILE *log = tmpfile();
    assert_non_null(log);
    const int original = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    const cudaError_t synchronised = cudaStreamSynchronize(members->stream);
    usleep(200000);
    dup2(original, STDERR_FILENO);
    close(original);
    char text[4096] = "";
    const ssize_t length = pread(fileno(log), text, sizeof text - 1, 0);
    fclose(log);

    assert_int_not_equal(synchronised, cudaSuccess);
    if (length <= 0 || !strstr(text, "did not arrive"))
        fail_msg("the watchdog wrote \"%s\"", text);
    assert_result(rig_settle(members->comm), ncclTimeout, "did not arrive within 1 s");
}

int run_lifetime_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_thread_for_each_rank, draw_ids, rig_disconnect),
        cmocka_unit_test_setup_teardown(one_thread_in_a_group_keeps_its_device, draw_ids,
                                        rig_disconnect),
        cmocka_unit_test_setup_teardown(non_blocking_from_start_to_end, draw_ids, rig_disconnect),
        cmocka_unit_test_setup_teardown(an_abort_during_init_returns_and_fails_the_peers, draw_ids,
                                        rig_disconnect),
        cmocka_unit_test_setup_teardown(children_outlive_their_parents, rig_connect,
                                        rig_disconnect),
        cmocka_unit_test_setup_teardown(finalize_flushes, rig_connect, rig_disconnect),
        cmocka_unit_test_teardown(an_abort_ends_a_stuck_call_and_spares_the_context,
                                  rig_disconnect),
        cmocka_unit_test_teardown(a_timeout_traps_and_is_logged, rig_disconnect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
