/* The pool of threads. A crew that meets at a barrier has run at the same time. */
#include "base/pool.h"

#include "support/process.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { CREW = 4, DEADLINE_SECONDS = 60 };

typedef struct roll_call {
    pthread_barrier_t *meeting;
    struct {
        int runs;
        pthread_t thread;
        cpu_set_t cores;
        bool takes_signals;
    } answers[CREW];
} roll_call;

static void answer(void *context, int thread) {
    roll_call *roll = context;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    pthread_barrier_wait(roll->meeting);
    roll->answers[thread].runs++;
    roll->answers[thread].thread = pthread_self();
    roll->answers[thread].takes_signals = !sigismember(&blocked, SIGINT);
    sched_getaffinity(0, sizeof(cpu_set_t), &roll->answers[thread].cores);
}

static roll_call call_the_roll(void) {
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, NULL, CREW);
    roll_call roll = {.meeting = &meeting};
    mfl_pool_run(CREW, answer, &roll);
    pthread_barrier_destroy(&meeting);
    roll.meeting = NULL;
    return roll;
}

static void runs_each_number_once_and_keeps_its_helpers(void **state) {
    (void)state;
    const roll_call first = call_the_roll();
    usleep(2000); /* long enough for them to fall asleep */
    const roll_call second = call_the_roll();
    assert_true(pthread_equal(first.answers[0].thread, pthread_self()));
    for (int i = 0; i < CREW; i++) {
        assert_int_equal(first.answers[i].runs, 1);
        assert_int_equal(second.answers[i].runs, 1);
        assert_true(pthread_equal(first.answers[i].thread, second.answers[i].thread));
        assert_int_equal(first.answers[i].takes_signals, i == 0);
    }
}

static void *call_repeatedly(void *roll) {
    for (int i = 0; i < 20; i++)
        mfl_pool_run(CREW, answer, roll);
    return NULL;
}

static void serves_two_callers_at_once(void **state) {
    (void)state;
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, NULL, 2 * CREW);
    roll_call rolls[2] = {{.meeting = &meeting}, {.meeting = &meeting}};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, call_repeatedly, &rolls[1]), 0);
    call_repeatedly(&rolls[0]);
    pthread_join(other, NULL);
    pthread_barrier_destroy(&meeting);
    for (int i = 0; i < CREW; i++)
        assert_true(rolls[0].answers[i].runs == 20 && rolls[1].answers[i].runs == 20);
}

static void follows_the_callers_cores(void **state) {
    (void)state;
    cpu_set_t sets[2];
    sched_getaffinity(0, sizeof sets[1], &sets[1]);
    CPU_ZERO(&sets[0]);
    CPU_SET(sched_getcpu(), &sets[0]);
    (void)call_the_roll();
    for (int set = 0; set < 2; set++) {
        assert_int_equal(sched_setaffinity(0, sizeof sets[set], &sets[set]), 0);
        assert_in_range(mfl_usable_cores(), 1, CPU_COUNT(&sets[set]));
        const roll_call roll = call_the_roll();
        for (int i = 0; i < CREW; i++)
            assert_true(CPU_EQUAL(&roll.answers[i].cores, &sets[set]));
    }
}

static void works_on_both_sides_of_a_fork(void **state) {
    (void)state;
#ifdef UNDER_SANITIZER
    printf("skipped: sanitizers cannot start threads after forking a process that has some\n");
    skip();
#endif
    if (getenv("TEST_EMULATED")) {
        printf("skipped: qemu-user cannot start threads after forking a process that has some\n");
        skip();
    }
    (void)call_the_roll();
    const pid_t child = fork();
    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        _exit(call_the_roll().answers[CREW - 1].runs != 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(call_the_roll().answers[CREW - 1].runs, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_each_number_once_and_keeps_its_helpers),
        cmocka_unit_test(serves_two_callers_at_once),
        cmocka_unit_test(follows_the_callers_cores),
        cmocka_unit_test(works_on_both_sides_of_a_fork),
    };
    alarm(DEADLINE_SECONDS);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
