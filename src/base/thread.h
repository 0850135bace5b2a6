/* The library's own threads. */
#ifndef MFL_BASE_THREAD_H
#define MFL_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes none of the program's signals. Returns 0 or an error number. */
int mfl_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

/* A thread of ours that may wait for peers says so first: the caller's callbacks stay off it. */
void mfl_thread_mark_own(void);
bool mfl_thread_is_own(void);

#endif
