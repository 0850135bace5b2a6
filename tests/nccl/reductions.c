/* The reductions to which the drop-in adds arithmetic of its own. */
#include "rig.h"

/* The bits of 1, 2, 3 and 12 in each type. */
static const struct {
    ncclDataType_t type;
    size_t bytes;
    uint64_t small[RANKS], twelve;
} numbers[] = {
    {ncclInt8, 1, {1, 2, 3}, 12},
    {ncclUint8, 1, {1, 2, 3}, 12},
    {ncclInt32, 4, {1, 2, 3}, 12},
    {ncclUint32, 4, {1, 2, 3}, 12},
    {ncclInt64, 8, {1, 2, 3}, 12},
    {ncclUint64, 8, {1, 2, 3}, 12},
    {ncclFloat8e4m3, 1, {0x38, 0x40, 0x44}, 0x54},
    {ncclFloat8e5m2, 1, {0x3c, 0x40, 0x42}, 0x4a},
    {ncclFloat16, 2, {0x3c00, 0x4000, 0x4200}, 0x4a00},
    {ncclBfloat16, 2, {0x3f80, 0x4000, 0x4040}, 0x4140},
    {ncclFloat32, 4, {0x3f800000, 0x40000000, 0x40400000}, 0x41400000},
    {ncclFloat64, 8, {0x3ffULL << 52, 0x400ULL << 52, 0x4008ULL << 48}, 0x4028ULL << 48},
};

static void every_type_scales_and_averages(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const ncclDataType_t type = numbers[i].type;
        const size_t bytes = numbers[i].bytes;
        const uint64_t *two = &numbers[i].small[1];
        EACH_MEMBER(self) {
            ncclRedOp_t doubled;
            memcpy(self->src, &numbers[i].small[self->rank], bytes);
            assert_nccl(
                ncclRedOpCreatePreMulSum(&doubled, two, type, ncclScalarHostImmediate, self->comm));
            assert_nccl(
                ncclAllReduce(self->src, self->dst, 1, type, doubled, self->comm, self->stream));
            assert_nccl(ncclRedOpDestroy(doubled, self->comm));
            assert_nccl(ncclAllReduce(self->src, self->dst + 2, 1, type, ncclAvg, self->comm,
                                      self->stream));
        }
        rig_finish();
        EACH_MEMBER(self)
            if (memcmp(self->dst, &numbers[i].twelve, bytes) != 0 ||
                memcmp(self->dst + 2, two, bytes) != 0)
                fail_msg("type %d, rank %d: the scaled sum starts %#x, the average %#x", type,
                         self->rank, self->dst[0], self->dst[2]);
    }
}

static void integer_average_divides_the_wrapped_sum(void **state) {
    (void)state;
    rig_fill(2);
    EACH_MEMBER(self) {
        self->src[0] = 100; /* three make 44 */
        self->src[1] = self->rank ? -1 : -5;
        assert_nccl(
            ncclAllReduce(self->src, self->dst, 1, ncclInt8, ncclAvg, self->comm, self->stream));
        assert_nccl(ncclReduce(self->src + 1, self->dst + 1, 1, ncclInt32, ncclAvg, 0, self->comm,
                               self->stream));
    }
    rig_finish();
    EACH_MEMBER(self) {
        assert_element(self, (uint8_t *)self->dst, 0, 14);
        assert_element(self, self->dst, 1, self->rank == 0 ? -2 : UNTOUCHED);
    }
}

static ncclRedOp_t times_rank_plus_one(const member *self) {
    ncclRedOp_t op;
    assert_nccl(ncclRedOpCreatePreMulSum(&op, &(int32_t){self->rank + 1}, ncclInt32,
                                         ncclScalarHostImmediate, self->comm));
    return op;
}

static int32_t weighted_sum(size_t index) {
    return rig_value(0, index) + 2 * rig_value(1, index) + 3 * rig_value(2, index);
}

