#include "support/arena.h"

#include "support/rank.h"
#include "support/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xA5, GUARD_BYTES = 64, ALIGNMENT = 256, MAX_BUFFERS = 2048 };

const char *arena_create(arena *self, const device *owner, size_t capacity, bool owns_memory) {
    *self = (arena){.wanted = malloc(capacity),
                    .owns_memory = owns_memory,
                    .capacity = capacity,
                    .buffers = malloc(MAX_BUFFERS * sizeof(buffer))};
    const char *problem = self->wanted && self->buffers ? NULL : "out of memory";
    void *mirror = NULL;
    void *memory = NULL;
    if (!problem && owner->allocate_mirror)
        problem = owner->allocate_mirror(capacity, &mirror);
    if (!problem && owns_memory)
        problem = owner->allocate(capacity, &memory);
    self->mirror = mirror;
    arena_adopt(self, owner, memory);
    return problem;
}

void arena_adopt(arena *self, const device *owner, void *memory) {
    self->memory = memory;
    if (!owner->allocate_mirror)
        self->mirror = memory;
}

void arena_destroy(arena *self, const device *owner) {
    if (self->owns_memory)
        owner->release(self->memory);
    if (self->mirror && owner->release_mirror)
        owner->release_mirror(self->mirror);
    free(self->wanted);
    free(self->buffers);
}

buffer *buffer_take(rank *self, arena *from, const char *name, mfl_dtype dtype, size_t count,
                    size_t offset) {
    const size_t boundary = (from->used + GUARD_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const size_t start = boundary + offset * element_size(dtype);
    const size_t end = start + count * element_size(dtype) + GUARD_BYTES;
    require(self, end <= from->capacity && from->buffer_count < MAX_BUFFERS,
            "the scenario's arena is too small: buffer %zu ends at byte %zu of %zu",
            from->buffer_count, end, from->capacity);

    memset(from->mirror + from->used, POISON, end - from->used);
    memset(from->wanted + from->used, POISON, end - from->used);
    from->used = end;
    buffer *taken = &from->buffers[from->buffer_count++];
    *taken = (buffer){.name = name,
                      .dtype = dtype,
                      .count = count,
                      .data = from->memory + start,
                      .host = from->mirror + start,
                      .wanted = from->wanted + start};
    return taken;
}

buffer *buffer_holding(rank *self, const char *name, mfl_dtype dtype, size_t count,
                       const void *elements) {
    buffer *taken = buffer_take(self, &self->private_memory, name, dtype, count, 0);
    memcpy(taken->host, elements, count * element_size(dtype));
    memcpy(taken->wanted, elements, count * element_size(dtype));
    return taken;
}

void buffers_reset(rank *self) {
    self->private_memory.used = self->private_memory.buffer_count = 0;
    self->mesh_memory.used = self->mesh_memory.buffer_count = 0;
}

void buffers_want_unchanged(rank *self) {
    memcpy(self->private_memory.wanted, self->private_memory.mirror, self->private_memory.used);
    if (self->mesh_memory.used)
        memcpy(self->mesh_memory.wanted, self->mesh_memory.mirror, self->mesh_memory.used);
}

/* Copies end before the next call is queued and start after the last has ended. One that waited
 * for a kernel could hold up, in a shared copy queue, the peer that the kernel is waiting for. */
void copy_now(rank *self, void *to, const void *from, size_t bytes) {
    if (bytes == 0)
        return;
    const char *problem = self->device->copy(to, from, bytes, self->stream);
    if (!problem)
        problem = self->device->synchronize(self->stream);
    require(self, !problem, "copying %zu bytes: %s", bytes, problem);
}

void buffer_accept_anything(rank *self, buffer *subject) {
    const size_t bytes = subject->count * element_size(subject->dtype);
    copy_now(self, subject->host, subject->data, bytes);
    memcpy(subject->wanted, subject->host, bytes);
}

static void upload_arena(rank *self, const arena *subject) {
    copy_now(self, subject->memory, subject->mirror, subject->used);
}

void buffers_upload(rank *self) {
    upload_arena(self, &self->private_memory);
    upload_arena(self, &self->mesh_memory);
}

static bool verify_guard(rank *self, const buffer *near, const unsigned char *begin,
                         const unsigned char *end) {
    for (const unsigned char *byte = begin; byte < end; byte++)
        if (!expect(self, *byte == POISON, "byte %td of %s, outside its %zu bytes, became 0x%02x",
                    byte - near->host, near->name, near->count * element_size(near->dtype), *byte))
            return false;
    return true;
}

static bool same_element(const buffer *subject, size_t index) {
    const mfl_dtype dtype = subject->dtype;
    const uint64_t got = element_load(subject->host, dtype, index);
    const uint64_t wanted = element_load(subject->wanted, dtype, index);
    return got == wanted || (subject->any_nan_will_do && element_is_nan(got, dtype) &&
                             element_is_nan(wanted, dtype));
}

/* Whether both images repeat their first period, so that comparing it settles the rest. This
 * spares a long reduction, whose NaNs defeat memcmp, a visit to every element. */
static bool both_repeat(const buffer *subject) {
    const size_t bytes = subject->count * element_size(subject->dtype);
    const size_t period = VALUES_PERIOD * element_size(subject->dtype);
    return bytes > period && memcmp(subject->host, subject->host + period, bytes - period) == 0 &&
           memcmp(subject->wanted, subject->wanted + period, bytes - period) == 0;
}

static bool verify_elements(rank *self, const buffer *subject, size_t number) {
    const mfl_dtype dtype = subject->dtype;
    if (memcmp(subject->host, subject->wanted, subject->count * element_size(dtype)) == 0)
        return true;

    size_t wrong = 0;
    size_t first = 0;
    size_t last = 0;
    const size_t count = both_repeat(subject) ? VALUES_PERIOD : subject->count;
    for (size_t i = 0; i < count; i++) {
        if (same_element(subject, i))
            continue;
        first = wrong++ ? first : i;
        last = i;
    }
    return expect(self, wrong == 0,
                  "%s[%zu] is 0x%" PRIx64 ", wanted 0x%" PRIx64
                  " (buffer %zu, %s; %zu of the first %zu differ, the last at %zu; poison is 0x%x)",
                  subject->name, first, element_load(subject->host, dtype, first),
                  element_load(subject->wanted, dtype, first), number, mfl_dtype_name(dtype), wrong,
                  count, last, POISON);
}

static bool verify_arena(rank *self, const arena *subject) {
    copy_now(self, subject->mirror, subject->memory, subject->used);
    if (subject->used == 0 || memcmp(subject->mirror, subject->wanted, subject->used) == 0)
        return true;

    const unsigned char *checked = subject->mirror;
    for (size_t i = 0; i < subject->buffer_count; i++) {
        const buffer *next = &subject->buffers[i];
        const unsigned char *end = next->host + next->count * element_size(next->dtype);
        if (!verify_guard(self, next, checked, next->host) || !verify_elements(self, next, i) ||
            !verify_guard(self, next, end, end + GUARD_BYTES))
            return false;
        checked = end + GUARD_BYTES;
    }
    return true;
}

bool buffers_verify(rank *self) {
    const bool private_is_right = verify_arena(self, &self->private_memory);
    return verify_arena(self, &self->mesh_memory) && private_is_right;
}
