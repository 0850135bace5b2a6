#include "job/segment.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

typedef struct mapping {
    struct mapping *next;
    ino_t inode;
    void *base;
    size_t bytes;
    int users;
} mapping;

static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;
static mapping *mappings;

void mfl_close(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

mfl_status mfl_segment_create(const char *name, size_t bytes, int *descriptor) {
    *descriptor = memfd_create(name, MFD_CLOEXEC);
    if (*descriptor >= 0 && ftruncate(*descriptor, (off_t)bytes) == 0)
        return MFL_OK;
    const mfl_status status = mfl_fail_errno("creating %zu bytes of shared memory", bytes);
    mfl_close(descriptor);
    return status;
}

static mfl_status find_or_map(int descriptor, ino_t inode, size_t bytes, void **out) {
    for (mapping *known = mappings; known; known = known->next) {
        if (known->inode == inode) {
            known->users++;
            *out = known->base;
            return MFL_OK;
        }
    }
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (base == MAP_FAILED)
        return mfl_fail_errno("mapping %zu bytes of shared memory", bytes);
    mapping *added = malloc(sizeof *added);
    if (!added) {
        munmap(base, bytes);
        return mfl_fail(MFL_NO_MEMORY, "recording a mapping");
    }
    (void)madvise(base, bytes, MADV_HUGEPAGE); /* where the system allows it for shared memory */
    *added = (mapping){.next = mappings, .inode = inode, .base = base, .bytes = bytes, .users = 1};
    mappings = added;
    *out = base;
    return MFL_OK;
}

mfl_status mfl_segment_map(int descriptor, size_t bytes, void **out) {
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return mfl_fail_errno("inspecting shared memory");
    if ((size_t)file.st_size != bytes)
        return mfl_fail(MFL_MISMATCH,
                        "a peer's shared memory has %zu bytes where this rank "
                        "expects %zu",
                        (size_t)file.st_size, bytes);
    pthread_mutex_lock(&mappings_lock);
    const mfl_status status = find_or_map(descriptor, file.st_ino, bytes, out);
    pthread_mutex_unlock(&mappings_lock);
    return status;
}

void mfl_segment_unmap(void *base) {
    pthread_mutex_lock(&mappings_lock);
    mapping **link = &mappings;
    while (*link && (*link)->base != base)
        link = &(*link)->next;
    mapping *found = *link;
    if (found && --found->users == 0) {
        *link = found->next;
        munmap(found->base, found->bytes);
        free(found);
    }
    pthread_mutex_unlock(&mappings_lock);
}
