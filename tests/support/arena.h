/* Buffers that hide the device.
 *
 * A test takes buffers, writes on the host what they start with and what they must end with,
 * uploads them, makes its calls and verifies. Every byte is compared: results, inputs, and the
 * poison that fills the guard regions and whatever the test has not written. */
#ifndef TESTS_SUPPORT_ARENA_H
#define TESTS_SUPPORT_ARENA_H

#include "support/device.h"

#include <meshfold/meshfold.h>

typedef struct buffer {
    const char *name;
    mfl_dtype dtype;
    size_t count;
    unsigned char *data;   /* for the library: host or device memory */
    unsigned char *host;   /* the start before an upload, the end after a download */
    unsigned char *wanted; /* the end as it should be */
    bool any_nan_will_do;  /* holds a reduction, whose NaN payloads are not promised */
} buffer;

/* Three images of the same bytes. On the CPU, `memory` and `mirror` are one. */
typedef struct arena {
    unsigned char *memory;
    unsigned char *mirror;
    unsigned char *wanted;
    bool owns_memory;
    size_t capacity;
    size_t used;
    buffer *buffers;
    size_t buffer_count;
} arena;

/* Without `owns_memory` the arena is usable only after arena_adopt. Returns a problem or NULL. */
const char *arena_create(arena *self, const device *owner, size_t capacity, bool owns_memory);
void arena_adopt(arena *self, const device *owner, void *memory);
void arena_destroy(arena *self, const device *owner);

/* A poisoned buffer that starts `offset` elements past a 256-byte boundary. */
buffer *buffer_take(rank *self, arena *from, const char *name, mfl_dtype dtype, size_t count,
                    size_t offset);

/* A private buffer that starts with these elements and must keep them. */
buffer *buffer_holding(rank *self, const char *name, mfl_dtype dtype, size_t count,
                       const void *elements);

/* Copies between any two kinds of memory, and waits for the copy. */
void copy_now(rank *self, void *to, const void *from, size_t bytes);

/* For what a failed call leaves unspecified: only this buffer's guards will be verified. */
void buffer_accept_anything(rank *self, buffer *subject);

/* These act on both of the rank's arenas. */
void buffers_reset(rank *self);
void buffers_want_unchanged(rank *self); /* before the upload */
void buffers_upload(rank *self);

/* Reports the first difference in each arena. The rank's calls must have finished. */
bool buffers_verify(rank *self);

#endif
