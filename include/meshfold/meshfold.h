/* Meshfold: collectives over a mesh of CPU processes or GPUs.
 *
 * Every rank makes the mesh, takes groups from it and calls collectives on them. The rules that
 * hold for all calls (order, failure, arithmetic) are in docs/collectives.md. */
#ifndef MESHFOLD_MESHFOLD_H
#define MESHFOLD_MESHFOLD_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MFL_API __attribute__((visibility("default")))

#define MFL_VERSION_MAJOR 0
#define MFL_VERSION_MINOR 1
#define MFL_VERSION_PATCH 0

/* ---- Errors ---- */

typedef enum mfl_status {
    MFL_OK = 0,
    MFL_INVALID = 1,     /* a bad argument or setting */
    MFL_MISMATCH = 2,    /* the ranks made different calls */
    MFL_TIMEOUT = 3,     /* a rank did not arrive before the deadline */
    MFL_PEER_LOST = 4,   /* a rank that was needed has died or destroyed its mesh */
    MFL_ABORTED = 5,     /* a rank called mfl_mesh_abort */
    MFL_NO_MEMORY = 6,   /* out of host or device memory */
    MFL_UNSUPPORTED = 7, /* valid, but not in this build or on this machine */
    MFL_SYSTEM = 8,      /* the operating system refused something */
    MFL_CUDA_ERROR = 9,  /* the CUDA runtime or driver refused something */
} mfl_status;

/* The message of this thread's latest failed call; valid until its next Meshfold call. */
MFL_API const char *mfl_last_error(void);

/* The enumerator's spelling, such as "MFL_TIMEOUT". */
MFL_API const char *mfl_status_name(mfl_status status);

/* ---- Elements and reductions ---- */

typedef enum mfl_dtype {
    MFL_BOOL = 0, /* one byte; anything but 0 is true */
    MFL_I8 = 1,
    MFL_U8 = 2,
    MFL_I16 = 3,
    MFL_U16 = 4,
    MFL_I32 = 5,
    MFL_U32 = 6,
    MFL_I64 = 7,
    MFL_U64 = 8,
    MFL_F16 = 9,
    MFL_BF16 = 10,
    MFL_F32 = 11,
    MFL_F64 = 12,
    MFL_F8E4M3 = 13, /* no infinities; the largest is 448 */
    MFL_F8E5M2 = 14, /* the largest finite one is 57344 */
} mfl_dtype;

/* A reduction is a left fold in group order. Floats narrower than f32 accumulate in f32 and round
 * once, the 8-bit ones to their largest finite value if need be. Integer sums and products wrap. */
typedef enum mfl_op {
    MFL_SUM = 0,  /* on bool: or */
    MFL_PROD = 1, /* on bool: and */
    MFL_MIN = 2,  /* min and max propagate NaN and put -0 below +0 */
    MFL_MAX = 3,
    MFL_MEAN = 4, /* not on bool; on integers the exact mean, truncated toward zero */
    MFL_AND = 5,  /* and, or and xor: integers and bool only */
    MFL_OR = 6,
    MFL_XOR = 7,
} mfl_op;

/* Bytes in one element, or 0 for a value that is no type. */
MFL_API size_t mfl_dtype_size(mfl_dtype dtype);

/* Short names, such as "bf16" and "sum"; NULL for a value that is not in the enumeration. */
MFL_API const char *mfl_dtype_name(mfl_dtype dtype);
MFL_API const char *mfl_op_name(mfl_op op);

/* ---- This build ---- */

/* The loaded library's version, such as "0.1.0". */
MFL_API const char *mfl_version(void);

/* The instruction set that CPU reductions use: "avx512", "avx2" or "portable".
 * NULL, with an error message, if MESHFOLD_ISA asks for one that cannot be used. */
MFL_API const char *mfl_instruction_set(void);

/* The GPU architectures built in, such as "80,90"; "" in a build without CUDA. */
MFL_API const char *mfl_cuda_architectures(void);

/* ---- Options ---- */

typedef enum mfl_device {
    MFL_DEVICE_CPU = 0,
    MFL_DEVICE_CUDA = 1,
} mfl_device;

/* What is not set comes from the environment or has a default. A mesh keeps no pointer to these. */
typedef struct mfl_options mfl_options;

MFL_API mfl_status mfl_options_create(mfl_options **out);
MFL_API void mfl_options_destroy(mfl_options *options);

/* This rank and the number of ranks. Default: the launcher's, or a mesh of one without any. */
MFL_API mfl_status mfl_options_set_rank(mfl_options *options, int rank, int size);

