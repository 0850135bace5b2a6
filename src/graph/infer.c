/* The typing rule of each kind of node. The builder and the verifier share them. */
#include <inttypes.h>

#include "base/error.h"
#include "graph/graph.h"

#define invalid(...) mfl_fail(MFL_INVALID, __VA_ARGS__)
#define NAME(type) mfl_type_name(type).text

/* Checks that the dimensions are the type's and not yet in the bit set `*seen`, and adds them. */
static mfl_status claim(mfl_integers dimensions, const mfl_type *type, unsigned *seen) {
    for (size_t i = 0; i < dimensions.count; i++) {
        const int64_t d = dimensions.items[i];
        if (d < 0 || d >= type->dimensions)
            return invalid("%s has no dimension %" PRId64, NAME(type), d);
        if (*seen >> d & 1)
            return invalid("dimension %" PRId64 " is named twice", d);
        *seen |= 1U << d;
    }
    return MFL_OK;
}

static mfl_status check_dimensions(mfl_integers dimensions, const mfl_type *type) {
    return claim(dimensions, type, &(unsigned){0});
}

static mfl_status check_dimension(int64_t dimension, const mfl_type *type) {
    return check_dimensions((mfl_integers){&dimension, 1}, type);
}

static mfl_status check_one_each(mfl_integers list, const mfl_type *type) {
    if (list.count != (size_t)type->dimensions)
        return invalid("a list has %zu entries, but %s has %d dimensions", list.count, NAME(type),
                       type->dimensions);
    return MFL_OK;
}

static mfl_status check_scalar_for(const mfl_type *scalar, const mfl_type *array) {
    if (scalar->dimensions != 0 || scalar->dtype != array->dtype)
        return invalid("%s needs a scalar of its element type, not %s", NAME(array), NAME(scalar));
    return MFL_OK;
}

static mfl_status check_function(mfl_function function, const mfl_type *type) {
    if (!mfl_function_accepts(function, type->dtype))
        return invalid("%s is not defined on %s", mfl_function_traits_of(function)->name,
                       mfl_dtype_name(type->dtype));
    return MFL_OK;
}

static mfl_status check_reduction(mfl_function function, const mfl_type *type) {
    if (!mfl_function_as_op(function, &(mfl_op){0}))
        return invalid("%s is no reduction", mfl_function_traits_of(function)->name);
    return check_function(function, type);
}

/* Appends the extents of `from` that are not in the bit set `taken`. */
static mfl_status append_others(mfl_type *type, const mfl_type *from, unsigned taken) {
    for (int d = 0; d < from->dimensions; d++) {
        if (taken >> d & 1)
            continue;
        if (type->dimensions == MFL_MAX_DIMENSIONS)
            return mfl_fail(MFL_UNSUPPORTED, "over %d dimensions", MFL_MAX_DIMENSIONS);
        type->shape[type->dimensions++] = from->shape[d];
    }
    return MFL_OK;
}

/* ---- Nodes that stay on one rank ---- */

static mfl_status infer_elementwise(const mfl_node *node, mfl_type *type) {
    const mfl_type *last = &node->operands[node->operand_count - 1]->type;
    MFL_TRY(check_function(node->function, last));
    for (size_t i = 0; i < node->operand_count; i++) {
        mfl_type wanted = *last;
        if (node->function == MFL_FN_SELECT && i == 0)
            wanted.dtype = MFL_BOOL;
        if (!mfl_type_equal(&node->operands[i]->type, &wanted))
            return invalid("operand %zu is %s; need %s", i, NAME(&node->operands[i]->type),
                           NAME(&wanted));
    }
    const mfl_dtype requested = type->dtype;
    *type = *last;
    if (node->function == MFL_FN_CONVERT)
        type->dtype = requested;
    if (mfl_function_traits_of(node->function)->gives_bool)
        type->dtype = MFL_BOOL;
    return MFL_OK;
}

