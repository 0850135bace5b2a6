/* The one file to which all of a machine's processes append their events, as a JSON array.
 *
 * No process is in charge, since any may be killed and meshes come and go. Record locks, which end
 * with their process, tell who is first and who is last. The first empties the file. The last
 * closes the array; if that one is killed the array stays open, which the format allows. */
#ifndef MFL_MONITOR_TRACE_FILE_H
#define MFL_MONITOR_TRACE_FILE_H

#include "base/error.h"

/* The process begins and ceases to write, any number of times. Nodes have clocks of their own, so
 * each but the first gets a file of its own too. */
mfl_status mfl_trace_file_join(const char *path, int node);
void mfl_trace_file_leave(void);

/* Whole events, each after a comma. From any thread. */
void mfl_trace_file_append(const char *text, size_t bytes);

/* In a forked child. */
void mfl_trace_file_forget(void);

#endif
