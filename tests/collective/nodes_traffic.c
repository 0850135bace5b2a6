/* What crosses the network, counted: the formulas of docs/nodes.md. */
#include "collective/scenarios.h"
#include "support/call.h"
#include "support/network.h"
#include "support/process.h"

static int node_count(const rank *self) {
    return mfl_mesh_node(self->mesh, self->size - 1) + 1;
}

static bool leads(const rank *self) {
    return self->index % (self->size / node_count(self)) == 0;
}

static long greeting_steps(const rank *self) {
    long steps = 0;
    while (1 << steps < node_count(self))
        steps++;
    return steps;
}

/* What this rank sends for one checked call. */
static traffic cost_of(rank *self, const group *on, call_case what) {
    const traffic before = traffic_sent(self);
    call_check(self, on, &what);
    const traffic after = traffic_sent(self);
    return (traffic){after.messages - before.messages, after.bytes - before.bytes,
                     after.tests - before.tests};
}

static long sum_over_node(rank *self, long value) {
    long sum = 0;
    for (int peer = 0; peer < self->size; peer++) {
        const long theirs = rank_maximum(self, peer == self->index ? value : 0);
        if (mfl_mesh_node(self->mesh, peer) == mfl_mesh_node(self->mesh, self->index))
            sum += theirs;
    }
    return sum;
}

static void groups_within_a_node_send_nothing(rank *self) {
    const traffic before = traffic_sent(self);
    const group within = group_by_axes(self, "y");
    for (call_kind kind = 0; kind < CALL_KIND_COUNT; kind++)
        for (size_t count = 1; count < 200000; count *= 300)
            call_check(self, &within, &(call_case){kind, MFL_F32, .count = count});
    expect(self, traffic_sent(self).messages == before.messages, "sent %ld messages",
           traffic_sent(self).messages - before.messages);

    const group across = group_by_axes(self, "x");
    expect(self, cost_of(self, &across, (call_case){.kind = BARRIER}).messages == 1,
           "a barrier across nodes was not counted");
}

/* Only a wait that drags on listens for the other nodes, and a message to oneself has none. */
static void messages_within_a_node_ask_the_network_nothing(rank *self) {
    enum { CALLS = 50 };
    const group within = group_by_axes(self, "y");
    const call_case to_itself = {SEND_RECV_BATCH, MFL_F32, .count = 1, .pairs = SELF_ONLY};
    const traffic before = traffic_sent(self);
    call prepared;
    call_prepare(self, &within, &to_itself, &prepared);
    for (int i = 0; i < CALLS; i++)
        require_ok(self, call_issue(&prepared, NULL));
    const long tests = traffic_sent(self).tests - before.tests;
    expect(self, tests < CALLS, "%d calls tested %ld transfers", CALLS, tests);
}

static void small_calls_take_logarithmic_steps(rank *self) {
    const group all = group_by_axes(self, NULL);
    const long steps = leads(self) ? greeting_steps(self) : 0;
    for (call_kind kind = ALL_REDUCE; kind <= PERMUTE; kind++) {
        if (kind == ALL_TO_ALL_V)
            continue;
        const long least = cost_of(self, &all, (call_case){kind, MFL_U8, .count = 1}).messages;
        expect(self, least == steps, "sent %ld messages, wanted %ld", least, steps);
        const size_t count = call_kind_has_blocks(kind) ? 1100 / self->size + 1 : 1100;
        const long small = cost_of(self, &all, (call_case){kind, MFL_U8, .count = count}).messages;
        expect(self, small <= 2 * steps, "sent %ld messages, wanted at most %ld", small, 2 * steps);
    }
}

static void short_blocks_travel_together(rank *self) {
    const group all = group_by_axes(self, NULL);
    const traffic sent = cost_of(self, &all, (call_case){ALL_TO_ALL, MFL_U8, .count = 4 * KIB});
    const long messages = sum_over_node(self, sent.messages);
    const long wanted = greeting_steps(self) + node_count(self) - 1;
    expect(self, messages == wanted, "the node sent %ld messages, wanted %ld", messages, wanted);
}

static void short_uneven_blocks_travel_together(rank *self) {
    const group all = group_by_axes(self, NULL);
    const long together = greeting_steps(self) + node_count(self) - 1;
    const struct {
        call_case what;
        long all_messages;
    } rows[] = {
        {{ALL_TO_ALL_V, MFL_U8, .count = 3 * KIB}, node_count(self) * together},
        /* One block is long, and may be within a node. */
        {{ALL_TO_ALL_V, MFL_U8, .count = 3 * KIB, .blocks = ONE_HOT_PAIR},
         node_count(self) * together + 1},
        {{ALL_TO_ALL_V, MFL_U8, .count = 0}, node_count(self) * greeting_steps(self)},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const long own = cost_of(self, &all, rows[i].what).messages;
        long messages = 0;
        for (int peer = 0; peer < self->size; peer++)
            messages += rank_maximum(self, peer == self->index ? own : 0);
        expect(self, messages <= rows[i].all_messages, "sent %ld messages, wanted at most %ld",
               messages, rows[i].all_messages);
    }
}

