/* The order and the launches that a group's calls get. */
#include "unit.h"

#undef fail /* cmocka's; the drop-in has its own */
#include "nccl/plan.h"

enum { RANKS = 4, MOST_CALLS = 2048 };

static struct ncclComm comms[RANKS] = {{.rank = 0, .size = RANKS},
                                       {.rank = 1, .size = RANKS},
                                       {.rank = 2, .size = RANKS},
                                       {.rank = 3, .size = RANKS}};

typedef struct list {
    call calls[MOST_CALLS];
    size_t count;
} list;

static list lists[RANKS];

static int empty_lists(void **state) {
    (void)state;
    memset(lists, 0, sizeof lists);
    return 0;
}

/* `count` is set to the order of issue, which the plan does not look at. */
static void add(list *to, size_t copies, call model) {
    while (copies-- > 0) {
        model.count = to->count;
        model.comm = model.comm ? model.comm : comms;
        to->calls[to->count++] = model;
    }
}

/* `expected` ends with 0. */
static void assert_steps(list *group, const size_t *expected) {
    plan_sort(group->calls, group->count);
    for (size_t done = 0; done < group->count; done += *expected++)
        assert_int_equal(plan_step(&group->calls[done], group->count - done), *expected);
    assert_int_equal(*expected, 0);
}

static void sorts_by_communicator_with_collectives_first(void **state) {
    (void)state;
    add(lists, 1, (call){.kind = CALL_SEND, .peer = 1, .comm = &comms[2]});
    add(lists, 1, (call){.kind = CALL_GATHER, .comm = &comms[0]});
    add(lists, 1, (call){.kind = CALL_BROADCAST, .comm = &comms[2]});
    add(lists, 1, (call){.kind = CALL_SEND, .peer = 1, .comm = &comms[2]});
    add(lists, 1, (call){.kind = CALL_ALL_REDUCE, .comm = &comms[2]});
    plan_sort(lists->calls, lists->count);
    const size_t issued[] = {2, 4, 0, 3, 1};
    for (size_t i = 0; i < COUNT_OF(issued); i++)
        assert_int_equal(lists->calls[i].count, issued[i]);
}

static void bundles_all_reduces_of_any_type_stream_and_buffer(void **state) {
    (void)state;
    add(lists, 2, (call){.bytes = 4, .dtype = MFL_F32, .src = comms});
    add(lists, 1, (call){.kind = CALL_RECV});
    add(lists, 1, (call){.bytes = PLAN_SMALL_BYTES, .dtype = MFL_I8, .stream = cudaStreamLegacy});
    assert_steps(lists, (size_t[]){3, 1, 0});
}

static void ends_a_bundle_at_what_cannot_join(void **state) {
    (void)state;
    add(lists, 2, (call){.bytes = 4});
    add(lists, 3, (call){.bytes = 4, .how.op = MFL_MAX});
    add(lists, 2, (call){.bytes = PLAN_SMALL_BYTES + 1});
    add(lists, 2, (call){.bytes = 4, .how.adjust = ADJUST_SCALE_BEFORE});
    add(lists, 2, (call){.bytes = 4, .how.adjust = ADJUST_DIVIDE_AFTER});
    add(lists, PLAN_MOST_BUNDLED + 2, (call){.bytes = 4});
    assert_steps(lists, (size_t[]){2, 3, 1, 1, 1, 1, 1, 1, PLAN_MOST_BUNDLED, 2, 0});
}

static void packs_other_kinds_only_where_that_saves_launches(void **state) {
    (void)state;
    add(lists, 6, (call){.kind = CALL_ALL_GATHER, .bytes = PLAN_SMALL_BYTES / RANKS});
    add(lists, 1, (call){.kind = CALL_ALL_GATHER, .bytes = PLAN_SMALL_BYTES / RANKS + 1});
    add(lists, 7, (call){.kind = CALL_BROADCAST, .bytes = 4, .peer = 1});
    add(lists, 5, (call){.kind = CALL_BROADCAST, .bytes = 4, .peer = 2});
    assert_steps(lists, (size_t[]){6, 1, 7, 1, 1, 1, 1, 1, 0});
}

/* Delivers each message whose two ends are in their ranks' running batches, and strikes it out. */
static size_t deliver(const size_t *starts, const size_t *ends) {
    size_t delivered = 0;
    for (int from = 0; from < RANKS; from++)
        for (call *send = &lists[from].calls[starts[from]]; send < &lists[from].calls[ends[from]];
             send++)
            for (size_t i = starts[send->peer];
                 send->kind == CALL_SEND && send->bytes && i < ends[send->peer]; i++) {
                call *receive = &lists[send->peer].calls[i];
                if (receive->kind != CALL_RECV || receive->peer != from || !receive->bytes)
                    continue;
                assert_int_equal(receive->bytes, send->bytes);
                send->bytes = receive->bytes = 0;
                delivered++;
            }
    return delivered;
}

static size_t messages_between(int from, int to) {
    return 60 + 37 * from + 11 * to;
}

/* Every rank issues all its sends first, so cutting in the order of issue would deadlock. */
static void batches_of_a_long_list_cannot_deadlock(void **state) {
    (void)state;
    size_t left = 0;
    for (int rank = 0; rank < RANKS; rank++) {
        for (int peer = 0; peer < RANKS; peer++)
            for (size_t i = 1; i <= messages_between(rank, peer); i++, left++)
                add(&lists[rank], 1,
                    (call){.kind = CALL_SEND, .peer = peer, .comm = &comms[rank], .bytes = i});
        for (int peer = 0; peer < RANKS; peer++)
            for (size_t i = 1; i <= messages_between(peer, rank); i++)
                add(&lists[rank], 1,
                    (call){.kind = CALL_RECV, .peer = peer, .comm = &comms[rank], .bytes = i});
        assert_true(lists[rank].count > MFL_MAX_TRANSFERS);
        plan_sort(lists[rank].calls, lists[rank].count);
    }
    size_t starts[RANKS] = {0};
    size_t ends[RANKS] = {0};
    while (left > 0) {
        for (int rank = 0; rank < RANKS; rank++) {
            const list *own = &lists[rank];
            while (starts[rank] < ends[rank] && !own->calls[starts[rank]].bytes)
                starts[rank]++;
            if (starts[rank] == ends[rank] && ends[rank] < own->count)
                ends[rank] += plan_step(&own->calls[ends[rank]], own->count - ends[rank]);
            assert_true(ends[rank] - starts[rank] <= MFL_MAX_TRANSFERS);
        }
        const size_t delivered = deliver(starts, ends);
        assert_true(delivered > 0);
        left -= delivered;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(sorts_by_communicator_with_collectives_first, empty_lists),
        cmocka_unit_test_setup(bundles_all_reduces_of_any_type_stream_and_buffer, empty_lists),
        cmocka_unit_test_setup(ends_a_bundle_at_what_cannot_join, empty_lists),
        cmocka_unit_test_setup(packs_other_kinds_only_where_that_saves_launches, empty_lists),
        cmocka_unit_test_setup(batches_of_a_long_list_cannot_deadlock, empty_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