static mfl_status infer_broadcast(mfl_integers dimensions, const mfl_type *input, mfl_type *type) {
    MFL_TRY(check_one_each(dimensions, input));
    MFL_TRY(check_dimensions(dimensions, type));
    type->dtype = input->dtype;
    for (int d = 0; d < input->dimensions; d++)
        if (input->shape[d] != 1 && input->shape[d] != type->shape[dimensions.items[d]])
            return invalid("dimension %d of %s does not fit dimension %" PRId64 " of %s", d,
                           NAME(input), dimensions.items[d], NAME(type));
    return MFL_OK;
}

static mfl_status infer_reshape(const mfl_type *input, mfl_type *type) {
    MFL_TRY(mfl_type_check(type));
    type->dtype = input->dtype;
    if (mfl_type_count(input) != mfl_type_count(type))
        return invalid("%s and %s differ in size", NAME(input), NAME(type));
    return MFL_OK;
}

static mfl_status infer_transpose(mfl_integers order, const mfl_type *input, mfl_type *type) {
    MFL_TRY(check_one_each(order, input));
    MFL_TRY(check_dimensions(order, input));
    *type = *input;
    for (int d = 0; d < input->dimensions; d++)
        type->shape[d] = input->shape[order.items[d]];
    return MFL_OK;
}

static mfl_status infer_slice(const mfl_slice *slice, const mfl_type *input, mfl_type *type) {
    MFL_TRY(check_one_each(slice->start, input));
    MFL_TRY(check_one_each(slice->limit, input));
    MFL_TRY(check_one_each(slice->stride, input));
    *type = *input;
    for (int d = 0; d < input->dimensions; d++) {
        const int64_t start = slice->start.items[d], limit = slice->limit.items[d];
        const int64_t stride = slice->stride.items[d];
        if (start < 0 || start > limit || limit > input->shape[d] || stride < 1)
            return invalid("%" PRId64 ":%" PRId64 ":%" PRId64 " is no range of dimension %d of %s",
                           start, limit, stride, d, NAME(input));
        type->shape[d] = start == limit ? 0 : (limit - start - 1) / stride + 1;
    }
    return MFL_OK;
}

static mfl_status divide_dimension(mfl_type *type, int64_t dimension, int parts) {
    MFL_TRY(check_dimension(dimension, type));
    if (parts < 1 || type->shape[dimension] % parts)
        return invalid("dimension %" PRId64 " of %s does not divide into %d parts", dimension,
                       NAME(type), parts);
    type->shape[dimension] /= parts;
    return MFL_OK;
}

static mfl_status infer_shard(const mfl_sharding *sharding, const mfl_type *input, mfl_type *type) {
    *type = *input;
    for (int d = 0; d < input->dimensions; d++)
        MFL_TRY(divide_dimension(type, d, sharding->blocks[d]));
    return MFL_OK;
}

static mfl_status infer_concatenate(const mfl_node *node, mfl_type *type) {
    *type = node->operands[0]->type;
    MFL_TRY(check_dimension(node->dimension, type));
    for (size_t i = 1; i < node->operand_count; i++) {
        mfl_type part = node->operands[i]->type;
        const int64_t extent = part.shape[node->dimension];
        part.shape[node->dimension] = type->shape[node->dimension];
        if (!mfl_type_equal(&part, type))
            return invalid("%s cannot follow %s along dimension %" PRId64,
                           NAME(&node->operands[i]->type), NAME(&node->operands[0]->type),
                           node->dimension);
        type->shape[node->dimension] += extent;
        MFL_TRY(mfl_type_check(type));
    }
    return MFL_OK;
}

static bool within_limit(int64_t amount) {
    return amount >= -MFL_MAX_ELEMENTS && amount <= MFL_MAX_ELEMENTS;
}

