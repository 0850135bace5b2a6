/* Waiting, and all that can go wrong, for RANKS ranks that make CALLS calls. On the host this is
 * mfl_wait_judge and mfl_job_fail; in a kernel, Patience::holds and give_up.
 *
 * With FAULTS, any wait may time out and any one rank may die. Neither has to happen, so a wait
 * that only its deadline would end counts as a deadlock. A rank that is stopped and resumes needs
 * nothing special: it is one that SPIN does not schedule while the others time out.
 *
 * The process has `rank` and `call`, and the labels `give_up` and `die`. */

bool failed;       /* the board's `failed`, or for kernels its `alarm` */
byte killed, gone; /* sets of ranks; the second is the board's `presence` */

/* What only the properties know. */
bool at_fault;
mtype first_made[CALLS];
byte makers[CALLS];
byte disputed, succeeded; /* sets of calls */

inline make_call(kind) {
    d_step {
        if
        :: makers[call] == 0 -> first_made[call] = kind
        :: makers[call] > 0 && first_made[call] != kind ->
            at_fault = true;
            disputed = disputed | BIT(call)
        :: else
        fi;
        makers[call]++;
        first_made[call] = (makers[call] < RANKS -> first_made[call] : 0);
        forbid(missed_mismatch, succeeded & disputed)
    }
}

inline report_success(is_wrong) {
    d_step {
        succeeded = succeeded | BIT(call);
        forbid(missed_mismatch, succeeded & disputed);
        forbid(wrong_data, is_wrong)
    }
}

inline fail_mesh() {
    d_step {
        forbid(false_alarm, !at_fault);
        failed = true
    }
}

/* Ends the faults, at any time, so that they hide no deadlock. */
bool faults_may_come = FAULTS;
active proctype fortune() {
end:
    atomic { faults_may_come -> faults_may_come = false }
}

inline be_killed() {
    faults_may_come && !killed -> at_fault = true; killed = BIT(rank); goto die
}

inline may_die() {
    if
    :: true
    :: be_killed()
    fi
}

#define LOST(missing) (gone & (with(look_again) -> (missing) : gone))

/* `missing` is the set of ranks that are still waited for, and `then` happens once it is empty. */
#define await(missing, then) \
    if \
    :: atomic { !(missing) -> then } \
    :: atomic { faults_may_come -> at_fault = true; fail_mesh(); goto give_up } \
    :: atomic { failed && with(heed_failure) -> goto give_up } \
    :: atomic { LOST(missing) && with(heed_death) -> goto give_up } \
    :: atomic { killed & BIT(rank) -> goto die } \
    :: atomic { be_killed() } \
    fi

/* A rank whose calls have all succeeded exits. One that has failed may live on. */
inline leave() {
    gone = gone | (failed && !(killed & BIT(rank)) -> 0 : BIT(rank))
}

mtype = {
    heed_failure, /* a wait looks at the failure word */
    heed_death,   /* a wait looks at who has gone */
    look_again    /* who is missing is found out after who has gone */
};
