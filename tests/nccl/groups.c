/* Calls between ncclGroupStart and ncclGroupEnd. */
#include "rig.h"

/* CALLS is more than one bundle holds. Call i has buffers at i * SPACING, mostly unaligned. */
enum { CALLS = 71, COUNT = 7, SPACING = RANKS * COUNT, ROOT = 2 };

typedef ncclResult_t issuer(const member *self, const int32_t *src, int32_t *dst);

/* On two streams by turns, of which rig_finish waits for the one that is not the first. */
static void run_group_of(issuer *issue) {
    rig_fill(CALLS * SPACING);
    assert_nccl(ncclGroupStart());
    for (size_t i = 0; i < CALLS; i++)
        EACH_MEMBER(self) {
            member on_stream = *self;
            on_stream.stream = i % 2 ? self->stream : self->other_stream;
            assert_nccl(issue(&on_stream, self->src + i * SPACING, self->dst + i * SPACING));
        }
    assert_nccl(ncclGroupEnd());
    rig_finish();
}

/* What element `place` of the call whose buffers are at `start` should be. */
typedef int32_t expectation(int rank, size_t start, size_t place);

static void check_group_of(issuer *issue, expectation *expected) {
    run_group_of(issue);
    EACH_MEMBER(self)
        for (size_t i = 0; i < CALLS * SPACING; i++)
            assert_element(self, self->dst, i, expected(self->rank, i - i % SPACING, i % SPACING));
}

static ncclResult_t all_reduce(const member *self, const int32_t *src, int32_t *dst) {
    return ncclAllReduce(src, dst, COUNT, ncclInt32, ncclSum, self->comm, self->stream);
}

static int32_t all_reduced(int rank, size_t start, size_t place) {
    (void)rank;
    return place < COUNT ? rig_sum(start + place) : UNTOUCHED;
}

static ncclResult_t reduce(const member *self, const int32_t *src, int32_t *dst) {
    return ncclReduce(src, dst, COUNT, ncclInt32, ncclSum, ROOT, self->comm, self->stream);
}

static int32_t reduced(int rank, size_t start, size_t place) {
    return rank == ROOT ? all_reduced(rank, start, place) : UNTOUCHED;
}

static ncclResult_t reduce_scatter(const member *self, const int32_t *src, int32_t *dst) {
    return ncclReduceScatter(src, dst, COUNT, ncclInt32, ncclSum, self->comm, self->stream);
}

static int32_t reduce_scattered(int rank, size_t start, size_t place) {
    return all_reduced(rank, start + rank * COUNT, place);
}

static ncclResult_t all_gather(const member *self, const int32_t *src, int32_t *dst) {
    return ncclAllGather(src, dst, COUNT, ncclInt32, self->comm, self->stream);
}

static int32_t all_gathered(int rank, size_t start, size_t place) {
    (void)rank;
    return rig_value((int)(place / COUNT), start + place % COUNT);
}

static ncclResult_t broadcast(const member *self, const int32_t *src, int32_t *dst) {
    return ncclBroadcast(src, dst, COUNT, ncclInt32, ROOT, self->comm, self->stream);
}

static int32_t broadcasted(int rank, size_t start, size_t place) {
    (void)rank;
    return place < COUNT ? rig_value(ROOT, start + place) : UNTOUCHED;
}

static void bundled_collectives(void **state) {
    (void)state;
    check_group_of(all_reduce, all_reduced);
    check_group_of(reduce, reduced);
    check_group_of(reduce_scatter, reduce_scattered);
    check_group_of(all_gather, all_gathered);
    check_group_of(broadcast, broadcasted);
}

static void all_reduces_may_overlap_on_one_rank(void **state) {
    (void)state;
    rig_fill(2 * COUNT);
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        assert_nccl(all_reduce(self, self->src, self->dst));
        assert_nccl(all_reduce(self, self->src, self->dst + (self->rank ? COUNT : 0)));
    }
    assert_nccl(ncclGroupEnd());
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < 2 * COUNT; i++)
            assert_element(self, self->dst, i,
                           self->rank || i < COUNT ? rig_sum(i % COUNT) : UNTOUCHED);
}