/* A name that this job's ranks share and the user's other jobs do not. Default: the launcher's. */
MFL_API mfl_status mfl_options_set_job(mfl_options *options, const char *job);

/* Where the buffers live. Default: MFL_DEVICE_CPU. */
MFL_API mfl_status mfl_options_set_device(mfl_options *options, mfl_device device);

/* The longest wait on a peer; 0 for no limit. Default: MESHFOLD_TIMEOUT, or 600 seconds. */
MFL_API mfl_status mfl_options_set_timeout(mfl_options *options, double seconds);

/* This rank's CUDA device. Default: MESHFOLD_GPU, or the rank modulo the number of devices. */
MFL_API mfl_status mfl_options_set_gpu(mfl_options *options, int ordinal);

/* The most thread blocks that one call uses, from 2 to 32; the mesh takes the lowest of its ranks'
 * values. Default: MESHFOLD_MAX_BLOCKS, or 32. Ranks that share a GPU may get fewer. */
MFL_API mfl_status mfl_options_set_max_blocks(mfl_options *options, int blocks);

/* Whether a kernel that fails traps after recording why, so that the next synchronisation fails
 * too. A trap ends the whole CUDA context. Kernels of a process that has called mfl_mesh_abort
 * only return. Default: false. */
MFL_API mfl_status mfl_options_set_trap(mfl_options *options, bool trap);

/* ---- Meshes ---- */

#define MFL_MAX_AXES 8
#define MFL_MAX_RANKS 128

typedef struct mfl_mesh mfl_mesh;

/* Joins this rank to its job's next mesh, and waits for the other ranks.
 *
 * shape:   "x=2,y=4" (row-major, last axis fastest), or NULL for one axis, "x", of all ranks.
 * options: NULL for a CPU mesh whose rank, size and job come from the launcher's environment. */
MFL_API mfl_status mfl_mesh_create(const char *shape, const mfl_options *options, mfl_mesh **out);

/* Makes all `size` ranks of a mesh in this process; out[r] is rank r and is destroyed on its own.
 *
 * The options' rank and job are ignored. Groups and allocations of such a mesh can be made for one
 * rank after another by a single thread, which can also issue every rank's GPU calls. CPU calls
 * block, so there each rank needs a thread. */
MFL_API mfl_status mfl_mesh_create_all(const char *shape, const mfl_options *options, int size,
                                       mfl_mesh **out);

/* Frees the mesh, its groups and its allocations; NULL is allowed. Not collective. GPU calls that
 * are still queued run to their end first; mfl_mesh_abort ends them at once. */
MFL_API void mfl_mesh_destroy(mfl_mesh *mesh);

MFL_API int mfl_mesh_rank(const mfl_mesh *mesh);
MFL_API int mfl_mesh_size(const mfl_mesh *mesh);

/* This rank's CUDA device, or -1 on a CPU mesh. No call changes the thread's current device. */
MFL_API int mfl_mesh_gpu(const mfl_mesh *mesh);

/* MFL_OK, or the first cause of the mesh's failure on any rank. Any thread may ask. On a GPU this
 * gives the outcome of the calls whose stream has been synchronised. Asking every 50 ms lets
 * a timeout on another node follow this process's waits from one mesh into another. */
MFL_API mfl_status mfl_mesh_check(mfl_mesh *mesh);

/* Fails the mesh on every rank with MFL_ABORTED, ending calls that wait. Any thread may call it.
 * `reason`, which may be NULL, becomes part of the message. */
MFL_API void mfl_mesh_abort(mfl_mesh *mesh, const char *reason);

/* Allocates zeroed host or device memory, aligned to 4096 bytes, that peers can reach directly.
 * A large collective skips staging when the ranks' sources lie in one such allocation and their
 * destinations in one too, at any offsets. If it fails, a late peer may write to its dst even
 * afterwards: free that memory, but do not reuse it.
 *
 * Collective: over the whole mesh, with the same `bytes` on every rank. */
MFL_API mfl_status mfl_mesh_alloc(mfl_mesh *mesh, size_t bytes, void **out);

/* Releases this rank's hold on an allocation; NULL is allowed. It does not wait, so on a GPU first
 * synchronise the streams that use it. Not collective; the memory returns to the system when the
 * last rank has let go. */
MFL_API mfl_status mfl_mesh_free(mfl_mesh *mesh, void *buffer);

/* ---- Groups ---- */

typedef struct mfl_group mfl_group;

/* The ranks that differ from this one only along `axes`: "x", "x,y", "y,x" (the last axis named
 * runs fastest), NULL for all, or "" for this rank alone. The mesh owns the group; the same axes
 * give the same group.
 *
 * Collective: the first time, over the group's members. */
