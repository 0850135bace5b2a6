/* Calls on one group take effect in the order issued, though on two streams with no event between
 * them. */
#include "collective/scenarios.h"
#include "support/cuda.h"
#include "support/sequence.h"
#include "support/values.h"

enum { CHAIN_LENGTH = 6 };

typedef enum chain_style { EAGER, ONE_CAPTURE, GRAPHS_AND_EAGER, GRAPHS_ONLY } chain_style;

/* Each all-reduce reads what the one before wrote, so one that started early would read poison. */
static void prepare_chain(rank *self, const group *on, size_t count, call *calls) {
    buffers_reset(self);
    buffer *input = buffer_take(self, &self->private_memory, "input", MFL_U32, count, 0);
    values_fill(input->host, count, MFL_U32, count, self->index);
    values_fill(input->wanted, count, MFL_U32, count, self->index);
    for (int i = 0; i < CHAIN_LENGTH; i++) {
        buffer *output = buffer_take(self, &self->private_memory, "link", MFL_U32, count, 0);
        if (i == 0)
            values_reduce(output->wanted, count, MFL_U32, MFL_SUM, count, self->mesh, on->members,
                          on->size);
        for (size_t j = 0; i > 0 && j < count; j++)
            ((uint32_t *)output->wanted)[j] = ((uint32_t *)input->wanted)[j] * on->size;
        calls[i] = (call){ALL_REDUCE, on->handle, input->data,  output->data,
                          count,      MFL_U32,    .op = MFL_SUM};
        input = output;
    }
    buffers_upload(self);
}

/* Ranks start on different streams. */
static void *stream_of_link(const rank *self, int link) {
    return (link + self->index) % 2 ? self->second_stream : self->stream;
}

static void order_streams(rank *self, void *earlier, void *later) {
    cudaEvent_t event;
    require_cuda(self, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    require_cuda(self, cudaEventRecord(event, earlier));
    require_cuda(self, cudaStreamWaitEvent(later, event, 0));
    require_cuda(self, cudaEventDestroy(event));
}

/* The second stream forks off before the first call and joins after the last. */
static graph capture_on_both_streams(rank *self, const call *calls) {
    begin_capture(self);
    order_streams(self, self->stream, self->second_stream);
    for (int i = 0; i < CHAIN_LENGTH; i++)
        expect_ok(self, call_issue(&calls[i], stream_of_link(self, i)));
    order_streams(self, self->second_stream, self->stream);
    return end_capture(self);
}

/* Rank 0 starts late, so that the others have queued the whole chain before any of it can end. */
static void run_chain(rank *self, chain_style style, const call *calls) {
    graph graphs[CHAIN_LENGTH] = {0};
    const int launches = style == ONE_CAPTURE ? 1 : CHAIN_LENGTH;
    for (int i = 0; i < launches; i++) {
        if (style == ONE_CAPTURE)
            graphs[i] = capture_on_both_streams(self, calls);
        else if (style == GRAPHS_ONLY || (style == GRAPHS_AND_EAGER && i % 2 == 0))
            graphs[i] = capture(self, &calls[i], 1);
    }
    rank_meet(self);
    if (self->index == 0)
        sleep_seconds(0.01);
    for (int i = 0; i < launches; i++) {
        if (graphs[i].executable)
            require_cuda(self, cudaGraphLaunch(graphs[i].executable, stream_of_link(self, i)));
        else
            require_ok(self, call_issue(&calls[i], stream_of_link(self, i)));
    }
    require_ok(self, outcome(self, MFL_OK));
    buffers_verify(self);
    for (int i = 0; i < launches; i++)
        if (graphs[i].executable)
            destroy_graph(self, graphs[i]);
}

static void two_streams_keep_order(rank *self) {
    const group all = group_by_axes(self, NULL);
    sequence chain = sequence_create(self, CHAIN_LENGTH, NULL);
    for (size_t count = 25; count < MIB; count *= 100) {
        rank_label(self, "%zu elements", count);
        prepare_chain(self, &all, count, chain.calls);
        run_chain(self, *(const chain_style *)self->plan->argument, chain.calls);
    }
    sequence_destroy(&chain);
}

#define CHAIN(title, style)                                                                        \
    "two-streams/" title, two_streams_keep_order, GPU_THREADS, 3, &(const chain_style){style},     \
        .two_streams = true

const scenario stream_scenarios[] = {
    {CHAIN("eager", EAGER)},
    {CHAIN("one-capture", ONE_CAPTURE)},
    {CHAIN("graphs-and-eager", GRAPHS_AND_EAGER)},
    {CHAIN("graphs", GRAPHS_ONLY)},
    {0},
};
