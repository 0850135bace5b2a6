/* The IR: what one rank computes, in SSA form. Every rank runs the same graph on its own shards.
 *
 * Nodes mean what the StableHLO operations of the same names mean. Everything lives in an arena. */
#ifndef MFL_GRAPH_GRAPH_H
#define MFL_GRAPH_GRAPH_H

#include "graph/arena.h"
#include "graph/function.h"
#include "graph/type.h"

typedef struct mfl_location {
    int line, column;
} mfl_location;

typedef struct mfl_integers {
    const int64_t *items;
    size_t count;
} mfl_integers;

/* A partition of the ranks: group g is members[starts[g]] up to members[starts[g + 1]], in order.
 * Unused entries are zero, so that equal partitions have equal bytes; likewise for a sharding. */
typedef struct mfl_groups {
    uint8_t count;
    uint8_t starts[MFL_MAX_RANKS + 1];
    uint8_t members[MFL_MAX_RANKS];
} mfl_groups;

/* How a global array is cut into equal blocks and dealt to the ranks. A NULL sharding leaves the
 * whole array on every rank. */
typedef struct mfl_sharding {
    uint8_t blocks[MFL_MAX_DIMENSIONS];                  /* along each dimension */
    uint8_t position[MFL_MAX_RANKS][MFL_MAX_DIMENSIONS]; /* of each rank's block */
    uint8_t copy[MFL_MAX_RANKS]; /* ranks with the same number hold the array once between them */
} mfl_sharding;

_Static_assert(MFL_MAX_RANKS <= UINT8_MAX, "ranks are stored in bytes");

typedef struct mfl_value {
    mfl_type type;
    size_t id;             /* below the graph's value_count, for side tables */
    struct mfl_node *node; /* NULL for an argument */
} mfl_value;

typedef enum mfl_node_kind {
    MFL_NODE_CONSTANT,
    MFL_NODE_IOTA,
    MFL_NODE_RANK, /* this rank's number, as a u32 */
    MFL_NODE_ELEMENTWISE,
    MFL_NODE_BROADCAST,
    MFL_NODE_RESHAPE,
    MFL_NODE_TRANSPOSE,
    MFL_NODE_REVERSE,
    MFL_NODE_SLICE,
    MFL_NODE_SHARD, /* this rank's block of a whole array */
    MFL_NODE_CONCATENATE,
    MFL_NODE_PAD,
    MFL_NODE_REDUCE,
    MFL_NODE_DOT,
    /* Collectives take any number of operands and give a result for each. */
    MFL_NODE_ALL_REDUCE,
    MFL_NODE_REDUCE_SCATTER,
    MFL_NODE_ALL_GATHER,
    MFL_NODE_ALL_TO_ALL,
    MFL_NODE_PERMUTE,
} mfl_node_kind;

typedef struct mfl_slice {
    mfl_integers start, limit, stride;
} mfl_slice;

typedef struct mfl_padding {
    mfl_integers low, high, interior;
} mfl_padding;

/* Dimensions of the left operand at index 0, and of the right at 1. */
typedef struct mfl_dot {
    mfl_integers batch[2], contracting[2];
} mfl_dot;

typedef struct mfl_exchange {
    const mfl_groups *groups;      /* all but a permute */
    int64_t split;                 /* reduce-scatter, all-to-all: the dimension that is dealt out */
    int64_t join;                  /* all-gather, all-to-all: the dimension that grows */
    mfl_integers sources, targets; /* permute */
} mfl_exchange;

typedef struct mfl_node {
    mfl_node_kind kind;
    mfl_location location;
    struct mfl_node *next;
    mfl_value **operands;
    size_t operand_count;
    mfl_value *results;
    size_t result_count;
    mfl_function function; /* elementwise, reduce, all-reduce, reduce-scatter */
    union {
        const void *bytes;            /* constant */
        int64_t dimension;            /* iota, concatenate */
        mfl_integers dimensions;      /* broadcast, transpose, reverse, reduce */
        const mfl_sharding *sharding; /* shard */
        mfl_slice slice;
        mfl_padding padding;
        mfl_dot dot;
        mfl_exchange exchange;
    };
} mfl_node;

/* An argument or result: this rank's shard, and how the shards make up the global array. */
typedef struct mfl_port {
    mfl_value *value;
    const mfl_sharding *sharding;
} mfl_port;

typedef struct mfl_ports {
    mfl_port *items;
    size_t count;
} mfl_ports;

typedef struct mfl_graph {
    mfl_arena *arena;
    int ranks;
    mfl_ports arguments, results;
    mfl_node *first, *last; /* in execution order */
    size_t value_count;
} mfl_graph;

static inline bool mfl_node_is_collective(const mfl_node *node) {
    return node->kind >= MFL_NODE_ALL_REDUCE;
}

static inline int mfl_groups_size(const mfl_groups *groups, int group) {
    return groups->starts[group + 1] - groups->starts[group];
}

bool mfl_integers_contain(mfl_integers list, int64_t value);

/* Checks a node's operands and attributes and works out the type of result `index`. Where they do
 * not settle it (a reshape's shape, a conversion's element type), that part of `*type` is kept. */
mfl_status mfl_node_infer(const mfl_graph *graph, const mfl_node *node, size_t index,
                          mfl_type *type);

/* Checks that every value is defined once, before its uses, with the type that its node implies. */
mfl_status mfl_graph_verify(const mfl_graph *graph);

/* Unlinks the nodes on which no result depends. */
mfl_status mfl_graph_remove_dead(mfl_graph *graph);

const char *mfl_node_name(const mfl_node *node);
void mfl_graph_print(const mfl_graph *graph, FILE *file);
void mfl_graph_print_collectives(const mfl_graph *graph, FILE *file);

#endif
