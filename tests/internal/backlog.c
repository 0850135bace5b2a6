/* What the logs of a GPU mesh say about calls that are stuck, on a board written by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "job/blame.h"
#include "transport/backlog.h"

enum { RANKS = 3 };

/* Group g, named g, is of ranks g and g + 1, round the ring. */
static int set_up(void **state) {
    mfl_board *board = *state = aligned_alloc(_Alignof(mfl_board), mfl_board_bytes(RANKS));
    if (!board)
        return 1;
    memset(board, 0, mfl_board_bytes(RANKS));
    for (int group = 0; group < RANKS; group++) {
        const mfl_journal_title title = {.has_streams = true};
        mfl_record_write(board->journals[group].title, MFL_PROTOCOL, &title, sizeof title);
        const mfl_log_title name = {.name = {(char)('0' + group)}};
        for (int i = 0; i < 2; i++)
            mfl_record_write(board->journals[(group + i) % RANKS].logs[group].title, group + 1,
                             &name, sizeof name);
    }
    return 0;
}

static int tear_down(void **state) {
    free(*state);
    return 0;
}

static void issue(mfl_board *board, int rank, int group, uint64_t stream) {
    mfl_journal *journal = &board->journals[rank];
    const uint64_t order = ++journal->order;
    const uint64_t number = ++journal->logs[group].issued;
    const mfl_logged_call call = {{.kind = MFL_CALL_BARRIER}, order, order, {.stream = stream}};
    mfl_record_write(journal->logs[group].calls[number % MFL_LOGGED_CALLS], number, &call,
                     sizeof call);
}

static int witness(void *backlog, int actor, mfl_notice out[MFL_NOTICES]) {
    return mfl_backlog_waits(backlog, actor, out);
}

/* The message if rank 0 timed out, or "" if it is not waiting. */
static const char *diagnose(const mfl_board *board) {
    mfl_scene scene;
    mfl_backlog backlog;
    mfl_notice waits[MFL_NOTICES];
    memset(waits, 0xff, sizeof waits); /* no field may be left as it was */
    mfl_scene_open(&scene, (mfl_board_view){board, RANKS, 0});
    mfl_backlog_read(&scene, &backlog);
    const bool is_waiting = mfl_backlog_waits(&backlog, 0, waits) > 0;
    if (is_waiting)
        (void)mfl_fail_timeout_traced(&scene, 0, waits, MFL_SECOND, witness, &backlog);
    mfl_backlog_free(&backlog);
    mfl_scene_close(&scene);
    return is_waiting ? mfl_last_error() : "";
}

static void a_call_behind_one_that_is_stuck(void **state) {
    issue(*state, 0, 0, 0);
    issue(*state, 1, 1, 0);
    issue(*state, 1, 0, 0);
    assert_string_equal(diagnose(*state),
                        "rank 2 did not arrive at barrier, call 1 of 1, so rank 1 did not arrive "
                        "within 1 s at barrier, call 1 of 0 (seen by rank 0)");
    issue(*state, 2, 1, 0);
    assert_string_equal(diagnose(*state), "");
}

static void issue_round_the_ring(mfl_board *board, uint64_t second_stream) {
    for (int rank = 0; rank < RANKS; rank++) {
        issue(board, rank, rank, 0);
        issue(board, rank, (rank + RANKS - 1) % RANKS, second_stream);
    }
}

static void a_cycle_needs_one_stream(void **state) {
    issue_round_the_ring(*state, 1);
    assert_string_equal(diagnose(*state), "");
    issue_round_the_ring(*state, 0);
    assert_string_equal(diagnose(*state),
                        "ranks wait for each other in a cycle: rank 0 waited 1 s for rank 1 at "
                        "barrier, call 2 of 0; rank 1 waits for rank 2 at barrier, call 2 of 1; "
                        "rank 2 waits for rank 0 at barrier, call 2 of 2");
}

static void a_host_far_ahead(void **state) {
    for (int call = 0; call < 100; call++) {
        issue(*state, 0, 0, 0);
        if (call < 40)
            issue(*state, 1, 0, 0);
    }
    assert_string_equal(diagnose(*state),
                        "rank 1 did not arrive within 1 s at call 41 of 0 (seen by rank 0)");
}

/* How many waits rank 1 has, once rank 0 has timed out on it in that call of group 0. */
static int waits_after_timeout(const mfl_board *board, uint64_t number) {
    mfl_scene scene;
    mfl_backlog backlog;
    mfl_notice waits[MFL_NOTICES];
    mfl_scene_open(&scene, (mfl_board_view){board, RANKS, 0});
    mfl_backlog_read(&scene, &backlog);
    mfl_backlog_correct(&backlog, 0, 1, "0", number);
    const int count = mfl_backlog_waits(&backlog, 1, waits);
    mfl_backlog_free(&backlog);
    mfl_scene_close(&scene);
    return count;
}

static void calls_behind_a_timeout_are_not_reached(void **state) {
    issue(*state, 0, 0, 0);
    issue(*state, 1, 0, 0);
    issue(*state, 1, 0, 0);
    assert_int_equal(waits_after_timeout(*state, 1), 0);
    issue(*state, 1, 1, 0);
    assert_int_equal(waits_after_timeout(*state, 1), 0);
}

static void a_call_that_was_only_captured_hides_no_wait(void **state) {
    issue(*state, 0, 0, 0);
    issue(*state, 1, 0, 0);
    issue(*state, 0, 0, 0); /* the kernels' first */
    issue(*state, 1, 1, 0);
    assert_int_equal(waits_after_timeout(*state, 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_call_behind_one_that_is_stuck, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_cycle_needs_one_stream, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_host_far_ahead, set_up, tear_down),
        cmocka_unit_test_setup_teardown(calls_behind_a_timeout_are_not_reached, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_call_that_was_only_captured_hides_no_wait, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
