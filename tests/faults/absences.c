/* A rank that is killed, is stopped or does not make its call. */
#include "faults/matrix.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

typedef enum moment { BETWEEN_CALLS, IN_MID_CALL, WAITING_FOR_RANK_0 } moment;

/* Makes the cell's call once, in good order, and prepares it again with other data. Returns the
 * seconds that it took. */
static double rehearse(rank *self, const cell *at, const group *all, call *next) {
    call_prepare(self, all, &at->what, next);
    buffers_upload(self);
    rank_meet(self);
    const double start = seconds_now();
    require_ok(self, outcome(self, call_issue(next, self->stream)));
    const double duration = seconds_now() - start;
    buffers_verify(self);

    call_case again = at->what;
    again.seed++;
    buffers_reset(self);
    call_prepare(self, all, &again, next);
    buffers_upload(self);
    rank_meet(self);
    return duration;
}

/* The kernel sends the signal, so it comes on time however busy the cores are. */
static void signal_self_in(rank *self, int signal_number, double seconds) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal_number};
    const long nanoseconds = 1 + (long)(1e9 * seconds);
    const struct itimerspec when = {
        .it_value = {nanoseconds / 1000000000, nanoseconds % 1000000000}};
    require(self,
            timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
                timer_settime(timer, 0, &when, NULL) == 0,
            "cannot set a timer");
}

static void is_killed(rank *self, const cell *at) {
    const bool calls = *(const moment *)at->fault->detail == IN_MID_CALL;
    const group all = group_by_axes(self, NULL);
    call next;
    const double duration = rehearse(self, at, &all, &next);
    if (is_culprit(self, at)) {
        const double delay = calls ? duration / 3 : 0.015; /* by when the others are asleep */
        rank_expect_to_die(self);
        at->latencies->fault_time = seconds_now() + delay;
        signal_self_in(self, SIGKILL, delay);
        if (calls)
            (void)call_issue(&next, self->stream);
        for (;;)
            pause();
    }
    const mfl_status status = call_until_told(self, &next);
    const double told = seconds_now();
    expect_verdict(self, at, status);
    time_verdict(self, at, at->latencies->fault_time, told);
}

/* The others give up and overwrite their buffers, which the culprit may be about to read. When it
 * carries on it must fail too, or have had the right data already. */
static void falls_behind(rank *self, const cell *at) {
    const moment when = *(const moment *)at->fault->detail;
    const bool is_stopped = when != BETWEEN_CALLS;
    const group all = group_by_axes(self, NULL);
    call next;
    const double duration = rehearse(self, at, &all, &next);
    if (!is_culprit(self, at)) {
        if (when == WAITING_FOR_RANK_0 && self->index == 0)
            sleep_seconds(0.06);
        const double start = seconds_now();
        const mfl_status status = call_until_told(self, &next);
        const double told = seconds_now();
        expect_verdict(self, at, status);
        buffers_reset(self);
        call_prepare(self, &all, &at->what, &next);
        buffers_upload(self);
        if (is_stopped)
            kill(rank_process(self, at->fault->culprit), SIGCONT);
        time_verdict(self, at, start, told);
        return;
    }
    mfl_status status = MFL_OK;
    if (is_stopped) {
        signal_self_in(self, SIGSTOP, when == IN_MID_CALL ? duration / 3 : 0.03);
        status = outcome(self, call_issue(&next, self->stream));
        if (status == MFL_OK)
            buffers_verify(self);
    }
    time_verdict(self, at, 0, 0);
    if (status == MFL_OK)
        status = is_stopped ? outcome(self, mfl_barrier(all.handle, self->stream))
                            : call_until_told(self, &next);
    expect_verdict(self, at, status);
}

static const moment between_calls = BETWEEN_CALLS, in_mid_call = IN_MID_CALL,
                    waiting = WAITING_FOR_RANK_0;

const fault absence_faults[] = {
    {"killed-between-calls", is_killed, AS_PROCESSES, 2, EVERY_CALL, MFL_PEER_LOST,
     .detail = &between_calls},
    {"killed-in-mid-call", is_killed, AS_PROCESSES, 3, EVERY_CALL, MFL_PEER_LOST,
     .detail = &in_mid_call},
    {"rank-0-killed-between-calls", is_killed, AS_PROCESSES, 0, EVERY_CALL, MFL_PEER_LOST,
     .detail = &between_calls},
    {"rank-0-killed-in-mid-call", is_killed, AS_PROCESSES, 0, EVERY_CALL, MFL_PEER_LOST,
     .detail = &in_mid_call},
    {"stopped", falls_behind, AS_PROCESSES, 2, EVERY_CALL, MFL_TIMEOUT, .detail = &in_mid_call},
    {"last-rank-stopped", falls_behind, AS_PROCESSES, 3, KIND(ALL_REDUCE), MFL_TIMEOUT,
     .detail = &in_mid_call},
    {"stopped-while-waiting", falls_behind, CPU_PROCESSES, 2, KIND(ALL_TO_ALL), MFL_TIMEOUT,
     .detail = &waiting},
    {"skips", falls_behind, ONE_OF_EACH, 2, EVERY_CALL, MFL_TIMEOUT, .detail = &between_calls},
    {0},
};
