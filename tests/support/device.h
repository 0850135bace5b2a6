/* What the harness needs from the CPU or a GPU. */
#ifndef TESTS_SUPPORT_DEVICE_H
#define TESTS_SUPPORT_DEVICE_H

#include "support/scenario.h"

/* A function that returns text returns NULL on success, and otherwise what went wrong.
 *
 * Only `copy` and `synchronize` may be used while a peer's kernel is waiting: the others can
 * synchronise the whole context, and so wait for a kernel that waits for their caller. */
typedef struct device {
    const char *(*obstacle)(void);
    const char *(*create_stream)(void **out);
    void (*destroy_stream)(void *stream);
    const char *(*allocate)(size_t bytes, void **out);
    void (*release)(void *memory);
    /* Host memory to copy to and from. Both are NULL where the host reaches the memory itself. */
    const char *(*allocate_mirror)(size_t bytes, void **out);
    void (*release_mirror)(void *mirror);
    const char *(*copy)(void *to, const void *from, size_t bytes, void *stream);
    const char *(*synchronize)(void *stream);
    /* Bytes in use of the memory that staging comes from: on a GPU all of the card's, on the CPU
     * the library's shared memory that this process has mapped. */
    size_t (*memory_in_use)(void);
} device;

extern const device cpu_device;
extern const device cuda_device;

static inline const device *device_of(platform where) {
    return where & ON_GPU ? &cuda_device : &cpu_device;
}

#endif
