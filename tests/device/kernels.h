/* The two test kernels. One surveys thread groups. The other follows a script of device calls, so
 * that tests are tables in C and each call is compiled once. */
#ifndef TESTS_DEVICE_KERNELS_H
#define TESTS_DEVICE_KERNELS_H

#include <cuda_runtime_api.h>
#include <meshfold/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum scope { WARP, WARPS, BLOCK, CLUSTER, SCOPE_COUNT } scope;

enum { WARPS_IN_GROUP = 2, MOST_THREADS_IN_BLOCK = 256 };

typedef struct launch_shape {
    scope kind;
    unsigned grid[3], block[3];
    unsigned cluster; /* blocks, along x; 0 launches without clusters */
} launch_shape;

/* ---- The survey ---- */

typedef struct position {
    int rank, size, index, count;
} position;

/* What one thread finds. */
typedef struct finding {
    position whole, part, alone;
    int part_number;
    int is_leader;
    int stale_reads; /* of what another thread wrote before a sync */
    int wrong_votes;
} finding;

/* Both arrays have an entry for each thread of the grid, in the order of blocks and then threads.
 */
cudaError_t launch_survey(const launch_shape *shape, int parts, finding *findings, int *scratch,
                          cudaStream_t stream);

/* ---- Scripts ---- */

typedef enum action {
    END,
    SEND,
    RECV,
    RECV_UP_TO,
    SEND_PIECES,
    RECV_PIECES,
    EXCHANGE, /* all_to_all_v */
    PUT,
    SET_SIGNAL,
    ADD_SIGNAL,
    WAIT_UNTIL,
    HANDSHAKE_SEND, /* these two move `bytes` through a mailbox */
    HANDSHAKE_RECV,
    COPY, /* from src to dst, all of it by each group that takes the step */
    PAUSE,
} action;

typedef enum comparison {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_EQUAL,
    GREATER,
    GREATER_EQUAL,
    COMPARISON_COUNT,
} comparison;

enum { MAX_STEPS = 10, MAX_PIECES = 4, SHARED_BYTES = 4096, MAIL_SLOTS = 3, MAIL_BYTES = 1000 };

/* Mesh-allocated, for the building blocks used alone. */
typedef struct mailbox {
    uint64_t handshake[8];
    uint64_t counter;
    char slots[MAIL_SLOTS][MAIL_BYTES];
} mailbox;

typedef struct step {
    action what;
    int peer;
    size_t bytes;
    void *src, *dst;
    int part; /* of the partition; only its groups take the step */

    int first_lane, lanes; /* if `lanes` is not 0, only those */
    bool own_lane;         /* group i is alone on lane i, with the i-th `bytes` of the buffer */
    bool through_shared;   /* a block's message passes through its shared memory */
    size_t *sizes;         /* what each group that has a lane learns from recv_up_to */
    int piece_count;
    struct {
        void *data;
        size_t bytes;
    } pieces[MAX_PIECES];

    mailbox *box; /* with a signal: uses its counter, through mfl::Signal, and not `id` */
    int id;
    comparison compare;
    uint64_t value; /* of a signal; of a pause, in milliseconds */
} step;

/* Counts threads by how their script ended. */
typedef struct tally {
    unsigned finished, stopped;
} tally;

typedef struct script {
    step steps[MAX_STEPS];
    int parts; /* 0 means 1 */
    mfl_uneven exchange;
    size_t row_bytes;

    mfl_pipes pipes;
    mfl_window window;
    uint32_t milliseconds;
    tally *threads;
} script;

cudaError_t launch_script(const launch_shape *shape, const script *program, cudaStream_t stream);

/* Loads the kernel, and tells whether both it and the GPU have clusters. */
cudaError_t load_script_kernel(bool *has_clusters);

#ifdef __cplusplus
}
#endif

#endif
