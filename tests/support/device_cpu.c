#include "support/device.h"

#include "support/process.h"

#include <stdlib.h>
#include <string.h>

static const char *no_obstacle(void) {
    return NULL;
}

static const char *create_stream(void **out) {
    *out = NULL;
    return NULL;
}

static void destroy_stream(void *stream) {
    (void)stream;
}

static const char *allocate(size_t bytes, void **out) {
    return posix_memalign(out, 4096, bytes) == 0 ? NULL : "out of memory";
}

static const char *copy(void *to, const void *from, size_t bytes, void *stream) {
    (void)stream;
    if (to != from)
        memcpy(to, from, bytes);
    return NULL;
}

static const char *synchronize(void *stream) {
    (void)stream;
    return NULL;
}

const device cpu_device = {
    .obstacle = no_obstacle,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .allocate = allocate,
    .release = free,
    .copy = copy,
    .synchronize = synchronize,
    .memory_in_use = mapped_library_memory,
};
