/* NVIDIA's NCCL, loaded on first use. Its few declarations that matter are restated here, so that
 * the build needs none of its files. */
#ifndef MFL_TRANSPORT_NCCL_LIBRARY_H
#define MFL_TRANSPORT_NCCL_LIBRARY_H

#include "base/error.h"

/* From this version on, an abort inside a group stops kernels at once and frees at the end. */
enum { MFL_NCCL_LEAST_VERSION = 22400 };

typedef enum mfl_nccl_result {
    MFL_NCCL_SUCCESS = 0,
    MFL_NCCL_CUDA_ERROR = 1,
    MFL_NCCL_REMOTE_ERROR = 6,
    MFL_NCCL_IN_PROGRESS = 7,
} mfl_nccl_result;

enum { MFL_NCCL_BYTE = 1 }; /* the element type */

typedef struct mfl_nccl_id {
    char bytes[128];
} mfl_nccl_id;

/* The start of ncclConfig_t, which NCCL completes by its size. */
typedef struct mfl_nccl_config {
    size_t size;
    unsigned magic, version;
    int blocking, cluster_size, min_blocks, max_blocks;
} mfl_nccl_config;

typedef struct mfl_nccl_handle mfl_nccl_handle;

typedef struct mfl_nccl {
    mfl_nccl_result (*get_version)(int *version);
    mfl_nccl_result (*get_unique_id)(mfl_nccl_id *id);
    mfl_nccl_result (*init_rank)(mfl_nccl_handle **handle, int size, mfl_nccl_id id, int rank,
                                 mfl_nccl_config *config);
    mfl_nccl_result (*destroy)(mfl_nccl_handle *handle);
    mfl_nccl_result (*abort)(mfl_nccl_handle *handle);
    mfl_nccl_result (*group_start)(void);
    mfl_nccl_result (*group_end)(void);
    mfl_nccl_result (*send)(const void *data, size_t count, int type, int peer,
                            mfl_nccl_handle *handle, void *stream);
    mfl_nccl_result (*receive)(void *data, size_t count, int type, int peer,
                               mfl_nccl_handle *handle, void *stream);
    mfl_nccl_result (*get_async_error)(mfl_nccl_handle *handle, mfl_nccl_result *result);
    const char *(*get_error_string)(mfl_nccl_result result);
    const char *(*get_last_error)(mfl_nccl_handle *handle);
} mfl_nccl;

/* Takes the file that MESHFOLD_NCCL names, or else the copy that the process has, or else an
 * installed one; never Meshfold's drop-in. MFL_UNSUPPORTED says what to install. */
mfl_status mfl_nccl_load(const mfl_nccl **out);

/* As mfl_cuda, for a result of the loaded library. */
mfl_status mfl_nccl_check(mfl_nccl_result result, const char *doing);

#endif
