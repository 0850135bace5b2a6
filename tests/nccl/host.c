/* What the drop-in does before it needs a GPU. */
#include <pthread.h>
#include <stdlib.h>

#include "unit.h"

static ncclUniqueId new_id(void) {
    ncclUniqueId id;
    assert_nccl(ncclGetUniqueId(&id));
    return id;
}

static void reports_version_2_30(void **state) {
    (void)state;
    int version = 0;
    assert_nccl(ncclGetVersion(&version));
    assert_int_equal(version / 100, 230);
    assert_result(ncclGetVersion(NULL), ncclInvalidArgument, "version is NULL");
}

static void each_result_has_its_own_text(void **state) {
    (void)state;
    for (int a = ncclSuccess; a <= ncclTimeout + 1; a++)
        for (int b = ncclSuccess; b < a; b++)
            assert_string_not_equal(ncclGetErrorString(a), ncclGetErrorString(b));
}

static void ids_differ(void **state) {
    (void)state;
    const ncclUniqueId ids[] = {new_id(), new_id()};
    assert_memory_not_equal(&ids[0], &ids[1], sizeof *ids);
}

static void init_names_the_bad_argument(void **state) {
    (void)state;
    const ncclUniqueId id = new_id();
    ncclComm_t comm;
    assert_result(ncclCommInitRank(NULL, 2, id, 0), ncclInvalidArgument, "comm is NULL");
    assert_result(ncclCommInitRank(&comm, 0, id, 0), ncclInvalidArgument, "ranks is 0");
    assert_result(ncclCommInitRank(&comm, 129, id, 0), ncclInvalidArgument, "need 1 to 128");
    assert_result(ncclCommInitRank(&comm, 2, id, 2), ncclInvalidArgument, "rank is 2");
    assert_result(ncclCommInitRankScalable(&comm, 2, 0, 0, &id, NULL), ncclInvalidArgument, "nId");
    assert_result(ncclCommInitRankScalable(&comm, 2, 0, 1, NULL, NULL), ncclInvalidArgument,
                  "commIds is NULL");
    assert_result(ncclCommInitAll(&comm, -1, NULL), ncclInvalidArgument, "ranks is -1");
    assert_null(comm);
}

static void init_refuses_a_foreign_id(void **state) {
    (void)state;
    ncclComm_t comm;
    ncclUniqueId id = {{2, 0, 1}};
    assert_result(ncclCommInitRank(&comm, 2, id, 0), ncclInvalidArgument, "must load the drop-in");
    id = new_id();
    id.bytes[48] ^= 1; /* the first letter of the host's name */
    assert_result(ncclCommInitRank(&comm, 2, id, 0), ncclInvalidUsage, "more than one machine");
}

static void init_checks_its_settings(void **state) {
    (void)state;
    ncclComm_t comm;
    ncclConfig_t config = {0};
    assert_result(ncclCommInitRankConfig(&comm, 1, new_id(), 0, &config), ncclInvalidArgument,
                  "NCCL_CONFIG_INITIALIZER");
    config = default_config();
    config.blocking = 2;
    assert_result(ncclCommInitRankConfig(&comm, 1, new_id(), 0, &config), ncclInvalidArgument,
                  "blocking is 2");
    config = default_config();
    config.maxCTAs = 0;
    assert_result(ncclCommInitRankConfig(&comm, 1, new_id(), 0, &config), ncclInvalidArgument,
                  "maxCTAs is 0");
    setenv("MESHFOLD_NCCL_TRAP", "maybe", 1);
    assert_result(ncclCommInitRank(&comm, 1, new_id(), 0), ncclInvalidArgument, "\"maybe\"");
    unsetenv("MESHFOLD_NCCL_TRAP");
}

static void init_without_a_gpu_says_so(void **state) {
    (void)state;
    ncclComm_t comm;
    assert_result(ncclCommInitRank(&comm, 1, new_id(), 0), ncclUnhandledCudaError, "GPU");
    assert_null(comm);
}

static void handles_are_checked(void **state) {
    (void)state;
    static uint64_t stranger[1024];
    int count;
    assert_result(ncclCommCount(NULL, &count), ncclInvalidArgument, "comm is NULL");
    assert_result(ncclAllReduce(NULL, NULL, 0, ncclInt8, ncclSum, (ncclComm_t)stranger, NULL),
                  ncclInvalidArgument, "not a communicator");
    assert_result(ncclCommDestroy((ncclComm_t)stranger), ncclInvalidArgument, "not a communicator");
    assert_nccl(ncclCommFinalize(NULL));
    assert_nccl(ncclCommDestroy(NULL));
    assert_nccl(ncclCommAbort(NULL));
    assert_nccl(ncclMemFree(NULL));
}

static void a_failure_ends_the_outermost_group(void **state) {
    (void)state;
    assert_nccl(ncclGroupStart());
    assert_nccl(ncclGroupStart());
    assert_result(ncclSend(NULL, 1, ncclInt8, 0, NULL, NULL), ncclInvalidArgument, "comm is NULL");
    assert_nccl(ncclGroupEnd());
    assert_result(ncclGroupEnd(), ncclInvalidArgument, "comm is NULL");
    assert_result(ncclGroupEnd(), ncclInvalidUsage, "no ncclGroupStart");
    assert_nccl(ncclGroupStart());
    assert_nccl(ncclGroupEnd());
}

static void simulating_closes_the_group(void **state) {
    (void)state;
    assert_nccl(ncclGroupStart());
    assert_result(ncclGroupSimulateEnd(), ncclInvalidUsage, "not supported");
    assert_result(ncclGroupEnd(), ncclInvalidUsage, "no ncclGroupStart");
}

static void *end_a_group(void *result) {
    *(ncclResult_t *)result = ncclGroupEnd();
    return NULL;
}

static void groups_are_the_threads_and_errors_the_processes(void **state) {
    (void)state;
    pthread_t other;
    ncclResult_t result = ncclSuccess;
    assert_result(ncclGetUniqueId(NULL), ncclInvalidArgument, "uniqueId is NULL");
    assert_nccl(ncclGroupStart());
    assert_int_equal(pthread_create(&other, NULL, end_a_group, &result), 0);
    pthread_join(other, NULL);
    assert_result(result, ncclInvalidUsage, "no ncclGroupStart");
    assert_nccl(ncclGroupEnd());
}

int main(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_version_2_30),
        cmocka_unit_test(each_result_has_its_own_text),
        cmocka_unit_test(ids_differ),
        cmocka_unit_test(init_names_the_bad_argument),
        cmocka_unit_test(init_refuses_a_foreign_id),
        cmocka_unit_test(init_checks_its_settings),
        cmocka_unit_test(init_without_a_gpu_says_so),
        cmocka_unit_test(handles_are_checked),
        cmocka_unit_test(a_failure_ends_the_outermost_group),
        cmocka_unit_test(simulating_closes_the_group),
        cmocka_unit_test(groups_are_the_threads_and_errors_the_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