MFL_API mfl_status mfl_mesh_group(mfl_mesh *mesh, const char *axes, mfl_group **out);

/* A new group of the given mesh ranks, this one among them, in the given order.
 *
 * Collective: over those ranks, with the same list on each. */
MFL_API mfl_status mfl_group_create(mfl_mesh *mesh, const int *ranks, int count, mfl_group **out);

/* Frees a group from mfl_group_create ahead of its mesh. NULL and groups by axes are left alone.
 * Not collective. */
MFL_API void mfl_group_destroy(mfl_group *group);

MFL_API int mfl_group_rank(const mfl_group *group);
MFL_API int mfl_group_size(const mfl_group *group);

/* ---- Collectives ----
 *
 * Collective: all members make the same call, with equal counts, types, reduction, root and pairs.
 * Ranks:      roots, peers and pairs are ranks within the group.
 * Buffers:    aligned to their element; NULL only where nothing is read or written. Overlap other
 *             than what a call's comment allows is rejected.
 * Ordering:   on a CPU mesh `stream` is NULL and the call blocks. On a CUDA mesh it is a
 *             cudaStream_t and MFL_OK means queued; keep the buffers alive until it drains.
 * Errors:     MFL_INVALID leaves dst untouched and still takes the call's turn: peers with a valid
 *             call get MFL_MISMATCH, and if there are none the mesh stays usable. After a mismatch,
 *             a timeout, a lost peer or an abort the mesh can only be destroyed. */

/* Combines `count` elements across the group; every rank gets the result. dst may equal src. */
MFL_API mfl_status mfl_all_reduce(mfl_group *group, const void *src, void *dst, size_t count,
                                  mfl_dtype dtype, mfl_op op, void *stream);

/* The same, but only `root` gets the result; elsewhere dst is not written and may be NULL. */
MFL_API mfl_status mfl_reduce(mfl_group *group, const void *src, void *dst, size_t count,
                              mfl_dtype dtype, mfl_op op, int root, void *stream);

/* src holds one block for each rank; rank r gets the reduction of everyone's block r.
 * dst may be this rank's block of src. */
MFL_API mfl_status mfl_reduce_scatter(mfl_group *group, const void *src, void *dst,
                                      size_t count_per_rank, mfl_dtype dtype, mfl_op op,
                                      void *stream);

/* Block r of every rank's dst becomes rank r's src. src may be this rank's block of dst. */
MFL_API mfl_status mfl_all_gather(mfl_group *group, const void *src, void *dst,
                                  size_t count_per_rank, mfl_dtype dtype, void *stream);

/* Every rank's dst becomes the root's src; elsewhere src is not read and may be NULL.
 * dst may equal src. */
MFL_API mfl_status mfl_broadcast(mfl_group *group, const void *src, void *dst, size_t count,
                                 mfl_dtype dtype, int root, void *stream);

/* Block r of this rank's src goes to rank r, as block `mfl_group_rank` of its dst.
 * dst may equal src. */
MFL_API mfl_status mfl_all_to_all(mfl_group *group, const void *src, void *dst,
                                  size_t count_per_rank, mfl_dtype dtype, void *stream);

/* An all-to-all whose blocks have their own counts and offsets, in elements. The four arrays are in
 * host memory, have an entry for each rank and are read before the call returns. What rank a sends
 * to b must be what b expects from a.
 *
 * Blocks of src may overlap one another. A block of dst overlaps nothing, except that it may be
 * exactly the block sent to the same rank. */
MFL_API mfl_status mfl_all_to_all_v(mfl_group *group, const void *src, const size_t *send_counts,
                                    const size_t *send_offsets, void *dst,
                                    const size_t *recv_counts, const size_t *recv_offsets,
                                    mfl_dtype dtype, void *stream);

/* An all-to-all-v in its general form. Fields that have a default can be left 0. */
typedef struct mfl_uneven {
    size_t struct_size; /* sizeof(mfl_uneven) */
    const void *src;
    void *dst; /* overlaps no part of src */
    mfl_dtype dtype;

    /* Capacities, counts and offsets are in rows of this many elements. Default: 1. */
    size_t row_length;
    /* No block may reach beyond these, and none is read or written if one would. */
    size_t src_capacity, dst_capacity;

    /* An entry for each rank. Without offsets, the blocks follow one another in rank order. */
    const size_t *send_counts, *send_offsets;
    const size_t *recv_counts, *recv_offsets;
    /* These four arrays are in device memory and are read when the stream reaches the call, so
     * each replay of a graph can have other counts. Otherwise they are read before it returns. */
    bool counts_on_device;

    /* In place of recv_counts and recv_offsets: only senders state counts. What arrives is packed
     * in rank order, and these receive each block's count and offset (which may be NULL). They are
     * in device memory on a CUDA mesh. All ranks use this form or none, with one row_length. */
    size_t *packed_counts, *packed_offsets;

    /* The kernel's shape; ignored on the CPU. */
    int blocks;  /* the same on every rank, from 2 to the mesh's limit, which is the default */
    int threads; /* a multiple of 64, from twice the group's size to 512, the default */
    /* From sm_90: 2, 4 or 8 blocks to a cluster, spread over the GPU, or 1 for no clusters.
     * Default: 2 where the launch has all its blocks and they are an even number. */
    int cluster_size;
} mfl_uneven;

