#include "hierarchy/crossing.h"

void mfl_stage(mfl_crossing *crossing, char *to, mfl_span span, size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&crossing->cursor, &run);)
        crossing->engine->copy(crossing->link, to + run.at, mfl_run_src(&run) + shift, run.bytes);
}

void mfl_unstage(mfl_crossing *crossing, const char *from, mfl_span span, size_t shift) {
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&crossing->cursor, &run);)
        crossing->engine->copy(crossing->link, mfl_run_dst(&run) + shift,
                               from ? from + run.at : NULL, run.bytes);
}

static void fold_run(const mfl_crossing *crossing, const mfl_run *run, mfl_fold_stage stage,
                     const void *const *sources, int source_count, void *dst) {
    const mfl_folding folding = {.dst = dst,
                                 .sources = sources,
                                 .source_count = source_count,
                                 .bytes = run->bytes,
                                 .dtype = run->operand->dtype,
                                 .op = crossing->call->signature.op,
                                 .stage = stage,
                                 .ranks = crossing->size};
    crossing->engine->fold(crossing->link, &folding);
}

void mfl_fold_node(mfl_crossing *crossing, char *to, const char *staged, size_t stride,
                   mfl_span span, size_t shift) {
    const mfl_members *local = &crossing->link->local;
    const void *sources[MFL_MAX_RANKS];
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&crossing->cursor, &run);) {
        for (int place = 0; place < local->size; place++)
            sources[place] = staged + place * stride + run.at;
        sources[local->rank] = mfl_run_src(&run) + shift;
        fold_run(crossing, &run, MFL_FOLD_TO_PARTIALS, sources, local->size,
                 to + run.at * crossing->widening);
    }
}

void mfl_fold_nodes(mfl_crossing *crossing, char *to, const char *const *partials, mfl_span span) {
    const int nodes = crossing->placement->nodes;
    const void *sources[MFL_MAX_RANKS];
    for (mfl_run run = mfl_runs_of(span); mfl_next_run(&crossing->cursor, &run);) {
        for (int node = 0; node < nodes; node++)
            sources[node] = partials[node] + run.at * crossing->widening;
        fold_run(crossing, &run, MFL_FOLD_FROM_PARTIALS, sources, nodes,
                 to ? to + run.at : mfl_run_dst(&run));
    }
}

static size_t widening_of(const mfl_call *call) {
    size_t widening = 1;
    for (size_t i = 0; i < call->operand_count && mfl_kind_reduces(call->signature.kind); i++)
        widening =
            mfl_max(widening, mfl_partial_widening(call->operands[i].dtype, call->signature.op));
    return widening;
}

static mfl_status run_algorithm(mfl_crossing *crossing) {
    if (crossing->call->uneven)
        return mfl_cross_all_to_all_v(crossing);
    if (crossing->call->bytes == 0) { /* barriers and refusals too */
        MFL_TRY(mfl_arrive(crossing));
        return mfl_agree(crossing);
    }
    if (mfl_is_small(crossing))
        return mfl_cross_small(crossing);
    switch (crossing->call->signature.kind) {
    case MFL_CALL_ALL_GATHER: return mfl_cross_all_gather(crossing);
    case MFL_CALL_BROADCAST: return mfl_cross_broadcast(crossing);
    case MFL_CALL_PERMUTE: return mfl_cross_permute(crossing);
    case MFL_CALL_ALL_TO_ALL: return mfl_cross_all_to_all(crossing);
    default: return mfl_cross_reduce(crossing);
    }
}

/* The sizes of what crosses the wire must be known when it is queued. */
static mfl_status refuse_counts_on_device(mfl_hierarchy_link *link, void *stream) {
    const mfl_call refusal = {.signature = {.kind = MFL_CALL_REFUSED}};
    (void)mfl_cross(link, &refusal, stream);
    return mfl_fail(MFL_UNSUPPORTED,
                    "all-to-all-v: %s spans nodes, so counts cannot be on the device, as "
                    "counts_on_device and packed_counts are",
                    link->members->name);
}

mfl_status mfl_cross(mfl_hierarchy_link *link, const mfl_call *call, void *stream) {
    const mfl_engine *engine = link->port->engine;
    if (call->uneven && engine->node->takes_stream &&
        (call->uneven->counts_on_device || call->uneven->packed_counts))
        return refuse_counts_on_device(link, stream);
    mfl_crossing crossing = {
        .link = link,
        .engine = engine,
        .placement = &link->placement,
        .call = call,
        .stream = stream,
        .rank = link->members->rank,
        .size = link->members->size,
        .widening = widening_of(call),
        .cursor = {.operand = call->operands},
    };
    link->calls++;
    MFL_TRY(engine->begin(link, call, stream));
    return engine->end(link, run_algorithm(&crossing));
}