static void large_calls_send_the_least(rank *self) {
    const long size = self->size;
    const long nodes = node_count(self);
    const long here = size / nodes;
    const long count = 3 * 5 * 16 * KIB; /* which every cut divides evenly */
    const bool with_root = mfl_mesh_node(self->mesh, self->index) == 0;
    const struct {
        call_case what;
        long node_bytes;
    } rows[] = {
        {{ALL_REDUCE, MFL_F32, .count = count}, 2 * (nodes - 1) * 4 * count / nodes},
        {{ALL_REDUCE, MFL_BF16, .count = count},
         nodes == 2 ? 4 * count : (nodes - 1) * (4 + 2) * count / nodes},
        {{ALL_REDUCE, MFL_BF16, count, .op = MFL_MAX}, 2 * (nodes - 1) * 2 * count / nodes},
        {{REDUCE_SCATTER, MFL_BF16, .count = count}, (size - here) * 4 * count},
        {{ALL_GATHER, MFL_U8, .count = count}, (nodes - 1) * here * count},
        {{ALL_TO_ALL, MFL_U8, .count = count}, here * (size - here) * count},
        {{BROADCAST, MFL_U8, .count = count},
         with_root ? count : (nodes - 2) * count / (nodes - 1)},
    };
    const group all = group_by_axes(self, NULL);
    const long greeting = cost_of(self, &all, (call_case){.kind = BARRIER}).bytes;
    expect(self, greeting <= (leads(self) ? 8 * (long)KIB : 0), "greeted with %ld bytes", greeting);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const long bytes = cost_of(self, &all, rows[i].what).bytes - greeting;
        const long share = rows[i].node_bytes / here;
        expect(self, bytes >= share - share / 100 && bytes <= share + share / 100,
               "sent %ld bytes, wanted a share of %ld", bytes, share);
    }
}

/* Threads map what they share once, so one of them sees all nodes' memory. */
static void memory_follows_the_formula(rank *self) {
    const size_t here = self->size / node_count(self);
    int local[MFL_MAX_RANKS];
    for (size_t i = 0; i < here; i++)
        local[i] = (int)(self->index / here * here + i);
    const size_t at_first = mapped_library_memory();
    (void)group_by_list(self, local, (int)here);
    const size_t within = mapped_library_memory() - at_first;
    (void)group_by_axes(self, NULL);
    const size_t for_each_node =
        (mapped_library_memory() - at_first - 2 * within) / node_count(self);
    const size_t message_slots = here * (self->size < 8 ? self->size : 8) * MIB;
    const size_t staging = (2 * here + 6) * 512 * KIB;
    expect(self,
           for_each_node >= staging + message_slots &&
               for_each_node <= staging + message_slots + here * 128 * KIB,
           "a node has %zu bytes more than for a group of its own", for_each_node);
}

const scenario node_traffic_scenarios[] = {
    {"nodes/within-one", groups_within_a_node_send_nothing, CPU_THREADS, 6, .shape = "x=2,y=3",
     .nodes = "aaabbb"},
    {"nodes/messages-within-one", messages_within_a_node_ask_the_network_nothing, CPU_THREADS, 4,
     .shape = "x=2,y=2", .nodes = "aabb"},
    {"nodes/steps-2", small_calls_take_logarithmic_steps, CPU_THREADS, 6, .nodes = "aaabbb"},
    {"nodes/steps-5", small_calls_take_logarithmic_steps, CPU_THREADS, 10, .nodes = "aabbccddee"},
    {"nodes/steps-16", small_calls_take_logarithmic_steps, CPU_THREADS, 16,
     .nodes = "abcdefghijklmnop", .arena_bytes = MIB},
    {"nodes/together", short_blocks_travel_together, CPU_THREADS, 9, .nodes = "aaabbbccc"},
    {"nodes/together-uneven", short_uneven_blocks_travel_together, CPU_THREADS, 9,
     .nodes = "aaabbbccc"},
    {"nodes/bytes-2", large_calls_send_the_least, CPU_THREADS, 8, .nodes = "aaaabbbb"},
    {"nodes/bytes-3", large_calls_send_the_least, CPU_THREADS, 6, .nodes = "aabbcc"},
    {"nodes/bytes-5", large_calls_send_the_least, CPU_THREADS, 5, .nodes = "abcde"},
    {"nodes/memory", memory_follows_the_formula, CPU_THREADS, 8, .nodes = "aaaabbbb"},
    {0},
};
