#include "support/cuda.h"

void check_cuda(rank *self, const char *text, cudaError_t error) {
    require(self, error == cudaSuccess, "%s: %s", text, cudaGetErrorString(error));
}

/* In this mode a call that allocated or waited for the device would break the capture. */
void begin_capture(rank *self) {
    rank_meet(self);
    require_cuda(self, cudaStreamBeginCapture(self->stream, cudaStreamCaptureModeThreadLocal));
}

graph end_capture(rank *self) {
    graph made = {0};
    require_cuda(self, cudaStreamEndCapture(self->stream, &made.nodes));
    rank_meet(self);
    require_cuda(self, cudaGraphInstantiate(&made.executable, made.nodes, 0));
    require_cuda(self, cudaGraphUpload(made.executable, self->stream));
    require_cuda(self, cudaStreamSynchronize(self->stream));
    rank_meet(self);
    return made;
}

graph capture(rank *self, const call *calls, int count) {
    begin_capture(self);
    for (int i = 0; i < count; i++)
        expect_ok(self, call_issue(&calls[i], self->stream));
    return end_capture(self);
}

void destroy_graph(rank *self, graph made) {
    rank_meet(self);
    require_cuda(self, cudaGraphExecDestroy(made.executable));
    require_cuda(self, cudaGraphDestroy(made.nodes));
    rank_meet(self);
}
