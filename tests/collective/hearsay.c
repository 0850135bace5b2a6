/* A timeout follows waits through the other meshes of processes on other nodes. As under PyTorch,
 * ranks of one node share a mesh with no network, and a rank keeps checking all of its meshes. */
#include "collective/blame.h"
#include "collective/scenarios.h"
#include "support/network.h"

#include <meshfold/request.h>
#include <meshfold/status.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIMEOUT 3.0 /* of rank 0's wait; no other ends */
#define LONG_TIMEOUT (20 * TIMEOUT)

enum { MOST_RANKS = 6 };

/* What happens to the last wait of the chain, once all have heard of it. */
typedef enum twist {
    LASTS,
    ENDS,         /* but the rank that was waiting does not go on */
    FALLS_SILENT, /* that rank checks its meshes no more */
    IS_UNHEARD,   /* the rank that it waits for never has */
} twist;

/* As a part of the timeout. Hearsay counts for half of that, so an end comes too late for it to run
 * out, and a silence only just early enough. */
static const double twist_times[IS_UNHEARD + 1] = {[ENDS] = 0.6, [FALLS_SILENT] = 0.44};

/* Each rank but the last waits for the next. */
typedef struct chain {
    twist twist;
    bool is_cycle; /* the last waits for rank 0 */
} chain;

typedef struct venues {
    mfl_mesh *meshes[MOST_RANKS + 2];
    int count;
    mfl_mesh *spanning[2]; /* by whether it has the long timeout */
    duo links[MOST_RANKS]; /* of each rank with the next, where this rank is one of them */
} venues;

static mfl_mesh *spanning_mesh(rank *self, venues *at, double timeout) {
    mfl_mesh **mesh = &at->spanning[timeout == LONG_TIMEOUT];
    if (!*mesh) {
        mfl_options *options = rank_options(self);
        require_ok(self, mfl_options_set_timeout(options, timeout));
        rank_meet(self);
        require_ok(self, mfl_mesh_create(NULL, options, mesh));
        mfl_options_destroy(options);
        at->meshes[at->count++] = *mesh;
    }
    return *mesh;
}

static void link_up(rank *self, venues *at, int first) {
    const int pair[2] = {first, (first + 1) % self->size};
    const double timeout = first == 0 ? TIMEOUT : LONG_TIMEOUT;
    duo *link = &at->links[first];
    if (self->plan->nodes[pair[0]] == self->plan->nodes[pair[1]]) {
        *link = duo_of(self, pair[0], pair[1], timeout);
        if (link->mesh)
            at->meshes[at->count++] = link->mesh;
    } else {
        link->mesh = spanning_mesh(self, at, timeout);
        if (self->index == pair[0] || self->index == pair[1])
            require_ok(self, mfl_group_create(link->mesh, pair, 2, &link->both));
        rank_meet(self);
    }
}

static mfl_request *start_barrier(rank *self, const duo *link) {
    mfl_request *request = NULL;
    if (!on_gpu(self))
        require_ok(self, mfl_request_create(link->mesh, &request));
    require_ok(self, mfl_barrier(link->both, request ? request : self->stream));
    return request;
}

/* A call that has only been started holds up nobody. */
static void pause_in(mfl_request *request) {
    const double seconds = 0.025;
    if (!request || mfl_request_wait_for(request, seconds))
        sleep_seconds(seconds);
}

static bool any_has_failed(const venues *at) {
    for (int i = 0; i < at->count; i++)
        if (mfl_mesh_check(at->meshes[i]) != MFL_OK)
            return true;
    return false;
}

static void leave(rank *self, const venues *at, mfl_request *request) {
    rank_meet(self);
    for (int i = 0; i < at->count; i++)
        mfl_mesh_abort(at->meshes[i], NULL);
    mfl_request_destroy(request);
    for (int i = 0; i < at->count; i++)
        mfl_mesh_destroy(at->meshes[i]);
}

static void expect_verdict(rank *self, const chain *plot, mfl_status status) {
    char opening[96];
    const int cause = self->size - (plot->twist == ENDS || plot->twist == FALLS_SILENT ? 2 : 1);
    if (plot->is_cycle)
        snprintf(opening, sizeof opening, "ranks wait for each other in a cycle");
    else if (self->plan->nodes[0] != self->plan->nodes[1])
        snprintf(opening, sizeof opening, "rank %d did not arrive", cause);
    else
        snprintf(opening, sizeof opening, "process %d (number %d of %d%s) did not arrive",
                 (int)rank_process(self, cause), cause, self->size,
                 self->plan->nodes[cause] == self->plan->nodes[0] ? "" : ", on another node");
    if (expect_error(self, status, MFL_TIMEOUT, "in another mesh"))
        expect(self, strstr(mfl_last_error(), opening) == mfl_last_error(),
               "wanted \"%s\" first: %s", opening, mfl_last_error());
}

