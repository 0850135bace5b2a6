/* Anonymous shared memory: a memfd, which has no name to leak or to guess. */
#ifndef MFL_JOB_SEGMENT_H
#define MFL_JOB_SEGMENT_H

#include <meshfold/meshfold.h>

/* Zeroed, and backed by pages only where it is touched. `name` shows in /proc/<pid>/maps. */
mfl_status mfl_segment_create(const char *name, size_t bytes, int *descriptor);

/* Maps a whole segment, which must have `bytes`. The descriptor can be closed afterwards.
 *
 * Ranks that are threads get one mapping between them. That spares address space and TLB entries,
 * and lets ThreadSanitizer see that they touch the same memory. */
mfl_status mfl_segment_map(int descriptor, size_t bytes, void **out);
void mfl_segment_unmap(void *base);

/* Closes a descriptor unless it is -1, and leaves -1 behind. */
void mfl_close(int *descriptor);

#endif
