/* Meshfold programs: load sharded StableHLO, compile it for a mesh, and run it many times.
 *
 * docs/programs.md lists the operations, types and limits. */
#ifndef MESHFOLD_PROGRAM_H
#define MESHFOLD_PROGRAM_H

#include <meshfold/meshfold.h>
#include <meshfold/replay.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Programs ---- */

/* What every rank computes. It never changes, so threads may share one. */
typedef struct mfl_program mfl_program;

/* Reads a StableHLO module from `length` bytes of text, to which it keeps no pointer, and runs the
 * passes that docs/passes.md describes. They change no result.
 *
 * Errors: MFL_INVALID for malformed text, MFL_UNSUPPORTED for valid text that cannot be run.
 *         The message gives the line and column. */
MFL_API mfl_status mfl_program_parse(const char *text, size_t length, mfl_program **out);

/* The same with some passes switched or tuned, as in "no-combine,decompose-all". The list is read
 * after that in MESHFOLD_PASSES; NULL is empty. All ranks need the same. The names may change. */
MFL_API mfl_status mfl_program_parse_with(const char *text, size_t length, const char *passes,
                                          mfl_program **out);

/* NULL is allowed. */
MFL_API void mfl_program_destroy(mfl_program *program);

MFL_API int mfl_program_ranks(const mfl_program *program);

/* The axes that the program declares, such as "data=2,model=4"; NULL if it declares none. */
MFL_API const char *mfl_program_mesh(const mfl_program *program);

/* Why the program, though right, is unlikely to run as its author meant; or NULL. */
MFL_API const char *mfl_program_warning(const mfl_program *program);

MFL_API size_t mfl_program_argument_count(const mfl_program *program);
MFL_API size_t mfl_program_result_count(const mfl_program *program);

/* Whether an argument is donated and, unless `result` is NULL, to which result. The two have one
 * type and one sharding, so a caller may pass one buffer for both and update it in place, run after
 * run. With two buffers the argument is left as it was. */
MFL_API bool mfl_program_donates(const mfl_program *program, size_t argument, size_t *result);

#define MFL_MAX_DIMENSIONS 12

/* The block of a global array that one rank holds, dense and row-major. Several ranks may hold the
 * same block. */
typedef struct mfl_shard {
    size_t struct_size; /* set to sizeof(mfl_shard) before asking */
    mfl_dtype dtype;
    int dimensions;
    size_t bytes; /* of the block */
    size_t global_shape[MFL_MAX_DIMENSIONS];
    size_t shape[MFL_MAX_DIMENSIONS];
    size_t offset[MFL_MAX_DIMENSIONS]; /* the global index of the block's first element */
} mfl_shard;

/* What `rank` passes as argument `index`, and what it gets as result `index`. */
MFL_API mfl_status mfl_program_argument(const mfl_program *program, size_t index, int rank,
                                        mfl_shard *shard);
MFL_API mfl_status mfl_program_result(const mfl_program *program, size_t index, int rank,
                                      mfl_shard *shard);

typedef enum mfl_listing {
    MFL_LIST_COLLECTIVES = 0, /* a line for each kind of collective and its groups */
    MFL_LIST_OPERATIONS = 1,  /* every operation that a rank runs */
    MFL_LIST_TABLE = 2,       /* each collective, and what the passes did and why */
    MFL_LIST_JSON = 3,        /* the same for programs, with the keys in docs/command.md */
    MFL_LIST_SVG = 4,         /* a picture of the groups and the schedule */
} mfl_listing;

/* Writes a listing of the program after its passes. Any format but JSON may change. */
MFL_API mfl_status mfl_program_print(const mfl_program *program, mfl_listing listing, FILE *file);

/* ---- Executables ---- */

/* One rank's plan for a program, with its working memory and groups. */
typedef struct mfl_executable mfl_executable;

/* Plans the program for this rank of a mesh that has mfl_program_ranks ranks, whatever its axes,
 * and makes every allocation that running needs. The program may be destroyed afterwards.
 *
 * Collective: over the whole mesh, as mfl_group_create is over a group.
 * Stream:     NULL on a CPU mesh. On a CUDA mesh each kernel is run once on it, to load it, and the
 *             call waits for that. Loading and allocating can wait for the whole GPU, so ranks that
 *             share one must all have compiled before any of them runs. */
MFL_API mfl_status mfl_program_compile(const mfl_program *program, mfl_mesh *mesh, void *stream,
                                       mfl_executable **out);

/* Runs the program on this rank's shards, in host or device memory as the mesh is. It allocates
 * nothing but CUDA graphs, from which a GPU replays runs that have the same buffers. Runs of one
 * executable share its working memory, so they must not overlap in time.
 *
 * Collective: over the whole mesh.
 * Buffers:    one for each argument and result, aligned to its element (to 256 bytes where ranks
 *             share a GPU, and to 16 where attention uses it); NULL only for an empty one. A result
 *             overlaps no other buffer, except that it may be the argument that is donated to it.
 * Ordering:   as for a collective: a CPU run blocks, and a CUDA run is queued on `stream` and can
 *             be captured in a CUDA graph. But a branch, or a loop without a fixed number of trips,
 *             waits for the stream to learn its condition, and cannot be captured. Runs of one
 *             executable share its working memory: on different streams, the caller orders them.
 * Errors:     any failure aborts the mesh, so that no peer is left waiting. */
MFL_API mfl_status mfl_executable_run(mfl_executable *executable, const void *const *arguments,
                                      void *const *results, void *stream);

/* Makes the CUDA graphs for runs on these buffers ahead of time, and runs nothing. Ranks that are
 * threads get graphs in no other way, and as with compiling, those that share a GPU must all have
 * prepared before any of them runs. Each must then run from a thread of its own. Not collective. */
MFL_API mfl_status mfl_executable_prepare(mfl_executable *executable, const void *const *arguments,
                                          void *const *results, void *stream);

/* For mfl_replay_count. NULL on the CPU, and for a program too small to gain from graphs. */
MFL_API const mfl_replay *mfl_executable_replay(const mfl_executable *executable);

/* Call it before destroying the mesh, once the runs of all ranks on this GPU have finished.
 * NULL is allowed. Not collective. */
MFL_API void mfl_executable_destroy(mfl_executable *executable);

#ifdef __cplusplus
}
#endif

#endif
