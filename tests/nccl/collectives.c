/* Each collective on its own, at a size for packets and a size for pipes. */
#include "rig.h"

enum { ROOT = 1 };

static void all_reduce_and_reduce(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(2 * count);
    EACH_MEMBER(self)
        assert_nccl(ncclAllReduce(self->src, self->dst, count, ncclInt32, ncclSum, self->comm,
                                  self->stream));
    EACH_MEMBER(self)
        assert_nccl(ncclReduce(self->src, self->rank == ROOT ? self->dst + count : NULL, count,
                               ncclInt32, ncclMax, ROOT, self->comm, self->stream));
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < count; i++) {
            assert_element(self, self->dst, i, rig_sum(i));
            assert_element(self, self->dst, count + i,
                           self->rank == ROOT ? rig_value(RANKS - 1, i) : UNTOUCHED);
        }
}

static void reduce_scatter_then_all_gather_in_place(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(RANKS * count);
    EACH_MEMBER(self)
        assert_nccl(ncclReduceScatter(self->src, self->src + self->rank * count, count, ncclInt32,
                                      ncclSum, self->comm, self->stream));
    EACH_MEMBER(self)
        assert_nccl(ncclAllGather(self->src + self->rank * count, self->src, count, ncclInt32,
                                  self->comm, self->stream));
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < RANKS * count; i++)
            assert_element(self, self->src, i, rig_sum(i));
}

static void broadcast_and_bcast(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(count);
    EACH_MEMBER(self)
        assert_nccl(ncclBroadcast(self->rank == ROOT ? self->src : NULL, self->dst, count,
                                  ncclInt32, ROOT, self->comm, self->stream));
    EACH_MEMBER(self)
        assert_nccl(ncclBcast(self->src, count, ncclInt32, 2, self->comm, self->stream));
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < count; i++) {
            assert_element(self, self->dst, i, rig_value(ROOT, i));
            assert_element(self, self->src, i, rig_value(2, i));
        }
}

static void all_to_all(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(RANKS * count);
    EACH_MEMBER(self)
        assert_nccl(ncclAlltoAll(self->src, self->dst, count, ncclInt32, self->comm, self->stream));
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < RANKS * count; i++)
            assert_element(self, self->dst, i,
                           rig_value((int)(i / count), self->rank * count + i % count));
}

static void gather(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(RANKS * count);
    EACH_MEMBER(self)
        assert_nccl(ncclGather(self->src, self->rank == ROOT ? self->dst : NULL, count, ncclInt32,
                               ROOT, self->comm, self->stream));
    rig_finish();
    const member *root = &members[ROOT];
    for (size_t i = 0; i < RANKS * count; i++)
        assert_element(root, root->dst, i, rig_value((int)(i / count), i % count));
    assert_element(root, root->dst, RANKS * count, UNTOUCHED);
}

static void scatter_in_place(void **state) {
    const size_t count = *(size_t *)*state;
    rig_fill(RANKS * count);
    EACH_MEMBER(self)
        assert_nccl(ncclScatter(self->rank == ROOT ? self->src : NULL,
                                self->src + self->rank * count, count, ncclInt32, ROOT, self->comm,
                                self->stream));
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < RANKS * count; i++)
            assert_element(self, self->src, i,
                           rig_value(i / count == (size_t)self->rank ? ROOT : self->rank, i));
}

static void send_and_receive_may_differ_in_type(void **state) {
    const size_t count = *(size_t *)*state;
    const member *from = &members[0];
    const member *to = &members[2];
    rig_fill(count);
    assert_nccl(ncclSend(NULL, 0, ncclInt32, to->rank, from->comm, from->stream));
    assert_nccl(ncclSend(from->src, count, ncclInt32, to->rank, from->comm, from->stream));
    assert_nccl(ncclRecv(to->dst, 4 * count, ncclUint8, from->rank, to->comm, to->stream));
    rig_finish();
    for (size_t i = 0; i <= count; i++)
        assert_element(to, to->dst, i, i < count ? rig_value(from->rank, i) : UNTOUCHED);
}

static void bad_arguments_leave_the_communicator_usable(void **state) {
    (void)state;
    const member *self = members;
    const ncclResult_t invalid = ncclInvalidArgument;
    assert_result(ncclBcast(self->src, 1, ncclNumTypes, 0, self->comm, NULL), invalid, "is 12");
    assert_result(ncclBcast(self->src, 1, ncclInt8, RANKS, self->comm, NULL), invalid, "root is 3");
    assert_result(ncclRecv(self->dst, 1, ncclInt8, -1, self->comm, NULL), invalid, "peer is -1");
    assert_result(ncclRecv(self->dst, SIZE_MAX, ncclInt32, 1, self->comm, NULL), invalid, "count");
    assert_result(ncclRecv(NULL, 1, ncclInt8, 1, self->comm, NULL), invalid, "recvbuff is NULL");
    assert_result(ncclAllReduce(self->src, self->dst, 1, ncclInt8, 77, self->comm, NULL), invalid,
                  "op is 77");
    rig_check_communicators();
}

static void registration_hands_out_handles(void **state) {
    (void)state;
    const size_t bytes = 4096;
    ncclComm_t comm = members->comm;
    void *buffer;
    void *handle;
    void *window;
    void *found;
    struct cudaPointerAttributes attributes;
    assert_nccl(ncclMemAlloc(&buffer, bytes));
    assert_cuda(cudaPointerGetAttributes(&attributes, buffer));
    assert_int_equal(attributes.type, cudaMemoryTypeDevice);
    assert_nccl(ncclCommRegister(comm, buffer, bytes, &handle));
    assert_nccl(ncclCommWindowRegister(comm, buffer, bytes, &window, 1));
    assert_nccl(ncclWinGetUserPtr(comm, window, &found));
    assert_ptr_equal(found, buffer);
    assert_result(ncclCommDeregister(members[1].comm, handle), ncclInvalidUsage, "not registered");
    assert_nccl(ncclCommDeregister(comm, handle));
    assert_nccl(ncclCommWindowDeregister(comm, window));
    assert_result(ncclWinGetUserPtr(comm, window, &found), ncclInvalidUsage, "not registered");
    assert_nccl(ncclMemFree(buffer));
}

#define AT_BOTH_SIZES(test)                                                                        \
    {#test "_small", test, NULL, NULL, &small}, {                                                  \
#test "_large", test, NULL, NULL, &large                                                   \
    }

int run_collective_tests(void) {
    static size_t small = 5;
    static size_t large = 100001;
    const struct CMUnitTest tests[] = {
        AT_BOTH_SIZES(all_reduce_and_reduce),
        AT_BOTH_SIZES(reduce_scatter_then_all_gather_in_place),
        AT_BOTH_SIZES(broadcast_and_bcast),
        AT_BOTH_SIZES(all_to_all),
        AT_BOTH_SIZES(gather),
        AT_BOTH_SIZES(scatter_in_place),
        AT_BOTH_SIZES(send_and_receive_may_differ_in_type),
        cmocka_unit_test(bad_arguments_leave_the_communicator_usable),
        cmocka_unit_test(registration_hands_out_handles),
    };
    return cmocka_run_group_tests(tests, rig_connect, rig_disconnect);
}
