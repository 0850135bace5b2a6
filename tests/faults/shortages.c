/* A rank that runs out of something. Calls take nothing, so this is about making the mesh, a group
 * and an allocation: the culprit has a little more on each attempt, until it is enough. */
#include "collective/allocation_count.h"
#include "faults/matrix.h"
#include "support/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 200, UNLIMITED = -1 };

typedef struct shortage {
    void (*limit)(int allowance);
    int least_across_nodes; /* that the network itself needs */
    mfl_status status;
} shortage;

static void set_limit(int resource, rlim_t value) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    setrlimit(resource, &limit);
}

/* The limit is the first vacant descriptor that is not allowed. */
static void limit_descriptors(int allowance) {
    rlim_t end = 0;
    for (int vacant = 0; (vacant += fcntl((int)end, F_GETFD) < 0) <= allowance;)
        end++;
    set_limit(RLIMIT_NOFILE, allowance == UNLIMITED ? RLIM_INFINITY : end);
}

static void limit_heap(int allowance) {
    allocation_limit(allowance);
}

/* In steps that grow, since the board is small and the staging large. */
static void limit_address_space(int allowance) {
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (sizes) {
        (void)!fgets(pages, sizeof pages, sizes);
        fclose(sizes);
    }
    const rlim_t used = strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE);
    set_limit(RLIMIT_AS, allowance == UNLIMITED ? RLIM_INFINITY : used + (64 * KIB << allowance));
}

/* glibc allocates NCCL's thread-local storage when a thread first calls it, or else aborts. */
static void use_nccl_once(rank *self) {
    require_ok(self, start_up(self, NULL));
    rank_meet(self);
    rank_destroy_mesh(self);
}

static void runs_short(rank *self, const cell *at) {
    if (on_gpu(self) && self->plan->nodes)
        use_nccl_once(self);
    const shortage *of = at->fault->detail;
    const int least = self->plan->nodes ? of->least_across_nodes : 0;
    for (int allowance = least; allowance < MOST_ATTEMPTS; allowance++) {
        rank_label(self, "an allowance of %d", allowance);
        mfl_options *options = rank_options(self);
        rank_meet(self);
        const double start = seconds_now();
        if (is_culprit(self, at))
            of->limit(allowance);
        const mfl_status status = start_up_with(self, NULL, options);
        if (is_culprit(self, at))
            of->limit(UNLIMITED);
        mfl_options_destroy(options);
        expect_promptly(self, start);
        if (!rank_maximum(self, status != MFL_OK)) {
            expect(self, allowance > least, "nothing was ever short");
            return;
        }
        if (is_culprit(self, at))
            expect_error(self, status, of->status, NULL);
        else if (on_gpu(self) && status == MFL_NO_MEMORY) /* all refuse device memory together */
            expect_error(self, status, MFL_NO_MEMORY, "has no room");
        else
            expect_verdict(self, at, status);
        rank_meet(self);
        rank_destroy_mesh(self);
    }
    rank_fail(self, "no allowance was enough");
}

/* A sanitizer needs descriptors and address space of its own, and an emulator ignores limits. */
static const char *needs_plain_process(void) {
#ifdef UNDER_SANITIZER
    return "a sanitizer does not survive the limit";
#else
    return getenv("TEST_EMULATED") ? "an emulator does not apply the limit" : NULL;
#endif
}

static const shortage descriptors = {limit_descriptors, 0, MFL_SYSTEM};
static const shortage heap = {limit_heap, 1, MFL_NO_MEMORY};
static const shortage address_space = {limit_address_space, 4, MFL_NO_MEMORY};

#define SHORT_OF(name, culprit, what, obstacle)                                                    \
    { name, runs_short, AS_PROCESSES, culprit, 0, MFL_PEER_LOST, what, obstacle, 0 }

const fault shortage_faults[] = {
    SHORT_OF("out-of-descriptors", 3, &descriptors, needs_plain_process),
    SHORT_OF("out-of-heap", 3, &heap, allocation_count_obstacle),
    SHORT_OF("out-of-address-space", 3, &address_space, needs_plain_process),
    SHORT_OF("rank-0-out-of-descriptors", 0, &descriptors, needs_plain_process),
    SHORT_OF("rank-0-out-of-heap", 0, &heap, allocation_count_obstacle),
    SHORT_OF("rank-0-out-of-address-space", 0, &address_space, needs_plain_process),
    {0},
};
