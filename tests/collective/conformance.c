/* The conformance table: every call, against the reference, on every transport.
 *
 * Where one algorithm hands over to the next is not public, so sizes double from one element up.
 * The full product of calls, sizes and variants would take hours; instead each size gets a few
 * placements, and the remaining choices are drawn from the case's number. */
#include "collective/conformance.h"

#include "collective/scenarios.h"
#include "support/call.h"
#include "support/reference.h"
#include "support/values.h"

typedef struct progress {
    rank *self;
    const coverage *row;
    group on;
    uint64_t cases;
    bool broken; /* the mesh has failed */
} progress;

/* The next case of this kind and size, with everything else drawn. */
static call_case draw_case(progress *run, call_kind kind, size_t bytes) {
    const uint64_t seed = mix(mix(run->on.size, bytes), run->cases++);
    call_case what = {
        .kind = kind,
        .dtype = mix(seed, 0) % DTYPE_COUNT,
        .op = mix(seed, 1) % OP_COUNT,
        .root = (int)(mix(seed, 2) % run->on.size),
        .operands = 1 + (int)(mix(seed, 3) % 7),
        .pairs = mix(seed, 4) % 2 ? RING : mix(seed, 5) % PAIRING_COUNT,
        .blocks = mix(seed, 6) % SKEW_COUNT,
        .in_place = mix(seed, 7) % 2,
        .misaligned = mix(seed, 8) % 2,
        .memory = mix(seed, 9) % PLACEMENT_COUNT,
        .seed = seed,
    };
    if (!reduction_exists(what.dtype, what.op))
        what.op = MFL_SUM;
    return what;
}

/* Aligned cases sit exactly on the size, where a boundary would be; the others are ragged. */
static void run_case(progress *run, call_case what, size_t bytes) {
    const size_t blocks = call_kind_has_blocks(what.kind) ? run->on.size : 1;
    what.count = (bytes / blocks + element_size(what.dtype) - 1) / element_size(what.dtype);
    if (bytes > 0 && (what.misaligned || mix(what.seed, 10) % 2))
        what.count = (what.count + mix(what.seed, 11) % (what.count / 4 + 1)) | 1;

    char label[sizeof run->self->label];
    call_describe(&what, label, sizeof label);
    if (!run->broken && run->on.handle && case_is_selected(label))
        run->broken = !call_check(run->self, &run->on, &what);
}

/* Any four variants in a row try each placement; all eight try each in place and out of place. */
static void sweep_sizes(progress *run, call_kind kind) {
    const coverage *row = run->row;
    const size_t growth = row->growth ? row->growth : 2;
    unsigned variant = kind;
    for (size_t bytes = row->sizes_from; bytes <= row->sizes_to;
         bytes = bytes ? bytes * growth : 4) {
        for (int i = 0; i < row->variants; i++, variant++) {
            call_case what = draw_case(run, kind, bytes);
            what.memory = variant % PLACEMENT_COUNT;
            what.in_place = (variant + variant / PLACEMENT_COUNT) % 2;
            run_case(run, what, bytes);
        }
    }
}

static void sweep_reductions(progress *run, call_kind kind) {
    for (size_t i = 0; i < COUNT_OF(run->row->reduction_sizes); i++) {
        const size_t bytes = run->row->reduction_sizes[i];
        for (int pair = 0; bytes && pair < DTYPE_COUNT * OP_COUNT; pair++) {
            call_case what = draw_case(run, kind, bytes);
            what.dtype = pair / OP_COUNT;
            what.op = pair % OP_COUNT;
            if (reduction_exists(what.dtype, what.op))
                run_case(run, what, bytes);
        }
    }
}

static void sweep_long_lists(progress *run, call_kind kind) {
    static const int lengths[] = {16, 255, 256, 257, MAX_OPERANDS};
    for (size_t i = 0; i < COUNT_OF(run->row->long_list_sizes); i++) {
        const size_t bytes = run->row->long_list_sizes[i];
        for (size_t j = 0; bytes && j < COUNT_OF(lengths); j++) {
            call_case what = draw_case(run, kind, bytes);
            what.operands = lengths[j];
            what.pairs = (i + j) % 3 ? RING : PARTIAL;
            if (kind != SEND_RECV_BATCH || 2 * what.operands <= MFL_MAX_TRANSFERS)
                run_case(run, what, bytes);
        }
    }
}

