/* A timeout follows waits through the other meshes of processes on other nodes. As under PyTorch,
 * ranks of one node share a mesh with no network, and a rank keeps checking all of its meshes. */
#include "collective/blame.h"
#include "collective/scenarios.h"
#include "support/network.h"

#include <meshfold/request.h>
#include <stdio.h>
#include <string.h>

#define TIMEOUT 3.0 /* of rank 0's wait; no other ends */
#define LONG_TIMEOUT (20 * TIMEOUT)

enum { MOST_RANKS = 6 };

/* What happens to the last wait of the chain, once all have heard of it. */
typedef enum twist {
    LASTS,
    ENDS,         /* but the rank that was waiting does not go on */
    FALLS_SILENT, /* that rank checks its meshes no more */
} twist;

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

static void expect_verdict(rank *self, const chain *plot, mfl_status status) {
    char opening[96];
    const int cause = self->size - (plot->twist == LASTS ? 1 : 2);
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

    const long messages_before = traffic_sent(self).messages;
    const duo *own = &at.links[self->index];
    mfl_request *request = own->both ? start_barrier(self, own) : NULL;
    const double twist_time = seconds_now() + TIMEOUT / 3;
    bool has_arrived = false;
    for (bool failed = false; !rank_maximum(self, failed); pause_in(request)) {
        const twist now = seconds_now() < twist_time ? LASTS : plot->twist;
        if (now == ENDS && self->index == last && !has_arrived) {
            request = start_barrier(self, &at.links[last - 1]);
            has_arrived = true;
        }
        if (now != FALLS_SILENT || self->index != last - 1)
            failed = any_has_failed(&at) && self->index == 0;
    }
    if (self->index == 0)
        expect_verdict(self, plot, mfl_mesh_check(own->mesh));
    /* Ten summonses a second and as many testimonies, but none to a rank that does not answer. */
    const long messages = traffic_sent(self).messages - messages_before;
    expect(self, messages <= 20 * TIMEOUT + 4 * self->size, "sent %ld messages", messages);

    rank_meet(self);
    for (int i = 0; i < at.count; i++)
        mfl_mesh_abort(at.meshes[i], NULL);
    mfl_request_destroy(request);
    for (int i = 0; i < at.count; i++)
        mfl_mesh_destroy(at.meshes[i]);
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
    {0},
};
