/* The engine that queues a collective on a stream: scripts of ours, with NCCL's kernels between. */
#include "hierarchy/cuda/bridge.h"
#include "hierarchy/cuda/watchdog.h"
#include "transport/nccl/library.h"

static mfl_bridge *bridge_of(const mfl_hierarchy_link *link) {
    return link->state;
}

static mfl_writer *writer_of(const mfl_hierarchy_link *link) {
    return &bridge_of(link)->writer;
}

static void add_bare_step(const mfl_hierarchy_link *link, mfl_step_kind kind) {
    const mfl_step step = {.kind = (uint16_t)kind};
    mfl_writer_add(writer_of(link), &step, sizeof step, NULL, 0, 0);
}

static mfl_status open_port(mfl_hierarchy_port *port) {
    const mfl_nccl *nccl;
    MFL_TRY(mfl_nccl_load(&nccl));
    int previous;
    mfl_status status = mfl_gpu_enter(port->settings->gpu, &previous);
    if (status == MFL_OK)
        status = mfl_cuda(mfl_gpu_load_script_kernel(), "loading kernels");
    mfl_gpu_leave(previous);
    return status == MFL_OK ? mfl_watchdog_start(port) : status;
}

/* ---- Around a collective ---- */

static mfl_status conclude(const mfl_hierarchy_link *link, mfl_status status) {
    return mfl_cuda_conclude(link->port->node_port, status, writer_of(link)->stream,
                             bridge_of(link)->previous_gpu);
}

static mfl_status begin(mfl_hierarchy_link *link, const mfl_call *call, void *stream) {
    mfl_bridge *bridge = bridge_of(link);
    MFL_TRY(mfl_cuda_check(link->port->node_port));
    bridge->meetings = bridge->batches = 0;
    bridge->transfer_count = 0;
    bridge->writer.script.scene.signature = call->signature;
    mfl_writer_begin(&bridge->writer, stream);
    add_bare_step(link, MFL_STEP_COUNT_CALL);

    mfl_status status = mfl_gpu_enter(link->port->settings->gpu, &bridge->previous_gpu);
    if (status == MFL_OK)
        status = mfl_order_before(mfl_order_of(link), stream);
    return status == MFL_OK ? MFL_OK : conclude(link, status);
}

static mfl_status end(mfl_hierarchy_link *link, mfl_status status) {
    mfl_writer *writer = writer_of(link);
    if (status == MFL_OK)
        status = mfl_writer_flush(writer);
    if (status == MFL_OK)
        status = mfl_order_after(mfl_order_of(link), writer->stream);
    else
        mfl_order_break_off(mfl_order_of(link), writer->stream);
    return conclude(link, status);
}

/* ---- Within the node ---- */

static void write_words(mfl_hierarchy_link *link, void *dst, const void *data, size_t bytes) {
    mfl_writer_write(writer_of(link), dst, data, bytes);
}

static void copy(mfl_hierarchy_link *link, void *dst, const void *src, size_t bytes) {
    const mfl_copy_step step = {{.kind = MFL_STEP_COPY}, dst, src, bytes};
    mfl_writer_add(writer_of(link), &step.head, sizeof step, NULL, 0, bytes);
}

static void fold(mfl_hierarchy_link *link, const mfl_folding *folding) {
    const size_t sources = folding->source_count;
    const mfl_fold_step step = {
        .head = {.kind = MFL_STEP_FOLD, .count = (uint32_t)sources},
        .dst = folding->dst,
        .elements = folding->bytes / mfl_element_bytes(folding->dtype),
        .dtype = (uint8_t)folding->dtype,
        .op = (uint8_t)folding->op,
        .to_partials = folding->stage == MFL_FOLD_TO_PARTIALS,
        .ranks = folding->ranks,
    };
    const size_t slowness = 4; /* a warp has that much less in flight than when it copies */
    mfl_writer_add(writer_of(link), &step.head, sizeof step, (const void *)folding->sources,
                   sources * sizeof folding->sources[0], slowness * sources * folding->bytes);
}