static const struct {
    void (*sweep)(progress *run, call_kind kind);
    call_kind kind;
} families[] = {
    {sweep_sizes, ALL_REDUCE},          {sweep_sizes, REDUCE},
    {sweep_sizes, REDUCE_SCATTER},      {sweep_sizes, ALL_GATHER},
    {sweep_sizes, BROADCAST},           {sweep_sizes, ALL_TO_ALL},
    {sweep_sizes, ALL_TO_ALL_V},        {sweep_sizes, BARRIER},
    {sweep_sizes, ALL_REDUCE_MANY},     {sweep_sizes, PERMUTE},
    {sweep_sizes, SEND_RECV_BATCH},     {sweep_sizes, SEND_RECV_CHAIN},
    {sweep_reductions, ALL_REDUCE},     {sweep_reductions, REDUCE},
    {sweep_reductions, REDUCE_SCATTER}, {sweep_long_lists, ALL_REDUCE_MANY},
    {sweep_long_lists, PERMUTE},        {sweep_long_lists, SEND_RECV_BATCH},
};

static group make_group(rank *self, const coverage *row) {
    return row->list ? group_by_list(self, row->list, row->list_size)
                     : group_by_axes(self, row->axes);
}

/* Ranks do not meet within a family, so a quick one runs ahead as it would in a program. A failed
 * mesh costs the rest of its family; three end the row, since each may have taken a timeout. */
void conform(rank *self) {
    progress run = {.self = self, .row = self->plan->argument};
    run.on = make_group(self, run.row);
    int broken_meshes = 0;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i].sweep(&run, families[i].kind);
        if (!rank_maximum(self, run.broken))
            continue;
        if (++broken_meshes == 3)
            return;
        rank_renew_mesh(self);
        run.on = make_group(self, run.row);
        run.broken = false;
    }
}

static const int shuffled[] = {5, 0, 3, 1, 4};

/* So that messages of moderate size go round every ring of the staging several times. */
#define SMALL_ROUNDS .variable = "MESHFOLD_DEBUG_ROUND_BYTES", .value = "16384"