static void chain_crosses_meshes(rank *self) {
    const chain *plot = self->plan->argument;
    const int last = self->size - 1;
    venues at = {0};
    for (int i = 0; i < last + plot->is_cycle; i++)
        link_up(self, &at, i);

    const duo *own = &at.links[self->index];
    const long messages_before = traffic_sent(self).messages;
    mfl_request *request = own->both ? start_barrier(self, own) : NULL;
    const double twist_time = seconds_now() + twist_times[plot->twist] * TIMEOUT;
    bool has_arrived = false;
    for (bool failed = false; !rank_maximum(self, failed); pause_in(request)) {
        const twist now = seconds_now() < twist_time ? LASTS : plot->twist;
        if (now == ENDS && self->index == last && !has_arrived) {
            request = start_barrier(self, &at.links[last - 1]);
            has_arrived = true;
        }
        if (self->index != (now == FALLS_SILENT ? last - 1 : now == IS_UNHEARD ? last : -1))
            failed = any_has_failed(&at) && self->index == 0;
    }
    if (self->index == 0)
        expect_verdict(self, plot, mfl_mesh_check(own->mesh));
    /* Ten summonses a second and as many testimonies, but one to a rank that does not answer. The
     * barrier takes another. */
    const long most = plot->twist == IS_UNHEARD ? 2 : (long)(20 * TIMEOUT) + 4L * self->size;
    const long messages = traffic_sent(self).messages - messages_before;
    expect(self, messages <= most, "sent %ld messages", messages);
    leave(self, &at, request);
}

static void expect_chain(rank *self, const char *wanted) {
    char *report = NULL;
    size_t bytes;
    FILE *file = open_memstream(&report, &bytes);
    require(self, file, "no memory");
    expect_ok(self, mfl_report_jobs(rank_process(self, self->index), MFL_REPORT_TABLE, file));
    fclose(file);
    expect(self, strstr(report, wanted), "wanted \"%s\" in:\n%s", wanted, report);
    free(report);
}

/* All ranks check their meshes for so long, and return together. */
static void keep_checking(rank *self, const venues *at, mfl_request *request, double seconds) {
    for (const double end = seconds_now() + seconds; !rank_maximum(self, seconds_now() > end);) {
        expect(self, !any_has_failed(at), "%s", mfl_last_error());
        pause_in(request);
    }
}

/* Rank 1 hears that rank 2 waits for rank 0. Then all go on, and rank 0 waits for rank 2, which is
 * at work and says nothing. */
static void testimony_ends_with_its_wait(rank *self) {
    venues at = {0};
    link_up(self, &at, 1);
    link_up(self, &at, 2);
    const duo *first = &at.links[self->index == 1 ? 1 : 2];
    mfl_request *request = self->index > 0 ? start_barrier(self, first) : NULL;
    keep_checking(self, &at, request, 1);
    if (self->index == 1)
        expect_chain(self,
                     "The hold-up is rank 0: rank 1 waits for rank 2, which waits for rank 0");
    rank_meet(self);
    if (self->index != 1)
        expect_ok(self, mfl_barrier(at.links[self->index == 0 ? 2 : 1].both, NULL));
    mfl_request_destroy(request);

    request = self->index == 0 ? start_barrier(self, first) : NULL;
    if (request && expect(self, !mfl_request_wait_for(request, 0.1), "the barrier has ended"))
        expect_chain(self, "The hold-up is rank 2: rank 0 waits for rank 2.");
    leave(self, &at, request);
}

#define CHAIN(title, where, placement, ...)                                                        \
    "hearsay/" title, chain_crosses_meshes, (where), sizeof(placement) - 1,                        \
        .nodes = (placement), .origin = MESH_LEFT_TO_BODY, .max_blocks = 4, .deadline = 90,        \
        .argument = &(const chain) {                                                               \
        __VA_ARGS__                                                                                \
    }

const scenario hearsay_scenarios[] = {
    {CHAIN("into-a-node", AS_PROCESSES, "abb", .twist = LASTS)},
    {CHAIN("out-of-a-node", AS_PROCESSES, "aabb", .twist = LASTS)},
    {CHAIN("and-back", CPU_PROCESSES, "aabba", .twist = LASTS)},
    {CHAIN("four-nodes", CPU_PROCESSES, "aabcdd", .twist = LASTS)},
    {CHAIN("cycle", AS_PROCESSES, "aabb", .is_cycle = true)},
    {CHAIN("wait-ends", AS_PROCESSES, "aabb", .twist = ENDS)},
    {CHAIN("witness-falls-silent", CPU_PROCESSES, "aabcd", .twist = FALLS_SILENT)},
    {CHAIN("one-summons", CPU_PROCESSES, "aab", .twist = IS_UNHEARD)},
    {"hearsay/ends-with-its-wait", testimony_ends_with_its_wait, CPU_PROCESSES, 3, .nodes = "aab",
     .origin = MESH_LEFT_TO_BODY},
    {0},
};