static mfl_status infer_pad(const mfl_node *node, mfl_type *type) {
    const mfl_padding *padding = &node->padding;
    *type = node->operands[0]->type;
    MFL_TRY(check_scalar_for(&node->operands[1]->type, type));
    MFL_TRY(check_one_each(padding->low, type));
    MFL_TRY(check_one_each(padding->high, type));
    MFL_TRY(check_one_each(padding->interior, type));
    for (int d = 0; d < type->dimensions; d++) {
        const int64_t low = padding->low.items[d], high = padding->high.items[d];
        const int64_t interior = padding->interior.items[d];
        const int64_t gaps = type->shape[d] ? type->shape[d] - 1 : 0;
        if (!within_limit(low) || !within_limit(high) || interior < 0 ||
            interior > MFL_MAX_ELEMENTS / (gaps + 1))
            return invalid("the padding of dimension %d is out of range", d);
        type->shape[d] += low + gaps * interior + high;
    }
    return MFL_OK;
}

static mfl_status infer_reduce(const mfl_node *node, mfl_type *type) {
    const mfl_type *input = &node->operands[0]->type;
    unsigned reduced = 0;
    MFL_TRY(check_reduction(node->function, input));
    MFL_TRY(check_scalar_for(&node->operands[1]->type, input));
    MFL_TRY(claim(node->dimensions, input, &reduced));
    *type = (mfl_type){.dtype = input->dtype};
    return append_others(type, input, reduced);
}

static mfl_status check_paired(const mfl_integers lists[2], const mfl_type *left,
                               const mfl_type *right, const char *role) {
    bool paired = lists[0].count == lists[1].count;
    for (size_t i = 0; paired && i < lists[0].count; i++)
        paired = left->shape[lists[0].items[i]] == right->shape[lists[1].items[i]];
    if (!paired)
        return invalid("the %s dimensions of %s and %s differ", role, NAME(left), NAME(right));
    return MFL_OK;
}

static mfl_status infer_dot(const mfl_node *node, mfl_type *type) {
    const mfl_type *left = &node->operands[0]->type, *right = &node->operands[1]->type;
    unsigned taken[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        MFL_TRY(claim(node->dot.batch[side], side ? right : left, &taken[side]));
        MFL_TRY(claim(node->dot.contracting[side], side ? right : left, &taken[side]));
    }
    MFL_TRY(check_paired(node->dot.batch, left, right, "batching"));
    MFL_TRY(check_paired(node->dot.contracting, left, right, "contracting"));
    type->dimensions = 0;
    for (size_t i = 0; i < node->dot.batch[0].count; i++)
        type->shape[type->dimensions++] = left->shape[node->dot.batch[0].items[i]];
    MFL_TRY(append_others(type, left, taken[0]));
    return append_others(type, right, taken[1]);
}

/* ---- Collectives ---- */

static mfl_status claim_rank(int64_t rank, int ranks, bool *seen, const char *role) {
    if (rank < 0 || rank >= ranks)
        return invalid("rank %" PRId64 " is %s, but there are %d ranks", rank, role, ranks);
    if (seen[rank])
        return invalid("rank %" PRId64 " is %s twice", rank, role);
    seen[rank] = true;
    return MFL_OK;
}

static mfl_status check_pairs(const mfl_exchange *exchange, int ranks) {
    bool sends[MFL_MAX_RANKS] = {0}, receives[MFL_MAX_RANKS] = {0};
    if (exchange->sources.count != exchange->targets.count)
        return invalid("%zu sources have %zu targets", exchange->sources.count,
                       exchange->targets.count);
    for (size_t i = 0; i < exchange->sources.count; i++) {
        MFL_TRY(claim_rank(exchange->sources.items[i], ranks, sends, "a source"));
        MFL_TRY(claim_rank(exchange->targets.items[i], ranks, receives, "a target"));
    }
    return MFL_OK;
}

/* Only an all-reduce may have groups of different sizes: the others' shapes depend on the size. */
static mfl_status check_groups(const mfl_node *node, int ranks) {
    const mfl_groups *groups = node->exchange.groups;
    bool seen[MFL_MAX_RANKS] = {0};
    for (int i = 0; i < groups->starts[groups->count]; i++)
        MFL_TRY(claim_rank(groups->members[i], ranks, seen, "in a group"));
    for (int rank = 0; rank < ranks; rank++)
        if (!seen[rank])
            return invalid("rank %d is in no group", rank);
    for (int g = 1; g < groups->count && node->kind != MFL_NODE_ALL_REDUCE; g++)
        if (mfl_groups_size(groups, g) != mfl_groups_size(groups, 0))
            return invalid("the groups differ in size");
    return MFL_OK;
}

