/* Monotonic time and deadlines, in nanoseconds. */
#ifndef MFL_BASE_CLOCK_H
#define MFL_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MFL_MICROSECOND UINT64_C(1000)
#define MFL_MILLISECOND UINT64_C(1000000)
#define MFL_SECOND UINT64_C(1000000000)

static inline uint64_t mfl_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * MFL_SECOND + (uint64_t)now.tv_nsec;
}

/* A timeout of 0 means none. */
static inline uint64_t mfl_deadline(uint64_t start, uint64_t timeout) {
    return timeout ? start + timeout : UINT64_MAX;
}

/* The difference, but at least 0: the clock may be young, or have been read in another order. */
static inline uint64_t mfl_before(uint64_t time, uint64_t span) {
    return span < time ? time - span : 0;
}

static inline struct timespec mfl_timespec(uint64_t duration) {
    const struct timespec span = {(time_t)(duration / MFL_SECOND), (long)(duration % MFL_SECOND)};
    return span;
}

/* A signal may cut it short. */
static inline void mfl_sleep(uint64_t duration) {
    const struct timespec span = mfl_timespec(duration);
    nanosleep(&span, NULL);
}

#endif
