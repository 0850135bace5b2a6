/* The look at this process's descriptors that comes before NCCL connects. No GPU is needed. */
#include "transport/nccl/room.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static mfl_status check_under(rlim_t limit, int peers) {
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, before.rlim_max}), 0);
    const mfl_status status = mfl_nccl_check_descriptors(peers);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    return status;
}

static void more_peers_need_more(void **unused) {
    (void)unused;
    assert_int_equal(check_under(128, 2), MFL_OK);
    assert_int_equal(check_under(128, 120), MFL_SYSTEM);
    assert_non_null(strstr(mfl_last_error(), "ulimit -n"));
    assert_int_equal(check_under(1024, 120), MFL_OK);
}

static void open_ones_do_not_count(void **unused) {
    (void)unused;
    for (int number = 28; number < 128; number++)
        assert_int_equal(dup2(STDOUT_FILENO, number), number);
    assert_int_equal(check_under(128, 2), MFL_SYSTEM);
    for (int number = 28; number < 128; number++)
        close(number);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_peers_need_more),
        cmocka_unit_test(open_ones_do_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
