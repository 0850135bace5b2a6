/* On a CPU a sample is one blocking call. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "measure/timer.h"

enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

static size_t one_call(size_t stride) {
    (void)stride;
    return 1;
}

static int allocate(size_t bytes, void **out) {
    if (posix_memalign(out, PAGE_BYTES, bytes) != 0)
        return cli_error(CLI_FAILED, "no memory for a buffer of %zu bytes", bytes);
    memset(*out, 0, bytes);
    return CLI_OK;
}

static int open_buffers(rig *self, size_t bytes) {
    CLI_TRY(allocate(bytes, &self->src));
    return allocate(bytes, &self->dst);
}

static void close_buffers(rig *self) {
    free(self->src);
    free(self->dst);
}

static int refill(rig *self, const trial *run, size_t start, size_t bytes) {
    if (self->read_results) {
        const volatile char *result = run->dst;
        const size_t length = run->work->dst_count * self->data->element_size;
        for (size_t offset = 0; offset < length; offset += CACHE_LINE_BYTES)
            (void)result[offset];
    }
    pattern_fill(self->data, start, run->src, bytes);
    return CLI_OK;
}

static int sample(rig *self, const trial *run, uint64_t *picoseconds) {
    (void)self;
    const uint64_t start = gate_clock();
    const int status = run->side->call(run->side->context, run->work, run->src, run->dst, NULL);
    *picoseconds = (gate_clock() - start) * 1000;
    return status;
}

static int store(rig *self, void *to, const void *from, size_t bytes) {
    (void)self;
    memcpy(to, from, bytes);
    return CLI_OK;
}

static int fetch(rig *self, const void *part, size_t bytes, const void **view) {
    (void)self, (void)bytes;
    *view = part;
    return CLI_OK;
}

const timer timer_cpu = {
    .calls_per_sample = one_call,
    .open = open_buffers,
    .close = close_buffers,
    .refill = refill,
    .sample = sample,
    .store = store,
    .fetch = fetch,
};
