/* A waiting rank's notice is there whenever a peer looks, however often it is renewed. */
#include "job/journal.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { RENEWALS = 20000 };

static mfl_journal journal;
static _Atomic bool is_over;

static void post(uint64_t renewed, int missing) {
    mfl_notice notice = {.since = 1, .renewed = renewed, .doing = "a call"};
    mfl_rank_set_add(&notice.missing, missing);
    mfl_notice_post(&journal, &notice);
}

static void *renew(void *unused) {
    for (int i = 1; i <= RENEWALS; i++)
        post(1 + i, i % 7);
    is_over = true;
    return unused;
}

static void renewal_leaves_no_gap(void **state) {
    (void)state;
    post(1, 0);
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, renew, NULL), 0);
    mfl_notice seen[MFL_NOTICES];
    int gaps = 0;
    while (!is_over)
        gaps += mfl_notices_read(&journal, 0, seen) != 1;
    pthread_join(waiter, NULL);
    assert_int_equal(gaps, 0);

    assert_int_equal(mfl_notices_read(&journal, RENEWALS, seen), 1);
    assert_int_equal(seen->missing.words[0], 1 << RENEWALS % 7);
    assert_string_equal(seen->doing, "a call");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(renewal_leaves_no_gap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
