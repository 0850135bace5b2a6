/* Cutting plans into the pieces that a GPU replays. */
#include "graph/exec/pieces.h"

#include <stdio.h>
#include <stdlib.h>

#include "unit.h"

enum { MOST_STEPS = 32 };

/* `steps` has a word for each: k, a kernel; c, a collective; f, r and j, a fork, its return and its
 * join; and jumps to step T: gT, always; sT, a switch to T or the next; lTxN, a loop of N trips. */
static void check_cut(const char *steps, bool may_fork, const char *expected) {
    static mfl_kernel kernel;
    static mfl_planned_call call;
    mfl_crossing crossings[] = {
        {.kind = MFL_CROSSING_FORK}, {.kind = MFL_CROSSING_RETURN}, {.kind = MFL_CROSSING_JOIN}};
    mfl_plan_step items[MOST_STEPS] = {0};
    size_t targets[MOST_STEPS][2];
    mfl_plan plan = {.steps.items = items};
    for (char *at = (char *)steps; *at; at += *at == ' ') {
        const size_t s = plan.steps.count++;
        const char kind = *at++;
        if (kind == 'k') {
            items[s].kernel = &kernel;
        } else if (kind == 'c') {
            items[s].call = &call;
        } else if (strchr("frj", kind)) {
            items[s].crossing = &crossings[(kind != 'f') + (kind == 'j')];
        } else {
            targets[s][0] = strtoul(at, &at, 10);
            targets[s][1] = s + 1;
            assert_int_equal(mfl_arena_new(&plan.arena, &items[s].jump, 1), MFL_OK);
            *items[s].jump = (mfl_jump){kind == 'g'   ? MFL_JUMP_ALWAYS
                                        : kind == 's' ? MFL_JUMP_SWITCH
                                                      : MFL_JUMP_COUNTED,
                                        targets[s], kind == 's' ? 2 : 1,
                                        .trips = kind == 'l' ? strtol(at + 1, &at, 10) : 0};
        }
    }

    mfl_pieces pieces;
    char found[256] = "";
    assert_int_equal(mfl_plan_cut(&plan, may_fork, &pieces), MFL_OK);
    for (size_t s = 0, used = 0; s < plan.steps.count; s++)
        if (pieces.ends[s])
            used += snprintf(found + used, sizeof found - used, "[%zu,%zu)", s, pieces.ends[s]);
    mfl_arena_release(&plan.arena);
    assert_string_equal(found, expected);
}

static void straight_code_is_one_piece(void **state) {
    (void)state;
    check_cut("k k k k", true, "[0,4)");
    check_cut("k k", true, "");
    check_cut("c", true, "[0,1)");
    check_cut("", true, "");
}

static void counted_loops_are_held_whole_if_they_fit(void **state) {
    (void)state;
    check_cut("k k l1x5 k", true, "[0,4)");
    check_cut("k k l0x10 k l0x10 k", true, "[0,6)");
    check_cut("k k k k k k l3x100000 k k k", true, "[0,3)[3,6)[7,10)");
    check_cut("k k l0x200 k l0x200", true, "[0,4)");
    check_cut("k l0x10000 k l2x10000", true, "[0,2)[2,4)");
}

static void the_hosts_decisions_end_pieces(void **state) {
    (void)state;
    check_cut("k k k s8 k k k g11 k k k k k k", true, "[0,3)[4,7)[8,11)[11,14)");
    check_cut("k k k k k k s11 k k k g3", true, "[0,3)[3,6)[7,10)");
    check_cut("k k k s5 k k k k l0x2", true, "[0,3)[5,8)");
}

static void a_piece_joins_what_it_forks(void **state) {
    (void)state;
    check_cut("k k k f k r k j k k k", true, "[0,11)");
    check_cut("k k k f k r k j k k k", false, "[0,3)[8,11)");
    check_cut("k k k f k r s10 k k k j k k k", true, "[0,3)[11,14)");
    check_cut("k k k f k r k j l0x4 k k k", false, "[9,12)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(straight_code_is_one_piece),
        cmocka_unit_test(counted_loops_are_held_whole_if_they_fit),
        cmocka_unit_test(the_hosts_decisions_end_pieces),
        cmocka_unit_test(a_piece_joins_what_it_forks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