/* An all-to-all-v whose counts may be on the device, or known to the senders alone.
 *
 * Errors: counts that disagree, and more rows than dst_capacity arriving in the packed form, are
 *         MFL_MISMATCH. A block beyond its buffer is MFL_INVALID; if only the device can see that,
 *         it fails the mesh. Even then, the packed counts that a kernel leaves are within
 *         dst_capacity. */
MFL_API mfl_status mfl_all_to_all_uneven(mfl_group *group, const mfl_uneven *exchange,
                                         void *stream);

/* Completes once every rank has reached it. */
MFL_API mfl_status mfl_barrier(mfl_group *group, void *stream);

/* One array of a call that takes several. dst may equal the same operand's src. */
typedef struct mfl_operand {
    size_t struct_size; /* sizeof(mfl_operand) */
    const void *src;
    void *dst;
    size_t count;
    mfl_dtype dtype;
} mfl_operand;

static inline mfl_operand mfl_make_operand(const void *src, void *dst, size_t count,
                                           mfl_dtype dtype) {
    const mfl_operand operand = {sizeof operand, src, dst, count, dtype};
    return operand;
}

/* All-reduces any number of operands, of any types and sizes, in one exchange. */
MFL_API mfl_status mfl_all_reduce_many(mfl_group *group, const mfl_operand *operands,
                                       size_t operand_count, mfl_op op, void *stream);

/* Moves every operand from rank sources[i] to rank targets[i], for each pair i, in one exchange.
 * No rank is a source twice or a target twice; one that is no target gets zeros. The order of the
 * pairs does not matter. On a GPU each 256 operands take one kernel launch. */
MFL_API mfl_status mfl_collective_permute(mfl_group *group, const mfl_operand *operands,
                                          size_t operand_count, const int *sources,
                                          const int *targets, size_t pair_count, void *stream);

/* ---- Send and receive ----
 *
 * Messages between two ranks of a group arrive in the order sent, and a receive states the count
 * and type of its send. A finished send means only that its buffer is free; it may also wait for
 * its receive, so exchanges belong in one batch. MFL_INVALID sends nothing. */

MFL_API mfl_status mfl_send(mfl_group *group, const void *src, size_t count, mfl_dtype dtype,
                            int peer, void *stream);
MFL_API mfl_status mfl_recv(mfl_group *group, void *dst, size_t count, mfl_dtype dtype, int peer,
                            void *stream);

typedef enum mfl_direction {
    MFL_SEND = 0,
    MFL_RECV = 1,
} mfl_direction;

/* One send or receive of a batch. */
typedef struct mfl_transfer {
    size_t struct_size; /* sizeof(mfl_transfer) */
    mfl_group *group;
    void *buffer;
    size_t count;
    mfl_dtype dtype;
    int peer;
    mfl_direction direction;
} mfl_transfer;

static inline mfl_transfer mfl_make_send(mfl_group *group, const void *src, size_t count,
                                         mfl_dtype dtype, int peer) {
    const mfl_transfer send = {sizeof send, group, (void *)src, count, dtype, peer, MFL_SEND};
    return send;
}

static inline mfl_transfer mfl_make_recv(mfl_group *group, void *dst, size_t count, mfl_dtype dtype,
                                         int peer) {
    const mfl_transfer recv = {sizeof recv, group, dst, count, dtype, peer, MFL_RECV};
    return recv;
}

#define MFL_MAX_TRANSFERS 512

/* Runs up to MFL_MAX_TRANSFERS sends and receives at once, so that their order cannot deadlock.
 * They may use different groups of one mesh, and a rank may send to itself. A buffer that is
 * received into overlaps no other. */
MFL_API mfl_status mfl_send_recv(const mfl_transfer *transfers, size_t transfer_count,
                                 void *stream);

#ifdef __cplusplus
}
#endif

#endif