static int next_rank(const member *self) {
    return (self->rank + 1) % RANKS;
}

static int previous_rank(const member *self) {
    return (self->rank + RANKS - 1) % RANKS;
}

/* All sends come first, on another stream than the receives, and each is a group of its own. */
static void pass_round_the_ring(size_t messages, size_t count, bool in_place) {
    rig_fill(messages * count);
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        for (size_t i = 0; i < messages; i++) {
            assert_nccl(ncclGroupStart());
            assert_nccl(ncclSend(self->src + i * count, count, ncclInt32, next_rank(self),
                                 self->comm, self->other_stream));
            assert_nccl(ncclGroupEnd());
        }
        for (size_t i = 0; i < messages; i++)
            assert_nccl(ncclRecv((in_place ? self->src : self->dst) + i * count, count, ncclInt32,
                                 previous_rank(self), self->comm, self->stream));
    }
    assert_nccl(ncclGroupEnd());
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < messages * count; i++)
            assert_element(self, in_place ? self->src : self->dst, i,
                           rig_value(previous_rank(self), i));
}

static void a_ring_larger_than_any_channel(void **state) {
    (void)state;
    pass_round_the_ring(1, 3 << 20, false);
}

static void a_ring_of_more_messages_than_a_batch_holds(void **state) {
    (void)state;
    pass_round_the_ring(700, 3, false);
}

static void a_ring_in_place(void **state) {
    (void)state;
    pass_round_the_ring(2, 100001, true);
}

static void messages_and_collectives_in_any_order(void **state) {
    (void)state;
    rig_fill(2 * COUNT);
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self) {
        if (self->rank == 0)
            assert_nccl(all_reduce(self, self->src, self->dst));
        assert_nccl(ncclRecv(self->dst + COUNT, COUNT, ncclInt32, previous_rank(self), self->comm,
                             self->stream));
        if (self->rank != 0)
            assert_nccl(all_reduce(self, self->src, self->dst));
        assert_nccl(
            ncclSend(self->src, COUNT, ncclInt32, next_rank(self), self->comm, self->stream));
    }
    assert_nccl(ncclGroupEnd());
    rig_finish();
    EACH_MEMBER(self)
        for (size_t i = 0; i < COUNT; i++) {
            assert_element(self, self->dst, i, rig_sum(i));
            assert_element(self, self->dst, COUNT + i, rig_value(previous_rank(self), i));
        }
}

static void a_failed_group_runs_nothing(void **state) {
    (void)state;
    assert_nccl(ncclGroupStart());
    assert_nccl(all_reduce(members, members->src, members->dst));
    assert_result(all_reduce(members, NULL, members->dst), ncclInvalidArgument, "sendbuff is NULL");
    assert_result(ncclGroupEnd(), ncclInvalidArgument, "sendbuff is NULL");
    rig_check_communicators();
}

/* Last, since it fails the communicators. */
static void bundles_with_two_roots_are_a_mismatch(void **state) {
    (void)state;
    assert_nccl(ncclGroupStart());
    EACH_MEMBER(self)
        for (size_t i = 0; i < 8; i++)
            assert_nccl(
                ncclBcast(self->dst + i, 1, ncclInt32, self->rank % 2, self->comm, self->stream));
    const ncclResult_t ended = ncclGroupEnd();
    assert_true(ended == ncclSuccess || ended == ncclInvalidUsage);
    EACH_MEMBER(self)
        assert_cuda(cudaStreamSynchronize(self->stream));
    assert_result(rig_settle(members->comm), ncclInvalidUsage, "rank");
}

int run_grouping_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bundled_collectives),
        cmocka_unit_test(all_reduces_may_overlap_on_one_rank),
        cmocka_unit_test(a_ring_larger_than_any_channel),
        cmocka_unit_test(a_ring_of_more_messages_than_a_batch_holds),
        cmocka_unit_test(a_ring_in_place),
        cmocka_unit_test(messages_and_collectives_in_any_order),
        cmocka_unit_test(a_failed_group_runs_nothing),
        cmocka_unit_test(bundles_with_two_roots_are_a_mismatch),
    };
    return cmocka_run_group_tests(tests, rig_connect, rig_disconnect);
}