static void scaled_sums_larger_than_the_staging_memory(void **state) {
    (void)state;
    const size_t count = 1500001;
    rig_fill(RANKS * count);
    EACH_MEMBER(self) {
        const ncclRedOp_t op = times_rank_plus_one(self);
        assert_nccl(ncclReduce(self->src, self->rank == 2 ? self->dst : NULL, RANKS * count,
                               ncclInt32, op, 2, self->comm, self->stream));
        assert_nccl(ncclReduceScatter(self->src, self->src + self->rank * count, count, ncclInt32,
                                      op, self->comm, self->stream));
    }
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < RANKS * count; i++) {
            const bool own = i / count == (size_t)self->rank;
            assert_element(self, self->src, i, own ? weighted_sum(i) : rig_value(self->rank, i));
            assert_element(self, self->dst, i, self->rank == 2 ? weighted_sum(i) : UNTOUCHED);
        }
}

static void operators_are_checked(void **state) {
    (void)state;
    const member *self = members;
    const ncclRedOp_t op = times_rank_plus_one(self);
    assert_int_not_equal(times_rank_plus_one(self), op);
    assert_result(ncclAllReduce(self->src, self->dst, 1, ncclFloat32, op, self->comm, NULL),
                  ncclInvalidArgument, "created for i32");
    assert_nccl(ncclRedOpDestroy(op, self->comm));
    assert_result(ncclRedOpDestroy(op, self->comm), ncclInvalidArgument, "no operator");
    assert_result(ncclRedOpDestroy(ncclSum, self->comm), ncclInvalidArgument, "built in");
}

static cudaGraphExec_t graphs[RANKS];

static ncclResult_t replay(member *self) {
    return cudaGraphLaunch(graphs[self->rank], self->stream) ? ncclUnhandledCudaError : ncclSuccess;
}

static void a_graph_reads_a_device_scalar_on_every_replay(void **state) {
    (void)state;
    const size_t count = 1000;
    const size_t scalar_at = RANKS * count;
    rig_fill(RANKS * count);
    EACH_MEMBER(self) {
        ncclRedOp_t op;
        cudaGraph_t graph;
        assert_cuda(cudaSetDevice(self->gpu));
        assert_cuda(cudaStreamBeginCapture(self->stream, cudaStreamCaptureModeGlobal));
        assert_nccl(ncclRedOpCreatePreMulSum(&op, self->src + scalar_at, ncclInt32,
                                             ncclScalarDevice, self->comm));
        assert_nccl(ncclReduceScatter(self->src, self->dst, count, ncclInt32, op, self->comm,
                                      self->stream));
        assert_nccl(ncclRedOpDestroy(op, self->comm));
        assert_cuda(cudaStreamEndCapture(self->stream, &graph));
        assert_cuda(cudaGraphInstantiate(&graphs[self->rank], graph, 0));
        assert_cuda(cudaGraphDestroy(graph));
        assert_cuda(cudaGraphUpload(graphs[self->rank], self->stream));
    }
    rig_finish();
    for (int32_t scalar = 2; scalar <= 3; scalar++) {
        EACH_MEMBER(self)
            self->src[scalar_at] = scalar;
        rig_on_threads(replay);
        rig_finish();
        EACH_MEMBER(self)
            for (size_t i = 0; i < count; i++)
                assert_element(self, self->dst, i, scalar * rig_sum(self->rank * count + i));
    }
    EACH_MEMBER(self)
        assert_cuda(cudaGraphExecDestroy(graphs[self->rank]));
}

int run_reduction_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_scales_and_averages),
        cmocka_unit_test(integer_average_divides_the_wrapped_sum),
        cmocka_unit_test(scaled_sums_larger_than_the_staging_memory),
        cmocka_unit_test(operators_are_checked),
        cmocka_unit_test(a_graph_reads_a_device_scalar_on_every_replay),
    };
    return cmocka_run_group_tests(tests, rig_connect, rig_disconnect);
}
