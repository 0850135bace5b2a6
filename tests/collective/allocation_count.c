#include "collective/allocation_count.h"

#include "support/process.h"

#include <errno.h>
#include <stddef.h>

static _Thread_local long count;

long allocation_count(void) {
    return count;
}

#if defined(UNDER_SANITIZER) || !defined(__GLIBC__)

const char *allocation_count_obstacle(void) {
    return "counting allocations needs glibc's own allocator";
}

#else

const char *allocation_count_obstacle(void) {
    return NULL;
}

void *glibc_malloc(size_t bytes) __asm__("__libc_malloc");
void *glibc_calloc(size_t elements, size_t bytes) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t bytes) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t bytes) __asm__("__libc_memalign");

#pragma GCC visibility push(default)
void *malloc(size_t bytes);
void *calloc(size_t elements, size_t bytes);
void *realloc(void *memory, size_t bytes);
void *aligned_alloc(size_t alignment, size_t bytes);
int posix_memalign(void **out, size_t alignment, size_t bytes);
#pragma GCC visibility pop

void *malloc(size_t bytes) {
    count++;
    return glibc_malloc(bytes);
}

void *calloc(size_t elements, size_t bytes) {
    count++;
    return glibc_calloc(elements, bytes);
}

void *realloc(void *memory, size_t bytes) {
    count++;
    return glibc_realloc(memory, bytes);
}

void *aligned_alloc(size_t alignment, size_t bytes) {
    count++;
    return glibc_memalign(alignment, bytes);
}

int posix_memalign(void **out, size_t alignment, size_t bytes) {
    *out = aligned_alloc(alignment, bytes);
    return *out ? 0 : ENOMEM;
}

#endif