const scenario conformance_scenarios[] = {
    {ROW("1-rank", BOTH_BACK_ENDS, 1, NULL, 8 * MIB, .sizes_to = MIB, .growth = 4, .variants = 4,
         .reduction_sizes = {4 * KIB}, .long_list_sizes = {4 * KIB})},
    {ROW("2-ranks", BOTH_BACK_ENDS, 2, NULL, 8 * MIB, .sizes_to = MIB, .variants = 8,
         .reduction_sizes = {16, 4 * KIB}, .long_list_sizes = {256, MIB})},
    {ROW("3-ranks", BOTH_BACK_ENDS, 3, NULL, 8 * MIB, .sizes_to = MIB, .variants = 4,
         .reduction_sizes = {16, 4 * KIB, 320 * KIB}, .long_list_sizes = {16 * KIB, MIB}),
     .origin = MESH_ALL_AT_ONCE},
    {ROW("4-ranks", BOTH_BACK_ENDS, 4, NULL, 8 * MIB, .sizes_to = MIB, .variants = 3,
         .long_list_sizes = {64 * KIB})},
    {ROW("8-ranks", BOTH_BACK_ENDS, 8, NULL, 8 * MIB, .sizes_to = MIB, .variants = 2,
         .reduction_sizes = {2 * KIB}, .long_list_sizes = {64 * KIB}),
     .origin = MESH_ALL_AT_ONCE},

    {ROW("axis-x", BOTH_BACK_ENDS, 4, "x=2,y=2", 8 * MIB, .axes = "x", .sizes_to = MIB, .growth = 8,
         .variants = 1)},
    {ROW("axis-y", BOTH_BACK_ENDS, 6, "x=2,y=3", 8 * MIB, .axes = "y", .sizes_to = MIB, .growth = 8,
         .variants = 1),
     .origin = MESH_ALL_AT_ONCE},
    {ROW("axes-x,y", BOTH_BACK_ENDS, 6, "x=2,y=3", MIB, .axes = "x,y", .sizes_to = 16 * KIB,
         .growth = 16, .variants = 1)},
    {ROW("axes-y,x", BOTH_BACK_ENDS, 6, "x=2,y=3", 8 * MIB, .axes = "y,x", .sizes_to = MIB,
         .growth = 8, .variants = 1)},
    {ROW("8-axes", BOTH_BACK_ENDS, 8, "a=1,b=2,c=1,d=2,e=1,f=1,g=2,h=1", MIB, .axes = "g,h,b,a",
         .sizes_to = 16 * KIB, .growth = 16, .variants = 1)},
    {ROW("shuffled-list", BOTH_BACK_ENDS, 6, NULL, 8 * MIB, .list = shuffled,
         .list_size = COUNT_OF(shuffled), .sizes_to = MIB, .growth = 8, .variants = 2)},

    {ROW("many-rounds", BOTH_BACK_ENDS, 3, NULL, 32 * MIB, .sizes_from = 5 * MIB,
         .sizes_to = 5 * MIB, .variants = 4),
     .max_blocks = 2},
    {ROW("2-blocks", GPU_THREADS, 8, NULL, 24 * MIB, .sizes_from = KIB, .sizes_to = 4 * MIB,
         .growth = 4, .variants = 2, .long_list_sizes = {4 * KIB, 2 * MIB}),
     .max_blocks = 2},
    {ROW("tens-of-MiB", GPU_THREADS, 4, NULL, 160 * MIB, .sizes_from = 9 * MIB,
         .sizes_to = 36 * MIB, .growth = 4, .variants = 2)},
    {ROW("few-calls", GPU_PROCESSES, 2, NULL, 16 * MIB, .sizes_from = 512, .sizes_to = 2 * MIB,
         .growth = 4096, .variants = 2)},

    {ROW("2-nodes", ON_CPU, 4, NULL, 8 * MIB, .sizes_to = MIB, .variants = 2,
         .reduction_sizes = {16, 40 * KIB}, .long_list_sizes = {4 * KIB, MIB}),
     .nodes = "aabb"},
    {ROW("2-nodes-uneven", CPU_THREADS, 5, NULL, 8 * MIB, .sizes_to = 256 * KIB, .variants = 1),
     .nodes = "abbab", SMALL_ROUNDS, .stubborn_network = true},
    {ROW("3-nodes-interleaved", CPU_THREADS, 6, NULL, 8 * MIB, .sizes_to = 256 * KIB, .variants = 2,
         .reduction_sizes = {KIB, 48 * KIB}, .long_list_sizes = {64 * KIB}),
     .nodes = "abcaca", SMALL_ROUNDS},
    {ROW("3-nodes-out-of-step", CPU_THREADS, 6, NULL, 8 * MIB, .sizes_from = 128 * KIB,
         .sizes_to = 128 * KIB, .variants = 4),
     .nodes = "aabbcc", SMALL_ROUNDS, .halting_network = true},
    {ROW("5-nodes", CPU_THREADS, 7, NULL, 8 * MIB, .sizes_to = MIB, .growth = 4, .variants = 2),
     .nodes = "abcdebd"},
    {ROW("5-nodes-shuffled-list", CPU_THREADS, 6, NULL, 8 * MIB, .list = shuffled,
         .list_size = COUNT_OF(shuffled), .sizes_to = 256 * KIB, .growth = 4, .variants = 1),
     .nodes = "abecde", SMALL_ROUNDS},
    {ROW("nodes-axes-y,x", CPU_THREADS, 6, "x=2,y=3", 8 * MIB, .axes = "y,x", .sizes_to = MIB,
         .growth = 8, .variants = 1),
     .nodes = "aaabbb"},
    {ROW("nodes-axis-within", CPU_THREADS, 6, "x=2,y=3", 8 * MIB, .axes = "y", .sizes_to = MIB,
         .growth = 8, .variants = 1),
     .nodes = "aaabbb"},
    {ROW("nodes-many-rounds", CPU_PROCESSES, 3, NULL, 32 * MIB, .sizes_from = 5 * MIB,
         .sizes_to = 5 * MIB, .variants = 2),
     .nodes = "aba"},
    {ROW("nodes-32-ranks", CPU_THREADS, 32, NULL, 2 * MIB, .sizes_from = 16, .sizes_to = 256 * KIB,
         .growth = 128, .variants = 1),
     .nodes = "aabcdefgg"},

    {ROW("64-ranks", ON_CPU, 64, NULL, 2 * MIB, .sizes_from = 16, .sizes_to = 256 * KIB,
         .growth = 128, .variants = 1)},
    {ROW("64-ranks", GPU_PROCESSES, 64, NULL, 2 * MIB, .sizes_from = 256, .sizes_to = 256 * KIB,
         .growth = 1024, .variants = 1),
     .ranks_per_process = 16, .timeout = 20, .deadline = 120},
    {0},
};
