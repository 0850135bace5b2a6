/* A collective's kernel on each of two GPUs: its launch, its greetings and its outcome.
 *
 * A kernel has two blocks, which run at their own pace. The process of block 0 also plays the
 * stream and the host between kernels. Kernels may have been queued long before, so only the rank's
 * own breaker stops them from starting. Both processes have `call`, `kind` and `offers`. */

#define RANKS 2

#include "faults.pml"

mtype = {
    two_sets, /* calls use the sets of greetings and packets in turn */
    compare,  /* read_greetings compares the signatures */
    any_alarm /* mfl_cuda_check looks at the alarm, which is every rank's, not at its own breaker */
};

#define peer (1 - rank)
#define SET (with(two_sets) -> call % 2 : 0)
#define FLAG (1 + call % 4) /* Ticket::flag, which here wraps after four calls */

/* A packet's flag and data arrive together. */
typedef Greeting { byte flag; mtype signature; bool offer };
Greeting greetings[2 * RANKS];
#define GREETING(owner) greetings[2 * (owner) + SET]

typedef Launch { byte number; mtype signature; bool offer; bool running; bool breaker };
Launch launches[RANKS];

inline post_greetings() {
    d_step {
        GREETING(peer).flag = FLAG;
        GREETING(peer).signature = kind;
        GREETING(peer).offer = offers
    }
}

#define read_greetings(then) \
    await((GREETING(rank).flag != FLAG) << peer, \
          if \
          :: GREETING(rank).signature != kind && with(compare) -> goto give_up \
          :: else -> then \
          fi)

#define may_launch (call < CALLS && !launches[rank].breaker && !(killed & BIT(rank)))

inline launch() {
    make_call(kind);
    launches[rank].number = call;
    launches[rank].signature = kind;
    launches[rank].offer = offers;
    launches[rank].running = true
}

/* These two by block 1. */
inline start_block() {
    launches[rank].running ->
    call = launches[rank].number;
    kind = launches[rank].signature;
    offers = launches[rank].offer
}

inline finish_block() {
    launches[rank].running = false;
    launches[rank].signature = 0;
    launches[rank].offer = false;
    call = 0; kind = 0; offers = false
}

inline open_breaker() {
    atomic { fail_mesh(); launches[rank].breaker = true }
}

/* By block 0, once the stream has been synchronised. */
inline mfl_cuda_check(result_is_wrong) {
    if
    :: (with(any_alarm) -> failed : launches[rank].breaker) || killed & BIT(rank)
    :: else -> report_success(result_is_wrong)
    fi;
    call++; kind = 0; offers = false
}
