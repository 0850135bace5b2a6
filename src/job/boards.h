/* Finding this user's running meshes. A board has no name, but every rank keeps a descriptor of it,
 * and /proc shows a process's descriptors to its own user alone. */
#ifndef MFL_JOB_BOARDS_H
#define MFL_JOB_BOARDS_H

#include <sys/types.h>

#include "job/board.h"

/* A board, mapped for reading. */
typedef struct mfl_board_view {
    const mfl_board *board;
    int size;
    ino_t inode;
} mfl_board_view;

/* Each board once. Starts as zeros. */
typedef struct mfl_board_views {
    mfl_board_view *list;
    size_t count;
} mfl_board_views;

/* Adds the boards that a process holds, if it is this user's. */
mfl_status mfl_board_views_add(mfl_board_views *views, int process);

/* The same for a process and its descendants, or given 0 for all. */
mfl_status mfl_board_views_add_family(mfl_board_views *views, int ancestor);

void mfl_board_views_free(mfl_board_views *views);

/* The letter of /proc/PID/stat, such as 'T' for stopped; 0 if there is no such process. */
char mfl_process_state(int process);

/* Identifies the space in which this process's ids hold. */
uint64_t mfl_pid_namespace(void);

mfl_process mfl_own_process(void);

#endif