static mfl_status infer_collective(const mfl_node *node, int ranks, size_t index, mfl_type *type) {
    const mfl_exchange *exchange = &node->exchange;
    *type = node->operands[index]->type;
    if (node->kind == MFL_NODE_PERMUTE)
        return check_pairs(exchange, ranks);
    MFL_TRY(check_groups(node, ranks));
    const int size = mfl_groups_size(exchange->groups, 0);
    if (node->kind == MFL_NODE_ALL_REDUCE || node->kind == MFL_NODE_REDUCE_SCATTER)
        MFL_TRY(check_reduction(node->function, type));
    if (node->kind == MFL_NODE_ALL_TO_ALL || node->kind == MFL_NODE_REDUCE_SCATTER)
        MFL_TRY(divide_dimension(type, exchange->split, size));
    if (node->kind == MFL_NODE_ALL_TO_ALL || node->kind == MFL_NODE_ALL_GATHER) {
        MFL_TRY(check_dimension(exchange->join, type));
        type->shape[exchange->join] *= size;
    }
    return MFL_OK;
}

/* ---- Dispatch ---- */

static bool has_right_counts(const mfl_node *node) {
    if (mfl_node_is_collective(node))
        return node->operand_count > 0 && node->result_count == node->operand_count;
    if (node->result_count != 1)
        return false;
    switch (node->kind) {
    case MFL_NODE_CONSTANT:
    case MFL_NODE_IOTA:
    case MFL_NODE_RANK: return node->operand_count == 0;
    case MFL_NODE_ELEMENTWISE:
        return node->operand_count == mfl_function_traits_of(node->function)->arity;
    case MFL_NODE_CONCATENATE: return node->operand_count > 0;
    case MFL_NODE_PAD:
    case MFL_NODE_REDUCE:
    case MFL_NODE_DOT: return node->operand_count == 2;
    default: return node->operand_count == 1;
    }
}

static mfl_status infer(const mfl_graph *graph, const mfl_node *node, size_t index,
                        mfl_type *type) {
    mfl_value *const *operands = node->operands;
    switch (node->kind) {
    case MFL_NODE_CONSTANT: return MFL_OK;
    case MFL_NODE_IOTA: return check_dimension(node->dimension, type);
    case MFL_NODE_RANK: *type = (mfl_type){.dtype = MFL_U32}; return MFL_OK;
    case MFL_NODE_ELEMENTWISE: return infer_elementwise(node, type);
    case MFL_NODE_BROADCAST: return infer_broadcast(node->dimensions, &operands[0]->type, type);
    case MFL_NODE_RESHAPE: return infer_reshape(&operands[0]->type, type);
    case MFL_NODE_TRANSPOSE: return infer_transpose(node->dimensions, &operands[0]->type, type);
    case MFL_NODE_REVERSE:
        *type = operands[0]->type;
        return check_dimensions(node->dimensions, type);
    case MFL_NODE_SLICE: return infer_slice(&node->slice, &operands[0]->type, type);
    case MFL_NODE_SHARD: return infer_shard(node->sharding, &operands[0]->type, type);
    case MFL_NODE_CONCATENATE: return infer_concatenate(node, type);
    case MFL_NODE_PAD: return infer_pad(node, type);
    case MFL_NODE_REDUCE: return infer_reduce(node, type);
    case MFL_NODE_DOT: return infer_dot(node, type);
    default: return infer_collective(node, graph->ranks, index, type);
    }
}

mfl_status mfl_node_infer(const mfl_graph *graph, const mfl_node *node, size_t index,
                          mfl_type *type) {
    if (!has_right_counts(node))
        return invalid("%s cannot have %zu operands and %zu results", mfl_node_name(node),
                       node->operand_count, node->result_count);
    MFL_TRY(infer(graph, node, index, type));
    return mfl_type_check(type);
}