static mfl_status meet(mfl_hierarchy_link *link) {
    mfl_writer *writer = writer_of(link);
    const bool is_first = bridge_of(link)->meetings++ == 0;
    const int patience = is_first ? 0 : mfl_greeting_steps(link) + 1;
    const mfl_meet_step step = {{.kind = MFL_STEP_MEET}, mfl_bridge_limit(link, patience)};
    MFL_WRITER_ADD(writer, step);
    /* An all-to-all-v goes on from its greeting to the node's transport, which launches at once. */
    const bool hands_over =
        !is_first && writer->script.scene.signature.kind == MFL_CALL_ALL_TO_ALL_V;
    return hands_over ? mfl_writer_flush(writer) : MFL_OK;
}

static mfl_status compare(const mfl_hierarchy_link *link, mfl_step_kind kind,
                          const mfl_statements *stated) {
    mfl_writer *writer = writer_of(link);
    mfl_statement list[MFL_MAX_RANKS];
    for (int i = 0; i < stated->count; i++)
        list[i] = (mfl_statement){stated->places[i], link->members->ranks[stated->ranks[i]]};
    const mfl_compare_step step = {{.kind = (uint16_t)kind, .count = stated->count},
                                   writer->script.scene.signature};
    mfl_writer_add(writer, &step.head, sizeof step, list, stated->count * sizeof list[0], 0);
    return MFL_OK;
}

static mfl_status compare_signatures(mfl_hierarchy_link *link, const mfl_statements *signatures) {
    return compare(link, MFL_STEP_COMPARE_SIGNATURES, signatures);
}

static mfl_status compare_counts(mfl_hierarchy_link *link, const mfl_statements *counts) {
    return compare(link, MFL_STEP_COMPARE_COUNTS, counts);
}

/* ---- Between nodes ---- */

static void add_transfer(mfl_bridge *bridge, mfl_nccl_transfer transfer) {
    if (bridge->transfer_count++ < bridge->transfer_capacity)
        bridge->transfers[bridge->transfer_count - 1] = transfer;
}

static void send_bytes(mfl_hierarchy_link *link, int peer, const void *data, size_t bytes) {
    add_transfer(bridge_of(link), (mfl_nccl_transfer){(void *)data, bytes, peer, true});
}

static void receive_bytes(mfl_hierarchy_link *link, int peer, void *data, size_t bytes) {
    add_transfer(bridge_of(link), (mfl_nccl_transfer){data, bytes, peer, false});
}

static mfl_status start(mfl_hierarchy_link *link) {
    mfl_bridge *bridge = bridge_of(link);
    const size_t count = bridge->transfer_count;
    bridge->transfer_count = 0;
    if (count == 0) {
        add_bare_step(link, MFL_STEP_PAUSE);
        return MFL_OK;
    }
    if (count > bridge->transfer_capacity)
        return mfl_fail(MFL_UNSUPPORTED, "a round has %zu transfers, but there is room for %zu",
                        count, bridge->transfer_capacity);
    const int patience = (int)mfl_min(++bridge->batches, mfl_greeting_steps(link));
    const mfl_errand errand =
        mfl_errand_for(bridge->transfers, count, &bridge->writer.script.scene.signature,
                       mfl_bridge_limit(link, patience));
    return mfl_wire_carry(&bridge->wires[MFL_MAIN_WIRE], &bridge->writer, bridge->transfers, count,
                          errand);
}

/* The stream does the waiting. */
static mfl_status finish(mfl_hierarchy_link *link) {
    add_bare_step(link, MFL_STEP_PAUSE);
    return MFL_OK;
}

const mfl_engine mfl_engine_cuda = {
    .node = &mfl_transport_cuda,
    .round_bytes = 16 * MFL_MIB,
    .open = open_port,
    .close = mfl_watchdog_stop,
    .check = mfl_watchdog_check,
    .open_link = mfl_bridge_open,
    .close_link = mfl_bridge_close,
    .begin = begin,
    .end = end,
    .write = write_words,
    .copy = copy,
    .fold = fold,
    .meet = meet,
    .send = send_bytes,
    .receive = receive_bytes,
    .start = start,
    .finish = finish,
    .compare_signatures = compare_signatures,
    .compare_counts = compare_counts,
    .messages = mfl_bridge_messages,
};
