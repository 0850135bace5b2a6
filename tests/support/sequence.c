#include "support/sequence.h"

#include "support/values.h"

#include <stdlib.h>

call_case mixture_case(int number, uint64_t seed) {
    const call_kind kind = number % CALL_KIND_COUNT;
    /* Runs of three small and three large calls, which swap places on the next pass. */
    const bool large = (number / 3 + number / CALL_KIND_COUNT) % 2;
    const size_t large_count = call_kind_has_blocks(kind) ? 40001 : 100003;
    return (call_case){.kind = kind,
                       .dtype = MFL_F32,
                       .count = large ? large_count : 1 + mix(number, 0) % 200,
                       .root = number / CALL_KIND_COUNT % 2,
                       .operands = 3,
                       .misaligned = number % 5 == 0,
                       .seed = mix(seed, number)};
}

sequence sequence_create(rank *self, int length, void *stream) {
    call *calls = calloc(length, sizeof *calls);
    require(self, calls, "out of memory");
    return (sequence){.calls = calls, .length = length, .stream = stream};
}

void sequence_destroy(sequence *self) {
    free(self->calls);
}

void sequence_prepare_mixture(rank *self, sequence *calls, const group *on, int first,
                              uint64_t seed) {
    for (int i = 0; i < calls->length; i++) {
        call_case what = mixture_case(first + i, seed);
        if (self->plan->mesh_memory)
            what.memory = mix(first + i, 1) % 2 ? MESH_BUFFERS : PRIVATE_BUFFERS;
        call_prepare(self, on, &what, &calls->calls[i]);
    }
}

mfl_status sequence_issue(const sequence *self) {
    mfl_status status = MFL_OK;
    for (int i = 0; i < self->length && status == MFL_OK; i++)
        status = call_issue(&self->calls[i], self->stream);
    return status;
}

static void *issue_on_thread(void *argument) {
    sequence *self = argument;
    self->status = sequence_issue(self);
    return NULL;
}

void sequence_start(rank *self, sequence *calls) {
    require(self, pthread_create(&calls->thread, NULL, issue_on_thread, calls) == 0,
            "cannot start a thread");
}

mfl_status sequence_finish(sequence *self) {
    pthread_join(self->thread, NULL);
    return self->status;
}
