/* Errors: a plain status, and a thread-local message that gains context as it rises. */
#ifndef MFL_BASE_ERROR_H
#define MFL_BASE_ERROR_H

#include <meshfold/meshfold.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MFL_MESSAGE_BYTES = 1024 };

#define MFL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Set or prefix this thread's message. The arguments may point into the old one. */
void mfl_message_set(const char *format, ...) MFL_PRINTF(1) __attribute__((cold));
void mfl_message_prefix(const char *format, ...) MFL_PRINTF(1) __attribute__((cold));

/* Sets the message to "<text>: <what errno means>" and tells whether memory was what ran out. */
bool mfl_message_set_errno(const char *format, ...) MFL_PRINTF(1) __attribute__((cold));

/* These are macros so that static analysis, which does not enter variadic functions, sees which
 * status comes back. */
#define mfl_fail(status, ...) (mfl_message_set(__VA_ARGS__), (status))
#define mfl_context(status, ...) (mfl_message_prefix(__VA_ARGS__), (status))
#define mfl_fail_errno(...) (mfl_message_set_errno(__VA_ARGS__) ? MFL_NO_MEMORY : MFL_SYSTEM)

/* Returns early on failure, where there is nothing to clean up or to add. */
#define MFL_TRY(call)                                                                              \
    do {                                                                                           \
        const mfl_status tried = (call);                                                           \
        if (tried != MFL_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

#ifdef __cplusplus
}
#endif

#endif
