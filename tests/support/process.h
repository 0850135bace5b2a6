/* What this process holds, as /proc tells it. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNDER_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define UNDER_SANITIZER
#endif
#endif

/* The entries of a directory, such as /proc/self/fd, whose names match a shell pattern. */
int count_entries(const char *directory, const char *pattern);

/* The lines of /proc/self/maps that match a shell pattern. */
int count_mappings(const char *pattern);

/* The bytes of the library's memfds that are mapped, each counted once however often it is. */
size_t mapped_library_memory(void);

#endif
