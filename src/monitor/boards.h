/* Finding this user's running meshes. A board has no name, but every rank keeps a descriptor of it,
 * and /proc shows a process's descriptors to its own user alone. */
#ifndef MFL_MONITOR_BOARDS_H
#define MFL_MONITOR_BOARDS_H

#include "job/board.h"

typedef mfl_status mfl_board_visitor(const mfl_board *board, int size, void *context);

/* Shows `visit` each board that `process` or a descendant holds (0: anyone), once and read-only. */
mfl_status mfl_boards_visit(int process, mfl_board_visitor *visit, void *context);

/* The letter of /proc/PID/stat, such as 'T' for stopped; 0 if there is no such process. */
char mfl_process_state(int process);

#endif
