#include "transport/nccl/room.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/bits.h"
#include "gpu/runtime.h"

/* A channel to a peer takes a socket each way, and one that listens meanwhile. A peer has two
 * channels, or in groups of more than 64 one. */
enum { FIXED_DESCRIPTORS = 48, DESCRIPTORS_PER_CHANNEL = 3, MOST_CHANNELS = 128 };

/* Address space for NCCL's kernels, buffers, threads and their heaps: twice what has been seen. */
#define BESIDES_THE_POOL (4096 * MFL_MIB)

/* The highest numbers are the last to be used, so this seldom looks at more than it needs. */
mfl_status mfl_nccl_check_descriptors(int peers) {
    const int needed = FIXED_DESCRIPTORS +
                       DESCRIPTORS_PER_CHANNEL * (int)mfl_min(2 * (size_t)peers, MOST_CHANNELS);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return MFL_OK;
    int vacant = 0;
    for (int number = (int)mfl_min(limit.rlim_cur, INT_MAX); number > 0 && vacant < needed;)
        vacant += fcntl(--number, F_GETFD) < 0;
    if (vacant == needed)
        return MFL_OK;
    return mfl_fail(MFL_SYSTEM, "NCCL needs about %d descriptors, and %d are left; raise ulimit -n",
                    needed, vacant);
}

/* Most of it goes to a memory pool, for which the driver reserves twice the GPU's memory. */
mfl_status mfl_nccl_check_address_space(int gpu) {
    const char *doing = "finding address space for NCCL (see ulimit -v)";
    const struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                                .location = {cudaMemLocationTypeDevice, gpu}};
    cudaMemPool_t pool;
    MFL_TRY(mfl_cuda(cudaMemPoolCreate(&pool, &properties), doing));
    void *rest = mmap(NULL, BESIDES_THE_POOL, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const mfl_status status = rest == MAP_FAILED ? mfl_fail_errno("%s", doing) : MFL_OK;
    if (rest != MAP_FAILED)
        munmap(rest, BESIDES_THE_POOL);
    (void)cudaMemPoolDestroy(pool);
    return status;
}
