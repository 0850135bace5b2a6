/* Whom one of NCCL's kernels may be waiting for. No GPU is needed. */
#include "hierarchy/cuda/wire.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SENDER = 1, RECEIVER = 2, SMALL = 64, LARGE = 1 << 20 };

static uint64_t awaited(size_t sent, size_t received) {
    const mfl_nccl_transfer transfers[] = {{.bytes = sent, .peer = RECEIVER, .is_send = true},
                                           {.bytes = received, .peer = SENDER}};
    return mfl_errand_for(transfers, received ? 2 : 1, &(mfl_signature){0}, 0).awaited[0];
}

static void a_small_send_is_no_suspect_beside_a_receive(void **state) {
    (void)state;
    assert_int_equal(awaited(SMALL, LARGE), 1 << SENDER);
    assert_int_equal(awaited(SMALL, 0), 1 << RECEIVER);
}

static void a_large_send_waits_for_its_receiver(void **state) {
    (void)state;
    assert_int_equal(awaited(LARGE, SMALL), 1 << SENDER | 1 << RECEIVER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_send_is_no_suspect_beside_a_receive),
        cmocka_unit_test(a_large_send_waits_for_its_receiver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
