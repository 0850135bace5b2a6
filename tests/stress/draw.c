#include "stress/draw.h"

#include "support/reference.h"

/* As powers of two. The smallest is covered densely, and so takes in the 40 bytes of a tiny
 * message. */
static const struct { int least, most; } size_classes[] = {{2, 6}, {7, 13}, {14, 19}, {20, 22}};

/* Algorithms change at a power of two, at a rank's share of one, or, on a GPU, at a peer's share of
 * one and a half. */
static int draw_threshold(dice *luck, int group_size, bool is_block, int rarity) {
    size_t level = 0;
    while (level + 1 < COUNT_OF(size_classes) && one_in(luck, rarity))
        level++;
    const int least = size_classes[level].least;
    const size_t bytes = (size_t)1 << (least + roll(luck, size_classes[level].most - least + 1));
    if (one_in(luck, 4) && group_size > 1 && bytes >= 256 * KIB && bytes <= MIB)
        return (int)(bytes / 2 * 3 / (group_size - 1) / 256 * 256);
    const bool shared = one_in(luck, 2) || (is_block && bytes * group_size > 4 * MIB);
    return (int)(shared ? bytes / group_size : bytes);
}

/* In elements: at a threshold, just beside it, or anywhere below. */
static size_t draw_count(dice *luck, mfl_dtype dtype, int group_size, bool is_block, int rarity) {
    const int limit = draw_threshold(luck, group_size, is_block, rarity) / (int)element_size(dtype);
    const int count = one_in(luck, 3) ? roll(luck, limit + 1) : limit + roll(luck, 5) - 2;
    return count > 0 ? count : 0;
}

/* Now and then, more than one GPU launch takes. */
static int draw_operands(dice *luck, call_kind kind, int rarity) {
    if (!one_in(luck, rarity))
        return 1 + roll(luck, 3);
    if (!one_in(luck, rarity * rarity))
        return 1 + roll(luck, 20);
    const bool are_messages = kind == SEND_RECV_BATCH || kind == SEND_RECV_CHAIN;
    const int most = are_messages ? MFL_MAX_TRANSFERS / 2 : DRAWN_BUFFERS / 2;
    return one_in(luck, 2) ? most : 1 + roll(luck, most);
}

/* The direct path needs everyone in mesh memory, so that is drawn more often. */
static placement draw_placement(dice *luck) {
    return one_in(luck, 4) ? MESH_BUFFERS : roll(luck, PLACEMENT_COUNT);
}

/* An initialiser would leave the order of the rolls to the compiler. */
static call_case draw_plain(dice *luck, call_kind kind, int group_size, int rarity) {
    call_case what = {.kind = kind, .seed = luck->seed};
    do {
        what.dtype = roll(luck, DTYPE_COUNT);
        what.op = roll(luck, MFL_XOR + 1);
    } while (!reduction_exists(what.dtype, what.op));
    what.count = draw_count(luck, what.dtype, group_size, call_kind_has_blocks(kind), rarity);
    what.root = roll(luck, group_size);
    what.operands = draw_operands(luck, kind, rarity);
    what.pairs = roll(luck, PAIRING_COUNT);
    what.blocks = roll(luck, SKEW_COUNT);
    what.in_place = one_in(luck, 3);
    what.misaligned = one_in(luck, 2);
    what.memory = draw_placement(luck);
    return what;
}

static uneven_case draw_uneven(dice *luck, int group_size, int rarity, bool on_gpu) {
    uneven_case what = {.seed = luck->seed};
    what.dtype = roll(luck, DTYPE_COUNT);
    what.row_length = roll(luck, 8);
    what.block_bytes = draw_count(luck, MFL_U8, group_size, true, rarity);
    what.traffic = roll(luck, TRAFFIC_COUNT);
    what.packed = one_in(luck, 2);
    what.on_device = one_in(luck, 2) && on_gpu;
    what.offsets = one_in(luck, 2);
    what.misaligned = one_in(luck, 2);
    what.memory = draw_placement(luck);
    return what;
}

drawn_call draw_call(dice *luck, int group_size, int rarity, bool on_gpu) {
    const int kind = roll(luck, CALL_KIND_COUNT + 2);
    if (kind < CALL_KIND_COUNT)
        return (drawn_call){.plain = draw_plain(luck, kind, group_size, rarity)};
    return (drawn_call){.is_uneven = true, .uneven = draw_uneven(luck, group_size, rarity, on_gpu)};
}

int draw_members(dice *luck, int ranks, int *members) {
    for (int i = 0; i < ranks; i++) {
        const int place = roll(luck, i + 1);
        members[i] = i;
        members[i] = members[place];
        members[place] = i;
    }
    return ranks < 2 ? ranks : 2 + roll(luck, ranks - 1);
}
